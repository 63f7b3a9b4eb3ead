/* Two threads, one lock, one sleep, one task and one pause, for launchers that change a program's
 * surroundings. Built as a library, it is run by deep_binder.c. */
#define _GNU_SOURCE
#include "truth.h"
#include <hotwait.h>
#include <pthread.h>
#include <semaphore.h>

static pthread_mutex_t ledger_lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t taken, seen;
enum { ROUNDS = 4 };

KEEP static void post_entries(void)
{
	pthread_mutex_lock(&ledger_lock);
	sem_post(&taken);
	SPAN("post_entries", BURN(0.03));
	pthread_mutex_unlock(&ledger_lock);
	sem_wait(&seen);
}

KEEP static void read_balance(void)
{
	sem_wait(&taken);
	SPAN("read_balance", pthread_mutex_lock(&ledger_lock));
	pthread_mutex_unlock(&ledger_lock);
	sem_post(&seen);
}

KEEP static void audit(void)
{
	HOTWAIT_TASK("auditing");
	SPAN("audit", BURN(0.05));
}

KEEP static void *reader(void *arg)
{
	for (int i = 0; i < ROUNDS; i++)
		read_balance();
	audit();
	return arg;
}

KEEP static void settle(void)
{
	SPAN("settle", usleep(40000));
}

void keep_ledger(void)
{
	pthread_t thread;
	sem_init(&taken, 0, 0);
	sem_init(&seen, 0, 0);
	pthread_create(&thread, NULL, reader, NULL);
	for (int i = 0; i < ROUNDS; i++)
		post_entries();
	pthread_join(thread, NULL);
	settle();
}

int main(void)
{
	keep_ledger();
	hotwait_pause();
	SPAN("paused", usleep(20000));
	hotwait_resume();
	return 0;
}
