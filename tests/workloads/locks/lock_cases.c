/* Small programs about locks. A span named after a lock is one wait for it. */
#define _GNU_SOURCE
#include "cases.h"
#include <fcntl.h>
#include <linux/futex.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <threads.h>

static sem_t taken;

static struct timespec in_ms(clockid_t clock, long ms)
{
	struct timespec t;
	clock_gettime(clock, &t);
	t.tv_nsec += ms % 1000 * 1000000;
	t.tv_sec += ms / 1000 + t.tv_nsec / 1000000000;
	t.tv_nsec %= 1000000000;
	return t;
}

static void start_and_join(void *(*holder)(void *), void (*waiter)(void))
{
	pthread_t thread;
	pthread_create(&thread, NULL, holder, NULL);
	sem_wait(&taken);
	waiter();
	pthread_join(thread, NULL);
}

/* hold_NAME keeps NAME for 30 ms while await_NAME waits for it. */
#define MEETING(name, take, give, wait, done)    \
	KEEP static void *hold_##name(void *arg) \
	{                                        \
		take;                            \
		sem_post(&taken);                \
		usleep(30000);                   \
		give;                            \
		return arg;                      \
	}                                        \
	KEEP static void await_##name(void)      \
	{                                        \
		SPAN(#name, wait);               \
		done;                            \
	}
#define FAR(clock)                  \
	(struct timespec[])         \
	{                           \
		in_ms(clock, 10000) \
	}
#define NOTHING (void)0

static pthread_mutex_t timed, clocked, given_up, inheriting, robust, guard;
static pthread_rwlock_t read_first, clocked_rw;
static pthread_spinlock_t spin;
static pthread_cond_t wanted;
static pthread_barrier_t meeting;
static sem_t tokens, *named;
static mtx_t c11_lock;
static cnd_t c11_ready;
static int word;

// clang-format off
MEETING(timed, pthread_mutex_lock(&timed), pthread_mutex_unlock(&timed),
	pthread_mutex_timedlock(&timed, FAR(CLOCK_REALTIME)), pthread_mutex_unlock(&timed))
MEETING(clocked, pthread_mutex_lock(&clocked), pthread_mutex_unlock(&clocked),
	pthread_mutex_clocklock(&clocked, CLOCK_MONOTONIC, FAR(CLOCK_MONOTONIC)), pthread_mutex_unlock(&clocked))
MEETING(given_up, pthread_mutex_lock(&given_up), pthread_mutex_unlock(&given_up),
	if (!pthread_mutex_timedlock(&given_up, (struct timespec[]){in_ms(CLOCK_REALTIME, 10)}))
		pthread_mutex_unlock(&given_up), NOTHING)
MEETING(inheriting, pthread_mutex_lock(&inheriting), pthread_mutex_unlock(&inheriting),
	pthread_mutex_lock(&inheriting), pthread_mutex_unlock(&inheriting))
MEETING(robust, pthread_mutex_lock(&robust), pthread_mutex_unlock(&robust),
	pthread_mutex_lock(&robust), pthread_mutex_unlock(&robust))
MEETING(read_first, pthread_rwlock_rdlock(&read_first), pthread_rwlock_unlock(&read_first),
	pthread_rwlock_wrlock(&read_first), pthread_rwlock_unlock(&read_first))
MEETING(clocked_rw, pthread_rwlock_wrlock(&clocked_rw), pthread_rwlock_unlock(&clocked_rw),
	pthread_rwlock_clockwrlock(&clocked_rw, CLOCK_MONOTONIC, FAR(CLOCK_MONOTONIC)), pthread_rwlock_unlock(&clocked_rw))
MEETING(spin, pthread_spin_lock(&spin), pthread_spin_unlock(&spin),
	pthread_spin_lock(&spin), pthread_spin_unlock(&spin))
MEETING(wanted, NOTHING, (pthread_mutex_lock(&guard), pthread_mutex_unlock(&guard), pthread_cond_signal(&wanted)),
	pthread_cond_wait(&wanted, &guard), pthread_mutex_unlock(&guard))
MEETING(meeting, NOTHING, pthread_barrier_wait(&meeting), pthread_barrier_wait(&meeting), NOTHING)
MEETING(tokens, NOTHING, sem_post(&tokens), sem_wait(&tokens), NOTHING)
MEETING(named, sem_wait(named), sem_post(named), sem_timedwait(named, FAR(CLOCK_REALTIME)), sem_post(named))
MEETING(c11_lock, mtx_lock(&c11_lock), mtx_unlock(&c11_lock), mtx_lock(&c11_lock), NOTHING)
MEETING(c11_ready, NOTHING, (mtx_lock(&c11_lock), mtx_unlock(&c11_lock), cnd_broadcast(&c11_ready)),
	cnd_wait(&c11_ready, &c11_lock), mtx_unlock(&c11_lock))
MEETING(word, NOTHING, (word = 1, syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1)),
	syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, NULL), NOTHING)
// clang-format on
#define MEET(name) start_and_join(hold_##name, await_##name)

static void kinds(void)
{
	pthread_mutexattr_t how;
	pthread_mutexattr_init(&how);
	pthread_mutexattr_setprotocol(&how, PTHREAD_PRIO_INHERIT);
	pthread_mutex_init(&inheriting, &how);
	pthread_mutexattr_setprotocol(&how, PTHREAD_PRIO_NONE);
	pthread_mutexattr_setrobust(&how, PTHREAD_MUTEX_ROBUST);
	pthread_mutex_init(&robust, &how);
	pthread_spin_init(&spin, 0);
	pthread_barrier_init(&meeting, NULL, 2);
	sem_init(&tokens, 0, 0);
	char name[32];
	snprintf(name, sizeof(name), "/turnstile-%d", getpid());
	named = sem_open(name, O_CREAT, 0600, 1);
	sem_unlink(name);
	mtx_init(&c11_lock, mtx_plain);
	cnd_init(&c11_ready);
	MEET(timed), MEET(clocked), MEET(given_up), MEET(inheriting), MEET(robust);
	MEET(read_first), MEET(clocked_rw), MEET(spin);
	pthread_mutex_lock(&guard);
	MEET(wanted), MEET(meeting), MEET(tokens), MEET(named);
	MEET(c11_lock), MEET(c11_ready), MEET(word);
}

static pthread_mutex_t *heap;

/* The unlock is its tail call. */
KEEP static void keep_it(void)
{
	pthread_mutex_lock(heap);
	sem_post(&taken);
	usleep(20000);
	pthread_mutex_unlock(heap);
}

KEEP static void *keeper(void *arg)
{
	keep_it();
	return arg;
}

KEEP static void want_it(void)
{
	pthread_mutex_lock(heap);
	pthread_mutex_unlock(heap);
	pthread_mutex_destroy(heap);
}

KEEP static void open_first(pthread_mutex_t *first)
{
	pthread_mutex_init(first, NULL);
}

KEEP static void open_second(pthread_mutex_t *second)
{
	if (pthread_mutex_init(second, NULL) != 0)
		abort();
}

static pthread_mutex_t stripes[100];

static void lifetimes(void)
{
	enum { MANY = 3000 };
	pthread_mutex_t *all = heap = calloc(MANY, sizeof(*all));
	open_first(heap);
	start_and_join(keeper, want_it);
	for (int i = 0; i < MANY; i++)
		open_second(&all[i]);
	start_and_join(keeper, want_it);
	heap = &all[7];
	start_and_join(keeper, want_it);
	for (int i = 0; i < 100; i++)
		pthread_mutex_init(&stripes[i], NULL);
}

static void large_array(void)
{
	enum { MANY = 300000, WANTED = 200007 };
	pthread_mutex_t *all = calloc(MANY, sizeof(*all));
	for (int i = 0; i < MANY; i++)
		open_second(&all[i]);
	heap = &all[WANTED];
	start_and_join(keeper, want_it);
	for (int i = MANY; i-- > 0;)
		if (i != WANTED)
			pthread_mutex_destroy(&all[i]);
	heap = memset(&all[WANTED / 2], 0, sizeof(*all)); /* As a static initializer would. */
	start_and_join(keeper, want_it);
}

struct shared {
	pthread_mutex_t lock;
	sem_t held;
};

KEEP static void hold_in_child(struct shared *shared)
{
	pthread_mutex_lock(&shared->lock);
	sem_post(&shared->held);
	usleep(60000);
	pthread_mutex_unlock(&shared->lock);
	usleep(20000);
}

/* The child has the lock at another address. */
static void between_processes(void)
{
	int fd = memfd_create("locks", 0);
	if (ftruncate(fd, 4096) != 0)
		abort();
	struct shared *shared = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	pthread_mutexattr_t how;
	pthread_mutexattr_init(&how);
	pthread_mutexattr_setpshared(&how, PTHREAD_PROCESS_SHARED);
	pthread_mutex_init(&shared->lock, &how);
	sem_init(&shared->held, 1, 0);
	if (fork() == 0) {
		hold_in_child(mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0));
		_exit(0);
	}
	sem_wait(&shared->held);
	SPAN("shared", pthread_mutex_lock(&shared->lock));
	wait(NULL);
}

static pthread_mutex_t baton;
static pthread_cond_t passed;
static atomic_int is_over;
static int has_passed;

WORK(first_leg, 0.06)
WORK(second_leg, 0.09)
WORK(third_leg, 0.06)
WORK(fourth_leg, 0.09)
WORK(child_leg, 0.06)

KEEP static void *background(void *arg)
{
	while (!is_over)
		BURN(0.001);
	return arg;
}

KEEP static void *runner(void *arg)
{
	pthread_mutex_lock(&baton);
	sem_post(&taken);
	first_leg();
	pthread_mutex_unlock(&baton);
	pthread_mutex_lock(&guard);
	while (!has_passed)
		pthread_cond_wait(&passed, &guard);
	pthread_mutex_unlock(&guard);
	third_leg();
	pthread_barrier_wait(&meeting);
	fourth_leg();
	return arg;
}

/* One leg after another, by way of a lock, a condition, a barrier, a join and a child. */
static void relay(void)
{
	pthread_t busy, other;
	pthread_barrier_init(&meeting, NULL, 2);
	pthread_create(&busy, NULL, background, NULL);
	pthread_detach(busy);
	pthread_create(&other, NULL, runner, NULL);
	sem_wait(&taken);
	SPAN("baton", pthread_mutex_lock(&baton));
	second_leg();
	pthread_mutex_lock(&guard);
	has_passed = 1;
	pthread_cond_signal(&passed);
	pthread_mutex_unlock(&guard);
	pthread_barrier_wait(&meeting);
	pthread_join(other, NULL);
	struct span child = span_begin("child_leg");
	if (fork() == 0) {
		child_leg();
		_exit(0);
	}
	wait(NULL);
	span_end(child);
}

static pthread_mutex_t accounts;
static pthread_rwlock_t journal;

KEEP static void *audit(void *arg)
{
	pthread_rwlock_rdlock(&journal);
	pthread_barrier_wait(&meeting);
	pthread_mutex_lock(&accounts);
	return arg;
}

KEEP static void *transfer(void *arg)
{
	pthread_mutex_lock(&accounts);
	pthread_barrier_wait(&meeting);
	pthread_rwlock_wrlock(&journal);
	return arg;
}

static void deadlock(void)
{
	pthread_t threads[2];
	pthread_barrier_init(&meeting, NULL, 3);
	pthread_create(&threads[0], NULL, audit, NULL);
	pthread_create(&threads[1], NULL, transfer, NULL);
	pthread_barrier_wait(&meeting);
	usleep(300000);
	kill(getpid(), SIGKILL);
}

static pthread_mutex_t hot, rare;

KEEP static void *tap(void *arg)
{
	while (!is_over) {
		pthread_mutex_lock(&hot);
		pthread_mutex_unlock(&hot);
	}
	return arg;
}

KEEP static void *hog(void *arg)
{
	pthread_mutex_lock(&rare);
	sem_post(&taken);
	usleep(50000);
	pthread_mutex_unlock(&rare);
	return arg;
}

KEEP static void await_rare(void)
{
	SPAN("rare", pthread_mutex_lock(&rare));
	pthread_mutex_unlock(&rare);
}

static void hot_and_rare(void)
{
	pthread_t threads[2];
	for (int i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, tap, NULL);
	for (int i = 0; i < 5; i++)
		start_and_join(hog, await_rare);
	is_over = 1;
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
	static const struct named_case cases[] = {
		CASE(kinds),	CASE(lifetimes),    CASE(between_processes), CASE(relay),
		CASE(deadlock), CASE(hot_and_rare), CASE(large_array),	     {0}};
	sem_init(&taken, 0, 0);
	return run_case(cases, argc > 1 ? argv[1] : NULL);
}
