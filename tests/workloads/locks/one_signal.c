/* main waits once on a fresh condition, which `load` signals after a sleep. `chatter` is busy, and
 * has nothing to do with it. */
#include "truth.h"
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t loaded = PTHREAD_COND_INITIALIZER;
static int done;

KEEP static void *load(void *unused)
{
	usleep(300000);
	pthread_mutex_lock(&mutex);
	done = 1;
	pthread_cond_signal(&loaded);
	pthread_mutex_unlock(&mutex);
	for (;;)
		usleep(50000);
}

KEEP static void *chatter(void *unused)
{
	for (volatile unsigned long turns = 0;; turns++) {
	}
}

int main(void)
{
	pthread_t loader, other;
	pthread_mutex_lock(&mutex); /* So that the wait comes first, however busy the machine is. */
	pthread_create(&loader, NULL, load, NULL);
	pthread_create(&other, NULL, chatter, NULL);
	while (!done)
		pthread_cond_wait(&loaded, &mutex);
	return pthread_mutex_unlock(&mutex);
}
