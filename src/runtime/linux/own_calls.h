/**
 * @file The system calls that the runtime makes for itself. They go around libc, where a sanitizer
 * or another preloaded library may have wrapped them, and are no cancellation points. A call that
 * the program's own seccomp filter could refuse is not made, and fails with -EPERM.
 */
#pragma once
#include "runtime/events/linkage.h"
#include "runtime/linux/x86_64/kernel.h"

#include <errno.h>
#include <stdatomic.h>

/** Besides those of HW_SYSCALL, it has the return from a handler and those of wire/linux/preload.h.
 */
// clang-format off
#define HW_OWN_CALLS(X) \
	X(SYS_access) X(SYS_clock_gettime) X(SYS_close) X(SYS_fstat) X(SYS_getcpu) X(SYS_getpid) \
	X(SYS_getppid) X(SYS_getrlimit) X(SYS_getrusage) X(SYS_gettid) X(SYS_madvise) X(SYS_mlock2) \
	X(SYS_mlockall) X(SYS_mmap) X(SYS_mprotect) X(SYS_mremap) X(SYS_munlock) X(SYS_munmap) \
	X(SYS_openat) X(SYS_prctl) X(SYS_pread64) X(SYS_process_vm_readv) X(SYS_read) \
	X(SYS_rt_sigaction) X(SYS_rt_sigprocmask) X(SYS_rt_sigreturn) X(SYS_rt_tgsigqueueinfo) \
	X(SYS_sigaltstack) X(SYS_timer_create) X(SYS_timer_delete) X(SYS_timer_settime) X(SYS_tkill) \
	X(SYS_fcntl) X(SYS_getpeername) X(SYS_getsockname) X(SYS_getsockopt) X(SYS_readlinkat) \
	X(SYS_socket) X(SYS_connect) X(SYS_ppoll) X(SYS_recvmsg) X(SYS_process_vm_writev)
// clang-format on

#define HW_OWN_CALL_ENUMERATOR(call) HW_OWN_##call,
enum hw_own_call { HW_OWN_CALLS(HW_OWN_CALL_ENUMERATOR) HW_OWN_CALL_COUNT };
_Static_assert(HW_OWN_CALL_COUNT <= 64, "a bit for each");

/**
 * The last few only describe descriptors, fetch the channel at a program's start, or save time. A
 * filter that refuses no others costs nothing else.
 */
#define HW_DESCRIBING_CALLS (UINT64_MAX << HW_OWN_SYS_fcntl)

/** A bit for each hw_own_call that must not be made. */
extern HW_HIDDEN _Atomic uint64_t hw_refused_calls;
/** How many threads have found that they may make a call, and may be making it. */
extern HW_HIDDEN _Atomic int hw_calls_under_way;

/**
 * Set by the child of a vfork that has installed a filter. It shares this variable with its parent,
 * which has none, so it clears it as it calls exec or exits.
 */
extern HW_HIDDEN HW_THREAD_LOCAL bool hw_is_sandboxed_vfork_child;
/** Set for good with that flag or with hw_shares_variables, which cost more to read. */
extern HW_HIDDEN bool hw_has_odd_threads;

/** Whether the program has a filter of its own that could refuse a call that we need. */
static inline bool hw_is_sandboxed(void)
{
	return hw_refused_calls & ~HW_DESCRIBING_CALLS;
}

long hw_own_syscall(enum hw_own_call call, long number, const long arguments[6]);

/** Takes one of HW_OWN_CALLS and its arguments. It gives -errno, and leaves errno alone. */
#define HW_SYSCALL(call, ...) hw_own_syscall(HW_OWN_##call, call, (const long[6]){__VA_ARGS__})

/** 0 if it cannot be read. */
uint64_t hw_raw_clock_ns(clockid_t clock);
/** Whether the page can be read. False too if there is no way to ask. */
bool hw_is_readable(const void *address);
/** Reads the start of a file, and ends it with a NUL. */
bool hw_read_text(const char *path, char *ret, size_t room);
/** A descriptor, or -errno. */
long hw_open_to_read(const char *path);
