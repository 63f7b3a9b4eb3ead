/*
 * hotwait.h: tasks, frames, marks, counters and pauses for the hotwait profiler. MIT licence.
 *
 * For C99 and C++11 with GCC, Clang or MSVC. There is nothing to link. Outside hotwait each call is
 * a load and a branch. Names are copied, and any may be NULL. Any thread may call anything.
 */
#ifndef HOTWAIT_H
#define HOTWAIT_H

#ifndef _WIN32
#include <dlfcn.h>
#endif
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#define HOTWAIT_NULL_ nullptr
#define HOTWAIT_CAST_(type, value) static_cast<type>(value)
#else
#define HOTWAIT_NULL_ NULL
#define HOTWAIT_CAST_(type, value) ((type)(value))
#endif

/* Stands for a task, on any thread of the process. It needs no freeing, and is never invalid. */
typedef uint64_t hotwait_task;
#define HOTWAIT_NO_TASK UINT64_C(0)

/* The profiler's side. Members are only ever added, under a new name for the table. */
struct hotwait_api_1 {
	void (*task_begin)(hotwait_task parent, const char *name);
	void (*task_end)(void);
	hotwait_task (*current_task)(void);
	hotwait_task (*overlapped_begin)(hotwait_task parent, const char *name);
	void (*overlapped_end)(hotwait_task task);
	void (*metadata)(hotwait_task task, const char *key, const char *value);
	void (*pause)(void);
	void (*resume)(void);
	void (*frame_begin)(const char *name);
	void (*frame_end)(const char *name);
	void (*mark)(const char *name);
	void (*counter)(const char *name, double value);
	void (*name_lock)(const volatile void *lock, size_t size, const char *name);
};

#if defined(__GNUC__) || defined(__clang__)
#define HOTWAIT_INLINE_ static inline __attribute__((always_inline, unused))
#else
#define HOTWAIT_INLINE_ static __forceinline
#endif

#ifdef _WIN32
/* One for each program or DLL, however many of its files include this header. */
__declspec(selectany) const struct hotwait_api_1 *volatile hotwait_connected_ = HOTWAIT_NULL_;
__declspec(selectany) volatile int hotwait_is_absent_ = 0;

#ifdef _WIN64
/* kernel32's import slots. To declare its functions could clash with <windows.h>. */
extern void *(*__imp_GetModuleHandleA)(const char *name);
extern const void *(*__imp_GetProcAddress)(void *module, const char *name);
extern unsigned long (*__imp_GetEnvironmentVariableA)(const char *, char *, unsigned long);
extern unsigned long (*__imp_GetLastError)(void);
extern void (*__imp_SetLastError)(unsigned long error);

/* At the first call, and not in a constructor: those of a program's DLLs run before hotwait's. */
static __inline int hotwait_connect_(void)
{
	unsigned long error = __imp_GetLastError();
	void *runtime = __imp_GetModuleHandleA("hotwait-runtime.dll");
	if (runtime)
		hotwait_connected_ = HOTWAIT_CAST_(const struct hotwait_api_1 *,
						   __imp_GetProcAddress(runtime, "hotwait_api_1"));
	if (!hotwait_connected_)
		hotwait_is_absent_ = runtime || !__imp_GetEnvironmentVariableA("HOTWAIT_CHANNEL",
									       HOTWAIT_NULL_, 0);
	__imp_SetLastError(error);
	return !!hotwait_connected_;
}
#else
#define hotwait_connect_() 0
#endif

/* The last load rules out a tail call, so that a warning can name the caller's line. */
#define HOTWAIT_CALL_(call)                                                              \
	do {                                                                             \
		if (!hotwait_is_absent_ && (hotwait_connected_ || hotwait_connect_())) { \
			call;                                                            \
			(void)!hotwait_is_absent_;                                       \
		}                                                                        \
	} while (0)
#else
/* One for each program or library, however many of its files include this header. */
extern __attribute__((weak, visibility("hidden"))) const struct hotwait_api_1 *hotwait_connected_;
const struct hotwait_api_1 *hotwait_connected_;

__attribute__((constructor(101))) static void hotwait_connect_(void)
{
	if (hotwait_connected_ || !getenv("HOTWAIT_CHANNEL"))
		return;
#if !defined(__GLIBC__) || __GLIBC__ > 2 || __GLIBC_MINOR__ >= 34
	hotwait_connected_ =
		HOTWAIT_CAST_(const struct hotwait_api_1 *, dlsym(HOTWAIT_NULL_, "hotwait_api_1"));
#elif defined(__x86_64__) && defined(__LP64__)
	/* dlsym is in libdl, which the program may not have. A weak reference in C would not do: in
	 * a program that is not position-independent, the linker makes that NULL for good. */
	__asm__(".weak hotwait_api_1\n\t"
		"{movq hotwait_api_1@GOTPCREL(%%rip), %0|mov %0, [rip + hotwait_api_1@GOTPCREL]}"
		: "=r"(hotwait_connected_));
#endif
}

/* The empty statement rules out a tail call, so that a warning can name the caller's line. */
#define HOTWAIT_CALL_(call)                                      \
	do {                                                     \
		if (__builtin_expect(!!hotwait_connected_, 0)) { \
			call;                                    \
			__asm__ __volatile__("");                \
		}                                                \
	} while (0)
#endif

/* Begins a task on this thread, as a child of `parent`; or of the open one, if HOTWAIT_NO_TASK. */
HOTWAIT_INLINE_ void hotwait_task_begin_in(hotwait_task parent, const char *name)
{
	HOTWAIT_CALL_(hotwait_connected_->task_begin(parent, name));
}

/* Begins a task inside the one that is open on this thread, if any. */
HOTWAIT_INLINE_ void hotwait_task_begin(const char *name)
{
	hotwait_task_begin_in(HOTWAIT_NO_TASK, name);
}

/* Ends this thread's newest open task. */
HOTWAIT_INLINE_ void hotwait_task_end(void)
{
	HOTWAIT_CALL_(hotwait_connected_->task_end());
}

/* This thread's newest open task, to be a parent on another thread; or HOTWAIT_NO_TASK. */
HOTWAIT_INLINE_ hotwait_task hotwait_current_task(void)
{
	hotwait_task task = HOTWAIT_NO_TASK;
	HOTWAIT_CALL_(task = hotwait_connected_->current_task());
	return task;
}

/* Begins a task that may overlap others, and end on any thread. `parent` is optional. */
HOTWAIT_INLINE_ hotwait_task hotwait_overlapped_begin(hotwait_task parent, const char *name)
{
	hotwait_task task = HOTWAIT_NO_TASK;
	HOTWAIT_CALL_(task = hotwait_connected_->overlapped_begin(parent, name));
	return task;
}

HOTWAIT_INLINE_ void hotwait_overlapped_end(hotwait_task task)
{
	HOTWAIT_CALL_(hotwait_connected_->overlapped_end(task));
}

/* Attaches text to a task; to this thread's newest, if HOTWAIT_NO_TASK. */
HOTWAIT_INLINE_ void hotwait_metadata(hotwait_task task, const char *key, const char *value)
{
	HOTWAIT_CALL_(hotwait_connected_->metadata(task, key, value));
}

/* For the whole run; under `--pause-scope thread`, for this thread, and nestable. */
HOTWAIT_INLINE_ void hotwait_pause(void)
{
	HOTWAIT_CALL_(hotwait_connected_->pause());
}

HOTWAIT_INLINE_ void hotwait_resume(void)
{
	HOTWAIT_CALL_(hotwait_connected_->resume());
}

/* A frame belongs to the whole process. Beginning one ends the open frame of that name. */
HOTWAIT_INLINE_ void hotwait_frame_begin(const char *name)
{
	HOTWAIT_CALL_(hotwait_connected_->frame_begin(name));
}

HOTWAIT_INLINE_ void hotwait_frame_end(const char *name)
{
	HOTWAIT_CALL_(hotwait_connected_->frame_end(name));
}

/* An instant. */
HOTWAIT_INLINE_ void hotwait_mark(const char *name)
{
	HOTWAIT_CALL_(hotwait_connected_->mark(name));
}

HOTWAIT_INLINE_ void hotwait_counter(const char *name, double value)
{
	HOTWAIT_CALL_(hotwait_connected_->counter(name, value));
}

/* Names a mutex, condition variable or the like, which takes `size` bytes, from now on. */
HOTWAIT_INLINE_ void hotwait_name_lock(const volatile void *lock, size_t size, const char *name)
{
	HOTWAIT_CALL_(hotwait_connected_->name_lock(lock, size, name));
}

HOTWAIT_INLINE_ void hotwait_end_task_scope_(const char *scope)
{
	(void)scope;
	hotwait_task_end();
}

HOTWAIT_INLINE_ void hotwait_end_resumed_scope_(const char *scope)
{
	(void)scope;
	hotwait_pause();
}

#define HOTWAIT_JOIN_(a, b) a##b
#define HOTWAIT_NAME_(number) HOTWAIT_JOIN_(hotwait_scope_, number)
#if defined(__GNUC__) || defined(__clang__)
#define HOTWAIT_SCOPE_(begin, end)                                                    \
	__attribute__((cleanup(end), unused)) const char HOTWAIT_NAME_(__COUNTER__) = \
		((begin), '\0')
#elif defined(__cplusplus)
struct hotwait_scope_ {
	void (*end)(const char *scope);
	~hotwait_scope_()
	{
		end(nullptr);
	}
};
#define HOTWAIT_SCOPE_(begin, end)                      \
	const hotwait_scope_ HOTWAIT_NAME_(__COUNTER__) \
	{                                               \
		((begin), &end)                         \
	}
#else
#define HOTWAIT_SCOPE_(begin, end) hotwait_scopes_need_cplusplus_under_msvc
#endif

/* Each lasts to the end of the enclosing block, however that is left. MSVC's C cannot do that. */
#define HOTWAIT_TASK(name) HOTWAIT_TASK_IN(HOTWAIT_NO_TASK, name)
#define HOTWAIT_TASK_IN(parent, name) \
	HOTWAIT_SCOPE_(hotwait_task_begin_in(parent, name), hotwait_end_task_scope_)
#define HOTWAIT_RESUMED() HOTWAIT_SCOPE_(hotwait_resume(), hotwait_end_resumed_scope_)

#ifdef __cplusplus
}
#endif
#endif
