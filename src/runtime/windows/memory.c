/** @file What the shared code asks about memory: the stack's extent, modules, and new pages. */
#include "runtime/events/addresses.h"
#include "runtime/events/own_memory.h"
#include "runtime/events/stack.h"
#include "runtime/windows/connection.h"

size_t hw_stack_above(uintptr_t sp)
{
	// A switch of fibers changes these too, but a coroutine library's own may not.
	const NT_TIB *thread = (const NT_TIB *)NtCurrentTeb();
	return sp >= (uintptr_t)thread->StackLimit && sp < (uintptr_t)thread->StackBase
		       ? (uintptr_t)thread->StackBase - sp
		       : HW_PAGE_SIZE - sp % HW_PAGE_SIZE;
}

bool hw_are_in_one_module(const void *a, const void *b)
{
	void *of_a, *of_b;
	return RtlPcToFileHeader((void *)a, &of_a) && RtlPcToFileHeader((void *)b, &of_b) == of_a;
}

void *hw_own_memory_map(size_t size)
{
	HW_KEEP_LAST_ERROR();
	return VirtualAlloc(NULL, size, MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE);
}
