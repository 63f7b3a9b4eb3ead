#include "record/linux/timer/timer_probe.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/os/file.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

/** Long enough for the first read to be under way. */
#define DELAY_NS (100 * HW_US)
#define PATIENCE_NS (50 * HW_MS)
enum { READ_SIZE = 1 << 20 };

static volatile sig_atomic_t has_fired;

static void note_signal(int signal_number)
{
	has_fired = true;
}

/** A read of zeros stops short when a signal is pending. */
static bool cuts_a_read_short(timer_t timer)
{
	hw_cleanup(hw_closep) int zeros = open("/dev/zero", O_RDONLY | O_CLOEXEC);
	HW_AUTO_FREE char *sink = hw_realloc(NULL, READ_SIZE, 1);
	has_fired = false;
	timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = DELAY_NS}, NULL);
	for (uint64_t until = hw_now_ns() + PATIENCE_NS;
	     zeros >= 0 && !has_fired && hw_now_ns() < until;)
		if (read(zeros, sink, READ_SIZE) != READ_SIZE)
			return has_fired;
	return false;
}

bool hw_timer_interrupts_calls(clockid_t clock)
{
	timer_t timer;
	if (timer_create(clock,
			 &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGURG},
			 &timer) < 0)
		return false;
	sigset_t only, old_mask;
	sigemptyset(&only);
	sigaddset(&only, SIGURG);
	struct sigaction old_action;
	sigaction(SIGURG, &(struct sigaction){.sa_handler = note_signal}, &old_action);
	sigprocmask(SIG_UNBLOCK, &only, &old_mask);
	bool interrupts = cuts_a_read_short(timer);
	timer_delete(timer);
	sigprocmask(SIG_SETMASK, &old_mask, NULL);
	sigaction(SIGURG, &old_action, NULL);
	return interrupts;
}
