/**
 * @file Makes Microsoft's C library do what portable code expects of glibc. The build includes it
 * before every file of hotwait.exe.
 */
#pragma once
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *memmem(const void *bytes, size_t size, const void *wanted, size_t wanted_size);
void *memrchr(const void *bytes, int wanted, size_t size);
char *stpcpy(char *to, const char *from);
char *strcasestr(const char *text, const char *wanted);
char *strsep(char **rest, const char *separators);
int strverscmp(const char *a, const char *b);
void *reallocarray(void *old, size_t count, size_t size);

/** Equal items keep their order, as under glibc, so that reports are the same on both. */
void qsort_r(void *items, size_t count, size_t size,
	     int (*compare)(const void *a, const void *b, void *context), void *context);
void hw_libc_qsort(void *items, size_t count, size_t size,
		   int (*compare)(const void *a, const void *b));
#define qsort hw_libc_qsort

/** In UTF-8. */
char *hw_libc_getenv(const char *name);
#define getenv hw_libc_getenv

// All output passes through streams.c, since a console needs UTF-16 and no stream writes to memory.
FILE *open_memstream(char **ret, size_t *ret_size);
/** Only for writing a standard stream to a file. */
FILE *hw_libc_freopen(const char *path, const char *mode, FILE *stream);
int hw_libc_fclose(FILE *stream);
size_t hw_libc_fwrite(const void *items, size_t size, size_t count, FILE *stream);
int hw_libc_fputs(const char *text, FILE *stream);
int hw_libc_fputc(int byte, FILE *stream);
int hw_libc_fprintf(FILE *stream, const char *format, ...) __attribute__((format(printf, 2, 3)));
#define freopen hw_libc_freopen
#define fclose hw_libc_fclose
#define fwrite hw_libc_fwrite
#define fputs hw_libc_fputs
#define fputc hw_libc_fputc
#define fprintf hw_libc_fprintf
#define printf(...) fprintf(stdout, __VA_ARGS__)
#define putchar(byte) fputc(byte, stdout)
#define puts(text) printf("%s\n", text)
