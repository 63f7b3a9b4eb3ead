#include "base/workers.h"

#include "base/memory.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

/** Beyond this, `take` is what everyone waits for. */
enum { MOST_THREADS = 32 };

struct work {
	size_t count;
	void *(*make)(void *context, size_t index);
	void (*take)(void *context, size_t index, void *made);
	void *context;
	atomic_size_t next;
	size_t taken;
	pthread_mutex_t lock;
	pthread_cond_t turn;
};

/** The cores are taken, so work inside this work gets no more threads. */
static _Thread_local bool is_working;

static void *work_on(void *context)
{
	struct work *work = context;
	bool was_working = is_working;
	is_working |= work->count > 1;
	for (size_t index; (index = work->next++) < work->count;) {
		void *made = work->make(work->context, index);
		pthread_mutex_lock(&work->lock);
		while (work->taken != index)
			pthread_cond_wait(&work->turn, &work->lock);
		work->take(work->context, index, made);
		work->taken++;
		pthread_cond_broadcast(&work->turn);
		pthread_mutex_unlock(&work->lock);
	}
	is_working = was_working;
	return NULL;
}

void hw_work_in_order(size_t count, void *(*make)(void *context, size_t index),
		      void (*take)(void *context, size_t index, void *made), void *context)
{
	struct work work = {count,
			    make,
			    take,
			    context,
			    .lock = PTHREAD_MUTEX_INITIALIZER,
			    .turn = PTHREAD_COND_INITIALIZER};
	cpu_set_t allowed;
	size_t cpus = sched_getaffinity(0, sizeof(allowed), &allowed) ? MOST_THREADS
								      : (size_t)CPU_COUNT(&allowed);
	pthread_t helpers[MOST_THREADS - 1];
	size_t started = 0, wanted = is_working ? 1 : HW_MIN(count, cpus);
	while (started + 1 < HW_MIN(wanted, MOST_THREADS) &&
	       pthread_create(&helpers[started], NULL, work_on, &work) == 0)
		started++;
	work_on(&work);
	while (started > 0)
		pthread_join(helpers[--started], NULL);
}
