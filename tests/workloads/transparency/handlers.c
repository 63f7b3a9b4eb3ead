/* Programs with signal handlers and alternate stacks of their own. Each aborts if it notices harm,
 * and prints where its handlers ran and with which mask, which is the same on every run. Each also
 * spends time in `work`, in the kernel, where only a timer can sample it.
 * Build: cc -O2 -g -pthread handlers.c -o handlers. Run: ./handlers CASE */
#define _GNU_SOURCE
#include "cases.h"
#include <assert.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <ucontext.h>

// NOLINTBEGIN(bugprone-reserved-identifier): glibc's names.
extern __typeof__(sigaction) __sigaction;
extern __typeof__(longjmp) __longjmp_chk;
// NOLINTEND(bugprone-reserved-identifier)

enum { PAGE = 4096, PAINT = 7, ALT_SIZE = 16 * PAGE };
static int zeros;

KEEP static void work(void)
{
	static char sink[1 << 18];
	for (double until = seconds_on(CLOCK_THREAD_CPUTIME_ID) + 0.06;
	     seconds_on(CLOCK_THREAD_CPUTIME_ID) < until;)
		assert(read(zeros, sink, sizeof(sink)) > 0);
}

static char *map(size_t size)
{
	return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void set_alt_stack(void *start, size_t size)
{
	assert(sigaltstack(&(stack_t){.ss_sp = start, .ss_size = size}, NULL) == 0);
}

static void handle(int number, void (*handler)(int, siginfo_t *, void *), int flags)
{
	struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags}, found;
	assert(sigaction(number, &action, NULL) == 0 && sigaction(number, NULL, &found) == 0);
	assert(found.sa_sigaction == handler &&
	       (found.sa_flags & SA_ONSTACK) == (flags & SA_ONSTACK));
}

static void freed_alt_stack(void)
{
	char *memory = memset(map(ALT_SIZE), PAINT, ALT_SIZE);
	set_alt_stack(memory, ALT_SIZE);
	work();
	for (size_t at = 0; at < ALT_SIZE; at++)
		assert(memory[at] == PAINT);
	munmap(memory, ALT_SIZE);
	work();
}

static jmp_buf outside;
static pthread_barrier_t both;

static void jump_out(int number, siginfo_t *info, void *context)
{
	longjmp(outside, 1);
}

static void *jump_and_work(void *unused)
{
	if (!setjmp(outside))
		raise(SIGALRM);
	work();
	pthread_barrier_wait(&both);
	pthread_barrier_wait(&both);
	return unused;
}

/* setgid waits until every thread has taken a signal that libc keeps for it. */
static void setgid_after_a_jump(void)
{
	pthread_t thread;
	handle(SIGALRM, jump_out, SA_ONSTACK);
	pthread_barrier_init(&both, NULL, 2);
	pthread_create(&thread, NULL, jump_and_work, NULL);
	pthread_barrier_wait(&both);
	assert(setgid(getgid()) == 0);
	pthread_barrier_wait(&both);
	pthread_join(thread, NULL);
}

static void use_a_megabyte(int number, siginfo_t *info, void *context)
{
	volatile char buffer[1 << 20];
	for (size_t at = sizeof(buffer); at > 0; at -= PAGE)
		buffer[at - 1] = 1;
	work();
}

static void deep_handler(void)
{
	handle(SIGUSR1, use_a_megabyte, SA_ONSTACK);
	raise(SIGUSR1);
}

struct kernel_action {
	void *handler;
	unsigned long flags, restorer, mask;
};

static void deep_handler_set_otherwise(void)
{
	struct sigaction action = {.sa_sigaction = use_a_megabyte, .sa_flags = SA_ONSTACK};
	assert(__sigaction(SIGUSR1, &action, NULL) == 0);
	raise(SIGUSR1);
	struct kernel_action raw;
	assert(syscall(SYS_rt_sigaction, SIGUSR1, NULL, &raw, sizeof(long)) == 0);
	assert(raw.handler == use_a_megabyte);
	assert(syscall(SYS_rt_sigaction, SIGUSR2, &raw, NULL, sizeof(long)) == 0);
	raise(SIGUSR2);
}

/* The thread runs on `own`, so that its addresses too are the same on every run. */
static _Alignas(PAGE) char own[64 * PAGE], alternate[ALT_SIZE];
static struct visit {
	int number, alt_flags;
	char *context, *stack_shown;
	unsigned long mask;
} visits[8];
static atomic_int visit_count;

static void note_visit(int number, siginfo_t *info, void *context)
{
	sigset_t mask;
	stack_t stack;
	assert(info->si_signo == number && info->si_code == SI_TKILL);
	assert((size_t)((char *)context - (char *)&mask) < PAGE);
	sigprocmask(SIG_BLOCK, NULL, &mask);
	sigaltstack(NULL, &stack);
	visits[visit_count++] =
		(struct visit){number, stack.ss_flags, context,
			       ((ucontext_t *)context)->uc_stack.ss_sp, mask.__val[0]};
}

static bool is_on_alternate(const char *address)
{
	return (size_t)(address - alternate) < sizeof(alternate);
}

/* Places on the thread's own stack count from the first: what libc keeps there differs in size. */
static void print_visits(const char *title)
{
	const char *first = NULL;
	for (const struct visit *visit = visits; visit < visits + visit_count; visit++) {
		bool is_alternate = is_on_alternate(visit->context);
		assert(is_alternate || (size_t)(visit->context - own) < sizeof(own));
		first = first || is_alternate ? first : visit->context;
		printf("%s: signal %d at %s%+td, flags %d, shown %d, mask %lx\n", title,
		       visit->number, is_alternate ? "alternate" : "own",
		       visit->context - (is_alternate ? alternate : first), visit->alt_flags,
		       visit->stack_shown == alternate, visit->mask);
	}
	visit_count = 0;
}

static void raise_another(int number, siginfo_t *info, void *context)
{
	note_visit(number, info, context);
	stack_t stack;
	sigaltstack(NULL, &stack);
	if (stack.ss_flags & SS_ONSTACK)
		assert(sigaltstack(&stack, NULL) < 0 && errno == EPERM);
	raise(SIGUSR1);
}

static void visit_in_every_way(void)
{
	sigset_t all, before, only_hangup;
	sigfillset(&all);
	sigemptyset(&only_hangup);
	sigaddset(&only_hangup, SIGHUP);
	raise(SIGUSR1);
	print_visits("alone");
	raise(SIGALRM);
	print_visits("nested");
	sigprocmask(SIG_BLOCK, &all, &before);
	raise(SIGUSR1);
	sigsuspend(&only_hangup);
	print_visits("suspended");
	raise(SIGUSR1);
	raise(SIGUSR2);
	raise(SIGTERM);
	raise(SIGRTMIN);
	raise(SIGRTMIN);
	raise(SIGWINCH);
	sigprocmask(SIG_SETMASK, &before, NULL);
	print_visits("together");
}

static void *visit_with_and_without(void *unused)
{
	visit_in_every_way();
	set_alt_stack(alternate + 8, sizeof(alternate) - 24);
	visit_in_every_way();
	work();
	return unused;
}

static void on_own_stack(void *(*start)(void *))
{
	pthread_attr_t attributes;
	pthread_t thread;
	pthread_attr_init(&attributes);
	pthread_attr_setstack(&attributes, own, sizeof(own));
	assert(pthread_create(&thread, &attributes, start, NULL) == 0);
	pthread_join(thread, NULL);
}

static void places_and_masks(void)
{
	handle(SIGUSR1, note_visit, SA_ONSTACK);
	handle(SIGUSR2, note_visit, 0);
	handle(SIGTERM, note_visit, SA_ONSTACK);
	handle(SIGRTMIN, note_visit, SA_ONSTACK);
	handle(SIGWINCH, note_visit, SA_ONSTACK | SA_NODEFER);
	handle(SIGALRM, raise_another, SA_ONSTACK);
	on_own_stack(visit_with_and_without);
}

static void skip_instruction(int number, siginfo_t *info, void *context)
{
	mcontext_t *saved = &((ucontext_t *)context)->uc_mcontext;
	void *frames[8];
	assert(backtrace(frames, 8) > 3 && frames[2] == (void *)saved->gregs[REG_RIP]);
	work();
	saved->gregs[REG_RIP] += 2;
	saved->fpregs->_xmm[3].element[0]++;
}

static void edits_its_context(void)
{
	set_alt_stack(alternate, sizeof(alternate));
	handle(SIGILL, skip_instruction, SA_ONSTACK);
	int value = 41;
	__asm__ volatile("movd %0, %%xmm3; ud2; movd %%xmm3, %0" : "+r"(value) : : "xmm3");
	assert(value == 42);
}

static void jump_checked(int number, siginfo_t *info, void *context)
{
	__longjmp_chk(outside, 1);
}

KEEP static int overflow(volatile char *above)
{
	volatile char frame[1024] = {1};
	return *above ? overflow(frame) + frame[1] : 0;
}

static void *survive_overflow(void *alt_stack)
{
	set_alt_stack(alt_stack, ALT_SIZE);
	if (!setjmp(outside))
		overflow(&(char){1});
	work();
	return NULL;
}

/* The alternate stack is above the thread's own, so the checked jump goes down. */
static void survives_an_overflow(void)
{
	char above[ALT_SIZE];
	pthread_t thread;
	handle(SIGSEGV, jump_checked, SA_ONSTACK);
	pthread_create(&thread, NULL, survive_overflow, above);
	pthread_join(thread, NULL);
}

static void *take_two_at_each_step(void *unused)
{
	set_alt_stack(alternate, sizeof(alternate));
	assert(ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0);
	for (;;) {
		raise(SIGUSR1);
		assert(visit_count == 3);
		for (int i = 0; i < 3; i++)
			assert(is_on_alternate(visits[i].context));
		visit_count = 0;
	}
	return unused;
}

/* Returns the signal at which the child has stopped. */
static int resume(pid_t child, enum __ptrace_request how, long number)
{
	enum { PROFILERS_SIGNAL = 33 };
	int status;
	do {
		assert(ptrace(how, child, NULL, number) == 0);
		assert(waitpid(child, &status, 0) == child && WIFSTOPPED(status));
		number = 0;
	} while (WSTOPSIG(status) == PROFILERS_SIGNAL);
	return WSTOPSIG(status);
}

/* A `rep movsb` would stop after each byte, so its copy is made from here. */
static void step(pid_t child)
{
	static char bytes[4 * PAGE];
	struct user_regs_struct before, regs;
	ptrace(PTRACE_GETREGS, child, NULL, &before);
	assert(resume(child, PTRACE_SINGLESTEP, 0) == SIGTRAP);
	ptrace(PTRACE_GETREGS, child, NULL, &regs);
	if (regs.rip != before.rip || regs.rcx < 2)
		return;
	struct iovec here = {bytes, regs.rcx - 1}, from = {(void *)regs.rsi, here.iov_len},
		     to = {(void *)regs.rdi, here.iov_len};
	assert(process_vm_readv(child, &here, 1, &from, 1, 0) > 0);
	assert(process_vm_writev(child, &here, 1, &to, 1, 0) > 0);
	regs.rsi += here.iov_len;
	regs.rdi += here.iov_len;
	regs.rcx = 1;
	ptrace(PTRACE_SETREGS, child, NULL, &regs);
}

/* Delivers the signal at which the child has stopped, and stops it at another some steps on. */
static void interrupt_delivery(pid_t child, int number, int steps, int next)
{
	assert(resume(child, PTRACE_SINGLESTEP, number) == SIGTRAP);
	while (steps-- > 0)
		step(child);
	kill(child, next);
	assert(resume(child, PTRACE_CONT, 0) == next);
}

static void count_visit(int number, siginfo_t *info, void *context)
{
	assert(info->si_signo == number && (size_t)((char *)context - (char *)&number) < PAGE);
	for (volatile int turn = 0; turn < 400; turn++) /* The tracer never steps past its end. */
		;
	visits[visit_count++].context = context;
}

/* A tracer sends a second and a third signal at each instruction of a delivery in turn. */
static void interrupted_at_each_step(void)
{
	enum { STEPS = 260 }; /* More than it takes to move two frames. */
	handle(SIGUSR1, count_visit, SA_ONSTACK);
	handle(SIGUSR2, count_visit, 0);
	handle(SIGTERM, count_visit, SA_ONSTACK);
	work();
	pid_t child = fork();
	if (!child)
		take_two_at_each_step(NULL);
	for (int status = 0; WSTOPSIG(status) != SIGUSR1;) {
		assert(waitpid(child, &status, 0) == child && WIFSTOPPED(status));
		if (WSTOPSIG(status) != SIGUSR1)
			ptrace(PTRACE_CONT, child, NULL, 0L);
	}
	for (int round = 0; round < STEPS; round++) {
		interrupt_delivery(child, SIGUSR1, round, SIGUSR2);
		interrupt_delivery(child, SIGUSR2, round * 7 % STEPS, SIGTERM);
		assert(resume(child, PTRACE_CONT, SIGTERM) == SIGUSR1);
	}
	kill(child, SIGKILL);
	wait(NULL);
}

static ucontext_t fiber, first_home, second_home;

static void preempt(int number, siginfo_t *info, void *context)
{
	swapcontext(&fiber, &first_home);
}

static void run_fiber(void)
{
	raise(SIGUSR1);
	work();
	setcontext(&second_home);
}

static void *resume_fiber(void *unused)
{
	swapcontext(&second_home, &fiber);
	return unused;
}

/* A handler's return installs the alternate stack of the thread on which it began. */
static void handler_ends_on_another_thread(void)
{
	handle(SIGUSR1, preempt, 0);
	getcontext(&fiber);
	fiber.uc_stack = (stack_t){.ss_sp = own, .ss_size = sizeof(own)};
	makecontext(&fiber, run_fiber, 0);
	swapcontext(&first_home, &fiber);
	on_another_thread(resume_fiber);
}

static void borrow_a_stack(int number, siginfo_t *info, void *context)
{
	set_alt_stack(own, sizeof(own));
}

/* The handler's return undoes that. */
static void alt_stack_set_in_a_handler(void)
{
	set_alt_stack(alternate, sizeof(alternate));
	handle(SIGUSR2, borrow_a_stack, 0);
	handle(SIGUSR1, note_visit, SA_ONSTACK);
	raise(SIGUSR2);
	raise(SIGUSR1);
	print_visits("undone");
	work();
}

static int queued_order;

static void count_signal(int number, siginfo_t *info, void *context)
{
	queued_order = (queued_order * 31 + info->si_value.sival_int) % 1000003;
	visit_count++;
}

static void *queue_hundreds(void *handler_is_set)
{
	enum { COUNT = 300, SIZE = 4 << 20 };
	sigset_t all, before;
	sigfillset(&all);
	set_alt_stack(map(SIZE), SIZE);
	pthread_barrier_wait(handler_is_set);
	pthread_barrier_wait(handler_is_set);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	for (int i = 0; i < COUNT; i++)
		pthread_sigqueue(pthread_self(), SIGRTMIN, (union sigval){i});
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	work();
	return NULL;
}

/* The kernel writes all their frames before the first handler runs, in a thread that is older than
 * the handler. */
static void hundreds_queued(void)
{
	pthread_t thread;
	pthread_barrier_t handler_is_set;
	struct sigaction found;
	pthread_barrier_init(&handler_is_set, NULL, 2);
	pthread_create(&thread, NULL, queue_hundreds, &handler_is_set);
	pthread_barrier_wait(&handler_is_set);
	handle(SIGRTMIN, count_signal, SA_ONSTACK | SA_NODEFER);
	pthread_barrier_wait(&handler_is_set);
	pthread_join(thread, NULL);
	sigaction(SIGRTMIN, NULL, &found);
	assert(found.sa_sigaction == count_signal && found.sa_flags & SA_NODEFER);
	printf("%d signals, in order %d\n", visit_count, queued_order);
}

static void disarming_alt_stack(void)
{
	const int disarms = (int)(1U << 31);
	handle(SIGUSR1, note_visit, SA_ONSTACK);
	assert(sigaltstack(&(stack_t){alternate, disarms, sizeof(alternate)}, NULL) == 0);
	raise(SIGUSR1);
	raise(SIGUSR1);
	print_visits("disarmed");
	work();
}

static void alt_stack_set_around_libc(void)
{
	stack_t stack = {alternate, 0, sizeof(alternate)};
	long result = SYS_sigaltstack;
	handle(SIGUSR1, note_visit, SA_ONSTACK);
	__asm__ volatile("syscall" : "+a"(result) : "D"(&stack), "S"(0L) : "rcx", "r11", "memory");
	work();
	raise(SIGUSR1);
	print_visits("around libc");
}

int main(int argc, char **argv)
{
	static const struct named_case cases[] = {CASE(freed_alt_stack),
						  CASE(setgid_after_a_jump),
						  CASE(deep_handler),
						  CASE(deep_handler_set_otherwise),
						  CASE(places_and_masks),
						  CASE(edits_its_context),
						  CASE(survives_an_overflow),
						  CASE(interrupted_at_each_step),
						  CASE(handler_ends_on_another_thread),
						  CASE(alt_stack_set_in_a_handler),
						  CASE(hundreds_queued),
						  CASE(disarming_alt_stack),
						  CASE(alt_stack_set_around_libc),
						  {NULL}};
	zeros = open("/dev/zero", O_RDONLY);
	return run_case(cases, argv[1]);
}
