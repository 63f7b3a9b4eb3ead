/* What needs the runtime, in a tenth of a second: a task, a lock with a holder, a condition with a
 * signaller, and samples after libc has started a thread of its own. It can also be a library. */
#include "truth.h"
#include <hotwait.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>

static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER, door = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t opened = PTHREAD_COND_INITIALIZER;
static sem_t rung;
static int is_open;

static void ring(union sigval unused)
{
	sem_post(&rung);
}

KEEP static void await_timer(void)
{
	timer_t timer;
	struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = ring};
	if (sem_init(&rung, 0, 0) || timer_create(CLOCK_MONOTONIC, &event, &timer) ||
	    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL))
		abort();
	sem_wait(&rung);
}

KEEP static void *follow(void *unused)
{
	pthread_mutex_lock(&guard);
	pthread_mutex_unlock(&guard);
	pthread_mutex_lock(&door); /* It is free only once main waits. */
	pthread_mutex_unlock(&door);
	usleep(20000);
	pthread_mutex_lock(&door);
	is_open = 1;
	pthread_cond_signal(&opened);
	pthread_mutex_unlock(&door);
	return NULL;
}

KEEP static void hold(pthread_t *follower)
{
	HOTWAIT_TASK("holding");
	pthread_mutex_lock(&guard);
	pthread_create(follower, NULL, follow, NULL);
	while (__atomic_load_n(&guard.__data.__lock, __ATOMIC_RELAXED) != 2)
		usleep(1000);
	SPAN("hold", BURN(0.1));
	pthread_mutex_unlock(&guard);
}

KEEP static void await_door(void)
{
	while (!is_open)
		pthread_cond_wait(&opened, &door);
}

int main(void)
{
	pthread_t follower;
	await_timer();
	pthread_mutex_lock(&door);
	hold(&follower);
	await_door();
	pthread_mutex_unlock(&door);
	return pthread_join(follower, NULL);
}
