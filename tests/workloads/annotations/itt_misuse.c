/* Each mistake is made three times, between two sound tasks. A comment marks the line to blame. */
#include "itt_cases.h"
#include <dlfcn.h>

static unsigned long long serial;

static void stray_end(void)
{
	END();		      /* stray_end */
	__asm__ volatile(""); /* A tail call would be blamed on the caller. */
}

static void stray_overlapped_end(void)
{
	__itt_task_end_overlapped(domain, ID(++serial)); /* stray_overlapped_end */
}

static void *begin_only(void *unused)
{
	BEGIN("culprit", NONE, NONE); /* never_ended */
	return NULL;
}

static void never_ended(void)
{
	on_another_thread(begin_only);
}

static void overlapped_never_ended(void)
{
	__itt_string_handle *name = NAME("culprit");
	__itt_task_begin_overlapped(domain, ID(++serial), NONE, name); /* overlapped_never_ended */
}

static void unknown_parent(void)
{
	LEAF("culprit", NONE, ID(++serial)); /* unknown_parent */
}

static void cycle(void)
{
	__itt_id a = ID(++serial), b = ID(++serial);
	for (int i = 0; i < 2; i++)
		LEAF("culprit", i ? b : a, i ? a : b); /* cycle */
}

static void child_as_parent(void)
{
	__itt_id id = ID(++serial);
	TASK("culprit", NONE, id, LEAF("child", id, NONE)); /* child_as_parent */
}

static void own_parent(void)
{
	__itt_id id = ID(++serial);
	LEAF("culprit", id, id); /* own_parent */
}

static void null_name(void)
{
	__itt_task_begin(domain, NONE, NONE, NULL); /* null_name */
	END();
}

/* As a language binding calls: through the pointers, past the macros' checks. */
static void null_everything(void)
{
	__itt_task_begin_ptr(NULL, NONE, NONE, NULL); /* null_everything */
	__itt_metadata_add_ptr(NULL, NONE, NULL, __itt_metadata_u64, 5, NULL);
	__itt_metadata_str_add_ptr(NULL, NONE, NULL, NULL, 5);
	__itt_formatted_metadata_add_ptr(NULL, NULL);
	__itt_task_end_ptr(NULL);
	__itt_task_group_ptr(NULL, NONE, NONE, NULL);
	__itt_marker_ptr(NULL, NONE, NULL, __itt_scope_global);
	__itt_frame_begin_v3_ptr(NULL, NULL);
	__itt_frame_end_v3_ptr(NULL, NULL);
	__itt_region_begin_ptr(NULL, NONE, NONE, NULL);
	__itt_region_end_ptr(NULL, NONE);
	__itt_counter_inc(NULL);
	__itt_counter_set_value(__itt_counter_create(NULL, NULL), NULL);
	__itt_counter_inc_v3_ptr(NULL, NULL);
	__itt_event_end(__itt_event_create(NULL, 0));
	__itt_event_start(-5);
	__itt_thread_set_name(NULL);
	__itt_sync_rename(NULL, NULL);
	if (!__itt_domain_create_ptr || !__itt_domain_create_ptr(NULL) ||
	    __itt_clock_domain_create(NULL, NULL))
		abort();
}

static void unloaded(void)
{
	void *library = dlopen(getenv("LIBRARY"), RTLD_NOW);
	if (!library)
		abort();
	((void (*)(void))dlsym(library, "leave_open"))();
	dlclose(library);
}

static void unloaded_in_a_task(void)
{
	TASK("host", NONE, NONE, {
		unloaded();
		LEAF("next", NONE, NONE);
	});
}

int main(int argc, char **argv)
{
	static const struct named_case cases[] = {CASE(stray_end),
						  CASE(stray_overlapped_end),
						  CASE(never_ended),
						  CASE(overlapped_never_ended),
						  CASE(unknown_parent),
						  CASE(cycle),
						  CASE(child_as_parent),
						  CASE(own_parent),
						  CASE(null_name),
						  CASE(null_everything),
						  CASE(unloaded),
						  CASE(unloaded_in_a_task),
						  {0}};
	domain = __itt_domain_create("cases");
	int status = 0;
	LEAF("before", NONE, NONE);
	for (int i = 0; i < 3; i++)
		status |= run_case(cases, argv[1]);
	TASK("after", NONE, NONE, LEAF("inner", NONE, NONE));
	return status;
}
