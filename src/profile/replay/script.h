/**
 * @file A run, written down so that it can be played again with a change (docs/what-if.md).
 *
 * Each thread's life is cut at *cues*: instants at which it waited or could have had to, or which
 * another thread waits for. Between two cues it only works. Time in the queue for a CPU, and time
 * spent spinning, are left out, since a replay makes its own.
 *
 *     producer  work ==|====|====|====|          cue: push k, which the consumer's pop k awaits
 *                      v    v    v    v
 *     consumer  .......|==|.|==|.|==|.|==|       cue: await, then work
 *
 * A recording does not settle everything. So there are three *outlooks*, and a cue may hold in only
 * some of them.
 */
#pragma once
#include "profile/model/profile.h"

enum hw_outlook { HW_LIKELY, HW_BEST, HW_WORST, HW_OUTLOOK_COUNT };

/** Sets of outlooks. */
enum {
	HW_IF_LIKELY = 1 << HW_LIKELY,
	HW_AT_BEST = 1 << HW_BEST,
	HW_AT_WORST = 1 << HW_WORST,
	HW_ALWAYS = HW_IF_LIKELY | HW_AT_BEST | HW_AT_WORST,
};

enum hw_action_kind {
	HW_AWAIT, ///< Until `source` has been passed.
	/**
	 * The same, but for `ns` at most, except at worst. The two threads only happened to meet,
	 * so neither is kept from getting ahead of the other.
	 */
	HW_AWAIT_BRIEFLY,
	HW_AWAIT_HOLDER, ///< As HW_AWAIT_BRIEFLY, for the lock `subject`.
	/**
	 * For `ns`, in the wait `subject` if any. With a `source` it is one of a series of
	 * timeouts: once that is passed, the rest of the series is skipped, up to the cue `until`.
	 */
	HW_DELAY,
	/**
	 * It holds the lock `subject` up to the cue `until`. Without one, it stands for many brief
	 * holds, which take `ns` out of `span_ns`.
	 */
	HW_HOLD,
};

/** What a thread does at a cue, after the work before it. Cues that it lacks are HW_NONE. */
struct hw_action {
	uint32_t thread, source, until, subject;
	float ns;
	union {
		float wake_ns; ///< From the passing of `source` to running again, if it had to
			       ///< wait.
		float span_ns; ///< For a delay: from the thread's last wake-up by a timer to this.
	};
	/**
	 * In the recording: when a real wait for `source` began, or when a timeout ran out that
	 * another thread could have cut short. Else 0.
	 */
	float recorded_at;
	uint8_t kind, outlooks;
	uint8_t paced_in; ///< The outlooks in which a delay ends `span_ns` after the last one did.
	bool is_selected;
};

/** The cues after `from`, up to `to`, and so the work between those two. */
struct hw_cue_range {
	uint32_t from, to;
};

/** Among the script's `sample_order`. */
struct hw_sample_window {
	uint32_t begin, end;
};

struct hw_script_sample {
	uint32_t node; ///< HW_NONE if the report's filters leave it out.
	uint32_t own_function;
	float weight;
};

struct hw_script_thread {
	uint32_t first_cue, last_cue;
	double kernel_ns; ///< Of its work.
	/** It works in the background, and ends once this cue is passed; or HW_NONE. */
	uint32_t stopped_by;
	bool repeats;	///< It starts over if it is done before that.
	bool is_needed; ///< The run ends when all such threads have.
};

/** The profile's locks by their ids, and after them those that no thread ever waited for. */
struct hw_script_lock {
	HW_VEC(struct hw_cue_range) known_holds;
	bool is_timed;	     ///< The runtime timed its holds, contended or not.
	bool has_every_hold; ///< Its waits then follow from its holds, and only count at worst.
};

struct hw_phase_part {
	struct hw_cue_range cues;
	float lump_share; ///< Of its work, in functions that the other parts do not run.
};

/** What a thread took from a queue or a loop: `count` pieces of work. */
struct hw_taken_job {
	struct hw_cue_range cues;
	uint32_t count;
};

/** Work that several threads did side by side, and might have shared out otherwise. */
struct hw_phase {
	uint32_t first_part, part_count;
	uint32_t first_job, job_count; ///< In the order of their taking; none if that was not seen.
	uint32_t region;	       ///< HW_NONE for a pool's, and if it is not selected.
	uint8_t dealt_in; ///< The outlooks in which work goes to whichever thread is free.
};

struct hw_script {
	const struct hw_profile *profile;
	HW_VEC(struct hw_script_thread) threads;
	size_t cue_count;    ///< A thread's are consecutive. The next three are by cue.
	uint32_t *action_of; ///< Or HW_NONE.
	float *work_ns;
	struct hw_sample_window *windows; ///< The samples that say what that work was.
	HW_VEC(struct hw_action) actions;
	HW_VEC(struct hw_script_sample) samples; ///< By their cues.
	hw_ids sample_order;			 ///< Each sample, and then again in other orders.
	HW_VEC(struct hw_script_lock) locks;
	HW_VEC(struct hw_phase) phases;
	HW_VEC(struct hw_phase_part) parts;
	HW_VEC(struct hw_taken_job) jobs;
	double wake_ns;	   ///< What a wake-up usually took.
	bool shared_core;  ///< It had one core, so its wake-ups say nothing of those across two.
	bool is_cut_short; ///< The program did not end by itself.
	uint8_t distinct;  ///< The outlooks that differ from the likely one in any way.
};

void hw_script_destroy(struct hw_script *script);
