/* Times pairs of annotations against pairs of clock_gettime calls, in alternating rounds, and
 * prints each kind's nanoseconds for a pair as a JSON object.
 * Run: ./annotations PAIRS_A_ROUND ROUNDS KIND... */
#include <hotwait.h>
#include <ittnotify.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static double now_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

#define TIME(kind, ...)                                    \
	if (strcmp(name, kind) == 0) {                     \
		double begin = now_ns();                   \
		for (long i = 0; i < pairs; i++) {         \
			__VA_ARGS__;                       \
		}                                          \
		return (now_ns() - begin) / (double)pairs; \
	}

static double time_pairs(const char *name, long pairs)
{
	__itt_domain *domain = __itt_domain_create("bench");
	__itt_string_handle *task = __itt_string_handle_create("step");
	struct timespec now;
	TIME("clock", clock_gettime(CLOCK_MONOTONIC, &now); clock_gettime(CLOCK_MONOTONIC, &now))
	TIME("itt_task", __itt_task_begin(domain, __itt_null, __itt_null, task);
	     __itt_task_end(domain))
	TIME("itt_pause", __itt_pause(); __itt_resume())
	TIME("task", hotwait_task_begin("step"); hotwait_task_end())
	TIME("pause", hotwait_pause(); hotwait_resume())
	exit(2);
}

int main(int argc, char **argv)
{
	if (argc < 4)
		return 2;
	__itt_thread_set_name("bench"); /* The first call loads the collector. */
	for (int round = atoi(argv[2]); round > 0; round--) {
		for (int i = 3; i < argc; i++)
			printf("%s\"%s\": %.2f", i > 3 ? ", " : "{", argv[i],
			       time_pairs(argv[i], atol(argv[1])));
		puts("}");
	}
	return 0;
}
