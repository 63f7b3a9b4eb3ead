#include "result/ranks.h"

#include "base/clock.h"
#include "base/sort.h"
#include "base/text/phrases.h"
#include "result/schema.h"

uint32_t *hw_ranks_of_processes(const struct hw_result *result)
{
	uint32_t *ranks = hw_new_ids(result->processes.count);
	hw_vec_each(fact, &result->facts) {
		uint64_t process = fact->key == HW_FACT_RANK ? 0 : fact->number >> 32;
		if ((fact->key == HW_FACT_RANK || fact->key == HW_FACT_PROCESS_RANK) &&
		    process < result->processes.count && (uint32_t)fact->number < HW_MOST_RANKS)
			ranks[process] = (uint32_t)fact->number;
	}
	for (size_t id = 0; id < result->processes.count; id++)
		if (ranks[id] == HW_NONE && result->processes.at[id].parent != HW_NONE)
			ranks[id] = ranks[result->processes.at[id].parent];
	return ranks;
}

/** The end of the last thread of that rank, or with HW_NONE of any rank. */
static uint64_t end_of_rank(const struct hw_result *whole, const uint32_t *ranks, uint32_t number)
{
	uint64_t until = hw_result_number(whole, HW_FACT_RECORDED_UNTIL), end = 0;
	HW_AUTO_FREE uint64_t *exits = hw_new_array(uint64_t, whole->threads.count);
	hw_vec_each(event, &whole->events)
		if (event->kind == HW_EVENT_EXIT || event->kind == HW_EVENT_ESCAPE)
			exits[event->thread] = HW_MIN(event->time, until);
	for (size_t id = 0; id < whole->threads.count; id++) {
		uint32_t rank = ranks[whole->threads.at[id].process];
		if (number == HW_NONE ? rank != HW_NONE : rank == number)
			end = HW_MAX(end, exits[id] ? exits[id] : until);
	}
	return end;
}

/** A script may do much besides starting a job, and none of that must be hidden. */
static bool is_mostly_ranks(struct hw_result *whole, const uint32_t *ranks)
{
	double ns[2] = {0};
	hw_vec_each(sample, &whole->samples)
		ns[ranks[whole->threads.at[sample->thread].process] != HW_NONE] +=
			sample->period_ns;
	if (ns[false] < (double)HW_SECOND / 2 || ns[false] < ns[true] / 4)
		return true;
	hw_result_warn(
		whole,
		"%s of the CPU time is outside MPI ranks, so this is read as an ordinary run, and "
		"wall is not per rank. To see the job alone, start hotwait inside mpirun.",
		hw_percent(ns[false], ns[false] + ns[true]).text);
	return false;
}

static void describe_job(const struct hw_result *whole, uint64_t begin, uint64_t end,
			 struct hw_result *facts)
{
	hw_vec_each(fact, &whole->facts)
		hw_result_copy_fact(facts, whole, fact);
	facts->truncated = whole->truncated;
	hw_result_set_number(facts, HW_FACT_STARTED,
			     hw_result_number(whole, HW_FACT_STARTED) + begin);
	hw_result_set_number(facts, HW_FACT_RECORDED_UNTIL, hw_ns_since(begin, end));
	uint64_t rest_ns = hw_ns_since(hw_ns_since(begin, end),
				       hw_result_number(whole, HW_FACT_RECORDED_UNTIL));
	if (rest_ns > HW_SECOND / 2 && rest_ns > hw_ns_since(begin, end) / 20)
		hw_result_warn(facts,
			       "The command took another %s before the first rank began or after "
			       "the last ended, which is left out.",
			       hw_duration_ns((double)rest_ns).text);
}

bool hw_find_job(struct hw_result *whole, struct hw_job *ret)
{
	if (!hw_result_fact(whole, HW_FACT_PROCESS_RANK))
		return false;
	HW_AUTO_FREE uint32_t *ranks = hw_ranks_of_processes(whole);
	HW_AUTO_FREE hw_keyed_ids threads = {0};
	uint64_t begin = UINT64_MAX, end = end_of_rank(whole, ranks, HW_NONE);
	for (uint32_t id = 0; id < whole->threads.count; id++) {
		const struct hw_thread_row *thread = &whole->threads.at[id];
		if (ranks[thread->process] == HW_NONE)
			continue;
		hw_vec_push(&threads, (struct hw_keyed_id){ranks[thread->process], id});
		begin = HW_MIN(begin, thread->time);
	}
	if (begin >= end || end > HW_LONGEST_NS || !is_mostly_ranks(whole, ranks))
		return false;
	hw_sort_by_key(&threads);
	for (size_t first = 0; first < threads.count; first = hw_end_of_run(&threads, first)) {
		uint64_t time = whole->threads.at[threads.at[first].id].time;
		hw_vec_push(&ret->ranks, (struct hw_rank){.number = (uint32_t)threads.at[first].key,
							  .begin_ns = HW_MIN(time, end) - begin});
	}
	describe_job(whole, begin, end, &ret->facts);
	return true;
}

struct extractor {
	const struct hw_result *whole;
	struct hw_result *part;
	uint32_t *threads, *processes; ///< The part's ids by the whole's, or HW_NONE.
	uint64_t origin;
};

static uint32_t thread_in_part(const struct extractor *self, uint32_t thread)
{
	return thread == HW_NONE ? HW_NONE : self->threads[thread];
}

/** Runs its body with `row` as the part's copy of each of the rank's own rows. */
#define EACH_COPY(row, self, table)                                                             \
	hw_vec_each(row##_original, &(self)->whole->table)                                      \
		for (__typeof__(*(self)->part->table.at) *row =                                 \
			     (self)->threads[row##_original->thread] == HW_NONE ? NULL : ({     \
				     hw_vec_push(&(self)->part->table, *row##_original);        \
				     __typeof__(row) copy_ = hw_vec_last(&(self)->part->table); \
				     copy_->time = hw_ns_since((self)->origin, copy_->time);    \
				     copy_->thread = (self)->threads[copy_->thread];            \
				     copy_;                                                     \
			     });                                                                \
		     row; row = NULL)

static void extract_threads(struct extractor *self, const uint32_t *ranks, uint32_t number)
{
	struct hw_result *part = self->part;
	for (size_t id = 0; id < self->whole->threads.count; id++) {
		struct hw_thread_row thread = self->whole->threads.at[id];
		if (ranks[thread.process] != number)
			continue;
		struct hw_process_row process = self->whole->processes.at[thread.process];
		if (self->processes[thread.process] == HW_NONE) {
			process.parent = process.parent == HW_NONE
						 ? HW_NONE
						 : self->processes[process.parent];
			self->processes[thread.process] = (uint32_t)part->processes.count;
			hw_vec_push(&part->processes, process);
		}
		self->origin = part->threads.count ? self->origin : thread.time;
		thread.time = hw_ns_since(self->origin, thread.time);
		thread.process = self->processes[thread.process];
		thread.creator = thread_in_part(self, thread.creator);
		self->threads[id] = (uint32_t)part->threads.count;
		hw_vec_push(&part->threads, thread);
	}
	// One in shared memory goes by whichever process used it first.
	hw_vec_each(object, &part->objects)
		object->process = self->processes[object->process] == HW_NONE
					  ? 0
					  : self->processes[object->process];
}

static void extract_annotations(const struct extractor *self, bool takes_marks)
{
	const struct hw_result *whole = self->whole;
	HW_AUTO_FREE hw_keyed_ids kept = {0}; // The steps' positions in the whole, from 1.
	EACH_COPY(step, self, steps)
	hw_vec_push(&kept,
		    (struct hw_keyed_id){.key = (uint64_t)(step_original - whole->steps.at) + 1});
	bool pauses_all = !hw_result_number(whole, HW_FACT_PAUSES_BY_THREAD);
	hw_vec_each(original, &whole->notes) {
		struct hw_note_row note = *original;
		note.thread = thread_in_part(self, note.thread);
		bool steers = note.kind == HW_NOTE_PAUSE || note.kind == HW_NOTE_RESUME;
		if (note.thread == HW_NONE &&
		    !(original->thread == HW_NONE ? steers || takes_marks : steers && pauses_all))
			continue;
		note.time = hw_ns_since(self->origin, note.time);
		note.b = note.kind == HW_NOTE_FRAME ? hw_ns_since(self->origin, note.b) : note.b;
		note.position = hw_vec_rank(&kept, key, note.position);
		hw_vec_push(&self->part->notes, note);
	}
}

static void extract_observations(const struct extractor *self)
{
	EACH_COPY(event, self, events)
	event->other = thread_in_part(self, event->other);
	EACH_COPY(change, self, switches);
	EACH_COPY(reading, self, readings);
	EACH_COPY(sample, self, samples);
	EACH_COPY(transfer, self, transfers);
	EACH_COPY(use, self, uses);
	EACH_COPY(caught, self, catches)
	{
		caught->deadline = hw_ns_since(self->origin, caught->deadline);
		caught->counted_from = hw_ns_since(self->origin, caught->counted_from);
	}
	EACH_COPY(sync, self, syncs)
	sync->owner = thread_in_part(self, sync->owner);
	hw_vec_each(loss, &self->whole->losses)
		hw_vec_push(&self->part->losses,
			    (struct hw_loss_row){hw_ns_since(self->origin, loss->time),
						 hw_ns_since(self->origin, loss->until),
						 loss->count, loss->cpu});
}

static bool is_about_threads(enum hw_table_id table)
{
	for (const struct hw_column_schema *column = hw_schema[table].columns; column->size;
	     column++)
		if (column->role != HW_PLAIN && column->target == HW_TABLE_THREADS)
			return true;
	return table == HW_TABLE_PROCESSES || table == HW_TABLE_LOSSES;
}

/** They keep their row numbers. */
static void copy_other_tables(const struct hw_result *whole, struct hw_result *part)
{
	hw_vec_each(string, &whole->strings.items)
		hw_intern_bytes(&part->strings, string->at, string->size);
	for (enum hw_table_id table = HW_TABLE_FACTS + 1; table < HW_TABLE_COUNT; table++)
		if (!is_about_threads(table))
			hw_rows_append(part, table, hw_rows_of(whole, table));
	hw_vec_each(fact, &whole->facts)
		if (fact->key != HW_FACT_WARNING && fact->key != HW_FACT_CPU_TOTAL &&
		    fact->key != HW_FACT_PROCESS_RANK)
			hw_vec_push(&part->facts, *fact);
}

void hw_extract_rank(const struct hw_result *whole, const struct hw_job *job, size_t index,
		     struct hw_result *ret)
{
	HW_AUTO_FREE uint32_t *ranks = hw_ranks_of_processes(whole);
	HW_AUTO_FREE uint32_t *threads = hw_new_ids(whole->threads.count);
	HW_AUTO_FREE uint32_t *processes = hw_new_ids(whole->processes.count);
	struct extractor extractor = {whole, ret, threads, processes, 0};
	uint32_t number = job->ranks.at[index].number;
	copy_other_tables(whole, ret);
	extract_threads(&extractor, ranks, number);
	extract_observations(&extractor);
	extract_annotations(&extractor, index == 0);
	uint64_t end = end_of_rank(whole, ranks, number);
	hw_result_set_number(ret, HW_FACT_RECORDED_UNTIL, hw_ns_since(extractor.origin, end));
	ret->lacks_tasks = whole->lacks_tasks;
	ret->is_damaged = whole->is_damaged;
	ret->is_being_recorded = whole->is_being_recorded;
	ret->truncated = whole->truncated && end == hw_result_number(whole, HW_FACT_RECORDED_UNTIL);
}
