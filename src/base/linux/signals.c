#include "base/os/signals.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static _Thread_local sigset_t mask_before;

const char *hw_signal_name(int number)
{
	return strsignal(number);
}

void hw_hold_signals(void)
{
	sigset_t all;
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &mask_before);
}

void hw_release_signals(void)
{
	pthread_sigmask(SIG_SETMASK, &mask_before, NULL);
}

void hw_survive_size_limit(bool survives)
{
	static sighandler_t before;
	before = signal(SIGXFSZ, survives ? SIG_IGN : before);
}

void hw_end_if_output_unread(void)
{
	struct pollfd output = {.fd = STDOUT_FILENO};
	if (poll(&output, 1, 0) != 1 || !(output.revents & (POLLERR | POLLHUP)))
		return;
	signal(SIGPIPE, SIG_DFL); // A caller that ignores it has passed that on to us.
	raise(SIGPIPE);
}

void hw_end_as_interrupted(void)
{
	if (getsid(0) != getpid())
		raise(SIGINT);
}
