/* Each SECRET is in a global or in code that never runs, right beside what does. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

const char *key_above = "SECRET above a lock";
static pthread_mutex_t tally_lock = PTHREAD_MUTEX_INITIALIZER;
const char *key_below = "SECRET below a lock";
static inline __attribute__((always_inline)) void never_inlined_here(void)
{
	puts("SECRET in inlined code");
}
static inline __attribute__((always_inline)) void churn(void)
{
	/* A remark in churn. */
	for (clock_t end = clock() + CLOCKS_PER_SEC / 25; clock() < end;)
		for (int i = 0; i < 100000; i++)
			__asm__ volatile("");
}
void never_called(void)
{
	puts("SECRET in a function");
}
static void *work(void *heap_lock)
{
	pthread_mutex_lock(heap_lock);
	churn();
	pthread_mutex_unlock(heap_lock);
	pthread_mutex_lock(&tally_lock);
	usleep(60000);
	pthread_mutex_unlock(&tally_lock);
	return NULL;
}
const char *key_between = "SECRET between functions";
int main(int argc, char **argv)
{
	if (argc > 100)
		never_inlined_here();
	pthread_mutex_t *guard = malloc(sizeof(*guard));
	pthread_mutex_init(guard, NULL);
	pthread_mutex_init(&tally_lock, NULL);
	pthread_t other;
	pthread_create(&other, NULL, work, guard);
	work(guard);
	pthread_join(other, NULL);
	free(guard);
}
const char *key_last = "SECRET at the end";
