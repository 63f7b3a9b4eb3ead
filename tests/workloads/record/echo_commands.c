/* Runs each case that standard input names, and answers with its name. Exits with status 7. */
#include "cases.h"
#include <hotwait.h>
#include <signal.h>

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

/* It takes about 2 MB of a result. */
static void chatter(void)
{
	for (int i = 0; i < 5000000; i++) {
		HOTWAIT_TASK("word");
	}
}

/* libc's sigaltstack would not show hotwait's, so this asks the kernel. */
static void alt_stack(void)
{
	stack_t stack = {0};
	long result = SYS_sigaltstack;
	__asm__ volatile("syscall" : "+a"(result) : "D"(0L), "S"(&stack) : "rcx", "r11", "memory");
	puts(stack.ss_size ? "some" : "none");
}

static void probe(void)
{
	HOTWAIT_TASK("probe");
	HOTWAIT_TASK("inside");
}

int main(void)
{
	static const struct named_case cases[] = {
		CASE(first), CASE(second), CASE(third), CASE(ready),   CASE(resume),	CASE(begin),
		CASE(end),   CASE(flood),  CASE(probe), CASE(chatter), CASE(alt_stack), {0}};
	for (char name[32]; scanf("%31s", name) == 1;) {
		if (run_case(cases, name) != 0)
			return 2;
		puts(name);
		fflush(stdout);
	}
	return 7;
}
