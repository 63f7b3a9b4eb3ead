/* One of each thing that the timeline tells apart, one after another. With an argument, `parse`
 * takes five times as long and `solve` is gone, for a comparison. */
#define _GNU_SOURCE
#include "cases.h"
#include <hotwait.h>
#include <semaphore.h>
#include <sys/wait.h>

enum { STEPS = 14 };

static pthread_mutex_t ledger = PTHREAD_MUTEX_INITIALIZER, catalog = PTHREAD_MUTEX_INITIALIZER;
static sem_t held;

KEEP static void parse(double seconds)
{
	BURN(seconds);
}

WORK(solve, 0.05)
WORK(compact, 0.03)
WORK(reindex, 0.03)
WORK(answer, 0.03)

static void *reader(void *unused)
{
	pthread_mutex_t *locks[] = {&ledger, &catalog};
	for (int i = 0; i < 2; i++) {
		sem_wait(&held);
		pthread_mutex_lock(locks[i]);
		pthread_mutex_unlock(locks[i]);
	}
	return unused;
}

KEEP static void hold(pthread_mutex_t *lock, void (*work)(void))
{
	pthread_mutex_lock(lock);
	sem_post(&held);
	usleep(60000);
	work();
	pthread_mutex_unlock(lock);
	usleep(5000);
}

static void *step(void *unused)
{
	hotwait_frame_begin("round");
	BURN(0.002);
	hotwait_frame_end("round");
	return unused;
}

static void ask_child(void)
{
	int ends[2];
	if (pipe(ends) != 0)
		abort();
	if (fork() == 0) {
		pthread_setname_np(pthread_self(), "child");
		usleep(60000);
		answer();
		_exit(write(ends[1], "", 1) != 1);
	}
	if (read(ends[0], &(char){0}, 1) != 1 || wait(NULL) < 0)
		abort();
}

int main(int argc, char **argv)
{
	parse(argc > 1 ? 0.4 : 0.08);
	if (argc == 1)
		solve();
	pthread_t thread;
	sem_init(&held, 0, 0);
	pthread_create(&thread, NULL, reader, NULL);
	hold(&ledger, compact);
	hold(&catalog, reindex);
	pthread_join(thread, NULL);
	for (int i = 0; i < STEPS; i++)
		on_another_thread(step);
	ask_child();
	return 0;
}
