#include "profile/segments/lasting_states.h"

/** A thread's row holds until its next, which tells how that time ended. */
#define FOLLOW(carried, table, held, next, next_number)                      \
	({                                                                   \
		struct hw_span span = {(held)->row.time, (next)->time};      \
		if (hw_crosses_edge(carried, span)) {                        \
			hw_carry_held(carried, table, held, span);           \
			hw_carry(carried, table, next_number, next, span);   \
		}                                                            \
		*(held) = (__typeof__(*(held))){*(next), next_number, true}; \
	})

/** When the wait began that a look saw, if that may be before an edge; else the look's time. */
static uint64_t begin_of_wait(const struct hw_thread_state *thread, uint64_t look)
{
	if (thread->change.is_set && thread->change.row.kind == HW_SWITCH_BLOCKED &&
	    thread->change.row.time <= look)
		return thread->change.row.time;
	return look >= thread->long_wait.begin && look < thread->long_wait.end
		       ? thread->long_wait.begin
		       : look;
}

void hw_follow_states(struct hw_lasting_states *states, const struct hw_result *rows,
		      const uint64_t *first, const struct hw_result *so_far)
{
	struct hw_carried_rows *carried = states->carried;
	// A thread's first row tells of the time since its birth.
	for (size_t id = states->threads.count; id < so_far->threads.count; id++) {
		uint64_t birth = so_far->threads.at[id].time;
		hw_vec_push(&states->threads,
			    (struct hw_thread_state){
				    .change.row.time = birth,
				    .readings = {{.row.time = birth}, {.row.time = birth}},
				    .sample.row.time = birth});
	}
	struct hw_thread_state *threads = states->threads.at;
	for (size_t i = 0; i < rows->switches.count; i++) {
		const struct hw_switch_row *row = &rows->switches.at[i];
		struct hw_thread_state *thread = &threads[row->thread];
		struct hw_span state = {thread->change.row.time, row->time};
		if (hw_crosses_edge(carried, state) && thread->change.row.kind == HW_SWITCH_BLOCKED)
			thread->long_wait = state;
		FOLLOW(carried, HW_TABLE_SWITCHES, &thread->change, row,
		       first[HW_TABLE_SWITCHES] + i);
	}
	for (size_t i = 0; i < rows->readings.count; i++) {
		const struct hw_reading_row *row = &rows->readings.at[i];
		bool is_own = row->kind == HW_READ_RUNNING || row->kind == HW_READ_AT_TIMER_START;
		FOLLOW(carried, HW_TABLE_READINGS, &threads[row->thread].readings[is_own], row,
		       first[HW_TABLE_READINGS] + i);
	}
	for (size_t i = 0; i < rows->catches.count; i++) {
		const struct hw_catch_row *row = &rows->catches.at[i];
		if (row->ns || row->faults)
			continue;
		__auto_type look = &threads[row->thread].look;
		hw_carry_held(carried, HW_TABLE_CATCHES, look,
			      ((struct hw_span){look->row.time, row->time}));
		*look = (__typeof__(*look)){*row, first[HW_TABLE_CATCHES] + i, true};
		hw_carry_held(carried, HW_TABLE_CATCHES, look,
			      ((struct hw_span){begin_of_wait(&threads[row->thread], row->time),
						row->time}));
	}
	// A thread that runs little may draw no sample in a whole segment.
	for (size_t i = 0; i < rows->samples.count; i++) {
		const struct hw_sample_row *row = &rows->samples.at[i];
		if (row->source == HW_SAMPLED_PERF || row->source == HW_SAMPLED_TIMER)
			FOLLOW(carried, HW_TABLE_SAMPLES, &threads[row->thread].sample, row,
			       first[HW_TABLE_SAMPLES] + i);
	}
}

#define FINISH(carried, table, held, end) \
	hw_carry_held(carried, table, held, ((struct hw_span){(held)->row.time, end}))

void hw_finish_states(const struct hw_lasting_states *states, const uint64_t *ends)
{
	hw_vec_each(thread, &states->threads) {
		uint64_t end = ends[thread - states->threads.at];
		FINISH(states->carried, HW_TABLE_SWITCHES, &thread->change, end);
		FINISH(states->carried, HW_TABLE_READINGS, &thread->readings[false], end);
		FINISH(states->carried, HW_TABLE_READINGS, &thread->readings[true], end);
		FINISH(states->carried, HW_TABLE_SAMPLES, &thread->sample, end);
		FINISH(states->carried, HW_TABLE_CATCHES, &thread->look, end);
	}
}

void hw_lasting_states_deinit(struct hw_lasting_states *states)
{
	hw_vec_deinit(&states->threads);
}
