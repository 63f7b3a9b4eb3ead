#include "record/linux/signal_forwarding.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/os/file.h"
#include "wire/linux/call_numbers.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/** The kernel signals a group one process after another. */
#define GROUP_SIGNAL_NS (5 * HW_MS)

static sigset_t taken_signals(void)
{
	static const int numbers[] = {SIGCHLD, SIGINT,	SIGQUIT, SIGTERM, SIGHUP,    SIGUSR1,
				      SIGUSR2, SIGALRM, SIGPROF, SIGPWR,  SIGVTALRM, SIGIO};
	sigset_t set;
	sigemptyset(&set);
	for (size_t i = 0; i < HW_COUNT(numbers); i++)
		sigaddset(&set, numbers[i]);
	for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
		sigaddset(&set, number);
	return set;
}

/** Answers each signal's number with that number if it got the signal too, or else with -1. */
static _Noreturn void be_witness(int socket)
{
	sigset_t set;
	sigfillset(&set);
	sigprocmask(SIG_BLOCK, &set, NULL);
	// Under our name, `pkill hotwait` would look like a signal to the group.
	prctl(PR_SET_NAME, "signal-witness");
	dup2(socket, 0);
	if (syscall(SYS_close_range, 1, ~0U, 0) < 0)
		for (int fd = 1; fd < FD_SETSIZE; fd++)
			close(fd);
	for (int number; read(0, &number, sizeof(number)) == sizeof(number);) {
		sigemptyset(&set);
		sigaddset(&set, number);
		int answer =
			sigtimedwait(&set, NULL, &(struct timespec){.tv_nsec = GROUP_SIGNAL_NS});
		send(0, &answer, sizeof(answer), MSG_NOSIGNAL);
	}
	syscall(SYS_exit_group, 0);
	abort();
}

static void start_witness(struct hw_forwarder *forwarder)
{
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return;
	// With no exit signal, it is no child to waitid, and so does not keep a recording open.
	forwarder->witness = (pid_t)syscall(SYS_clone, 0, NULL, NULL, NULL, NULL);
	if (forwarder->witness == 0)
		be_witness(ends[1]);
	close(ends[1]);
	forwarder->witness_fd = ends[0];
}

static bool take(struct hw_forwarder *forwarder, const sigset_t *set)
{
	signal(SIGXFSZ, SIG_IGN);
	signal(SIGPIPE, SIG_IGN);
	sigprocmask(SIG_BLOCK, set, NULL);
	forwarder->signal_fd = signalfd(-1, set, SFD_NONBLOCK | SFD_CLOEXEC);
	return forwarder->signal_fd >= 0;
}

bool hw_forwarder_init(struct hw_forwarder *forwarder, pid_t command)
{
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	signal(SIGCHLD, SIG_DFL); // If it was ignored, children would vanish with their status.
	sigset_t set = taken_signals();
	*forwarder = (struct hw_forwarder){.command = command, .witness_fd = -1};
	if (!take(forwarder, &set))
		return false;
	start_witness(forwarder);
	return true;
}

bool hw_forwarder_init_alone(struct hw_forwarder *forwarder)
{
	sigset_t set;
	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	struct sigaction hangup;
	if (sigaction(SIGHUP, NULL, &hangup) == 0 &&
	    hangup.sa_handler != SIG_IGN) // Not under nohup.
		sigaddset(&set, SIGHUP);
	*forwarder = (struct hw_forwarder){.witness_fd = -1};
	return take(forwarder, &set);
}

static void note_signal(struct hw_forwarder *forwarder, const struct signalfd_siginfo *info)
{
	int number = (int)info->ssi_signo;
	forwarder->was_interrupted |= number == SIGINT && info->ssi_code == SI_KERNEL;
	struct sigaction action;
	if ((number == SIGINT || number == SIGQUIT || number == SIGTERM || number == SIGHUP) &&
	    sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
		forwarder->ending_signal = number;
}

void hw_forwarder_deinit(struct hw_forwarder *forwarder)
{
	struct signalfd_siginfo stale;
	while (read(forwarder->signal_fd, &stale, sizeof(stale)) > 0)
		note_signal(forwarder, &stale);
	hw_closep(&forwarder->signal_fd);
	hw_closep(&forwarder->witness_fd);
	if (forwarder->witness > 0 && kill(forwarder->witness, SIGKILL) == 0)
		waitpid(forwarder->witness, NULL, (int)__WCLONE);
	forwarder->command = 0;
	sigset_t set = taken_signals();
	sigprocmask(SIG_UNBLOCK, &set, NULL);
}

static bool reached_the_group(const struct hw_forwarder *forwarder,
			      const struct signalfd_siginfo *info)
{
	enum { PATIENCE_MS = 200 };
	int number = (int)info->ssi_signo, answer;
	while (recv(forwarder->witness_fd, &answer, sizeof(answer), MSG_DONTWAIT) > 0)
		; // One that came too late.
	if (send(forwarder->witness_fd, &number, sizeof(number), MSG_NOSIGNAL | MSG_DONTWAIT) > 0 &&
	    poll(&(struct pollfd){.fd = forwarder->witness_fd, .events = POLLIN}, 1, PATIENCE_MS) >
		    0 &&
	    recv(forwarder->witness_fd, &answer, sizeof(answer), 0) == sizeof(answer))
		return answer == number;
	return info->ssi_code == SI_KERNEL && number != SIGHUP;
}

/** A shell takes its terminal back only when we stop. A debugger's SIGSTOP is no concern of it. */
static void stop_with_the_command(const struct hw_forwarder *forwarder)
{
	siginfo_t info = {0};
	if (waitid(P_PID, (id_t)forwarder->command, &info, WSTOPPED | WNOHANG) < 0 || !info.si_pid)
		return;
	hw_cleanup(hw_closep) int terminal =
		open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	pid_t group = getpgid(forwarder->command);
	bool has_own_job = group != getpgrp() && tcgetpgrp(terminal) == group;
	if (terminal < 0 || getsid(0) == getpid() || (info.si_status == SIGSTOP && !has_own_job))
		return;
	kill(getpid(), SIGTSTP);
	if (has_own_job && tcgetpgrp(terminal) == getpgrp())
		tcsetpgrp(terminal, group);
	kill(group == getpgrp() ? forwarder->command : -group, SIGCONT);
}

void hw_forwarder_signal(struct hw_forwarder *forwarder, const struct signalfd_siginfo *info,
			 bool is_its_own)
{
	if (info->ssi_signo == SIGCHLD) {
		stop_with_the_command(forwarder);
		return;
	}
	note_signal(forwarder, info);
	bool has_it =
		reached_the_group(forwarder, info) && getpgid(forwarder->command) == getpgrp();
	if (!has_it && !is_its_own && info->ssi_pid != (uint32_t)forwarder->command)
		kill(forwarder->command, (int)info->ssi_signo);
}

int hw_forwarder_await(struct hw_forwarder *forwarder)
{
	for (;;) {
		int status = 0;
		pid_t ended = waitpid(-1, &status, WNOHANG);
		if (ended == forwarder->command || ended < 0)
			return status;
		struct signalfd_siginfo info;
		if (!ended &&
		    poll(&(struct pollfd){.fd = forwarder->signal_fd, .events = POLLIN}, 1, -1) >
			    0 &&
		    read(forwarder->signal_fd, &info, sizeof(info)) == sizeof(info))
			hw_forwarder_signal(forwarder, &info, false);
	}
}

void hw_release_standard_streams(void)
{
	hw_cleanup(hw_closep) int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
	dup2(nothing, STDIN_FILENO);
	dup2(nothing, STDOUT_FILENO);
}
