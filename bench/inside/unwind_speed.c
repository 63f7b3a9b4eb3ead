/* Times the unwinding of one copy of a 30-frame stack, by hotwait and by libdw. Prints JSON. */
#include "base/clock.h"
#include "unwind/unwind.h"

#include <elfutils/libdwfl.h>
#include <err.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <ucontext.h>
#include <unistd.h>

enum { FRAMES = 30, FRAMES_OUTSIDE = 5, WALKS = 2000, ROUNDS = 15 };

extern void *__libc_stack_end; // NOLINT(bugprone-reserved-identifier): glibc's name.

static struct hw_regs regs;
static struct hw_stack_copy copy;

__attribute__((noinline)) static void capture(void)
{
	static const int order[HW_REG_COUNT] = {
		REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
		REG_R9,	 REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
	ucontext_t context = {0};
	getcontext(&context);
	for (enum hw_reg reg = 0; reg < HW_REG_COUNT; reg++)
		hw_regs_set(&regs, reg, (uint64_t)context.uc_mcontext.gregs[order[reg]]);
	copy.runtime_addr = regs.value[HW_REG_SP];
	copy.size = (uintptr_t)__libc_stack_end - copy.runtime_addr;
	copy.bytes = memcpy(hw_calloc(copy.size, 1), (void *)copy.runtime_addr, copy.size);
}

// Each level calls from a place of its own, so that no one rule serves all frames.
#define CALL(level)                                  \
	case level:                                  \
		descend(left - 1);                   \
		__asm__ volatile("" : : "i"(level)); \
		break;
#define FIVE_CALLS(n) CALL(n + 1) CALL(n + 2) CALL(n + 3) CALL(n + 4) CALL(n + 5)

__attribute__((noinline)) static void descend(int left) // NOLINT(misc-no-recursion)
{
	switch (left) {
		FIVE_CALLS(0)
		FIVE_CALLS(5) FIVE_CALLS(10) FIVE_CALLS(15) FIVE_CALLS(20) default : capture();
		__asm__ volatile("");
	}
}

static int map_module(struct dl_phdr_info *module, size_t size, void *space)
{
	int fd = open(*module->dlpi_name ? module->dlpi_name : "/proc/self/exe", O_RDONLY);
	struct hw_mapping mapping = {.bias = module->dlpi_addr};
	hw_cleanup(hw_error_destroyp) struct hw_error *err = hw_image_create(fd, &mapping.image);
	for (size_t i = 0; !err && i < module->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
		mapping.start = module->dlpi_addr + segment->p_vaddr;
		mapping.end = mapping.start + segment->p_memsz;
		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
			hw_space_map(space, &mapping);
	}
	return 0;
}

static pid_t next_thread(Dwfl *dwfl, void *context, void **thread)
{
	return *thread ? 0 : (*thread = dwfl, getpid());
}

static bool read_word(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *ret, void *context)
{
	return address - copy.runtime_addr <= copy.size - sizeof(*ret) &&
	       memcpy(ret, copy.bytes + (address - copy.runtime_addr), sizeof(*ret));
}

static bool set_registers(Dwfl_Thread *thread, void *context)
{
	return dwfl_thread_state_registers(thread, 0, HW_REG_COUNT, regs.value);
}

static int count_frame(Dwfl_Frame *frame, void *count)
{
	Dwarf_Addr pc;
	*(size_t *)count += dwfl_frame_pc(frame, &pc, NULL);
	return DWARF_CB_OK;
}

static Dwfl *open_libdw(void)
{
	static const Dwfl_Callbacks files = {.find_elf = dwfl_linux_proc_find_elf,
					     .find_debuginfo = dwfl_standard_find_debuginfo};
	static const Dwfl_Thread_Callbacks threads = {.next_thread = next_thread,
						      .memory_read = read_word,
						      .set_initial_registers = set_registers};
	Dwfl *dwfl = dwfl_begin(&files);
	if (dwfl_linux_proc_report(dwfl, getpid()) || dwfl_report_end(dwfl, NULL, NULL) ||
	    !dwfl_attach_state(dwfl, NULL, getpid(), &threads, NULL))
		errx(1, "libdw: %s", dwfl_errmsg(-1));
	return dwfl;
}

int main(void)
{
	descend(FRAMES - FRAMES_OUTSIDE - 1);
	struct hw_space space = {0};
	dl_iterate_phdr(map_module, &space);
	Dwfl *dwfl = open_libdw();
	struct hw_walk walk = {0};
	pid_t pid = getpid();
	for (int round = 0; round < ROUNDS; round++) {
		size_t ours = 0, theirs = 0;
		uint64_t begin = hw_now_ns();
		for (int i = 0; i < WALKS; i++, ours += walk.frames.count)
			hw_unwind(&space, &regs, &copy, &walk);
		uint64_t middle = hw_now_ns();
		for (int i = 0; i < WALKS; i++)
			dwfl_getthread_frames(dwfl, pid, count_frame, &theirs);
		if (ours != (size_t)FRAMES * WALKS || theirs != ours)
			errx(1, "found %zu and %zu frames", ours / WALKS, theirs / WALKS);
		printf("{\"hotwait\": %f, \"libdw\": %f}\n", (double)(middle - begin) / WALKS / 1e3,
		       (double)(hw_now_ns() - middle) / WALKS / 1e3);
	}
	return 0;
}
