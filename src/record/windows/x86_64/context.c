#include "record/windows/x86_64/context.h"

bool hw_read_context(HANDLE thread, struct hw_regs *ret)
{
	// NOLINTNEXTLINE(misc-redundant-expression): each flag includes the CPU's own bit.
	CONTEXT c = {.ContextFlags = CONTEXT_CONTROL | CONTEXT_INTEGER};
	if (!GetThreadContext(thread, &c))
		return false;
	*ret = (struct hw_regs){{c.Rax, c.Rdx, c.Rcx, c.Rbx, c.Rsi, c.Rdi, c.Rbp, c.Rsp, c.R8, c.R9,
				 c.R10, c.R11, c.R12, c.R13, c.R14, c.R15, c.Rip},
				(1U << HW_REG_COUNT) - 1};
	return true;
}
