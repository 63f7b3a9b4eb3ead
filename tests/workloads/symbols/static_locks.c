/** @file Static locks in every shape that C has. With OTHER, it is the program's second file. */
#include "static_locks.h"

#ifdef OTHER
struct pool shared_pool;

static struct {
	char other_padding[64];
	pthread_mutex_t second;
} twin;

void show_other(void)
{
	SHOW(twin.second);
}
#else
#include <semaphore.h>
#include <threads.h>

void show_other(void);

typedef struct {
	unsigned flag : 1;
	pthread_mutex_t lock;
	long hits;
} shard;

pthread_mutex_t db_lock;

static struct {
	int count;
	shard shards[8];
	pthread_cond_t filled;
} cache;

static struct {
	char tag;
	pthread_rwlock_t m;
} grid[4][7];

static struct {
	pthread_mutex_t first;
} twin;

static struct {
	union {
		char line[128];
		long number;
		mtx_t plain;
	} padded;
	struct {
		sem_t slots;
		union {
			void *unused;
			cnd_t ready;
		};
	};
	pthread_barrier_t start;
	volatile int words[3];
	_Alignas(8) char storage[64];
} mixed;

static struct {
	long count;
	pthread_spinlock_t rest[];
} open_ended = {2, {1, 1}};

static inline void get(void)
{
	static shard local;
	show(&local.lock, "get::local.lock");
}

int main(void)
{
	SHOW(db_lock);
	SHOW_INSIDE(db_lock, 8);
	SHOW(cache.shards[0].lock);
	SHOW(cache.shards[3].lock);
	SHOW_INSIDE(cache.filled, 44);
	SHOW_INSIDE(grid[2][5].m, 12);
	SHOW(twin.first);
	SHOW(mixed.padded.plain);
	SHOW(mixed.slots);
	SHOW(mixed.ready);
	SHOW_INSIDE(mixed.start, 4);
	SHOW(mixed.words[2]);
	show(mixed.storage + 16, "mixed.storage+0x10");
	SHOW(open_ended.rest[1]);
	SHOW(shared_pool.guard);
	get();
	show_other();
	return 0;
}
#endif
