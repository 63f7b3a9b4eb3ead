#include "runtime/linux/signals/announce.h"

#include "runtime/linux/calls/closing.h"
#include "runtime/linux/interpose/next.h"
#include "runtime/linux/libc.h"
#include "runtime/linux/namespaces.h"
#include "runtime/linux/own_calls.h"

#include <linux/prctl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

// clang-format off
#define WRAPPED(X) \
	X(_exit, 2.2.5) X(_Exit, 2.2.5)
// clang-format on
HW_WRAP(WRAPPED)

static uint32_t announced_pid;	 ///< 0 with perf events.
static uint32_t announced_space; ///< In a forked child, still its parent's until it is announced.

/** The stack may be too small for it. */
static char text[HW_STATUS_SIZE];
static atomic_flag text_is_taken;

static bool is_wanted(void)
{
	return announced_pid && hw_connected && !hw_is_sandboxed();
}

void hw_read_totals(struct hw_wire_totals *ret)
{
	struct rusage usage;
	bool is_known = HW_SYSCALL(SYS_getrusage, RUSAGE_THREAD, (long)&usage) == 0;
	ret->cpu_ns = hw_raw_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	// NOLINTBEGIN(clang-analyzer-core.uninitialized.Assign): the kernel fills it.
	ret->waits = is_known ? (uint32_t)usage.ru_nvcsw : 0;
	ret->preemptions = is_known ? (uint32_t)usage.ru_nivcsw : 0;
	// NOLINTEND(clang-analyzer-core.uninitialized.Assign)
}

static void send_birth(enum hw_wire_kind kind, uint64_t a, uint32_t creator, uint64_t created_at,
		       uint32_t launch)
{
	struct hw_lone_note lone;
	if (!is_wanted() || !hw_lone_begin(&lone, kind, a, announced_space))
		return;
	struct hw_wire_birth *birth = lone.bytes;
	hw_read_totals(&birth->totals);
	birth->created_at = created_at;
	birth->creator = creator;
	birth->launch = launch;
	HW_SYSCALL(SYS_prctl, PR_GET_NAME, (long)birth->name);
	hw_lone_end(&lone, sizeof(*birth));
}

uint32_t hw_announce_creator(void)
{
	return is_wanted() ? (uint32_t)HW_SYSCALL(SYS_gettid) : 0;
}

void hw_announce_thread(uint32_t creator, uint64_t created_at, uint32_t launch)
{
	send_birth(HW_WIRE_BORN, 0, creator, created_at, launch);
}

uint32_t hw_announce_forker(void)
{
	if (!is_wanted())
		return 0;
	hw_announce_if_vforked();
	announced_pid = hw_learn_pid();
	announced_space = hw_own_space;
	return hw_announce_creator();
}

void hw_announce_fork(uint32_t creator, uint64_t created_at)
{
	atomic_flag_clear(&text_is_taken);
	announced_pid = announced_pid ? (uint32_t)HW_SYSCALL(SYS_getpid) : 0;
	send_birth(HW_WIRE_BORN, 0, creator, created_at, 0);
	announced_space = hw_own_space;
}

void hw_announce_if_vforked(void)
{
	if (is_wanted() && announced_pid != HW_SYSCALL(SYS_getpid))
		send_birth(HW_WIRE_BORN, 0, announced_pid, 0, 0);
}

void hw_announce_moment(enum hw_wire_moment moment)
{
	send_birth(HW_WIRE_MOMENT, moment, 0, 0, 0);
}

/** Moves the whole lines for executable memory to the start of `text`. Returns their size. */
static size_t keep_code_lines(size_t size, size_t *ret_rest)
{
	size_t kept = 0, line = 0, permissions = 0;
	for (size_t at = 0; at < size; at++) {
		permissions = text[at] == ' ' && permissions <= line ? at + 1 : permissions;
		if (text[at] != '\n')
			continue;
		if (permissions + 2 < at && text[permissions + 2] == 'x') {
			hw_copy_unchecked(text + kept, text + line, at + 1 - line);
			kept += at + 1 - line;
		}
		line = at + 1;
	}
	*ret_rest = line;
	return kept;
}

void hw_announce_mappings(void)
{
	if (!is_wanted() || atomic_flag_test_and_set(&text_is_taken))
		return;
	long fd = hw_open_to_read("/proc/thread-self/maps");
	long got;
	for (size_t size = 0, rest;
	     fd >= 0 && (got = HW_SYSCALL(SYS_read, fd, (long)(text + size),
					  (long)(sizeof(text) - size))) > 0;) {
		size_t kept = keep_code_lines(size += (size_t)got, &rest);
		struct hw_lone_note lone;
		if (kept && hw_lone_begin(&lone, HW_WIRE_MAPPINGS, 0, 0)) {
			hw_copy_unchecked(lone.bytes, text, kept);
			hw_lone_end(&lone, kept);
		}
		hw_copy_unchecked(text, text + rest, size -= rest);
	}
	if (fd >= 0)
		HW_SYSCALL(SYS_close, fd);
	atomic_flag_clear(&text_is_taken);
}

void hw_announce_unmapped(void)
{
	struct hw_lone_note lone;
	if (is_wanted() && hw_lone_begin(&lone, HW_WIRE_UNMAPPED, 0, 0))
		hw_lone_end(&lone, 0);
}

void hw_announce_image(const struct hw_channel *channel)
{
	if (!hw_timer_starts_at_load(channel->timer_use))
		return;
	uint32_t pid = (uint32_t)HW_SYSCALL(SYS_getpid);
	announced_space = hw_own_space;
	announced_pid = channel->timer_use == HW_TIMER_FOR_ALL ? pid : 0;
	send_birth(HW_WIRE_IMAGE, 0, (uint32_t)HW_SYSCALL(SYS_getppid), 0, 0);
	hw_announce_mappings();
	if (announced_pid)
		__cxa_at_quick_exit(hw_announce_end, NULL);
}

__attribute__((destructor)) void hw_announce_end(void)
{
	if (!is_wanted() || hw_is_sandboxed_vfork_child ||
	    announced_pid != HW_SYSCALL(SYS_getpid)) // As in the child of a vfork.
		return;
	hw_announce_mappings();
	hw_announce_moment(HW_AT_PROCESS_END);
}

#define WRAP_EXIT(name, version)                     \
	HW_EXPORT void name(int status)              \
	{                                            \
		hw_follow_exit();                    \
		hw_announce_end();                   \
		hw_is_sandboxed_vfork_child = false; \
		HW_REAL(name)(status);               \
		__builtin_unreachable();             \
	}
WRAPPED(WRAP_EXIT)
