/* Has no race. With an argument it takes two locks in both orders, which a thread checker reports.
 */
#include <pthread.h>
#include <semaphore.h>

static pthread_mutex_t locks[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static sem_t done;
static long total;

static void *add(void *first)
{
	for (int i = 0; i < 100; i++) {
		pthread_mutex_lock(&locks[(long)first]);
		pthread_mutex_lock(&locks[!first]);
		total++;
		pthread_mutex_unlock(&locks[!first]);
		pthread_mutex_unlock(&locks[(long)first]);
	}
	sem_post(&done);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[2];
	sem_init(&done, 0, 0);
	for (int i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, add, NULL);
	for (int i = 0; i < 2; i++) {
		sem_wait(&done);
		pthread_join(threads[i], NULL);
	}
	add((void *)(long)(argc > 1));
	return total != 300;
}
