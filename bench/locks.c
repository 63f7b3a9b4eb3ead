/* Times locks. Run: ./locks alone|threaded|contended|hot_and_rare. Prints JSON, an object a line.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { PAIRS = 20000, ROUNDS = 501, TAKES = 2000000, RARE_HOLDS = 10 };

static pthread_mutex_t hot = PTHREAD_MUTEX_INITIALIZER, rare = PTHREAD_MUTEX_INITIALIZER;
static volatile unsigned long shared;
static atomic_int is_held, has_rare;
static double rare_waited;

static double now(void)
{
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return (double)t.tv_sec + (double)t.tv_nsec * 1e-9;
}

static int (*libc_lock)(pthread_mutex_t *), (*libc_unlock)(pthread_mutex_t *);

/* These jump to libc as the program's own stubs would without a profiler. */
__attribute__((noinline)) static int lock_directly(pthread_mutex_t *mutex)
{
	return libc_lock(mutex);
}

__attribute__((noinline)) static int unlock_directly(pthread_mutex_t *mutex)
{
	return libc_unlock(mutex);
}

#define NS_FOR_A_PAIR(lock, unlock)               \
	({                                        \
		double begin_ = now();            \
		for (int i = 0; i < PAIRS; i++) { \
			lock(&hot);               \
			unlock(&hot);             \
		}                                 \
		(now() - begin_) * 1e9 / PAIRS;   \
	})

static void time_pairs(void)
{
	void *libc = dlopen("libc.so.6", RTLD_NOW);
	libc_lock = dlsym(libc, "pthread_mutex_lock");
	libc_unlock = dlsym(libc, "pthread_mutex_unlock");
	for (int round = 0; round < ROUNDS; round++) {
		double direct = NS_FOR_A_PAIR(lock_directly, unlock_directly);
		printf("{\"direct\": %f, \"wrapped\": %f}\n", direct,
		       NS_FOR_A_PAIR(pthread_mutex_lock, pthread_mutex_unlock));
	}
}

static void work(int steps)
{
	for (volatile int i = 0; i < steps; i++) {
	}
}

static void *contend(void *is_holder)
{
	for (int i = 1; i <= TAKES; i++) {
		pthread_mutex_lock(&hot);
		shared++;
		work(20);
		pthread_mutex_unlock(&hot);
		work(20);
		if (has_rare && is_holder && i % (TAKES / RARE_HOLDS / 2) == 0 && i <= TAKES / 2) {
			pthread_mutex_lock(&rare);
			is_held = 1;
			usleep(20000);
			pthread_mutex_unlock(&rare);
		} else if (!is_holder && is_held) {
			is_held = 0;
			double begin = now();
			pthread_mutex_lock(&rare);
			rare_waited += now() - begin;
			pthread_mutex_unlock(&rare);
		}
	}
	return NULL;
}

static void *nothing(void *arg)
{
	return arg;
}

int main(int argc, char **argv)
{
	const char *what = argc > 1 ? argv[1] : "alone";
	has_rare = strcmp(what, "hot_and_rare") == 0;
	int contends = has_rare || strcmp(what, "contended") == 0;
	double begin = now();
	pthread_t other;
	if (strcmp(what, "alone") != 0) {
		pthread_create(&other, NULL, contends ? contend : nothing, NULL);
		if (contends)
			contend(&other);
		pthread_join(other, NULL);
	}
	if (contends)
		printf("{\"time\": %f, \"rare_waited\": %f}\n", now() - begin, rare_waited);
	else
		time_pairs();
	return 0;
}
