// A user's own OMPT tool, which prints a line for each region.
#include <stdio.h>

enum { PARALLEL_BEGIN = 3 };
typedef void any_fn(void);

static void on_region(void)
{
	puts("tool");
	fflush(stdout);
}

static int initialize(any_fn *(*look_up)(const char *name))
{
	((int (*)(int, any_fn *))look_up("ompt_set_callback"))(PARALLEL_BEGIN, on_region);
	return 1;
}

static void finalize(void)
{
}

void *ompt_start_tool(unsigned version, const char *runtime)
{
	static void *tool[] = {initialize, finalize, NULL};
	return tool;
}
