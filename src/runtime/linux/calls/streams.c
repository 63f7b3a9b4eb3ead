/** @file Wraps the calls of stdio that read or write, but for those that take a format. */
#undef __OPTIMIZE__ // NOLINT(bugprone-reserved-identifier): else stdio.h defines some of them.
#include "runtime/linux/calls/streams.h"

#include "runtime/linux/calls/closing.h"

#include <stdio.h>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
/* What old headers made of getc and putc, and what some become under _FORTIFY_SOURCE. */
int _IO_getc(FILE *stream);
int _IO_putc(int c, FILE *stream);
char *__fgets_chk(char *to, size_t room, int size, FILE *stream);
char *__fgets_unlocked_chk(char *to, size_t room, int size, FILE *stream);
size_t __fread_chk(void *to, size_t room, size_t size, size_t count, FILE *stream);
size_t __fread_unlocked_chk(void *to, size_t room, size_t size, size_t count, FILE *stream);

// clang-format off
#define BOTH(X, name, version) X(name, version) X(name##_unlocked, version)
#define WRAPPED(X) \
	BOTH(X, fread, 2.2.5) X(__fread_chk, 2.7) X(__fread_unlocked_chk, 2.7) BOTH(X, fgets, 2.2.5) \
	X(__fgets_chk, 2.4) X(__fgets_unlocked_chk, 2.4) BOTH(X, fgetc, 2.2.5) BOTH(X, getc, 2.2.5) \
	BOTH(X, getchar, 2.2.5) X(_IO_getc, 2.2.5) X(__uflow, 2.2.5) X(getline, 2.2.5) \
	X(getdelim, 2.2.5) X(__getdelim, 2.2.5) BOTH(X, fwrite, 2.2.5) BOTH(X, fputs, 2.2.5) \
	X(puts, 2.2.5) BOTH(X, fputc, 2.2.5) BOTH(X, putc, 2.2.5) BOTH(X, putchar, 2.2.5) \
	X(_IO_putc, 2.2.5) X(__overflow, 2.2.5) BOTH(X, fflush, 2.2.5) X(fclose, 2.2.5) \
	X(pclose, 2.2.5) X(freopen, 2.2.5) X(freopen64, 2.2.5)
// clang-format on
HW_WRAP(WRAPPED)

/**
 * `size` is the most that it can take. Another C library's streams are laid out otherwise, so the
 * channel is asked for first.
 */
#define READS(type, name, parameters, arguments, stream, size)   \
	HW_EXPORT type name parameters                           \
	{                                                        \
		if (!hw_channel() || hw_has_input(stream, size)) \
			return HW_REAL(name) arguments;          \
		uintptr_t before = HW_POINTER(stream, read_ptr); \
		HW_TIME_CALL(read, HW_REAL(name) arguments);     \
		hw_follow_input(&call, stream, before, size);    \
		return result;                                   \
	}
#define WRITES(type, name, parameters, arguments, stream, size)   \
	HW_EXPORT type name parameters                            \
	{                                                         \
		HW_PASS_ON_IF_ASIDE(HW_REAL(name) arguments);     \
		size_t size_ = size;                              \
		if (!size_ || hw_has_room(stream, size_))         \
			return HW_REAL(name) arguments;           \
		uintptr_t before = HW_POINTER(stream, write_ptr); \
		HW_TIME_CALL(write, HW_REAL(name) arguments);     \
		hw_follow_output(&call, stream, before, size_);   \
		return result;                                    \
	}

static bool has_output(const FILE *stream)
{
	return HW_POINTER(stream, write_ptr) > HW_POINTER(stream, write_base);
}

/** Flushing every stream at once is left to the recorder's looks. */
#define FLUSHES(name)                                                \
	HW_EXPORT int name(FILE *stream)                             \
	{                                                            \
		if (!hw_channel() || !stream || !has_output(stream)) \
			return HW_REAL(name)(stream);                \
		uintptr_t before = HW_POINTER(stream, write_ptr);    \
		HW_TIME_CALL(write, HW_REAL(name)(stream));          \
		hw_follow_output(&call, stream, before, 0);          \
		return result;                                       \
	}

// clang-format off
#define WRAP_STREAMS(unlocked) \
	READS(size_t, fread##unlocked, (void *to, size_t size, size_t count, FILE *stream), \
	      (to, size, count, stream), stream, size * count) \
	READS(size_t, __fread##unlocked##_chk, \
	      (void *to, size_t room, size_t size, size_t count, FILE *stream), \
	      (to, room, size, count, stream), stream, size * count) \
	READS(int, fgetc##unlocked, (FILE *stream), (stream), stream, 1) \
	READS(int, getc##unlocked, (FILE *stream), (stream), stream, 1) \
	READS(int, getchar##unlocked, (void), (), stdin, 1) \
	READS(char *, fgets##unlocked, (char *to, int size, FILE *stream), (to, size, stream), \
		   stream, (size_t)size) \
	READS(char *, __fgets##unlocked##_chk, (char *to, size_t room, int size, FILE *stream), \
		   (to, room, size, stream), stream, (size_t)size) \
	WRITES(size_t, fwrite##unlocked, (const void *from, size_t size, size_t count, FILE *stream), \
	       (from, size, count, stream), stream, size * count) \
	WRITES(int, fputs##unlocked, (const char *text, FILE *stream), (text, stream), stream, \
	       strlen(text)) \
	WRITES(int, fputc##unlocked, (int c, FILE *stream), (c, stream), stream, 1) \
	WRITES(int, putc##unlocked, (int c, FILE *stream), (c, stream), stream, 1) \
	WRITES(int, putchar##unlocked, (int c), (c), stdout, 1) \
	FLUSHES(fflush##unlocked)
WRAP_STREAMS()
WRAP_STREAMS(_unlocked)

#define LINE char **line, size_t *room
READS(int, _IO_getc, (FILE *stream), (stream), stream, 1)
READS(int, __uflow, (FILE *stream), (stream), stream, 1)
READS(ssize_t, getline, (LINE, FILE *stream), (line, room, stream), stream, HW_ANY_SIZE)
READS(ssize_t, getdelim, (LINE, int end, FILE *stream), (line, room, end, stream), stream, HW_ANY_SIZE)
READS(ssize_t, __getdelim, (LINE, int end, FILE *stream), (line, room, end, stream), stream, HW_ANY_SIZE)
WRITES(int, puts, (const char *text), (text), stdout, strlen(text) + 1)
WRITES(int, _IO_putc, (int c, FILE *stream), (c, stream), stream, 1)
WRITES(int, __overflow, (FILE *stream, int c), (stream, c), stream, 1)
// clang-format on

/** Its last output wakes a reader as its close does. */
static void follow_close(const FILE *stream)
{
	if (!hw_follows_calls() || !stream || stream->_fileno < 0)
		return;
	if (has_output(stream))
		hw_descriptor_of(stream->_fileno);
	hw_follow_close(stream->_fileno);
}

HW_EXPORT int fclose(FILE *stream)
{
	follow_close(stream);
	return HW_REAL(fclose)(stream);
}

HW_EXPORT int pclose(FILE *stream)
{
	follow_close(stream);
	HW_TIME_CALL(wait4, HW_REAL(pclose)(stream));
	hw_report_wait(&call, (struct hw_call_result){HW_FOR_CHILD, HW_GOT_CHILD, 0, 0}, true);
	return result;
}

#define REOPENS(name)                                                          \
	HW_EXPORT FILE *name(const char *path, const char *mode, FILE *stream) \
	{                                                                      \
		follow_close(stream);                                          \
		return HW_REAL(name)(path, mode, stream);                      \
	}
REOPENS(freopen)
REOPENS(freopen64)
// NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
