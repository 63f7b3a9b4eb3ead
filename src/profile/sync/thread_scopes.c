#include "profile/sync/thread_scopes.h"

#include "base/clock.h"
#include "base/text/strings.h"

/** A thread tells its scope that it is done a little before it exits. */
#define EXIT_NS (1 * HW_MS)
/** One that lives on for this long was started in the scope, but is none of its own. */
#define OUTLIVES_NS (100 * HW_MS)

static bool is_scope(const struct hw_calls *calls, uint32_t node)
{
	return hw_starts_with(hw_calls_function(calls, node)->name, "std::thread::scoped::scope");
}

/** The program's call of the innermost scope on a stack, or HW_NONE. */
static uint32_t scope_around(const struct hw_calls *calls, uint32_t node)
{
	while (node != HW_NONE && !is_scope(calls, node))
		node = calls->nodes.at[node].parent;
	return node == HW_NONE ? HW_NONE : calls->nodes.at[node].asker;
}

/** As scope_around, if the stack is that of the scope's own wait, and not of its body's. */
static uint32_t scope_ending(const struct hw_calls *calls, uint32_t node)
{
	for (uint32_t parent; (parent = calls->nodes.at[node].parent) != HW_NONE; node = parent)
		if (is_scope(calls, parent))
			return strstr(hw_calls_function(calls, node)->name, "::park")
				       ? calls->nodes.at[parent].asker
				       : HW_NONE;
	return HW_NONE;
}

/** One line's scopes, on one thread. */
struct scopes {
	struct hw_syncs *syncs;
	uint32_t creator, site;
	hw_spans parks;
};

static bool is_inside(const struct scopes *scopes, uint32_t node)
{
	const struct hw_calls *calls = scopes->syncs->calls;
	if (calls->nodes.at[node].is_cut)
		return true;
	while ((node = scope_around(calls, node)) != HW_NONE)
		if (hw_lock_place(&scopes->syncs->places, node).site == scopes->site)
			return true;
	return false;
}

/** Whether a sample shows the creator outside before `until`. `left` is about when it was last in.
 */
static bool is_seen_to_leave(const struct scopes *scopes, uint64_t from, uint64_t until,
			     uint64_t *left)
{
	const struct hw_syncs *syncs = scopes->syncs;
	const hw_samples *samples = &syncs->histories->of[scopes->creator].samples;
	*left = from;
	for (size_t i = hw_vec_rank(samples, time, from);
	     i < samples->count && samples->at[i].time < until; i++) {
		const struct hw_sample_row *sample = &samples->at[i];
		if (!is_inside(scopes, syncs->calls->node_of_stack[sample->stack])) {
			*left = HW_MIN(*left, sample->time);
			return true;
		}
		*left = HW_MIN(sample->time + sample->period_ns / 2, until);
	}
	return false;
}

static uint32_t scope_of_thread(const struct hw_syncs *syncs, uint32_t thread)
{
	uint32_t stack = syncs->result->threads.at[thread].stack;
	return stack == HW_NONE || syncs->threads->all.at[thread].creator == HW_NONE
		       ? HW_NONE
		       : scope_around(syncs->calls, syncs->calls->node_of_stack[stack]);
}

/** `threads` are in the order of their creation. */
static void divide(const struct scopes *scopes, const struct hw_keyed_id *threads, size_t count,
		   struct hw_span *joins)
{
	struct hw_syncs *syncs = scopes->syncs;
	const struct hw_thread *all = syncs->threads->all.at;
	const hw_intervals *intervals = &syncs->model->activities[scopes->creator].intervals;
	uint64_t ended = 0, work_ns = 0;
	for (size_t first = 0, last = 0; last < count; last++) {
		uint64_t from = all[threads[last].id].begin;
		uint64_t until = last + 1 < count ? all[threads[last + 1].id].begin
						  : all[scopes->creator].end;
		ended = HW_MAX(ended, all[threads[last].id].end);
		work_ns += syncs->histories->of[threads[last].id].running_ns;
		size_t next_park = hw_vec_rank(&scopes->parks, begin, from);
		struct hw_span join;
		if (next_park < scopes->parks.count && scopes->parks.at[next_park].begin < until) {
			join = scopes->parks.at[next_park];
		} else {
			// The creator came last: it has done a share, and the others have ended.
			bool came_last = ended <= until + EXIT_NS &&
					 hw_ns_in_state(intervals, HW_RUNNING, from, until) >
						 work_ns / (last + 1 - first) / 4;
			if (!is_seen_to_leave(scopes, from, until, &join.end) && !came_last &&
			    last + 1 < count)
				continue;
			join.begin = join.end = ended <= until ? HW_MAX(join.end, ended) : join.end;
		}
		for (; first <= last; first++) {
			uint32_t thread = threads[first].id;
			if (all[thread].end > join.end + OUTLIVES_NS)
				continue;
			joins[thread] = join;
			syncs->model->forked_at[thread] = scope_of_thread(syncs, thread);
		}
		ended = work_ns = 0;
	}
}

static uint64_t key_of(struct hw_syncs *syncs, uint32_t creator, uint32_t scope)
{
	return hw_pair(creator, hw_lock_place(&syncs->places, scope).site);
}

void hw_find_thread_scopes(struct hw_syncs *syncs, struct hw_span *joins)
{
	HW_AUTO_FREE hw_keyed_ids threads = {0};
	for (uint32_t id = 0; id < syncs->threads->all.count; id++) {
		uint32_t scope = scope_of_thread(syncs, id),
			 creator = syncs->threads->all.at[id].creator;
		if (scope != HW_NONE && syncs->model->forked_at[id] == HW_NONE)
			hw_vec_push(&threads,
				    (struct hw_keyed_id){key_of(syncs, creator, scope), id});
	}
	HW_AUTO_FREE hw_keyed_ids parks = {0};
	for (uint32_t id = 0; threads.count && id < syncs->locks->waits.count; id++) {
		const struct hw_lock_wait *wait = &syncs->locks->waits.at[id];
		uint32_t scope =
			wait->sum == HW_NONE ? scope_ending(syncs->calls, wait->node) : HW_NONE;
		if (scope != HW_NONE)
			hw_vec_push(&parks,
				    (struct hw_keyed_id){key_of(syncs, wait->thread, scope), id});
	}
	hw_sort_by_key(&threads);
	hw_sort_by_key(&parks);
	for (size_t first = 0, end = 0, park = 0; first < threads.count; first = end) {
		end = hw_end_of_run(&threads, first);
		uint64_t key = threads.at[first].key;
		struct scopes scopes = {syncs, (uint32_t)(key >> 32), (uint32_t)key, {0}};
		for (; park < parks.count && parks.at[park].key <= key; park++) {
			const struct hw_lock_wait *wait =
				&syncs->locks->waits.at[parks.at[park].id];
			if (parks.at[park].key == key)
				hw_vec_push(&scopes.parks,
					    (struct hw_span){wait->begin, wait->end});
		}
		hw_spans_unite(&scopes.parks);
		divide(&scopes, &threads.at[first], end - first, joins);
		hw_vec_deinit(&scopes.parks);
	}
}
