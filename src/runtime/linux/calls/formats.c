/**
 * @file Wraps the calls of stdio that take a format.
 *
 * A list of arguments cannot be passed on, so the wrapper of `printf` calls `vfprintf`. That is
 * right only where `printf` is libc's own. So what is exported is a jump, which otherwise leads
 * past the wrapper. This file goes without stdio.h, so that each wrapper can have its function's
 * name.
 */
#include "runtime/linux/calls/streams.h"
#include "runtime/linux/interpose/dynamic_symbols.h"
#include "runtime/linux/interpose/recent.h"

#include <stdarg.h>

#pragma GCC diagnostic ignored "-Wshadow" // The compiler knows printf without its header.
// NOLINTBEGIN(bugprone-reserved-identifier): glibc's names.
extern FILE *stdin, *stdout;
#define FORMAT const char *format, va_list list
HW_EXPORT int vprintf(FORMAT), vfprintf(FILE *stream, FORMAT), __vprintf_chk(int level, FORMAT),
	__vfprintf_chk(FILE *stream, int level, FORMAT), __isoc99_vscanf(FORMAT),
	__isoc99_vfscanf(FILE *stream, FORMAT), __isoc23_vscanf(FORMAT),
	__isoc23_vfscanf(FILE *stream, FORMAT);

// clang-format off
#define WRAPPED(X) \
	X(vprintf, 2.2.5) X(vfprintf, 2.2.5) X(__vprintf_chk, 2.3.4) X(__vfprintf_chk, 2.3.4) \
	X(__isoc99_vscanf, 2.7) X(__isoc99_vfscanf, 2.7)
#define RECENT(X) X(__isoc23_vscanf, 2.38) X(__isoc23_vfscanf, 2.38)
// clang-format on
HW_WRAP(WRAPPED)
HW_WRAP_RECENT(RECENT)

#define PRINT(stream, real)                                                      \
	({                                                                       \
		HW_PASS_ON_IF_ASIDE(real);                                       \
		uintptr_t before = HW_POINTER(stream, write_ptr);                \
		HW_TIME_CALL(write, real);                                       \
		if (result > 0)                                                  \
			hw_follow_output(&call, stream, before, (size_t)result); \
		result;                                                          \
	})
#define SCAN(stream, real)                                           \
	({                                                           \
		HW_PASS_ON_IF_ASIDE(real);                           \
		uintptr_t before = HW_POINTER(stream, read_ptr);     \
		HW_TIME_CALL(read, real);                            \
		hw_follow_input(&call, stream, before, HW_ANY_SIZE); \
		result;                                              \
	})

static void aim(void **target, const char *name, const char *version, const void *twin)
{
	void *next = hw_look_up_next(&(struct hw_next){NULL, name, version});
	if (!hw_channel() || !hw_is_libcs(next) || !hw_is_libcs(twin))
		*target = next;
}

// clang-format off
#define SPREAD(...) __VA_ARGS__
/** `leading` and `passed` are the parameters before the format, each with its comma. */
#define WRAP(...) WRAP_AS("@@", __VA_ARGS__)
#define WRAP_RECENT(...) WRAP_AS("@", __VA_ARGS__)
#define WRAP_AS(at, name, twin, version, leading, passed, FOLLOW, stream) \
	int twin(SPREAD leading FORMAT) \
	{ \
		return FOLLOW(stream, HW_REAL(twin)(SPREAD passed format, list)); \
	} \
	static int name(SPREAD leading const char *format, ...) __asm__(#name ".wrapper"); \
	static int name(SPREAD leading const char *format, ...) \
	{ \
		__attribute__((cleanup(end_list))) va_list list; \
		va_start(list, format); \
		return FOLLOW(stream, HW_REAL(twin)(SPREAD passed format, list)); \
	} \
	__attribute__((used)) static void *target_of_##name = name; \
	HW_DEFINE_JUMP("hw_entry_" #name, "target_of_" #name) \
	__asm__(".symver hw_entry_" #name ", " #name at "GLIBC_" #version); \
	__attribute__((constructor)) static void aim_##name(void) \
	{ \
		aim(&target_of_##name, #name, "GLIBC_" #version, HW_REAL(twin)); \
	}

static void end_list(va_list *list)
{
	va_end(*list); // NOLINT(clang-analyzer-valist.Uninitialized): the wrapper has started it.
}

WRAP(printf, vprintf, 2.2.5, (), (), PRINT, stdout)
WRAP(fprintf, vfprintf, 2.2.5, (FILE *stream,), (stream,), PRINT, stream)
WRAP(__printf_chk, __vprintf_chk, 2.3.4, (int level,), (level,), PRINT, stdout)
WRAP(__fprintf_chk, __vfprintf_chk, 2.3.4, (FILE *stream, int level,), (stream, level,), PRINT, stream)
WRAP(__isoc99_scanf, __isoc99_vscanf, 2.7, (), (), SCAN, stdin)
WRAP(__isoc99_fscanf, __isoc99_vfscanf, 2.7, (FILE *stream,), (stream,), SCAN, stream)
WRAP_RECENT(__isoc23_scanf, __isoc23_vscanf, 2.38, (), (), SCAN, stdin)
WRAP_RECENT(__isoc23_fscanf, __isoc23_vfscanf, 2.38, (FILE *stream,), (stream,), SCAN, stream)
// clang-format on
// NOLINTEND(bugprone-reserved-identifier)
