#include "record/linux/signal_forwarding.h"

#include "base/clock.h"
#include "base/memory.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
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

static void start_witness(struct hw_relay *relay)
{
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return;
	// With no exit signal, it is no child to waitid, and so does not keep a recording open.
	relay->witness = (pid_t)syscall(SYS_clone, 0, NULL, NULL, NULL, NULL);
	if (relay->witness == 0)
		be_witness(ends[1]);
	close(ends[1]);
	relay->witness_fd = ends[0];
}

static bool take(struct hw_relay *relay, const sigset_t *set)
{
	signal(SIGXFSZ, SIG_IGN);
	signal(SIGPIPE, SIG_IGN);
	sigprocmask(SIG_BLOCK, set, NULL);
	relay->signal_fd = signalfd(-1, set, SFD_NONBLOCK | SFD_CLOEXEC);
	return relay->signal_fd >= 0;
}

bool hw_relay_init(struct hw_relay *relay, pid_t command)
{
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	signal(SIGCHLD, SIG_DFL); // If it was ignored, children would vanish with their status.
	sigset_t set = taken_signals();
	*relay = (struct hw_relay){.command = command, .witness_fd = -1};
	if (!take(relay, &set))
		return false;
	start_witness(relay);
	return true;
}

bool hw_relay_init_alone(struct hw_relay *relay)
{
	sigset_t set;
	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	struct sigaction hangup;
	if (sigaction(SIGHUP, NULL, &hangup) == 0 &&
	    hangup.sa_handler != SIG_IGN) // Not under nohup.
		sigaddset(&set, SIGHUP);
	*relay = (struct hw_relay){.witness_fd = -1};
	return take(relay, &set);
}

void hw_relay_deinit(struct hw_relay *relay)
{
	struct signalfd_siginfo stale;
	while (read(relay->signal_fd, &stale, sizeof(stale)) > 0)
		relay->was_interrupted |= stale.ssi_signo == SIGINT && stale.ssi_code == SI_KERNEL;
	hw_closep(&relay->signal_fd);
	hw_closep(&relay->witness_fd);
	if (relay->witness > 0 && kill(relay->witness, SIGKILL) == 0)
		waitpid(relay->witness, NULL, (int)__WCLONE);
	relay->command = 0;
	sigset_t set = taken_signals();
	sigprocmask(SIG_UNBLOCK, &set, NULL);
}

static bool reached_the_group(const struct hw_relay *relay, const struct signalfd_siginfo *info)
{
	enum { PATIENCE_MS = 200 };
	int number = (int)info->ssi_signo, answer;
	while (recv(relay->witness_fd, &answer, sizeof(answer), MSG_DONTWAIT) > 0)
		; // One that came too late.
	if (send(relay->witness_fd, &number, sizeof(number), MSG_NOSIGNAL | MSG_DONTWAIT) > 0 &&
	    poll(&(struct pollfd){.fd = relay->witness_fd, .events = POLLIN}, 1, PATIENCE_MS) > 0 &&
	    recv(relay->witness_fd, &answer, sizeof(answer), 0) == sizeof(answer))
		return answer == number;
	return info->ssi_code == SI_KERNEL && number != SIGHUP;
}

/** A shell takes its terminal back only when we stop. A debugger's SIGSTOP is no concern of it. */
static void stop_with_the_command(const struct hw_relay *relay)
{
	siginfo_t info = {0};
	if (waitid(P_PID, (id_t)relay->command, &info, WSTOPPED | WNOHANG) < 0 || !info.si_pid)
		return;
	hw_cleanup(hw_closep) int terminal =
		open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	pid_t group = getpgid(relay->command);
	bool has_own_job = group != getpgrp() && tcgetpgrp(terminal) == group;
	if (terminal < 0 || getsid(0) == getpid() || (info.si_status == SIGSTOP && !has_own_job))
		return;
	kill(getpid(), SIGTSTP);
	if (has_own_job && tcgetpgrp(terminal) == getpgrp())
		tcsetpgrp(terminal, group);
	kill(group == getpgrp() ? relay->command : -group, SIGCONT);
}

void hw_relay_signal(struct hw_relay *relay, const struct signalfd_siginfo *info, bool is_its_own)
{
	if (info->ssi_signo == SIGCHLD) {
		stop_with_the_command(relay);
		return;
	}
	relay->was_interrupted |= info->ssi_signo == SIGINT && info->ssi_code == SI_KERNEL;
	bool has_it = reached_the_group(relay, info) && getpgid(relay->command) == getpgrp();
	if (!has_it && !is_its_own && info->ssi_pid != (uint32_t)relay->command)
		kill(relay->command, (int)info->ssi_signo);
}

int hw_relay_await(struct hw_relay *relay)
{
	for (;;) {
		int status = 0;
		pid_t ended = waitpid(-1, &status, WNOHANG);
		if (ended == relay->command || ended < 0)
			return status;
		struct signalfd_siginfo info;
		if (!ended &&
		    poll(&(struct pollfd){.fd = relay->signal_fd, .events = POLLIN}, 1, -1) > 0 &&
		    read(relay->signal_fd, &info, sizeof(info)) == sizeof(info))
			hw_relay_signal(relay, &info, false);
	}
}

void hw_release_standard_streams(void)
{
	hw_cleanup(hw_closep) int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
	dup2(nothing, STDIN_FILENO);
	dup2(nothing, STDOUT_FILENO);
}
