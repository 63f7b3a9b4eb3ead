/* Passes, in few instructions, through each kind of frame that the unwinder has to leave. */
#define _GNU_SOURCE
#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define FRAME __attribute__((noinline))
/* Keeps a value alive, and the call before it from becoming a jump. */
#define USE(value) __asm__ volatile("" : : "r"(value) : "memory")

static volatile int three = 3;

/* A system call that leaves the frame pointer in its register. */
static FRAME void enter_kernel(void)
{
	USE(getppid());
}

static FRAME void recursive(int depth)
{
	char local[200];
	USE(local);
	if (depth > 0)
		recursive(depth - 1);
	else
		enter_kernel();
	USE(depth);
}

/* Its array covers the stale return addresses of earlier calls. */
static FRAME void variable_frame(int size)
{
	char *bytes = alloca(size);
	USE(bytes);
	enter_kernel();
	USE(bytes);
}

static FRAME void tail_caller(int size)
{
	variable_frame(size + 64);
}

static FRAME void realigned_frame(int size)
{
	_Alignas(64) char aligned[64];
	char *bytes = alloca(size);
	USE(aligned);
	USE(bytes);
	enter_kernel();
	USE(bytes);
}

static FRAME void large_frame(void)
{
	char bytes[200000];
	USE(bytes);
	enter_kernel();
	USE(bytes);
}

static FRAME void awkward_frames(void)
{
	void (*volatile through_pointer)(int) = variable_frame;
	recursive(three);
	variable_frame(300 * three);
	recursive(three);
	tail_caller(300 * three);
	recursive(three);
	through_pointer(300 * three);
	realigned_frame(100 * three);
	large_frame();
	USE(0);
}

/* Assembly with no CFI: a loop and a jump table in one frame, a frame pointer in another. */
void bare_assembly(void (*callback)(void));
/* Assembly whose CFI says nothing of its pushes. */
void careless_assembly(void);
__asm__(".text\n"
	"bare_assembly:\n"
	"	push %rbx; push %rbp; sub $24, %rsp\n"
	"	mov %rdi, %rbx; mov $2, %ebp\n"
	"	lea 1f(%rip), %rax; jmp *%rax\n"
	"1:	mov %rbx, %rdi; call bare_inner\n"
	"	dec %ebp; jnz 1b\n"
	"	add $24, %rsp; pop %rbp; pop %rbx; ret\n"
	"bare_inner:\n"
	"	push %rbp; mov %rsp, %rbp; push %r12; sub $40, %rsp\n"
	"	call *%rdi\n"
	"	mov -8(%rbp), %r12; leave; ret\n"
	"careless_assembly:\n"
	"	.cfi_startproc\n"
	"	push $1; push $2; imul %rax, %rax; pop %rax; pop %rax; ret\n"
	"	.cfi_endproc\n");

static FRAME void generated_code(void)
{
	/* push %rbp; mov %rsp, %rbp; push $0; push $0; call *%rdi; leave; ret */
	static const char code[] = "\x55\x48\x89\xe5\x6a\x00\x6a\x00\xff\xd7\xc9\xc3";
	void *page = mmap(NULL, sizeof(code), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			  -1, 0);
	memcpy(page, code, sizeof(code));
	if (mprotect(page, sizeof(code), PROT_READ | PROT_EXEC) != 0)
		exit(1);
	((void (*)(void (*)(void)))page)(enter_kernel);
	USE(page);
}

static void on_signal(int number)
{
	if (number == SIGUSR1)
		raise(SIGUSR2);
	enter_kernel();
	USE(number);
}

static FRAME void nested_signals(void)
{
	char memory[65536]; /* Above the frames that it interrupts. */
	stack_t stack = {.ss_sp = memory, .ss_size = sizeof(memory)};
	sigaltstack(&stack, NULL);
	sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL);
	sigaction(SIGUSR2, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK},
		  NULL);
	raise(SIGUSR1);
	sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

static int compare_by_clock(const void *a, const void *b)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return *(const int *)a - *(const int *)b;
}

static void *thread_main(void *argument)
{
	recursive(1);
	return argument;
}

static FRAME void thread_and_child(void)
{
	pthread_t thread;
	if (pthread_create(&thread, NULL, thread_main, NULL) != 0)
		exit(1);
	pthread_join(thread, NULL);
	pid_t child = vfork();
	if (child == 0)
		_exit(0);
	waitpid(child, NULL, 0);
}

static ucontext_t main_context, coroutine_context;

static void coroutine(void)
{
	recursive(1);
	swapcontext(&coroutine_context, &main_context);
	exit(0);
}

static FRAME void run_coroutine(void)
{
	static char stack[65536];
	getcontext(&coroutine_context);
	coroutine_context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof(stack)};
	makecontext(&coroutine_context, coroutine, 0);
	swapcontext(&main_context, &coroutine_context);
	USE(0);
}

int main(int argc, char **argv)
{
	awkward_frames();
	if (argc > 1 && strcmp(argv[1], "calls-only") == 0)
		return 0;
	int numbers[] = {2, 1};
	qsort(numbers, 2, sizeof(numbers[0]), compare_by_clock);
	bare_assembly(enter_kernel);
	careless_assembly();
	generated_code();
	nested_signals();
	thread_and_child();
	run_coroutine();
	return 0;
}
