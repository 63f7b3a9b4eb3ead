/* Every call of hotwait.h, in what is both C99 and C++11. header_main.c runs it. */
#include <hotwait.h>
#include <stdio.h>

int call_everything(void);

static int leave_early(int early)
{
	HOTWAIT_TASK("scoped");
	if (early)
		return 1;
	HOTWAIT_TASK("late");
	return 0;
}

/* Returns whether a profiler is listening. */
int call_everything(void)
{
	static int lock;
	char name[16];
	hotwait_frame_begin("tick");
	hotwait_task_begin("job");
	hotwait_task job = hotwait_current_task();
	hotwait_metadata(HOTWAIT_NO_TASK, "input", "a.txt");
	for (int i = 0; i < 2; i++) {
		snprintf(name, sizeof(name), "part %d", i);
		hotwait_task_begin(name);
		hotwait_counter("left early", leave_early(i));
		hotwait_task_end();
	}
	hotwait_task_end();
	hotwait_task request = hotwait_overlapped_begin(job, "request");
	hotwait_task_begin_in(request, "send");
	hotwait_task_end();
	hotwait_overlapped_end(request);
	{
		HOTWAIT_TASK_IN(job, "tidy");
		hotwait_mark("tidying");
	}
	hotwait_frame_end("tick");
	hotwait_name_lock(&lock, sizeof(lock), "the lock");
	hotwait_pause();
	{
		HOTWAIT_RESUMED();
	}
	hotwait_resume();
	return job != HOTWAIT_NO_TASK;
}
