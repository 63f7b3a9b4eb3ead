/* Pauses through hotwait.h. What is named `wanted` should be recorded, and `unwanted` not. */
#include "cases.h"
#include <hotwait.h>
#include <sys/wait.h>

WORK(wanted, 0.1)
WORK(wanted_too, 0.1)
WORK(unwanted, 0.1)

static pthread_barrier_t both;

static void in_the_middle(void)
{
	HOTWAIT_TASK("crossing");
	struct span whole = span_begin("crossing");
	wanted();
	hotwait_pause();
	SPAN("paused", {
		hotwait_pause();
		HOTWAIT_TASK("hidden");
		hotwait_mark("hidden");
		unwanted();
		usleep(50000);
	});
	hotwait_resume();
	wanted_too();
	span_end(whole);
}

static void bracketed(void)
{
	unwanted();
	{
		HOTWAIT_RESUMED();
		wanted();
	}
	unwanted();
}

static void never_resumed(void)
{
	unwanted();
}

static void *resume_only(void *unused)
{
	hotwait_resume();
	return NULL;
}

static void by_others(void)
{
	unwanted();
	on_another_thread(resume_only);
	wanted();
	pid_t child = fork();
	if (!child) {
		hotwait_pause();
		_exit(0);
	}
	waitpid(child, NULL, 0);
	unwanted();
}

static void *call_briefly(void *unused)
{
	hotwait_resume();
	pthread_barrier_wait(&both);
	hotwait_pause();
	pthread_barrier_wait(&both);
	unwanted();
	return NULL;
}

/* The other thread pauses while this one is still inside the library. */
static void overlapping(void)
{
	pthread_t other;
	pthread_barrier_init(&both, NULL, 2);
	pthread_create(&other, NULL, call_briefly, NULL);
	hotwait_resume();
	pthread_barrier_wait(&both);
	pthread_barrier_wait(&both);
	wanted();
	hotwait_pause();
	pthread_join(other, NULL);
}

static void nested(void)
{
	{
		HOTWAIT_RESUMED();
		{
			HOTWAIT_RESUMED();
			wanted();
		}
		wanted_too();
	}
	unwanted();
}

static void *run_wanted(void *unused)
{
	wanted();
	return NULL;
}

static void *run_unwanted(void *unused)
{
	unwanted();
	return NULL;
}

static void inherited(void)
{
	on_another_thread(run_unwanted);
	HOTWAIT_RESUMED();
	on_another_thread(run_wanted);
}

int main(int argc, char **argv)
{
	static const struct named_case cases[] = {
		CASE(in_the_middle), CASE(bracketed), CASE(never_resumed), CASE(by_others),
		CASE(overlapping),   CASE(nested),    CASE(inherited),	   {0}};
	return run_case(cases, argv[1]);
}
