/* Programs that a sampling signal could harm. Each aborts if it notices one, and spends its time in
 * `work`, partly in the kernel, so that a test can see that it was sampled all the same.
 * Build: cc -O2 -g -pthread unharmed.c -o unharmed. Run: ./unharmed CASE [PROGRAM] */
#define _GNU_SOURCE
#include "cases.h"
#include <aio.h>
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stddef.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/select.h>
#include <sys/signalfd.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <ucontext.h>

enum { TICK_SIGNAL = 33, PAGE = 4096, PAINT = 0x5a };
/* Longer than several ticks of any kernel. */
static const double LONG = 0.06;
static char *other_program;
static int zeros;
static volatile sig_atomic_t handled;

KEEP static void work(double seconds)
{
	static char sink[1 << 18];
	errno = EDOM;
	for (double until = seconds_on(CLOCK_THREAD_CPUTIME_ID) + seconds;
	     seconds_on(CLOCK_THREAD_CPUTIME_ID) < until;)
		assert(read(zeros, sink, sizeof(sink)) == sizeof(sink));
	assert(errno == EDOM);
}

static void *work_long(void *unused)
{
	work(LONG);
	return unused;
}

static void count(int signal_number)
{
	handled++;
}

static void handlers(void)
{
	for (int number = 1; number < NSIG; number++)
		sigaction(number, &(struct sigaction){.sa_handler = count}, NULL);
	work(LONG);
	on_another_thread(work_long);
	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	work(LONG);
	assert(!handled);
}

static void masks(void)
{
	sigset_t all, found;
	memset(&all, 0xff, sizeof(all));
	sigprocmask(SIG_BLOCK, &all, NULL);
	int fd = signalfd(-1, &all, SFD_NONBLOCK);
	work(LONG);
	on_another_thread(work_long);
	struct signalfd_siginfo info;
	assert(sigpending(&found) == 0 && sigisemptyset(&found));
	assert(read(fd, &info, sizeof(info)) < 0 && errno == EAGAIN);
	assert(sigtimedwait(&all, NULL, &(struct timespec){0, 1000000}) < 0 && errno == EAGAIN);
	sigemptyset(&found);
	assert(ppoll(NULL, 0, &(struct timespec){0, 1000000}, &found) == 0);
}

static void count_on_thread(union sigval unused)
{
	handled++;
}

static void timers(void)
{
	timer_t timer;
	struct sigevent event = {.sigev_notify = SIGEV_THREAD,
				 .sigev_notify_function = count_on_thread};
	assert(timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0);
	timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL);
	while (!handled)
		work(0.001);
	signal(SIGPROF, count);
	setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = 1}, NULL);
	for (double until = seconds_on(CLOCK_THREAD_CPUTIME_ID) + LONG; handled < 2;)
		assert(seconds_on(CLOCK_THREAD_CPUTIME_ID) < until);
	work(LONG);
	assert(handled == 2);
}

static void *work_until_cancelled(void *unused)
{
	for (;;) {
		BURN(0.001); /* Not `work`, whose reads these signals would cut short. */
		pthread_testcancel();
	}
	return unused;
}

/* These are libc's own uses of the signals that it keeps. */
static void setuid_and_cancel(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, work_until_cancelled, NULL);
	for (int round = 0; round < 20; round++) {
		assert(setgid(getgid()) == 0);
		work(LONG / 20);
	}
	void *result;
	assert(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
	assert(result == PTHREAD_CANCELED);
}

static void sleeps(void)
{
	int poller = epoll_create1(0), alarm = timerfd_create(CLOCK_MONOTONIC, 0);
	for (int round = 0; round < 50; round++) {
		struct epoll_event event;
		uint64_t expiries;
		work(0.0005);
		assert(nanosleep(&(struct timespec){0, 1000000}, NULL) == 0);
		work(0.0005);
		assert(poll(NULL, 0, 1) == 0);
		work(0.0005);
		assert(epoll_wait(poller, &event, 1, 1) == 0);
		work(0.0005);
		assert(select(0, NULL, NULL, NULL, &(struct timeval){0, 1000}) == 0);
		work(0.0005);
		timerfd_settime(alarm, 0, &(struct itimerspec){.it_value.tv_nsec = 1000000}, NULL);
		assert(read(alarm, &expiries, sizeof(expiries)) == sizeof(expiries));
	}
}

/* With an inaccessible page on either side. */
static char *fenced(size_t size)
{
	char *area = mmap(NULL, size + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	assert(mprotect(area + PAGE, size, PROT_READ | PROT_WRITE) == 0);
	return memset(area + PAGE, PAINT, size);
}

/* Leaves less room than a signal's frame takes. */
KEEP static void work_just_above(char *bottom)
{
	volatile char filler[(char *)__builtin_frame_address(0) - bottom - 640];
	filler[0] = 0;
	work(LONG);
	assert(!filler[0]);
}

static void *fill_stack(void *bottom)
{
	work_just_above(bottom);
	return NULL;
}

static void full_stack(void)
{
	work(0.001); /* The loader needs more room to bind these calls. */
	pthread_attr_t attributes;
	pthread_t thread;
	char *stack = fenced(5 * PAGE);
	pthread_attr_init(&attributes);
	pthread_attr_setstack(&attributes, stack, 5 * PAGE);
	assert(pthread_create(&thread, &attributes, fill_stack, stack) == 0);
	pthread_join(thread, NULL);
}

static void coroutine(void)
{
	work(0.001);
	static ucontext_t outer, inner;
	getcontext(&inner);
	inner.uc_stack = (stack_t){.ss_sp = fenced(PAGE), .ss_size = PAGE};
	inner.uc_link = &outer;
	makecontext(&inner, (void (*)(void))work_just_above, 1, inner.uc_stack.ss_sp);
	swapcontext(&outer, &inner);
}

static void set_and_read_back(void *start, size_t size)
{
	stack_t found;
	assert(sigaltstack(&(stack_t){.ss_sp = start, .ss_size = size}, NULL) == 0);
	work(LONG);
	assert(sigaltstack(NULL, &found) == 0);
	assert(found.ss_sp == start && found.ss_size == size && !found.ss_flags);
	assert(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
}

static void *use_small_alt_stack(void *unused)
{
	stack_t found;
	assert(sigaltstack(NULL, &found) == 0 && found.ss_flags == SS_DISABLE && !found.ss_sp);
	assert(sigaltstack(&(stack_t){.ss_sp = &found, .ss_size = 1}, NULL) < 0 && errno == ENOMEM);
	set_and_read_back(fenced(PAGE), 2048);
	return unused;
}

static void small_alt_stack(void)
{
	use_small_alt_stack(NULL);
	on_another_thread(use_small_alt_stack);
}

static stack_t roomy;

static void fill_alt_stack(int signal_number)
{
	stack_t found;
	assert(sigaltstack(NULL, &found) == 0 && found.ss_flags == SS_ONSTACK);
	assert((size_t)((char *)&found - (char *)roomy.ss_sp) < roomy.ss_size);
	work_just_above(roomy.ss_sp);
}

static void full_alt_stack(void)
{
	roomy = (stack_t){.ss_sp = fenced(16 * PAGE), .ss_size = 16 * PAGE};
	struct sigaction action = {.sa_handler = fill_alt_stack, .sa_flags = SA_ONSTACK};
	assert(sigaltstack(&roomy, NULL) == 0 && sigaction(SIGUSR1, &action, NULL) == 0);
	assert(sigaction(SIGUSR1, NULL, &action) == 0 &&
	       !sigismember(&action.sa_mask, TICK_SIGNAL));
	work(LONG);
	raise(SIGUSR1);
}

static jmp_buf outside;

static void jump_out(int signal_number)
{
	_longjmp(outside, 1);
}

static void jump_from_handler(void)
{
	sigset_t own, none;
	sigemptyset(&none);
	sigemptyset(&own);
	sigaddset(&own, SIGUSR1);
	sigaction(SIGUSR1, &(struct sigaction){.sa_handler = jump_out, .sa_flags = SA_ONSTACK},
		  NULL);
	if (!_setjmp(outside))
		raise(SIGUSR1);
	sigprocmask(SIG_UNBLOCK, &own, NULL);
	work(LONG);
	assert(ppoll(NULL, 0, &(struct timespec){0, 1000000}, &none) == 0);
}

KEEP static void abandon_alt_stack(void)
{
	char local[8 * PAGE];
	sigaltstack(&(stack_t){.ss_sp = local, .ss_size = sizeof(local)}, NULL);
}

KEEP static void reuse_its_place(void)
{
	char local[16 * PAGE];
	memset(local, PAINT, sizeof(local));
	work(LONG);
	for (volatile char *byte = local; byte < local + sizeof(local); byte++)
		assert(*byte == PAINT);
}

static void abandoned_alt_stack(void)
{
	abandon_alt_stack();
	reuse_its_place();
}

static void abandoned_deep_alt_stack(void)
{
	volatile char above[2 << 20];
	above[0] = 0;
	abandoned_alt_stack();
	assert(!above[0]);
}

static void reap(pid_t child)
{
	int status;
	assert(waitpid(child, &status, 0) == child && status == 0);
}

static void *start_children(void *unused)
{
	char *words[] = {other_program, "pristine", NULL}, *nothing[] = {NULL};
	for (int round = 0; round < 8; round++) {
		pid_t child = fork();
		if (!child) {
			work(LONG / 8);
			execve(other_program, words, nothing);
			_exit(1);
		}
		reap(child);
		if (!(child = vfork())) {
			execve(other_program, words, nothing);
			_exit(1);
		}
		reap(child);
		assert(posix_spawn(&child, other_program, NULL, NULL, words, nothing) == 0);
		reap(child);
		assert(system("exit 3") == 3 << 8);
	}
	return unused;
}

static void children(void)
{
	on_another_thread(start_children);
}

/* Each exec spends long in the kernel, so that a tick often lands in it. */
static void exec_repeatedly(void)
{
	static char padding[100000];
	memset(padding, 'x', sizeof(padding) - 1);
	work(LONG);
	for (int round = 0; round < 50; round++) {
		pid_t child = fork();
		if (!child) {
			execle(other_program, other_program, "pristine", padding, padding, padding,
			       padding, padding, padding, NULL, (char *[]){NULL});
			_exit(1);
		}
		reap(child);
	}
	execle(other_program, other_program, "pristine_for_long", NULL, (char *[]){NULL});
	abort();
}

static void pristine(void)
{
	unsigned long mask, pending;
	stack_t stack;
	char text[16];
	syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &mask, sizeof(mask));
	syscall(SYS_rt_sigpending, &pending, sizeof(pending));
	assert(!mask && !pending && sigaltstack(NULL, &stack) == 0 && stack.ss_flags == SS_DISABLE);
	assert(read(open("/proc/self/timers", O_RDONLY), text, sizeof(text)) <= 0);
}

static void pristine_for_long(void)
{
	pristine();
	work(LONG);
}

/* As a launcher does that trusts no libc to reset every signal. */
static void raw_reset(void)
{
	work(LONG);
	for (int number = 1; number < NSIG; number++)
		syscall(SYS_rt_sigaction, number, (long[4]){0}, NULL, sizeof(long));
	work(2 * LONG);
}

#define KILL_ON(call)                                    \
	BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1), \
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS)

static void sandboxed(void)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		KILL_ON(SYS_rt_sigreturn),
		KILL_ON(SYS_timer_create),
		KILL_ON(SYS_timer_delete),
		KILL_ON(SYS_getrusage),
		KILL_ON(SYS_sigaltstack),
		KILL_ON(SYS_prctl),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	work(LONG);
	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	assert(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
		     &(struct sock_fprog){sizeof(rules) / sizeof(*rules), rules}) == 0);
	work(LONG);
	on_another_thread(work_long);
	execl("/proc/self/exe", "unharmed", "threads", NULL);
	abort();
}

static void *work_and_share(void *unused)
{
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	for (int round = 0; round < 30; round++) {
		pthread_mutex_lock(&mutex);
		work(LONG / 30);
		pthread_mutex_unlock(&mutex);
	}
	return unused;
}

static void threads(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, work_and_share, NULL);
	work_and_share(NULL);
	pthread_join(thread, NULL);
}

/* libc starts the process's first thread by itself. */
static void asynchronous_read(void)
{
	char byte = 1;
	struct aiocb request = {.aio_fildes = zeros, .aio_buf = &byte, .aio_nbytes = 1};
	assert(aio_read(&request) == 0);
	assert(aio_suspend((const struct aiocb *[]){&request}, 1, NULL) == 0);
	assert(aio_return(&request) == 1 && !byte);
	work(LONG);
}

int main(int argc, char **argv)
{
	static const struct named_case cases[] = {CASE(handlers),
						  CASE(masks),
						  CASE(timers),
						  CASE(asynchronous_read),
						  CASE(setuid_and_cancel),
						  CASE(sleeps),
						  CASE(full_stack),
						  CASE(coroutine),
						  CASE(small_alt_stack),
						  CASE(full_alt_stack),
						  CASE(jump_from_handler),
						  CASE(abandoned_alt_stack),
						  CASE(abandoned_deep_alt_stack),
						  CASE(children),
						  CASE(exec_repeatedly),
						  CASE(pristine),
						  CASE(pristine_for_long),
						  CASE(raw_reset),
						  CASE(sandboxed),
						  CASE(threads),
						  {NULL}};
	zeros = open("/dev/zero", O_RDONLY);
	other_program = argc > 2 ? argv[2] : NULL;
	return run_case(cases, argv[1]);
}
