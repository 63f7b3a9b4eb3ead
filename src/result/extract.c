#include "result/extract.h"

#include "base/clock.h"
#include "base/sort.h"
#include "result/ranks.h"
#include "result/schema.h"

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
		for (__typeof__(&*(self)->part->table.at) row =                                 \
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
	EACH_COPY(caught, self, catches)
	caught->deadline = hw_ns_since(self->origin, caught->deadline);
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
	for (enum hw_table_id table = HW_TABLE_FACTS + 1; table < HW_TABLE_COUNT; table++) {
		struct hw_rows rows = hw_rows_of(whole, table);
		if (!rows.count || is_about_threads(table))
			continue;
		hw_rows_resize(part, table, rows.count);
		memcpy(hw_rows_of(part, table).at, rows.at, rows.count * hw_schema[table].row_size);
	}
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
	uint64_t end = hw_end_of_rank(whole, ranks, number);
	hw_result_set_number(ret, HW_FACT_RECORDED_UNTIL, hw_ns_since(extractor.origin, end));
	ret->lacks_tasks = whole->lacks_tasks;
	ret->truncated = whole->truncated && end == hw_result_number(whole, HW_FACT_RECORDED_UNTIL);
}
