/*
 * Single-steps a program, keeps the true chain of calls of each thread, and compares the unwinder
 * with it at every instruction. Prints the counts as JSON, and each kind of miss to stderr.
 *
 * Usage: unwind_truth from-exec|from-entry MAX_STEPS PROGRAM [ARGUMENT...]
 * from-entry skips the dynamic linker's start. After MAX_STEPS the program runs on unchecked.
 */
#include "base/interner.h"
#include "unwind/unwind.h"

#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_THREADS = 8, MAX_STACKS = 4, STACK_REACH = 1 << 20, COPY_SIZE = 1024 };

struct call {
	uint64_t return_addr, slot;
	bool interrupted; ///< By a signal, at `return_addr`.
};

struct shadow_stack {
	uint64_t near; ///< Some address on the real stack.
	HW_VEC(struct call) calls;
};

struct thread {
	pid_t tid;
	struct shadow_stack stacks[MAX_STACKS], *stack; ///< Each coroutine has its own.
	struct user_regs_struct before;
	uint8_t code_before[2];
	bool signaled;
};

struct tally {
	const char *name;
	long right, cut, wrong;
};

struct module {
	int fd;
	struct hw_image *image;
};

static struct {
	pid_t pid;
	int memory_fd;
	struct thread threads[MAX_THREADS];
	struct hw_interner paths, misses;
	HW_VEC(struct module) modules; ///< By the id of the path.
	struct hw_space space;
	struct hw_walk walk;
	/** What read_word last read in this step. A scan of a large frame asks for every word. */
	struct {
		uint64_t runtime_addr;
		size_t size;
		uint8_t bytes[4096];
	} ahead;
} traced;

static struct tally sampled = {.name = "sampled"}; // With every register.
static struct tally blocked = {.name = "blocked"}; // With PC and SP, in a system call.
static struct tally blind = {.name = "blind"};	   // The same, anywhere else.

static FILE *open_proc(const char *name)
{
	HW_AUTO_FREE char *path = hw_format("/proc/%d/%s", traced.pid, name);
	FILE *file = fopen(path, "re");
	if (!file)
		err(2, "%s", path);
	return file;
}

static size_t read_memory(uint64_t runtime_addr, void *ret, size_t size)
{
	ssize_t got = pread(traced.memory_fd, ret, size, (off_t)runtime_addr);
	return got < 0 ? 0 : (size_t)got;
}

static bool read_word(void *context, const struct hw_walk *walk, uint64_t runtime_addr,
		      uint64_t *ret)
{
	uint64_t offset = runtime_addr - traced.ahead.runtime_addr;
	if (offset > traced.ahead.size || traced.ahead.size - offset < sizeof(*ret)) {
		traced.ahead.runtime_addr = runtime_addr;
		traced.ahead.size =
			read_memory(runtime_addr, traced.ahead.bytes, sizeof(traced.ahead.bytes));
		offset = 0;
	}
	memcpy(ret, traced.ahead.bytes + offset, sizeof(*ret));
	return traced.ahead.size >= sizeof(*ret);
}

static struct module open_module(const char *path, const struct hw_mapping *mapping)
{
	struct module module = {.fd = open(path, O_RDONLY | O_CLOEXEC)};
	if (strcmp(path, "[vdso]") == 0) {
		size_t size = mapping->end - mapping->start;
		HW_AUTO_FREE char *bytes = hw_calloc(size, 1);
		module.fd = memfd_create("vdso", MFD_CLOEXEC);
		if (write(module.fd, bytes, read_memory(mapping->start, bytes, size)) < 0)
			err(2, "copying the vDSO");
	}
	struct hw_error *error = module.fd < 0 ? NULL : hw_image_create(module.fd, &module.image);
	if (error)
		errx(2, "%s: %s", path, error->message);
	return module;
}

static void read_maps(void)
{
	FILE *maps = open_proc("maps");
	hw_space_deinit(&traced.space);
	for (char line[1024]; fgets(line, sizeof(line), maps);) {
		struct hw_mapping mapping = {0};
		uint64_t offset;
		char mode[5];
		char path[sizeof(line)] = "";
		if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %*s %1000[^\n]",
			   &mapping.start, &mapping.end, mode, &offset, path) < 4 ||
		    mode[2] != 'x')
			continue;
		mapping.module = hw_intern(&traced.paths, path);
		if (mapping.module == traced.modules.count)
			hw_vec_push(&traced.modules, open_module(path, &mapping));
		mapping.image = traced.modules.at[mapping.module].image;
		if (mapping.image &&
		    !hw_image_bias(mapping.image, mapping.start, mapping.end - mapping.start,
				   offset, &mapping.bias))
			errx(2, "%s: no bias", path);
		hw_space_map(&traced.space, &mapping);
	}
	fclose(maps);
}

static struct shadow_stack *stack_near(struct thread *thread, uint64_t sp)
{
	for (struct shadow_stack *s = thread->stacks; s < thread->stacks + MAX_STACKS; s++) {
		s->near = s->near ? s->near : sp;
		if (llabs((long long)(s->near - sp)) < STACK_REACH)
			return s;
	}
	errx(2, "too many stacks");
}

static bool was_syscall(const struct thread *thread)
{
	return memcmp(thread->code_before, "\x0f\x05", 2) == 0;
}

/** Calls are told by their effect, so that the truth owes nothing to the unwinder's decoder. */
static void track_calls(struct thread *thread, const struct user_regs_struct *now)
{
	const struct user_regs_struct *before = &thread->before;
	uint64_t top = 0;
	read_memory(now->rsp, &top, sizeof(top));
	struct call call = {.return_addr = top, .slot = now->rsp};
	if (thread->signaled) {
		hw_vec_push(&thread->stack->calls, (struct call){before->rip, UINT64_MAX, true});
		hw_vec_push(&thread->stack->calls, call);
	} else if (was_syscall(thread) && before->rax == SYS_rt_sigreturn) {
		thread->stack->calls.count--;
	} else if (llabs((long long)(now->rsp - before->rsp)) > STACK_REACH) {
		thread->stack = stack_near(thread, now->rsp);
	} else if (now->rsp == before->rsp - 8 && top - before->rip - 2 < 7 && top != now->rip) {
		hw_vec_push(&thread->stack->calls, call);
	} else if (thread->code_before[0] == 0xc3 || thread->code_before[1] == 0xc3) {
		// Which is a return, perhaps with a prefix, if it went where the last call said.
		size_t *count = &thread->stack->calls.count;
		if (*count > 0 && thread->stack->calls.at[*count - 1].return_addr == now->rip)
			--*count;
	}
}

static void report_miss(const struct tally *tally, const char *verdict, size_t agreed)
{
	const struct hw_unwound_frame *frame = &traced.walk.frames.at[agreed - 1];
	const struct hw_mapping *mapping = frame->mapping;
	HW_AUTO_FREE char *text =
		hw_format("%s: %s after %s+%#" PRIx64 ", end %d", tally->name, verdict,
			  mapping ? hw_interned(&traced.paths, mapping->module) : "",
			  frame->runtime_addr - (mapping ? mapping->bias : 0), traced.walk.end);
	size_t known = traced.misses.items.count;
	if (hw_intern(&traced.misses, text) < known)
		return;
	fprintf(stderr, "%s; then", text);
	while (++frame < traced.walk.frames.at + traced.walk.frames.count)
		fprintf(stderr, " %#" PRIx64, frame->runtime_addr - frame->mapping->bias);
	fputc('\n', stderr);
}

static void compare(const struct shadow_stack *truth, const struct hw_regs *regs,
		    const struct hw_stack_copy *copy, struct tally *tally)
{
	struct hw_walk *walk = &traced.walk;
	hw_unwind(&traced.space, regs, copy, walk);
	size_t agreed = 1;
	for (; agreed < walk->frames.count && agreed <= truth->calls.count; agreed++) {
		const struct call *call = &truth->calls.at[truth->calls.count - agreed];
		const struct hw_unwound_frame *frame = &walk->frames.at[agreed];
		if (frame->runtime_addr != call->return_addr ||
		    frame->after_call == call->interrupted)
			break;
	}
	bool complete = walk->end == HW_UNWIND_COMPLETE;
	if (agreed < walk->frames.count || (complete && agreed <= truth->calls.count)) {
		tally->wrong++;
		report_miss(tally, "wrong", agreed);
	} else if (!complete) {
		tally->cut++;
		report_miss(tally, "cut", agreed);
	} else {
		tally->right++;
	}
}

static void check_step(struct thread *thread)
{
	struct user_regs_struct r;
	if (ptrace(PTRACE_GETREGS, thread->tid, NULL, &r) != 0)
		return; // Another thread has ended the process.
	if (!thread->stack || was_syscall(thread))
		read_maps();
	if (!thread->stack)
		thread->stack = stack_near(thread, r.rsp);
	else
		track_calls(thread, &r);

	traced.ahead.size = 0;
	uint8_t bytes[COPY_SIZE];
	struct hw_stack_copy copy = {r.rsp, bytes, read_memory(r.rsp, bytes, sizeof(bytes)),
				     read_word, NULL};
	struct hw_regs regs = {{r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8, r.r9,
				r.r10, r.r11, r.r12, r.r13, r.r14, r.r15, r.rip},
			       (1U << HW_REG_COUNT) - 1};
	compare(thread->stack, &regs, &copy, &sampled);

	bool in_syscall = was_syscall(thread) && thread->before.rip + 2 == r.rip;
	struct hw_regs few = {0};
	hw_regs_set(&few, HW_REG_PC, r.rip);
	hw_regs_set(&few, HW_REG_SP, r.rsp);
	static const enum hw_reg arguments[] = {HW_REG_RDI, HW_REG_RSI, HW_REG_RDX,
						HW_REG_R10, HW_REG_R8,	HW_REG_R9};
	for (size_t i = 0; in_syscall && i < HW_COUNT(arguments); i++)
		hw_regs_set(&few, arguments[i], regs.value[arguments[i]]);
	compare(thread->stack, &few, &copy, in_syscall ? &blocked : &blind);

	thread->before = r;
	thread->signaled = false;
	read_memory(r.rip, thread->code_before, sizeof(thread->code_before));
}

static struct thread *thread_of(pid_t tid)
{
	for (struct thread *t = traced.threads; t < traced.threads + MAX_THREADS; t++) {
		t->tid = t->tid ? t->tid : tid;
		if (t->tid == tid)
			return t;
	}
	errx(2, "too many threads");
}

static void run_to_entry(void)
{
	FILE *file = open_proc("auxv");
	Elf64_auxv_t entry;
	do {
		if (fread(&entry, sizeof(entry), 1, file) != 1)
			errx(2, "no entry address");
	} while (entry.a_type != AT_ENTRY);
	fclose(file);

	uint64_t at = entry.a_un.a_val;
	long code = ptrace(PTRACE_PEEKTEXT, traced.pid, at, NULL);
	ptrace(PTRACE_POKETEXT, traced.pid, at, (code & ~0xffL) | 0xcc);
	ptrace(PTRACE_CONT, traced.pid, NULL, NULL);
	waitpid(traced.pid, NULL, 0);
	ptrace(PTRACE_POKETEXT, traced.pid, at, code);
	ptrace(PTRACE_POKEUSER, traced.pid, offsetof(struct user_regs_struct, rip), at);
}

static void start(char **command)
{
	// Steps are several times cheaper when they wake no other CPU.
	cpu_set_t cpus;
	CPU_ZERO(&cpus);
	CPU_SET((size_t)sched_getcpu(), &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);

	traced.pid = fork();
	if (traced.pid == 0) {
		if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0)
			err(2, "ptrace is refused");
		execv(command[0], command);
		err(2, "%s", command[0]);
	}
	int status;
	if (waitpid(traced.pid, &status, 0) < 0 || !WIFSTOPPED(status))
		exit(2);
	ptrace(PTRACE_SETOPTIONS, traced.pid, NULL, PTRACE_O_TRACECLONE | PTRACE_O_EXITKILL);
	traced.memory_fd = fileno(open_proc("mem"));
}

/** Returns the program's wait status. */
static int step_to_exit(long steps_left)
{
	check_step(thread_of(traced.pid));
	ptrace(PTRACE_SINGLESTEP, traced.pid, NULL, NULL);
	for (;;) {
		int status;
		pid_t tid = waitpid(-1, &status, __WALL);
		if (tid < 0)
			err(2, "waitpid");
		if (!WIFSTOPPED(status) && tid == traced.pid)
			return status;
		if (!WIFSTOPPED(status))
			continue;
		struct thread *thread = thread_of(tid);
		long signal = WSTOPSIG(status);
		bool is_step = signal == SIGTRAP || signal == SIGSTOP; // A new thread is stopped.
		if (is_step && status >> 16 == 0 && steps_left-- > 0)
			check_step(thread);
		thread->signaled =
			signal == SIGUSR1 || signal == SIGUSR2; // The ones with handlers.
		ptrace(steps_left > 0 ? PTRACE_SINGLESTEP : PTRACE_CONT, tid, NULL,
		       is_step ? 0 : signal);
	}
}

int main(int argc, char **argv)
{
	if (argc < 4)
		errx(2, "usage: unwind_truth from-exec|from-entry MAX_STEPS PROGRAM [ARGUMENT...]");
	start(argv + 3);
	if (strcmp(argv[1], "from-entry") == 0)
		run_to_entry();
	printf("{\"status\": %d", step_to_exit(strtol(argv[2], NULL, 10)));
	const struct tally *tallies[] = {&sampled, &blocked, &blind};
	for (size_t i = 0; i < HW_COUNT(tallies); i++)
		printf(", \"%s\": {\"right\": %ld, \"cut\": %ld, \"wrong\": %ld}", tallies[i]->name,
		       tallies[i]->right, tallies[i]->cut, tallies[i]->wrong);
	puts("}");
	return 0;
}
