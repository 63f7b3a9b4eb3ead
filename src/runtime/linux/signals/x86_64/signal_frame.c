#include "runtime/linux/signals/signal_frame.h"

#include "runtime/linux/signals/alt_stack.h"
#include "runtime/linux/x86_64/kernel.h"

#include <stdatomic.h>
#include <stddef.h>

/** Two for each handler: the odd one stands for SA_ONSTACK. An expression for the assembler too. */
#define RELAY_COUNT 1024
/** In the kernel's frame, the return address is followed by a ucontext_t and a siginfo_t. */
#define CONTEXT_TO_INFO 304
enum { RETURN_ADDRESS_SIZE = 8, RED_ZONE_SIZE = 128, FP_STATE_ALIGNMENT = 64 };

/** Entries are never changed, so the kernel's one table of actions decides every race. */
__attribute__((used)) static void *_Atomic handlers[RELAY_COUNT / 2];
static _Atomic bool frames_stay;

/** A signal whose relay is running, as the relay lays it out on the stack. */
struct arrival {
	ucontext_t *context;
	long relay, signal_number;
	const struct arrival *outer; ///< What `arriving` was before.
};

__attribute__((used)) static HW_THREAD_LOCAL const struct arrival *arriving;

/*
 * Another signal can interrupt a relay at any instruction, and always does when two are pending.
 * Its frame then lands under the first, and its relay moves both. So an arrival must be readable
 * from outside throughout: it is in RDX, RAX and RDI, but from `hw_arrival_noted` to
 * `hw_arrival_dropped`, and in the C code between them, it is where `arriving` points.
 */
// clang-format off
#define LABEL(name) ".hidden " #name "\n.globl " #name "\n" #name ":\n"
HW_ASM_FUNCTION("hw_relays",
	".hidden hw_relays\n.set .Lrelay, 0\n.rept " HW_TEXT_OF(RELAY_COUNT) "\n"
	"endbr64\nmovl $.Lrelay, %eax\njmp hw_arrive\n.p2align 4\n.set .Lrelay, .Lrelay + 1\n.endr\n"
	LABEL(hw_arrive)
	"leaq 8(%rsp), %r11\ncmpq %r11, %rdx\njne 1f\n" // It was called as a function.
	LABEL(hw_arrival_is_signal)
	"movq hw_alt_stack@gottpoff(%rip), %r11\nmovq %rsp, %r10\nsubq %fs:(%r11), %r10\n"
	"cmpq $" HW_TEXT_OF(HW_ALT_STACK_SIZE) ", %r10\njae 2f\n" // The frame need not move.
	"movq arriving@gottpoff(%rip), %r11\nmovq %fs:(%r11), %r10\n"
	HW_PUSH(r10) HW_PUSH(r10) HW_PUSH(rdi) HW_PUSH(rax) HW_PUSH(rdx) // Five align the stack.
	"movq %rsp, %fs:(%r11)\n"
	LABEL(hw_arrival_noted)
	"movq %rsp, %rdi\ncall hw_move_frame\nmovq %rax, %rsi\n"
	"movq (%rsp), %rdx\nmovq 8(%rsp), %rax\nmovq 16(%rsp), %rdi\nmovq 24(%rsp), %r10\n"
	"movq arriving@gottpoff(%rip), %r11\nmovq %r10, %fs:(%r11)\n"
	LABEL(hw_arrival_dropped)
	"leaq -8(%rsi), %rsp\n.cfi_def_cfa_offset 8\n"
	LABEL(hw_arrived)
	"movq %rsi, %rdx\naddq $" HW_TEXT_OF(CONTEXT_TO_INFO) ", %rsi\n"
	"1: shrl $1, %eax\nleaq handlers(%rip), %r11\nmovq (%r11,%rax,8), %r11\n"
	"xorl %eax, %eax\njmp *%r11\n"
	// As copy_frame does, but with no use of the stack: if `uc_stack` is ours, show theirs.
	"2: movq %fs:(%r11), %r10\ntestq %r10, %r10\njz 1b\ncmpq %r10, 16(%rdx)\njne 1b\n"
	"movq %fs:16(%r11), %r10\norq $" HW_TEXT_OF(HW_NOT_TO_BE_RESTORED) ", %r10\n"
	"movq %r10, 24(%rdx)\nmovq %fs:8(%r11), %r10\nmovq %r10, 16(%rdx)\n"
	"movq %fs:24(%r11), %r10\nmovq %r10, 32(%rdx)\nmovq %rdx, %fs:32(%r11)\njmp 1b")
_Static_assert(offsetof(ucontext_t, uc_stack) == 16 && offsetof(struct hw_alt_stack, theirs) == 8 &&
	       offsetof(struct hw_alt_stack, latest) == 32, "as the relay has them");
// clang-format on

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names for the section's ends.
extern HW_HIDDEN const char hw_relays[], hw_arrive[], hw_arrival_is_signal[], hw_arrival_noted[],
	hw_arrival_dropped[], hw_arrived[], __start_hw_moving[], __stop_hw_moving[];
// NOLINTEND(bugprone-reserved-identifier)

/** All that hw_move_frame runs must be in its section, which is how an interruption is known. */
#define INLINED __attribute__((always_inline)) static inline

INLINED bool is_between(uintptr_t address, const char *start, const char *end)
{
	return address >= (uintptr_t)start && address < (uintptr_t)end;
}

/** Finds the relay that an arrival has interrupted, if any. */
INLINED bool find_outer(const struct arrival *inner, struct arrival *ret)
{
	const greg_t *regs = inner->context->uc_mcontext.gregs;
	uintptr_t pc = (uintptr_t)regs[REG_RIP];
	if (is_between(pc, hw_arrival_noted, hw_arrival_dropped) ||
	    is_between(pc, __start_hw_moving, __stop_hw_moving)) {
		*ret = *inner->outer;
		return true;
	}
	*ret = (struct arrival){(ucontext_t *)regs[REG_RDX], regs[REG_RAX], regs[REG_RDI],
				inner->outer};
	if (is_between(pc, hw_relays, hw_arrive))
		ret->relay = (long)(pc - (uintptr_t)hw_relays) / HW_STUB_SIZE;
	if (is_between(pc, hw_relays, hw_arrival_is_signal))
		return regs[REG_RDX] == regs[REG_RSP] + RETURN_ADDRESS_SIZE;
	return is_between(pc, hw_arrival_is_signal, hw_arrived);
}

/** The saved floating-point state ends the frame, and gives its own size. */
INLINED size_t fp_state_size(const ucontext_t *context)
{
	enum { LEGACY_SIZE = 512, EXTENSION_AT = 464 };
	const uint32_t *extension =
		(const uint32_t *)((const char *)context->uc_mcontext.fpregs + EXTENSION_AT);
	return extension[0] == FP_XSTATE_MAGIC1 ? extension[1] : LEGACY_SIZE;
}

/** Copies a frame to where the kernel's get_sigframe would put it for a thread at `sp`. */
INLINED ucontext_t *copy_frame(const ucontext_t *context, uintptr_t sp, bool wants_alt_stack)
{
	const stack_t *theirs = &hw_alt_stack.theirs;
	uintptr_t top = sp - RED_ZONE_SIZE;
	bool enters = wants_alt_stack && theirs->ss_size && !hw_is_on_their_alt_stack(top);
	top = enters ? (uintptr_t)theirs->ss_sp + theirs->ss_size : top;
	uintptr_t from = (uintptr_t)context - RETURN_ADDRESS_SIZE;
	size_t before_fp = (uintptr_t)context->uc_mcontext.fpregs - from,
	       fp_size = fp_state_size(context);
	uintptr_t to = ((top - fp_size) & -(uintptr_t)FP_STATE_ALIGNMENT) - before_fp;
	if ((enters || hw_is_on_their_alt_stack(sp)) && !hw_is_on_their_alt_stack(to))
		*(volatile char *)(hw_alt_stack.ours - 1) = 0; // The kernel too raises SIGSEGV.
	hw_copy_unchecked((void *)to, (const void *)from, before_fp + fp_size);
	ucontext_t *copy = (ucontext_t *)(to + RETURN_ADDRESS_SIZE);
	copy->uc_mcontext.fpregs = (fpregset_t)(to + before_fp);
	copy->uc_stack = *theirs;
	copy->uc_stack.ss_flags |= HW_NOT_TO_BE_RESTORED;
	return hw_alt_stack.latest = copy;
}

/** Makes a frame return to the first instruction of the handler whose relay it interrupted. */
INLINED void skip_relay(ucontext_t *inner, const struct arrival *outer, const ucontext_t *moved)
{
	greg_t *regs = inner->uc_mcontext.gregs;
	regs[REG_RIP] = (greg_t)handlers[outer->relay / 2];
	regs[REG_RSP] = (greg_t)moved - RETURN_ADDRESS_SIZE;
	regs[REG_RDI] = outer->signal_number;
	regs[REG_RSI] = (greg_t)moved + CONTEXT_TO_INFO;
	regs[REG_RDX] = (greg_t)moved;
	regs[REG_RAX] = 0;
}

/** Returns the context to give the handler. It only reads the original, so it can be begun anew. */
__attribute__((section("hw_moving"), used, noinline)) HW_HIDDEN ucontext_t *
hw_move_frame(const struct arrival *arrival) // NOLINT(misc-no-recursion): once for each frame.
{
	ucontext_t *context = arrival->context;
	uintptr_t sp = (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
	if (frames_stay || !context->uc_mcontext.fpregs)
		return context;
	if (!hw_is_on_our_alt_stack(sp))
		return copy_frame(context, sp, true);
	struct arrival outer;
	ucontext_t *moved = find_outer(arrival, &outer) ? hw_move_frame(&outer) : NULL;
	if (!moved || moved == outer.context) // It is inside a handler that runs on our stack.
		return context;
	context = copy_frame(context, (uintptr_t)moved - RETURN_ADDRESS_SIZE, arrival->relay % 2);
	skip_relay(context, &outer, moved);
	return context;
}

void *hw_behind_relay(void *installed)
{
	uintptr_t relay = ((uintptr_t)installed - (uintptr_t)hw_relays) / HW_STUB_SIZE;
	return relay < RELAY_COUNT ? handlers[relay / 2] : installed;
}

void *hw_relay_to(void *handler, bool wants_alt_stack)
{
	if ((intptr_t)handler <= (intptr_t)SIG_HOLD) // SIG_ERR, SIG_DFL and SIG_IGN are lower.
		return handler;
	handler = hw_behind_relay(handler);
	for (size_t index = 0; index < RELAY_COUNT / 2; index++) {
		void *there = handlers[index];
		if ((!there && atomic_compare_exchange_strong(&handlers[index], &there, handler)) ||
		    there == handler)
			return (void *)(hw_relays + (2 * index + wants_alt_stack) * HW_STUB_SIZE);
	}
	return handler;
}

void hw_keep_frames_on_our_stack(void)
{
	frames_stay = true;
}
