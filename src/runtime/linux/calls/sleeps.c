/** @file Wraps sleeps, waits for signals and for children, and the calls that send signals. */
#include "runtime/events/uses.h"
#include "runtime/linux/calls/timing.h"
#include "runtime/linux/interpose/recent.h"

#include <pthread.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
// clang-format off
#define WRAPPED(X) \
	X(sleep, 2.2.5) X(usleep, 2.2.5) X(nanosleep, 2.2.5) X(clock_nanosleep, 2.17, 2.2.5) \
	X(thrd_sleep, 2.28) X(pause, 2.2.5) X(sigsuspend, 2.2.5) X(sigwait, 2.2.5) \
	X(sigwaitinfo, 2.2.5) X(sigtimedwait, 2.2.5) X(wait, 2.2.5) X(waitpid, 2.2.5) \
	X(wait3, 2.2.5) X(wait4, 2.2.5) X(waitid, 2.2.5) X(kill, 2.2.5) X(sigqueue, 2.2.5) \
	X(pthread_kill, 2.34, 2.2.5)
#define RECENT(X) X(tgkill, 2.30)
// clang-format on
HW_WRAP(WRAPPED)
HW_WRAP_RECENT(RECENT)

/** As a shell would give it, plus 1; or 0 if the child has only stopped, or that is not known. */
static uint32_t ending_in(const int *status)
{
	return !status		      ? 0
	       : WIFEXITED(*status)   ? (uint32_t)WEXITSTATUS(*status) + 1
	       : WIFSIGNALED(*status) ? 128 + (uint32_t)WTERMSIG(*status) + 1
				      : 0;
}

static uint32_t ending_told(const siginfo_t *info)
{
	return info->si_code == CLD_EXITED ? (uint32_t)info->si_status + 1
	       : info->si_code == CLD_KILLED || info->si_code == CLD_DUMPED
		       ? 128 + (uint32_t)info->si_status + 1
		       : 0;
}

/** A wait for a child that had ended already does not block, but would if that took longer. */
static void follow_reaping(const struct hw_call *call, uint32_t child, uint32_t ending)
{
	hw_send_use((struct hw_wire_use){{call->ended, .slot = HW_USED_REAP, .count = 1},
					 call->ended,
					 .address = child,
					 .site = ending});
}

#define WAITS(type, name, system_call, parameters, arguments, kind, outcome, child, ending)  \
	HW_EXPORT type name parameters                                                       \
	{                                                                                    \
		HW_TIME_CALL(system_call, HW_REAL(name) arguments);                          \
		if (hw_took(&call, HW_IF_IT_OFTEN_BLOCKS))                                   \
			hw_report_wait(                                                      \
				&call,                                                       \
				(struct hw_call_result){kind, (uint8_t)(outcome), child, 0}, \
				true);                                                       \
		if (child)                                                                   \
			follow_reaping(&call, child, ending);                                \
		return result;                                                               \
	}
#define SLEEPS(type, name, parameters, arguments)                               \
	WAITS(type, name, clock_nanosleep, parameters, arguments, HW_FOR_SLEEP, \
	      result ? HW_GOT_SIGNAL : HW_GOT_TIMEOUT, 0, 0)
#define AWAITS_SIGNAL(name, system_call, parameters, arguments)             \
	WAITS(int, name, system_call, parameters, arguments, HW_FOR_SIGNAL, \
	      hw_outcome(result < 0, HW_GOT_SIGNAL), 0, 0)
#define AWAITS_CHILD(name, system_call, parameters, arguments, child, ending) \
	WAITS(int, name, system_call, parameters, arguments, HW_FOR_CHILD,    \
	      hw_outcome(result < 0, HW_GOT_CHILD), result < 0 ? 0 : (uint32_t)(child), ending)
/** Signal 0 only asks whether the process is there. */
#define SIGNALS(name, parameters, arguments, target)                                          \
	HW_EXPORT int name parameters                                                         \
	{                                                                                     \
		HW_TIME_CALL(name, HW_REAL(name) arguments);                                  \
		if (result == 0 && number && (target) > 0)                                    \
			hw_send_call(HW_WIRE_SIGNAL, &call,                                   \
				     (struct hw_call_result){.process = (uint32_t)(target)}); \
		return result;                                                                \
	}

// clang-format off
#define LENGTH const struct timespec *length, struct timespec *left
SLEEPS(unsigned, sleep, (unsigned seconds), (seconds))
SLEEPS(int, usleep, (useconds_t length), (length))
SLEEPS(int, nanosleep, (LENGTH), (length, left))
SLEEPS(int, thrd_sleep, (LENGTH), (length, left))
SLEEPS(int, clock_nanosleep, (clockid_t clock, int flags, LENGTH), (clock, flags, length, left))

AWAITS_SIGNAL(pause, pause, (void), ())
AWAITS_SIGNAL(sigsuspend, rt_sigsuspend, (const sigset_t *mask), (mask))
AWAITS_SIGNAL(sigwait, rt_sigtimedwait, (const sigset_t *set, int *number), (set, number))
AWAITS_SIGNAL(sigwaitinfo, rt_sigtimedwait, (const sigset_t *set, siginfo_t *info), (set, info))
AWAITS_SIGNAL(sigtimedwait, rt_sigtimedwait,
	      (const sigset_t *set, siginfo_t *info, const struct timespec *timeout),
	      (set, info, timeout))

AWAITS_CHILD(wait, wait4, (int *status), (status), result, ending_in(status))
AWAITS_CHILD(waitpid, wait4, (pid_t pid, int *status, int options), (pid, status, options), result,
	     ending_in(status))
AWAITS_CHILD(wait3, wait4, (int *status, int options, struct rusage *usage),
	     (status, options, usage), result, ending_in(status))
AWAITS_CHILD(wait4, wait4, (pid_t pid, int *status, int options, struct rusage *usage),
	     (pid, status, options, usage), result, ending_in(status))
AWAITS_CHILD(waitid, waitid, (idtype_t type, id_t id, siginfo_t *info, int options),
	     (type, id, info, options), info ? info->si_pid : 0, ending_told(info))

SIGNALS(kill, (pid_t pid, int number), (pid, number), pid)
SIGNALS(tgkill, (pid_t pid, pid_t tid, int number), (pid, tid, number), pid)
SIGNALS(sigqueue, (pid_t pid, int number, const union sigval value), (pid, number, value), pid)
SIGNALS(pthread_kill, (pthread_t thread, int number), (thread, number), *hw_own_pid)
// clang-format on
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
