#include "record/worker.h"

#include "base/clock.h"
#include "record/courtesy.h"

#include <pthread.h>

enum {
	MAX_QUEUED_BYTES = 48 << 20,
	/** A burst of tasks comes faster than it can be stored, and ends; stacks keep coming. */
	ANNOTATION_DISCOUNT = 16,
	MOST_UNWRITTEN_ROWS = 1 << 14,
};
/** A recorder that is killed loses no more than this. */
#define FLUSH_EVERY_NS (500 * HW_MS)

struct batch_list {
	struct hw_batch *first, *last;
};

struct hw_worker {
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct batch_list queue;
	size_t queued_bytes;
	bool finishing;

	struct hw_scribe *scribe;
	struct hw_writer *writer;
	HW_VEC(struct hw_observation) pending; ///< Sorted. Something older may yet arrive.
	struct batch_list in_use;	       ///< Those that `pending` may point into.
	uint64_t flushed_at, moved_at;
};

static void append(struct batch_list *list, struct hw_batch *batch)
{
	batch->next = NULL;
	*(list->first ? &list->last->next : &list->first) = batch;
	list->last = batch;
}

static struct hw_batch *take_first(struct batch_list *list)
{
	struct hw_batch *batch = list->first;
	if (batch)
		list->first = batch->next;
	return batch;
}

static size_t size_of(const struct hw_batch *batch)
{
	return sizeof(*batch) + batch->stack_bytes + batch->annotation_bytes / ANNOTATION_DISCOUNT +
	       batch->seen.count * sizeof(*batch->seen.at);
}

static bool is_all_before(const struct hw_batch *batch, uint64_t time)
{
	hw_vec_each(seen, &batch->seen)
		if (seen->time > time)
			return false;
	return true;
}

static void note_until(struct hw_worker *worker, uint64_t time)
{
	size_t ripe = hw_vec_rank(&worker->pending, time, time);
	const struct hw_result *result = worker->scribe->result;
	for (size_t i = 0; i < ripe; i++) {
		hw_scribe_note(worker->scribe, &worker->pending.at[i]);
		if (result->steps.count + result->notes.count + result->syncs.count +
			    result->repeats.count / 4 >
		    MOST_UNWRITTEN_ROWS)
			hw_writer_flush(worker->writer);
	}
	worker->pending.count -= ripe;
	if (ripe)
		memmove(worker->pending.at, worker->pending.at + ripe,
			worker->pending.count * sizeof(*worker->pending.at));
	while (worker->in_use.first && is_all_before(worker->in_use.first, time))
		hw_batch_destroy(take_first(&worker->in_use));
}

static void process(struct hw_worker *worker, struct hw_batch *batch)
{
	uint64_t until = batch->complete_until;
	hw_step_aside(batch, &worker->moved_at);
	hw_vec_each(seen, &batch->seen)
		hw_vec_push(&worker->pending, *seen);
	hw_observations_sort(worker->pending.at, worker->pending.count);
	append(&worker->in_use, batch);
	note_until(worker, until);
	if (until > worker->flushed_at + FLUSH_EVERY_NS) {
		worker->flushed_at = until;
		hw_result_set_number(worker->scribe->result, HW_FACT_RECORDED_UNTIL,
				     hw_scribe_time(worker->scribe, until));
		hw_writer_flush(worker->writer);
	}
}

/** NULL once there will be no more. */
static struct hw_batch *next_batch(struct hw_worker *worker)
{
	pthread_mutex_lock(&worker->lock);
	while (!worker->queue.first && !worker->finishing)
		pthread_cond_wait(&worker->changed, &worker->lock);
	struct hw_batch *batch = take_first(&worker->queue);
	if (batch)
		worker->queued_bytes -= size_of(batch);
	pthread_mutex_unlock(&worker->lock);
	pthread_cond_broadcast(&worker->changed);
	return batch;
}

static void *work(void *context)
{
	struct hw_worker *worker = context;
	for (struct hw_batch *batch; (batch = next_batch(worker));)
		process(worker, batch);
	note_until(worker, UINT64_MAX);
	return NULL;
}

struct hw_error *hw_worker_create(struct hw_scribe *scribe, struct hw_writer *writer,
				  struct hw_worker **ret)
{
	HW_AUTO_FREE struct hw_worker *worker = hw_new(struct hw_worker);
	*worker = (struct hw_worker){.lock = PTHREAD_MUTEX_INITIALIZER,
				     .changed = PTHREAD_COND_INITIALIZER,
				     .scribe = scribe,
				     .writer = writer,
				     .flushed_at = scribe->origin};
	int failure = pthread_create(&worker->thread, NULL, work, worker);
	if (failure)
		return hw_error_os(failure, "cannot start a thread");
	*ret = hw_move(worker);
	return NULL;
}

void hw_worker_submit(struct hw_worker *worker, struct hw_batch *batch)
{
	pthread_mutex_lock(&worker->lock);
	while (worker->queued_bytes > MAX_QUEUED_BYTES)
		pthread_cond_wait(&worker->changed, &worker->lock);
	worker->queued_bytes += size_of(batch);
	append(&worker->queue, batch);
	pthread_mutex_unlock(&worker->lock);
	pthread_cond_broadcast(&worker->changed);
}

void hw_worker_finish(struct hw_worker *worker)
{
	pthread_mutex_lock(&worker->lock);
	worker->finishing = true;
	pthread_mutex_unlock(&worker->lock);
	pthread_cond_broadcast(&worker->changed);
	pthread_join(worker->thread, NULL);
	hw_vec_deinit(&worker->pending);
	free(worker);
}
