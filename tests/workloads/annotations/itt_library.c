/* A library with a static part of its own, which forgets to end its task. */
#include <ittnotify.h>

void leave_open(void)
{
	__itt_domain *domain = __itt_domain_create("library");
	__itt_string_handle *name = __itt_string_handle_create("culprit");
	__itt_task_begin(domain, __itt_null, __itt_null, name); /* unloaded */
	__asm__ volatile("");					/* No tail call. */
}
