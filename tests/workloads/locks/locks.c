/* Which lock, and who held it? Four contended locks that nothing annotates: a global, a member of
 * an array element, a read-write lock, and one on the heap that only its creation site can name.
 * `quiet_lock` is taken far more often than any of them and is never contended.
 * Build: cc -O2 -g -pthread locks.c -o locks */
#include "truth.h"
#include <pthread.h>

enum { ROUNDS = 20 };
struct shard {
	long hits;
	pthread_mutex_t lock;
};
struct queue {
	long length;
	pthread_mutex_t guard;
};

static pthread_mutex_t db_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t quiet_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t config_lock = PTHREAD_RWLOCK_INITIALIZER;
struct {
	long size;
	struct shard shards[8];
} cache;
static struct queue *jobs;
static atomic_int held, served; /* make the two threads meet at every lock in turn */

KEEP static struct queue *queue_create(void)
{
	struct queue *queue = calloc(1, sizeof *queue);
	pthread_mutex_init(&queue->guard, NULL);
	return queue;
}

#define HOLD(take, give, lock, seconds) \
	do {                            \
		take(lock);             \
		int turn = ++held;      \
		BURN(seconds);          \
		give(lock);             \
		while (served < turn) { \
		}                       \
	} while (0)

#define WAIT(name, take, give, lock)     \
	do {                             \
		while (held == served) { \
		}                        \
		SPAN(name, take(lock));  \
		give(lock);              \
		served++;                \
	} while (0)

KEEP static void compact_db(void)
{
	HOLD(pthread_mutex_lock, pthread_mutex_unlock, &db_lock, 0.03);
}
KEEP static void evict_shard(void)
{
	HOLD(pthread_mutex_lock, pthread_mutex_unlock, &cache.shards[3].lock, 0.02);
}
KEEP static void reload_config(void)
{
	HOLD(pthread_rwlock_wrlock, pthread_rwlock_unlock, &config_lock, 0.01);
}
KEEP static void push_job(void)
{
	HOLD(pthread_mutex_lock, pthread_mutex_unlock, &jobs->guard, 0.005);
}

KEEP static void query_db(void)
{
	WAIT("db_lock", pthread_mutex_lock, pthread_mutex_unlock, &db_lock);
}
KEEP static void read_shard(void)
{
	WAIT("cache.shards[3].lock", pthread_mutex_lock, pthread_mutex_unlock,
	     &cache.shards[3].lock);
}
KEEP static void read_config(void)
{
	WAIT("config_lock", pthread_rwlock_rdlock, pthread_rwlock_unlock, &config_lock);
}
KEEP static void pop_job(void)
{
	WAIT("queue_create", pthread_mutex_lock, pthread_mutex_unlock, &jobs->guard);
}

KEEP static void *reader(void *arg)
{
	for (int round = 0; round < ROUNDS; round++) {
		query_db();
		read_shard();
		read_config();
		pop_job();
	}
	return arg;
}

int main(void)
{
	for (int i = 0; i < 8; i++)
		pthread_mutex_init(&cache.shards[i].lock, NULL);
	jobs = queue_create();
	pthread_t thread;
	pthread_create(&thread, NULL, reader, NULL);
	for (int round = 0; round < ROUNDS; round++) {
		compact_db();
		evict_shard();
		reload_config();
		push_job();
	}
	pthread_join(thread, NULL);
	for (int i = 0; i < 1000000; i++) {
		pthread_mutex_lock(&quiet_lock);
		pthread_mutex_unlock(&quiet_lock);
	}
	return 0;
}
