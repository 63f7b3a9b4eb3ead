/**
 * @file Linked into all that is sanitized. An empty vector ends at NULL + 0, which C2y defines and
 * GCC allows, but Clang's check of pointer arithmetic reports. Anything else that it finds is
 * fatal.
 */
#include <stdint.h>

void __ubsan_handle_pointer_overflow_abort(void *place, uintptr_t base, uintptr_t result);

void __wrap___ubsan_handle_pointer_overflow(void *place, uintptr_t base, uintptr_t result)
{
	if (base || result)
		__ubsan_handle_pointer_overflow_abort(place, base, result);
}
