/** @file Walks back from the run's end, crossing at each wait to the thread that ended it. */
#include "base/clock.h"
#include "base/workers.h"
#include "profile/weigh/wait_graph.h"

/** Threads that seem to end each other's waits at one instant cannot be followed for ever. */
enum { MOST_HOPS_AT_ONCE = 1024 };

/** An inferred link is trusted for as long as its wait lasted, and no further back. */
struct way_back {
	uint64_t time;
	uint32_t thread;
};

struct walk {
	struct hw_profile *profile;
	const struct hw_links *links;
	uint32_t thread;
	uint64_t time;
	unsigned hops;
	uint32_t waiter; ///< The thread that the path last crossed from, or HW_NONE.
	uint64_t waiter_since, waiter_until;
	HW_VEC(struct way_back) ways_back; ///< The latest last.
	uint64_t *counted_from;		   ///< By lock family.
};

/** Puts the thread's time since `begin` on the path. */
static void go_back_to(struct walk *walk, uint64_t begin)
{
	if (begin >= walk->time)
		return;
	struct hw_path_step step = {begin, walk->time, walk->thread, walk->ways_back.count > 0};
	__typeof__(walk->profile->critical_path) *path = &walk->profile->critical_path;
	if (path->count && hw_vec_last(path)->thread == step.thread &&
	    hw_vec_last(path)->begin == step.end &&
	    hw_vec_last(path)->is_inferred == step.is_inferred)
		hw_vec_last(path)->begin = begin;
	else
		hw_vec_push(path, step);
	walk->time = begin;
	walk->hops = 0;
}

static void count_for_lock(struct walk *walk, const struct hw_wait *wait, uint64_t limit)
{
	if (wait->lock_wait == HW_NONE)
		return;
	struct hw_lock_wait *known = &walk->profile->locks.waits.at[wait->lock_wait];
	uint64_t *from = &walk->counted_from[walk->profile->locks.all.at[known->lock].family];
	uint64_t begin = HW_MAX(known->begin, limit),
		 end = HW_MIN(HW_MIN(known->end, *from), walk->time);
	if (begin < end) {
		known->critical_ns += end - begin;
		*from = begin;
	}
}

/** The thread's last wait that began before the present, or NULL. */
static const struct hw_wait *wait_before(const struct walk *walk)
{
	const struct hw_activity *activity = &walk->links->activities[walk->thread];
	struct {
		const struct hw_wait *at;
		size_t count;
	} waits = {activity->wait_count ? &walk->profile->waits.at[activity->first_wait] : NULL,
		   activity->wait_count};
	size_t rank = hw_vec_rank(&waits, begin, walk->time - 1);
	return rank ? &waits.at[rank - 1] : NULL;
}

/**
 * A thread is often told to end through a descriptor or a signal, and then joined. So a long wait
 * for one, which ends just as another thread starts waiting for this one, is put down to that.
 */
static bool waiter_ended(const struct walk *walk, const struct hw_wait *wait)
{
	if (walk->waiter == HW_NONE || walk->waiter == walk->thread || wait->caught == HW_NONE ||
	    wait->timed_out || walk->profile->calls.nodes.at[wait->node].mpi)
		return false;
	unsigned kind = walk->profile->result.catches.at[wait->caught].kind;
	return hw_wait_traits(kind)->takes_messages && wait->end <= walk->waiter_since + HW_MS &&
	       wait->end + (wait->end - wait->begin) / 10 >= walk->waiter_since;
}

/**
 * A helper that sleeps between looks at a flag goes on once the flag is set. That shows as a long
 * series of sleeps, during the last of which another thread starts waiting for it.
 */
static bool waiter_set_flag(const struct walk *walk, const struct hw_wait *wait)
{
	const struct hw_profile *profile = walk->profile;
	if (walk->waiter == HW_NONE || walk->waiter == walk->thread || wait->caught == HW_NONE ||
	    wait == &profile->waits.at[walk->links->activities[walk->thread].first_wait])
		return false;
	uint64_t length = wait->end - wait->begin;
	return (wait->timed_out ||
		profile->result.catches.at[wait->caught].kind == HW_WAIT_SLEEP) &&
	       wait[-1].node == wait->node && wait->begin < walk->waiter_since &&
	       walk->waiter_since <= wait->resumed + HW_MS &&
	       walk->waiter_until <= wait->resumed + length / 2 &&
	       wait->begin >= profile->threads.at[walk->thread].begin + 3 * length;
}

static void pass_wait(struct walk *walk, const struct hw_wait *wait, uint64_t limit)
{
	const struct hw_lock_wait *known = hw_lock_wait_of(walk->profile, wait);
	go_back_to(walk, HW_MAX(known ? HW_MAX(known->end, wait->resumed) : wait->resumed, limit));
	count_for_lock(walk, wait, limit);
	struct hw_link link = hw_link_of(walk->links, wait, wait->begin);
	bool was_polling = link.thread == HW_NONE && waiter_set_flag(walk, wait);
	if (was_polling || (link.thread == HW_NONE && waiter_ended(walk, wait)))
		link = (struct hw_link){walk->waiter, HW_NONE,
					HW_MIN(wait->end, walk->waiter_since), true};
	uint64_t begin =
		known && !link.is_inferred ? HW_MIN(known->begin, wait->begin) : wait->begin;
	bool is_guess_alone = link.is_inferred && wait->caught == HW_NONE && !known;
	if (link.thread == HW_NONE || link.time <= HW_MAX(begin, limit) || is_guess_alone ||
	    ++walk->hops > MOST_HOPS_AT_ONCE) {
		go_back_to(walk, HW_MAX(wait->begin, limit));
		return;
	}
	const struct hw_thread *waker = &walk->profile->threads.at[link.thread];
	go_back_to(walk, HW_MAX(HW_MIN(link.time, waker->end), HW_MAX(begin, limit)));
	uint64_t since = was_polling ? walk->profile->threads.at[walk->thread].begin : wait->begin;
	if (link.is_inferred && since > limit)
		hw_vec_push(&walk->ways_back, (struct way_back){since, walk->thread});
	if (walk->time > HW_MAX(begin, limit) && walk->time <= waker->end) {
		walk->waiter = walk->thread;
		walk->waiter_since = begin;
		walk->waiter_until = walk->time;
		walk->thread = link.thread;
	}
}

static void walk_back(struct walk *walk, uint32_t thread, uint64_t until)
{
	const struct hw_profile *profile = walk->profile;
	walk->thread = thread;
	walk->waiter = HW_NONE;
	walk->ways_back.count = 0;
	while (walk->time > until) {
		uint64_t limit =
			walk->ways_back.count ? hw_vec_last(&walk->ways_back)->time : until;
		const struct hw_thread *at = &profile->threads.at[walk->thread];
		const struct hw_wait *wait = wait_before(walk);
		if (walk->time <= limit) {
			walk->thread = walk->ways_back.at[--walk->ways_back.count].thread;
		} else if (wait) {
			pass_wait(walk, wait, limit);
		} else {
			go_back_to(walk, HW_MAX(at->begin, limit));
			// Thread 0 was there from the start, and so stands in for a lost creator.
			walk->thread = at->creator == HW_NONE ? 0 : at->creator;
		}
	}
}

static bool is_on(const hw_spans *spans, uint64_t time)
{
	return hw_span_at(spans, time) != NULL;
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
			is_on(spans, slice->sampled_at) ? slice->thread_ns : 0;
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
		double share = is_on(&fitter->on_path[slice->thread], slice->sampled_at)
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

void hw_find_critical_path(struct hw_profile *profile, const struct hw_links *links)
{
	if (!profile->threads.count)
		return;
	uint32_t last = 0, ender = hw_ender_of(links, profile->threads.at[0].process);
	for (uint32_t id = 0; id < profile->threads.count; id++)
		last = profile->threads.at[id].end > profile->threads.at[last].end ? id : last;
	HW_AUTO_FREE uint64_t *counted_from = hw_new_array(uint64_t, profile->locks.families.count);
	memset(counted_from, 0xff, profile->locks.families.count * sizeof(*counted_from));
	struct walk walk = {profile, links, .time = profile->threads.at[last].end,
			    .counted_from = counted_from};
	// What outlives the command holds up only the time after it.
	walk_back(&walk, last, profile->threads.at[ender].end);
	walk_back(&walk, ender, 0);
	hw_vec_deinit(&walk.ways_back);
	hw_vec_reverse(&profile->critical_path);
	weigh_slices(profile);
}
