#include "record/rows/worker.h"

#include "base/clock.h"
#include "base/os/thread.h"
#include "record/rows/commands.h"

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
	struct hw_os_thread thread;
	struct hw_mutex lock;
	struct hw_condition changed;
	struct batch_list queue;
	size_t queued_bytes, most_queued_bytes;
	bool finishing, is_done;
	bool is_starved; ///< It ran out of memory, and its thread sleeps for good.

	struct hw_row_builder *builder;
	struct hw_writer *writer;
	HW_VEC(struct hw_observation) pending; ///< Sorted. Something older may yet arrive.
	struct batch_list in_use;	       ///< Those that `pending` may point into.
	uint64_t flushed_at, moved_at;
	uint64_t noted_until;
	bool has_begun, is_flushing;
	struct hw_memory_budget *budget;
	unsigned dropped; ///< As the result has it.
	hw_buffer kept;	  ///< What is not dropped of the events in hand.
};

static _Thread_local struct hw_worker *own_worker;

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

static void flush(struct hw_worker *worker)
{
	worker->is_flushing = true;
	hw_writer_flush(worker->writer);
	worker->is_flushing = false;
}

static void flush_as_complete(struct hw_worker *worker)
{
	worker->flushed_at = worker->noted_until;
	hw_result_set_number(worker->builder->result, HW_FACT_RECORDED_UNTIL,
			     hw_row_builder_time(worker->builder, worker->noted_until));
	flush(worker);
}

static void review_budget(struct hw_worker *worker)
{
	// Only the end of the recording shows whether it was cut short.
	unsigned dropped = hw_budget_review(worker->budget) & ~(unsigned)HW_DROPPED_REST;
	if (dropped != worker->dropped)
		hw_result_set_number(worker->builder->result, HW_FACT_DROPPED, dropped);
	worker->dropped = dropped;
}

/** Events that were queued before their kind was dropped would go on taking memory. */
static void note_what_is_kept(struct hw_worker *worker, struct hw_observation seen)
{
	struct hw_seen_annotations annotations = *seen.annotations;
	review_budget(worker);
	if (worker->dropped) {
		hw_filter_events(hw_cursor_over(annotations.events, annotations.size),
				 worker->dropped, &worker->kept);
		annotations.events = worker->kept.at;
		annotations.size = worker->kept.count;
	}
	seen.annotations = &annotations;
	if (annotations.size)
		hw_row_builder_take(worker->builder, &seen);
}

static void note_until(struct hw_worker *worker, uint64_t time)
{
	size_t ripe = hw_vec_rank(&worker->pending, time, time);
	const struct hw_result *result = worker->builder->result;
	for (size_t i = 0; i < ripe; i++) {
		const struct hw_observation *seen = &worker->pending.at[i];
		if (seen->kind == HW_SAW_ANNOTATIONS)
			note_what_is_kept(worker, *seen);
		else
			hw_row_builder_take(worker->builder, seen);
		if (result->steps.count + result->notes.count + result->syncs.count +
			    result->transfers.count + result->catches.count + result->uses.count +
			    result->repeats.count / 4 >
		    MOST_UNWRITTEN_ROWS)
			flush(worker);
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
	worker->has_begun = true;
	if (worker->builder->target->avoid_busy_cpus)
		worker->builder->target->avoid_busy_cpus(batch, &worker->moved_at);
	hw_vec_each(seen, &batch->seen)
		hw_vec_push(&worker->pending, *seen);
	hw_observations_sort(worker->pending.at, worker->pending.count);
	append(&worker->in_use, batch);
	review_budget(worker);
	note_until(worker, until);
	hw_poll_commands(worker->builder, until);
	worker->noted_until = until;
	if (until > worker->flushed_at + FLUSH_EVERY_NS)
		flush_as_complete(worker);
}

/** NULL once there will be no more. */
static struct hw_batch *next_batch(struct hw_worker *worker)
{
	hw_mutex_lock(&worker->lock);
	while (!worker->queue.first && !worker->finishing)
		hw_condition_wait(&worker->changed, &worker->lock);
	struct hw_batch *batch = take_first(&worker->queue);
	if (batch)
		worker->queued_bytes -= size_of(batch);
	hw_mutex_unlock(&worker->lock);
	hw_condition_wake_all(&worker->changed);
	return batch;
}

static void announce(struct hw_worker *worker, bool *flag)
{
	hw_mutex_lock(&worker->lock);
	*flag = true;
	hw_mutex_unlock(&worker->lock);
	hw_condition_wake_all(&worker->changed);
}

static void *work(void *context)
{
	struct hw_worker *worker = own_worker = context;
	if (worker->builder->target->wake_politely)
		worker->builder->target->wake_politely();
	for (struct hw_batch *batch; (batch = next_batch(worker));)
		process(worker, batch);
	note_until(worker, UINT64_MAX);
	if (worker->has_begun) // Else the command did not start, and an older file is to be kept.
		flush_as_complete(worker);
	announce(worker, &worker->is_done);
	return NULL;
}

void hw_worker_leave_to_collector(void (*make_room)(void))
{
	struct hw_worker *worker = own_worker;
	if (!worker)
		return;
	// Rows are added whole and refer only to earlier ones, but a flush cannot be taken up
	// again.
	if (!worker->is_flushing) {
		worker->is_flushing = true;
		make_room();
		flush_as_complete(worker);
	}
	announce(worker, &worker->is_starved);
	for (;;) // Ending a thread early may load a library, which takes memory.
		hw_sleep_ns(1000 * HW_SECOND);
}

struct hw_error *hw_worker_create(struct hw_row_builder *builder, struct hw_writer *writer,
				  struct hw_memory_budget *budget, struct hw_worker **ret)
{
	HW_AUTO_FREE struct hw_worker *worker = hw_new(struct hw_worker);
	*worker = (struct hw_worker){.builder = builder,
				     .writer = writer,
				     .budget = budget,
				     .most_queued_bytes = MAX_QUEUED_BYTES,
				     .noted_until = builder->origin,
				     .flushed_at = builder->origin};
	int failure = hw_thread_start(work, worker, &worker->thread);
	if (failure)
		return hw_error_os(failure, "cannot start a thread");
	*ret = hw_move(worker);
	return NULL;
}

void hw_worker_fit(struct hw_worker *worker, size_t room)
{
	enum { QUEUES_SHARE = 8 };
	worker->most_queued_bytes = HW_MIN(room / QUEUES_SHARE, MAX_QUEUED_BYTES);
}

void hw_worker_submit(struct hw_worker *worker, struct hw_batch *batch)
{
	hw_mutex_lock(&worker->lock);
	while (worker->queued_bytes > worker->most_queued_bytes && !worker->is_starved)
		hw_condition_wait(&worker->changed, &worker->lock);
	worker->queued_bytes += size_of(batch);
	append(&worker->queue, batch);
	bool is_starved = worker->is_starved;
	hw_mutex_unlock(&worker->lock);
	hw_condition_wake_all(&worker->changed);
	if (is_starved)
		hw_out_of_memory();
}

void hw_worker_halt(struct hw_worker *worker)
{
	announce(worker, &worker->finishing);
	hw_mutex_lock(&worker->lock);
	while (!worker->is_done && !worker->is_starved)
		hw_condition_wait(&worker->changed, &worker->lock);
	hw_mutex_unlock(&worker->lock);
}

void hw_worker_finish(struct hw_worker **worker)
{
	hw_worker_halt(*worker);
	if ((*worker)->is_starved)
		hw_out_of_memory();
	hw_thread_join((*worker)->thread);
	hw_vec_deinit(&(*worker)->pending);
	hw_vec_deinit(&(*worker)->kept);
	free(hw_move(*worker));
}
