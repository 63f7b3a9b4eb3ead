/* A local variable shadows the global domain, which stays NULL. Headers before 3.22.3 read a
 * domain's flags without testing it for NULL; -DOLD_HEADER makes today's do the same. */
#include <ittnotify.h>

#ifdef OLD_HEADER
#undef __itt_task_begin
#define __itt_task_begin(d, ...) ((d)->flags ? __itt_task_begin_ptr(d, __VA_ARGS__) : (void)0)
#endif

__itt_domain *domain;
__itt_string_handle *name;

__attribute__((noinline)) static void set_up(void)
{
	__itt_domain *domain = __itt_domain_create("shadowed");
	(void)domain;
	name = __itt_string_handle_create("solve");
}

__attribute__((noinline)) static void solve(void)
{
	__itt_task_begin(domain, __itt_null, __itt_null, name); /* faults */
	__itt_task_end(domain);
}

int main(void)
{
	set_up();
	solve();
	return 0;
}
