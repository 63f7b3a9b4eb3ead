/* A little of all that the page draws, under names that would be markup if they were not text. */
#include "truth.h"
#include <hotwait.h>
#include <ittnotify.h>
#include <pthread.h>
#include <semaphore.h>

#define MARKUP(what) "</script><img src=x onerror=alert('" what "')>"
enum { FRAMES = 9, SLOW_FRAME = 6 };

static pthread_mutex_t ledger = PTHREAD_MUTEX_INITIALIZER; /* case: lock */
static pthread_mutex_t named = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t frame_done;
static sem_t posted;
static hotwait_task frame_task;

KEEP static void hold(pthread_mutex_t *lock)
{
	/* </script><img src=x onerror=alert('source')> */
	pthread_mutex_lock(lock); /* case: taken */
	sem_post(&posted);
	BURN(0.004); /* case: held */
	usleep(3000);
	pthread_mutex_unlock(lock);
}

KEEP static void shade(int depth)
{
	BURN(0.002);
	if (depth)
		shade(depth - 1);
	__asm__ volatile("");
}

KEEP static void *paint(void *unused)
{
	__itt_thread_set_name(MARKUP("thread"));
	for (int frame = 1; frame <= FRAMES; frame++) {
		sem_wait(&posted);
		hotwait_task_begin_in(frame_task, "tile"); /* case: task */
		pthread_mutex_t *lock = frame % 3 ? &ledger : &named;
		pthread_mutex_lock(lock);
		pthread_mutex_unlock(lock);
		hotwait_task_begin(MARKUP("task"));
		hotwait_metadata(HOTWAIT_NO_TASK, "why", MARKUP("metadata"));
		shade(2);
		hotwait_task_end();
		hotwait_task_end();
		pthread_barrier_wait(&frame_done);
	}
	return unused;
}

static void draw_frame(int frame)
{
	hotwait_frame_begin("screen");
	hotwait_task_begin("frame");
	hotwait_task_begin("render");
	frame_task = hotwait_current_task();
	hold(frame % 3 ? &ledger : &named);
	pthread_barrier_wait(&frame_done);
	hotwait_task_end();
	hotwait_task_begin("present");
	usleep(frame == SLOW_FRAME ? 900000 : 2000);
	hotwait_task_end();
	hotwait_task_end();
	hotwait_frame_end("screen");
	hotwait_counter(MARKUP("counter"), frame % 4);
}

/* Its time is in a function of another file, so that the page surely holds two. */
KEEP static void read_clocks(void)
{
	for (double until = seconds_on(CLOCK_THREAD_CPUTIME_ID) + 0.01;
	     seconds_on(CLOCK_THREAD_CPUTIME_ID) < until;)
		for (int i = 0; i < 1000; i++)
			seconds_on(CLOCK_MONOTONIC);
}

int main(void)
{
	hotwait_name_lock(&named, sizeof(named), MARKUP("lock"));
	pthread_barrier_init(&frame_done, NULL, 2);
	sem_init(&posted, 0, 0);
	hotwait_task request = hotwait_overlapped_begin(HOTWAIT_NO_TASK, "request");
	BURN(0.03);
	hotwait_overlapped_end(request);
	hotwait_pause();
	usleep(40000);
	hotwait_resume();
	hotwait_mark(MARKUP("mark"));
	read_clocks();
	pthread_t painter;
	pthread_create(&painter, NULL, paint, NULL);
	for (int frame = 1; frame <= FRAMES; frame++)
		draw_frame(frame);
	pthread_join(painter, NULL);
	return 0;
}
