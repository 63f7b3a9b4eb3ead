#include "record/memory_limits.h"

/** Windows refuses an allocation that it cannot back, and kills no one. */
struct hw_memory_guard hw_system_memory_guard(void (*last_resort)(void))
{
	return (struct hw_memory_guard){.last_resort = last_resort};
}
