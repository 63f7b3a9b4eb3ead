/* Prints what lock calls return at their edges, which must be the same under a profiler. */
#define _GNU_SOURCE
#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

#define SHOW(call)                                                                 \
	do {                                                                       \
		errno = 777;                                                       \
		long status_ = call;                                               \
		printf("%d %s: %ld, errno %d\n", __LINE__, #call, status_, errno); \
	} while (0)

static const struct timespec past = {1, 0}, invalid = {0, -1};
static pthread_mutex_t mutex;
static pthread_rwlock_t rwlock;
static pthread_cond_t condition;
static sem_t semaphore;

static void *on_thread(void *(*start)(void *), int cancels)
{
	pthread_t thread;
	void *result;
	pthread_create(&thread, NULL, start, NULL);
	if (cancels)
		pthread_cancel(thread);
	pthread_join(thread, &result);
	return result;
}

static void *take(void *arg)
{
	SHOW(pthread_mutex_lock(&mutex));
	return arg;
}

static void *intrude(void *arg)
{
	SHOW(pthread_mutex_trylock(&mutex));
	SHOW(pthread_mutex_timedlock(&mutex, &past));
	SHOW(pthread_mutex_timedlock(&mutex, &invalid));
	SHOW(pthread_mutex_clocklock(&mutex, CLOCK_MONOTONIC, &past));
	return arg;
}

static void *steal(void *arg)
{
	SHOW(pthread_mutex_unlock(&mutex));
	return arg;
}

static void make(int type, int robustness, int protocol)
{
	pthread_mutexattr_t how;
	pthread_mutexattr_init(&how);
	pthread_mutexattr_settype(&how, type);
	pthread_mutexattr_setrobust(&how, robustness);
	pthread_mutexattr_setprotocol(&how, protocol);
	SHOW(pthread_mutex_init(&mutex, &how));
}

static void try_mutex(int type, int robustness, int protocol, int has_threads)
{
	make(type, robustness, protocol);
	SHOW(pthread_mutex_clocklock(&mutex, CLOCK_THREAD_CPUTIME_ID, &past));
	SHOW(pthread_mutex_timedlock(&mutex, &invalid));
	if (type != PTHREAD_MUTEX_NORMAL) {
		SHOW(pthread_mutex_lock(&mutex));
		SHOW(pthread_mutex_trylock(&mutex));
	}
	if (has_threads)
		on_thread(intrude, 0);
	if (has_threads && type != PTHREAD_MUTEX_NORMAL)
		on_thread(steal, 0);
	for (int i = 0; i < (type == PTHREAD_MUTEX_NORMAL ? 1 : 4); i++)
		SHOW(pthread_mutex_unlock(&mutex));
	SHOW(pthread_mutex_destroy(&mutex));
}

static void try_dead_owner(int protocol, int recovers)
{
	make(PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_ROBUST, protocol);
	on_thread(take, 0);
	SHOW(pthread_mutex_lock(&mutex));
	if (recovers)
		SHOW(pthread_mutex_consistent(&mutex));
	SHOW(pthread_mutex_unlock(&mutex));
	SHOW(pthread_mutex_lock(&mutex));
	SHOW(recovers ? pthread_mutex_unlock(&mutex) : pthread_mutex_lock(&mutex));
}

static void let_go(void *unused)
{
	SHOW(pthread_mutex_unlock(&mutex));
}

static void *await_condition(void *arg)
{
	pthread_mutex_lock(&mutex);
	pthread_cleanup_push(let_go, NULL);
	for (;;)
		pthread_cond_wait(&condition, &mutex);
	pthread_cleanup_pop(0);
	return arg;
}

/* With a cancellation pending. */
#define PENDING(name, call)                     \
	static void *name(void *arg)            \
	{                                       \
		pthread_cancel(pthread_self()); \
		call;                           \
		return arg;                     \
	}
PENDING(free_sem_wait, sem_wait(&semaphore))
PENDING(free_sem_timedwait, sem_timedwait(&semaphore, &past))
PENDING(free_sem_clockwait, sem_clockwait(&semaphore, CLOCK_MONOTONIC, &past))
PENDING(busy_mutex, pthread_mutex_timedlock(&mutex, &past))

static void try_cancelling(void)
{
	make(PTHREAD_MUTEX_ERRORCHECK, PTHREAD_MUTEX_STALLED, PTHREAD_PRIO_NONE);
	SHOW(on_thread(await_condition, 1) == PTHREAD_CANCELED);
	SHOW(pthread_cond_wait(&condition, &mutex));
	SHOW(pthread_mutex_lock(&mutex));
	SHOW(pthread_cond_timedwait(&condition, &mutex, &past));
	SHOW(pthread_cond_clockwait(&condition, &mutex, CLOCK_THREAD_CPUTIME_ID, &past));
	SHOW(on_thread(busy_mutex, 0) == PTHREAD_CANCELED);
	sem_init(&semaphore, 0, 3);
	SHOW(on_thread(free_sem_wait, 0) == PTHREAD_CANCELED);
	SHOW(on_thread(free_sem_timedwait, 0) == PTHREAD_CANCELED);
	SHOW(on_thread(free_sem_clockwait, 0) == PTHREAD_CANCELED);
}

static void try_the_rest(void)
{
	SHOW(pthread_rwlock_timedrdlock(&rwlock, &invalid));
	SHOW(pthread_rwlock_clockwrlock(&rwlock, CLOCK_THREAD_CPUTIME_ID, &past));
	SHOW(pthread_rwlock_wrlock(&rwlock));
	SHOW(pthread_rwlock_wrlock(&rwlock));
	SHOW(pthread_rwlock_rdlock(&rwlock));
	SHOW(pthread_rwlock_tryrdlock(&rwlock));
	SHOW(pthread_rwlock_unlock(&rwlock));
	SHOW(sem_init(&semaphore, 0, 1));
	SHOW(sem_timedwait(&semaphore, &invalid));
	SHOW(sem_wait(&semaphore));
	SHOW(sem_trywait(&semaphore));
	SHOW(sem_timedwait(&semaphore, &past));
	SHOW(sem_post(&semaphore));
	SHOW(sem_open("/no/such", 0) == SEM_FAILED);
	pthread_barrier_t barrier;
	SHOW(pthread_barrier_init(&barrier, NULL, 0));
	SHOW(pthread_barrier_init(&barrier, NULL, 1));
	SHOW(pthread_barrier_wait(&barrier));
	mtx_t c11;
	SHOW(mtx_init(&c11, mtx_timed));
	SHOW(mtx_lock(&c11));
	SHOW(mtx_trylock(&c11));
	SHOW(mtx_timedlock(&c11, &past));
	int word = 1;
	SHOW(syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, NULL));
	SHOW(syscall(SYS_futex, &word, FUTEX_WAIT_BITSET, 1, &past, NULL, FUTEX_BITSET_MATCH_ANY));
	SHOW(syscall(SYS_futex, &word, FUTEX_WAIT_BITSET, 1, &past, NULL, 0));
	SHOW(syscall(SYS_futex, NULL, FUTEX_WAIT, 0, NULL));
	SHOW(syscall(SYS_close, -1));
}

int main(void)
{
	static const int types[] = {PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_RECURSIVE,
				    PTHREAD_MUTEX_ERRORCHECK};
	for (int i = 0; i < 24; i++)
		try_mutex(types[i % 3], i / 3 % 2 ? PTHREAD_MUTEX_ROBUST : PTHREAD_MUTEX_STALLED,
			  i / 6 % 2 ? PTHREAD_PRIO_INHERIT : PTHREAD_PRIO_NONE, i / 12);
	for (int i = 0; i < 4; i++)
		try_dead_owner(i % 2 ? PTHREAD_PRIO_INHERIT : PTHREAD_PRIO_NONE, i / 2);
	try_cancelling();
	try_the_rest();
	return 0;
}
