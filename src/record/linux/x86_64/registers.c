#include "record/linux/x86_64/registers.h"

#include "base/memory.h"
#include "wire/x86_64/clock.h"

#include <asm/perf_regs.h>

/** In the kernel's order, which is the order in a sample. */
static const struct {
	enum perf_event_x86_regs perf;
	enum hw_reg ours;
} sampled[] = {
	{PERF_REG_X86_AX, HW_REG_RAX},	{PERF_REG_X86_BX, HW_REG_RBX},
	{PERF_REG_X86_CX, HW_REG_RCX},	{PERF_REG_X86_DX, HW_REG_RDX},
	{PERF_REG_X86_SI, HW_REG_RSI},	{PERF_REG_X86_DI, HW_REG_RDI},
	{PERF_REG_X86_BP, HW_REG_FP},	{PERF_REG_X86_SP, HW_REG_SP},
	{PERF_REG_X86_IP, HW_REG_PC},	{PERF_REG_X86_R8, HW_REG_R8},
	{PERF_REG_X86_R9, HW_REG_R9},	{PERF_REG_X86_R10, HW_REG_R10},
	{PERF_REG_X86_R11, HW_REG_R11}, {PERF_REG_X86_R12, HW_REG_R12},
	{PERF_REG_X86_R13, HW_REG_R13}, {PERF_REG_X86_R14, HW_REG_R14},
	{PERF_REG_X86_R15, HW_REG_R15},
};

uint64_t hw_perf_regs_mask(void)
{
	uint64_t mask = 0;
	for (size_t i = 0; i < HW_COUNT(sampled); i++)
		mask |= UINT64_C(1) << sampled[i].perf;
	return mask;
}

void hw_regs_from_perf(struct hw_cursor *record, struct hw_regs *ret)
{
	*ret = (struct hw_regs){0};
	for (size_t i = 0; i < HW_COUNT(sampled); i++)
		hw_regs_set(ret, sampled[i].ours, hw_cursor_u64(record));
}

bool hw_regs_follow_syscall(const struct hw_regs *regs)
{
	// `syscall` leaves its return address in RCX.
	return regs->known && regs->value[HW_REG_RCX] == regs->value[HW_REG_PC];
}

void hw_regs_from_syscall(const uint64_t *arguments, uint64_t sp, uint64_t pc, struct hw_regs *ret)
{
	static const enum hw_reg holders[] = {HW_REG_RDI, HW_REG_RSI, HW_REG_RDX,
					      HW_REG_R10, HW_REG_R8,  HW_REG_R9};
	*ret = (struct hw_regs){0};
	for (size_t i = 0; arguments && i < HW_COUNT(holders); i++)
		hw_regs_set(ret, holders[i], arguments[i]);
	hw_regs_set(ret, HW_REG_SP, sp);
	hw_regs_set(ret, HW_REG_PC, pc);
}

void hw_regs_from_context(const uint64_t *saved, struct hw_regs *ret)
{
	static const enum hw_reg order[HW_CONTEXT_REGS] = {
		HW_REG_R8,  HW_REG_R9,	HW_REG_R10, HW_REG_R11, HW_REG_R12, HW_REG_R13,
		HW_REG_R14, HW_REG_R15, HW_REG_RDI, HW_REG_RSI, HW_REG_FP,  HW_REG_RBX,
		HW_REG_RDX, HW_REG_RAX, HW_REG_RCX, HW_REG_SP,	HW_REG_PC};
	*ret = (struct hw_regs){0};
	for (size_t i = 0; i < HW_COUNT(order); i++)
		hw_regs_set(ret, order[i], saved[i]);
}
