/* Runs each case that standard input names, and answers with its name. Exits with status 7. */
#include "cases.h"
#include <hotwait.h>

WORK(first, 0.1)
WORK(second, 0.1)
WORK(third, 0.1)

static void ready(void)
{
}

static void resume(void)
{
	hotwait_resume();
}

static void begin(void)
{
	hotwait_task_begin("outer");
}

static void end(void)
{
	hotwait_task_end();
}

/* 4.8 million events, more than the recorder has room for while it is stopped. */
static void flood(void)
{
	for (int i = 0; i < 2900000; i++) {
		HOTWAIT_TASK("a");
		HOTWAIT_TASK("b");
		HOTWAIT_TASK("c");
	}
}

static void probe(void)
{
	HOTWAIT_TASK("probe");
	HOTWAIT_TASK("inside");
}

int main(void)
{
	static const struct named_case cases[] = {
		CASE(first), CASE(second), CASE(third), CASE(ready), CASE(resume),
		CASE(begin), CASE(end),	   CASE(flood), CASE(probe), {0}};
	for (char name[32]; scanf("%31s", name) == 1;) {
		if (run_case(cases, name) != 0)
			return 2;
		puts(name);
		fflush(stdout);
	}
	return 7;
}
