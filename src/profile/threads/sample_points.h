/**
 * @file A thread's samples with their weights, and stand-ins where it ran but drew no sample.
 * Together they say where all of its running time went.
 */
#pragma once
#include "profile/model/stage.h"
#include "profile/model/threads.h"
#include "profile/threads/thread_history.h"

struct hw_sample_point {
	uint64_t time;
	uint64_t run_ns; ///< The thread's running time before it.
	double weight;	 ///< In the thread's periods.
	uint32_t node;
	uint32_t sample;  ///< Among the thread's, or HW_NONE for a stand-in.
	uint32_t lender;  ///< The sample whose stack it has: its own, a neighbour, or HW_NONE.
	uint16_t working; ///< How many threads were, once weighing has looked that up.
	bool in_kernel, is_stolen, is_echo;
	bool takes_ready_time; ///< Of a stand-in: as a sample does, from the queueing around it.
};

typedef HW_VEC(struct hw_sample_point) hw_sample_points;

/** All that is known of one thread when its points are listed. */
struct hw_sampled_thread {
	const struct hw_input *input;
	const struct hw_calls *calls;
	const struct hw_threads *threads;
	const struct hw_history *history;
	const struct hw_trace *traces; ///< The histories'.
	const hw_intervals *intervals;
	const hw_samples *samples;
	uint32_t id;
};

/** Makes every node that a stand-in can have, so that listing points changes nothing shared. */
void hw_make_pseudo_nodes(struct hw_calls *calls, const struct hw_threads *threads);

/** One of those: [kernel], [unsampled] or [unrecorded], under the thread's start function. */
static inline uint32_t hw_known_pseudo_node(const struct hw_sampled_thread *thread,
					    enum hw_pseudo pseudo)
{
	return hw_calls_known_child(thread->calls, thread->threads->all.at[thread->id].start_node,
				    pseudo);
}

static inline void hw_add_sample_point(const struct hw_sampled_thread *thread,
				       const struct hw_sample_row *sample, uint64_t run_ns,
				       hw_sample_points *points)
{
	uint32_t id = (uint32_t)(sample - thread->samples->at);
	*hw_vec_add(points) = (struct hw_sample_point){
		.time = sample->time,
		.run_ns = run_ns,
		.weight = (double)sample->period_ns / (double)thread->history->period_ns,
		.node = thread->calls->node_of_stack[sample->stack],
		.sample = id,
		.lender = id,
		.in_kernel = sample->in_kernel,
		.is_echo = sample->is_echo};
}

/** However long a gap is, this many stand-ins show where it was. */
enum { HW_MOST_STAND_INS = 64 };

/** Adds stand-ins, with no time or node yet, for `missing` samples between two running times. */
void hw_fill_gap(hw_sample_points *points, uint64_t from_ns, uint64_t to_ns, uint64_t missing);

/** Moves forwards through a thread's runs, converting between the clock and its running time. */
struct hw_run_cursor {
	const struct hw_interval *at, *last;
	uint64_t before_ns;
};

static inline struct hw_run_cursor hw_first_run(const hw_intervals *intervals)
{
	return (struct hw_run_cursor){intervals->at, hw_vec_last(intervals), 0};
}

static inline uint64_t hw_run_ns_at(struct hw_run_cursor *cursor, uint64_t time)
{
	for (; cursor->at < cursor->last && cursor->at->end <= time; cursor->at++)
		cursor->before_ns += hw_running_part(cursor->at);
	uint64_t into = time - HW_MIN(time, cursor->at->begin);
	return cursor->before_ns + HW_MIN(into, hw_running_part(cursor->at));
}

static inline uint64_t hw_time_at_run_ns(struct hw_run_cursor *cursor, uint64_t run_ns)
{
	for (;
	     cursor->at < cursor->last && cursor->before_ns + hw_running_part(cursor->at) <= run_ns;
	     cursor->at++)
		cursor->before_ns += hw_running_part(cursor->at);
	return cursor->at->begin + (run_ns - cursor->before_ns);
}

/** Adds stand-ins with that node, for the running time from `from_ns` to `to_ns`. */
void hw_add_stand_ins(const struct hw_sampled_thread *thread, uint32_t node,
		      struct hw_run_cursor *cursor, uint64_t from_ns, uint64_t to_ns,
		      hw_sample_points *points);
