/* Has a little of everything that an export holds, some of it under names that could do harm. */
#define _GNU_SOURCE
#include "truth.h"

#include <hotwait.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/wait.h>

enum { FRAMES = 3, REQUESTS = 4, DEPTH = 300 };

static pthread_mutex_t ledger = PTHREAD_MUTEX_INITIALIZER;
static sem_t started;
static hotwait_task frame;

static inline __attribute__((always_inline)) void mix(void)
{
	BURN(0.01);
}

KEEP static void paint(void)
{
	mix();
	BURN(0.01);
}

/* Spins for a hundred million cycles or so, under a name that only an assembler allows. */
__asm__(".text\n"
	".type \"odd;name 7\", @function\n"
	"\"odd;name 7\":\n"
	".cfi_startproc\n"
	"mov $100000000, %ecx\n"
	".Lodd: dec %ecx\n"
	"jnz .Lodd\n"
	"ret\n"
	".cfi_endproc\n"
	".size \"odd;name 7\", . - \"odd;name 7\"\n");
__attribute__((visibility("hidden"))) void odd(void) __asm__("\"odd;name 7\"");

KEEP static void post_entry(void)
{
	pthread_mutex_lock(&ledger);
	pthread_mutex_unlock(&ledger);
}

static void *helper(void *unused)
{
	pthread_setname_np(pthread_self(), "+helper");
	hotwait_task_begin_in(frame, "=cmd|'/c calc'!A1");
	sem_post(&started);
	post_entry();
	paint();
	hotwait_task_end();
	return NULL;
}

KEEP static void hold_ledger(pthread_t *thread)
{
	pthread_mutex_lock(&ledger);
	pthread_create(thread, NULL, helper, NULL);
	sem_wait(&started);
	usleep(40000);
	pthread_mutex_unlock(&ledger);
}

static void draw_frame(int number)
{
	hotwait_frame_begin("-screen");
	hotwait_task_begin("frame");
	frame = hotwait_current_task();
	hotwait_metadata(frame, "scene", "caf\xc3\xa9");
	pthread_t thread;
	hold_ledger(&thread);
	hotwait_task_begin("bell\a\xff");
	paint();
	hotwait_task_end();
	pthread_join(thread, NULL);
	hotwait_task_end();
	hotwait_counter("=depth", number - 1.5);
	hotwait_mark(" =drawn");
	hotwait_frame_end("-screen");
}

/* Each ends after the next has begun, and before the one after that. */
static void overlap_requests(void)
{
	hotwait_task earlier = hotwait_overlapped_begin(HOTWAIT_NO_TASK, "request");
	for (int i = 1; i < REQUESTS; i++) {
		hotwait_task later = hotwait_overlapped_begin(HOTWAIT_NO_TASK, "request");
		usleep(1000);
		hotwait_overlapped_end(earlier);
		usleep(1000);
		earlier = later;
	}
	hotwait_overlapped_end(earlier);
}

int main(void)
{
	sem_init(&started, 0, 0);
	hotwait_name_lock(&ledger, sizeof(ledger), "@SUM(1;2)");
	for (int i = 0; i < FRAMES; i++)
		draw_frame(i);
	overlap_requests();
	hotwait_pause();
	BURN(0.02);
	hotwait_resume();
	for (int i = 0; i < DEPTH; i++)
		hotwait_task_begin("d");
	for (int i = 0; i < DEPTH; i++)
		hotwait_task_end();
	if (fork() == 0) {
		odd();
		_exit(0);
	}
	wait(NULL);
	return 0;
}
