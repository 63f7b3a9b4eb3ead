#include "record/observe/cpu.h"

const char hw_cpu_name[] = "x86_64";

void hw_regs_from_wire(const struct hw_wire_regs *regs, struct hw_regs *ret)
{
	*ret = (struct hw_regs){0};
	hw_regs_set(ret, HW_REG_SP, regs->sp);
	hw_regs_set(ret, HW_REG_PC, regs->pc);
	hw_regs_set(ret, HW_REG_FP, regs->fp);
	hw_regs_set(ret, HW_REG_RBX, regs->rbx);
	hw_regs_set(ret, HW_REG_R12, regs->r12);
	hw_regs_set(ret, HW_REG_R13, regs->r13);
	hw_regs_set(ret, HW_REG_R14, regs->r14);
	hw_regs_set(ret, HW_REG_R15, regs->r15);
}
