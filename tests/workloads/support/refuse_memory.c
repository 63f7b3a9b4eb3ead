/*
 * A library to preload. In hotwait alone, it refuses $REFUSE_COUNT allocations from number
 * $REFUSE_FROM on; or any of $REFUSE_SIZE bytes or more; or with $REFUSE_READING, all once a result
 * is being unpacked. With none of these, it prints how many there were.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);

static pid_t hotwait;
static size_t from, how_many, at_reading;
static atomic_size_t made, too_large;

static size_t setting(const char *name)
{
	const char *text = getenv(name);
	return text ? strtoull(text, NULL, 10) : 0;
}

__attribute__((constructor)) static void begin(void)
{
	from = setting("REFUSE_FROM");
	how_many = setting("REFUSE_COUNT");
	too_large = setting("REFUSE_SIZE");
	at_reading = setting("REFUSE_READING");
	hotwait = strcmp(program_invocation_short_name, "hotwait") ? 0 : getpid();
}

__attribute__((destructor)) static void end(void)
{
	if (hotwait && !how_many && !too_large && !at_reading)
		dprintf(STDERR_FILENO, "%zu\n", atomic_load(&made));
}

static bool refuses(size_t size)
{
	if (getpid() != hotwait)
		return false;
	size_t number = made++;
	if ((number < from || number - from >= how_many) && (!too_large || size < too_large))
		return false;
	errno = ENOMEM;
	return true;
}

void *malloc(size_t size)
{
	return refuses(size) ? NULL : __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
	return refuses(nmemb * size) ? NULL : __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
	return refuses(size) ? NULL : __libc_realloc(ptr, size);
}

size_t ZSTD_decompress(void *to, size_t room, const void *packed, size_t size)
{
	__typeof__(&ZSTD_decompress) next = dlsym(RTLD_NEXT, "ZSTD_decompress");
	if (at_reading)
		too_large = 1;
	return next(to, room, packed, size);
}
