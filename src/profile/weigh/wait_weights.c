#include "profile/weigh/wait_weights.h"

#include "base/workers.h"
#include "profile/weigh/idle_blame.h"

void hw_weigh_idle_time(struct hw_profile *profile)
{
	HW_AUTO_FREE hw_blames blames = {0};
	hw_blame_idle_time(profile, &blames);
	hw_vec_each(blame, &blames) {
		const struct hw_wait *wait =
			blame->wait == HW_NONE ? NULL : &profile->waits.at[blame->wait];
		struct hw_slice slice = {
			.begin = blame->begin,
			.end = blame->end,
			.wall_ns = (double)(blame->end - blame->begin),
			.thread = wait ? wait->thread : 0,
			.node = wait ? wait->node
				     : hw_calls_child(&profile->calls, HW_NONE,
						      HW_PSEUDO_UNRECORDED),
			.wait = blame->wait,
			.lock_wait = wait ? wait->lock_wait : HW_NONE,
			.state = HW_HOLDING_UP,
			.in_system = true,
		};
		hw_slices_add(&profile->slices, &slice);
	}
}

/** A thread's time on the path: exactly, and by the timestamps of its samples. */
struct fit {
	double exact_ns, sampled_ns;
};

struct fitter {
	struct hw_slices *slices;
	size_t thread_count;
	hw_spans *on_path; ///< By thread, like `fits`.
	struct fit *fits;
};

static void *overlap_slices(void *context, struct hw_part part)
{
	const struct fitter *fitter = context;
	struct fit *fits = hw_new_array(struct fit, fitter->thread_count);
	for (size_t id = part.begin; id < part.end; id++) {
		const struct hw_slice *slice = hw_slices_get(fitter->slices, id);
		const hw_spans *spans = &fitter->on_path[slice->thread];
		if (slice->state == HW_HOLDING_UP) {
			hw_slices_set_critical(fitter->slices, id,
					       slice->wait == HW_NONE ? (float)slice->wall_ns : 0);
			continue;
		}
		if (!spans->count)
			continue;
		uint64_t ns = 0;
		hw_each_overlap(piece, spans, slice->begin, slice->end)
			ns += piece.end - piece.begin;
		hw_slices_set_critical(fitter->slices, id, (float)ns);
		if (!slice->is_sampled)
			continue;
		fits[slice->thread].exact_ns += (double)ns;
		fits[slice->thread].sampled_ns +=
			hw_span_at(spans, slice->sampled_at) ? slice->thread_ns : 0;
	}
	return fits;
}

static void add_fits(void *context, struct hw_part part, void *made)
{
	const struct fitter *fitter = context;
	HW_AUTO_FREE struct fit *fits = made;
	for (size_t thread = 0; thread < fitter->thread_count; thread++) {
		fitter->fits[thread].exact_ns += fits[thread].exact_ns;
		fitter->fits[thread].sampled_ns += fits[thread].sampled_ns;
	}
}

static void *fit_samples(void *context, struct hw_part part)
{
	const struct fitter *fitter = context;
	for (size_t id = part.begin; id < part.end; id++) {
		const struct hw_slice *slice = hw_slices_get(fitter->slices, id);
		const struct fit *fit = &fitter->fits[slice->thread];
		if (!slice->is_sampled || fit->sampled_ns <= fit->exact_ns / 4)
			continue;
		double share = hw_span_at(&fitter->on_path[slice->thread], slice->sampled_at)
				       ? fit->exact_ns / fit->sampled_ns
				       : 0;
		hw_slices_set_critical(fitter->slices, id, (float)(slice->thread_ns * share));
	}
	return NULL;
}

/**
 * A thread's time on the path is exact, but a slice lies only near its sample. So samples are taken
 * by their timestamps, and fitted to that time.
 */
static void weigh_slices(struct hw_profile *profile)
{
	HW_AUTO_FREE hw_spans *on_path = hw_new_array(hw_spans, profile->threads.count);
	HW_AUTO_FREE struct fit *fits = hw_new_array(struct fit, profile->threads.count);
	hw_vec_each(step, &profile->critical_path)
		hw_spans_append(&on_path[step->thread], step->begin, step->end);
	struct fitter fitter = {&profile->slices, profile->threads.count, on_path, fits};
	hw_work_in_parts(hw_slices_count(&profile->slices), overlap_slices, add_fits, &fitter);
	hw_work_in_parts(hw_slices_count(&profile->slices), fit_samples, NULL, &fitter);
	for (size_t thread = 0; thread < profile->threads.count; thread++)
		hw_vec_deinit(&on_path[thread]);
}

void hw_weigh_critical_path(struct hw_profile *profile, struct hw_path_position *position)
{
	struct hw_critical_path path = hw_find_critical_path(profile, position);
	hw_vec_each(behind, &path.behind_locks)
		profile->locks.waits.at[behind->id].critical_ns += behind->key;
	hw_vec_deinit(&path.behind_locks);
	profile->critical_path = path.steps;
	weigh_slices(profile);
}
