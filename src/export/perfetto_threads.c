#include "export/perfetto_threads.h"

#include "analysis/views/lock_sums.h"
#include "analysis/views/waits.h"
#include "profile/select/selection_time.h"

static uint32_t under_thread(struct hw_perfetto_trace *trace, uint32_t thread, const char *name)
{
	return hw_track_named(&trace->tracks, trace->thread_tracks[thread], HW_TRACK_NESTED, name);
}

static enum hw_state state_of(const struct hw_slice *slice)
{
	return hw_slice_is_stolen(slice) ? HW_RUNNING : slice->state;
}

static void add_state(struct hw_perfetto_trace *trace, const struct hw_slice *slice, uint64_t end,
		      uint64_t stolen_ns)
{
	static const char *const names[] = {[HW_RUNNING] = "running",
					    [HW_SPINNING] = "spinning",
					    [HW_READY] = "ready",
					    [HW_BLOCKED] = "blocked"};
	const struct hw_selection *selection = trace->selection;
	struct hw_tracks *tracks = &trace->tracks;
	hw_bar_add(tracks, under_thread(trace, slice->thread, "state"), "state",
		   names[state_of(slice)], slice->begin, end);
	if (stolen_ns)
		hw_bar_set_number(tracks, "stolen_ns", stolen_ns);
	if (slice->state != HW_BLOCKED)
		return;
	struct hw_bucket bucket = hw_bucket_for(selection, slice);
	hw_bar_set_text(tracks, "function", hw_selection_name(selection, bucket.node));
	hw_bar_set_text(tracks, "via", hw_bucket_via(selection, &bucket));
	hw_bar_set_text(tracks, "kind", hw_wait_kind_name(trace->profile, &bucket));
	hw_bar_set_text(tracks, "object", hw_bucket_object(selection, &bucket));
}

static void add_states(struct hw_perfetto_trace *trace)
{
	const struct hw_selection *selection = trace->selection;
	HW_AUTO_FREE hw_keyed_ids order = {0};
	for (uint32_t i = 0; i < selection->slice_count; i++) {
		const struct hw_slice *slice = hw_selection_slice(selection, i);
		if (slice->state != HW_HOLDING_UP && slice->begin < slice->end &&
		    hw_selection_has(selection, slice))
			hw_vec_push(&order, (struct hw_keyed_id){slice->begin, i});
	}
	hw_selection_sort_by_thread(selection, &order);
	for (size_t i = 0; i < order.count;) {
		const struct hw_slice *first = hw_selection_slice(selection, order.at[i].id);
		uint64_t end = first->begin, stolen_ns = 0;
		for (; i < order.count; i++) {
			const struct hw_slice *next = hw_selection_slice(selection, order.at[i].id);
			if (next->thread != first->thread || next->begin != end ||
			    state_of(next) != state_of(first) || next->wait != first->wait)
				break;
			end = next->end;
			stolen_ns += hw_slice_is_stolen(next) ? next->end - next->begin : 0;
		}
		add_state(trace, first, end, stolen_ns);
	}
}

/** The selected parts of `life` that `active` leaves out. */
static void add_gaps(struct hw_perfetto_trace *trace, uint32_t track, const hw_spans *active,
		     struct hw_span life)
{
	for (size_t i = hw_vec_rank(active, end, life.begin); life.begin < life.end; i++) {
		struct hw_span next =
			i < active->count ? active->at[i] : (struct hw_span){life.end, life.end};
		hw_each_overlap(piece, &trace->selection->time, life.begin,
				HW_MIN(next.begin, life.end))
			hw_bar_add(&trace->tracks, track, "pause", "paused", piece.begin,
				   piece.end);
		life.begin = next.end;
	}
}

static void add_pauses(struct hw_perfetto_trace *trace)
{
	const struct hw_profile *profile = trace->profile;
	add_gaps(trace, hw_track_named(&trace->tracks, HW_NONE, HW_TRACK_NESTED, "pauses"),
		 &profile->recorded, (struct hw_span){0, profile->elapsed_ns});
	for (uint32_t id = 0; id < profile->threads.count; id++) {
		const struct hw_thread *thread = &profile->threads.at[id];
		if (trace->selection->has_thread[id] && thread->active != &profile->recorded)
			add_gaps(trace, under_thread(trace, id, "pauses"), thread->active,
				 (struct hw_span){thread->begin, thread->end});
	}
}

static void add_working_count(struct hw_perfetto_trace *trace)
{
	const struct hw_working *working = &trace->profile->working;
	uint32_t track =
		hw_track_named(&trace->tracks, HW_NONE, HW_TRACK_COUNTER, "threads working");
	hw_vec_each(span, &trace->selection->time) {
		hw_track_set_value(&trace->tracks, track, span->begin,
				   hw_working_count(working, span->begin));
		for (size_t i = hw_vec_rank(&working->steps, time, span->begin);
		     i < working->steps.count && working->steps.at[i].time < span->end; i++)
			hw_track_set_value(&trace->tracks, track, working->steps.at[i].time,
					   working->steps.at[i].count);
		hw_track_set_value(&trace->tracks, track, span->end, 0);
	}
}

static void add_critical_path(struct hw_perfetto_trace *trace)
{
	hw_vec_each(step, &trace->profile->critical_path) {
		if (!trace->selection->has_thread[step->thread])
			continue;
		const struct hw_thread *thread = &trace->profile->threads.at[step->thread];
		HW_AUTO_FREE char *name =
			trace->profile->rank_count
				? hw_format("critical path of rank %u",
					    hw_rank_of(trace->profile, step->thread))
				: hw_strdup("critical path");
		uint32_t track = hw_track_named(&trace->tracks, HW_NONE, HW_TRACK_NESTED, name);
		HW_AUTO_FREE hw_spans parts = {0};
		hw_selection_parts(trace->selection, step->thread, step->begin, step->end, &parts);
		hw_vec_each(part, &parts) {
			hw_bar_add(&trace->tracks, track, "critical", thread->name, part->begin,
				   part->end);
			hw_bar_set_number(&trace->tracks, "tid", thread->tid);
			if (step->is_inferred)
				hw_bar_set_number(&trace->tracks, "inferred", true);
		}
	}
}

/** A bar with the lock's name. `node` is where the thread was, or HW_NONE. */
static uint32_t add_lock_bar(struct hw_perfetto_trace *trace, const char *category, uint32_t lock,
			     uint32_t thread, uint32_t node, struct hw_span span)
{
	const struct hw_selection *selection = trace->selection;
	uint32_t bar = hw_bar_add(&trace->tracks, under_thread(trace, thread, "locks"), category,
				  hw_bucket_object(selection, &(struct hw_bucket){.lock = lock}),
				  span.begin, span.end);
	hw_bar_set_text(&trace->tracks, "kind",
			hw_lock_traits(trace->profile->locks.all.at[lock].kind)->name);
	hw_bar_set_text(&trace->tracks, "function",
			hw_selection_name(selection, hw_lock_user(selection, node)));
	return bar;
}

static void add_waking(struct hw_perfetto_trace *trace, const struct hw_lock_wait *wait,
		       uint32_t woken)
{
	// A flow must go forwards in time.
	uint64_t time = HW_MIN(wait->woken_at, trace->tracks.bars.at[woken].end - 1);
	if (wait->waker == HW_NONE || wait->woken_at > trace->tracks.bars.at[woken].end ||
	    !hw_selection_touches(trace->selection, wait->waker, time, time))
		return;
	uint32_t waking = add_lock_bar(trace, "wake", wait->lock, wait->waker, wait->waker_node,
				       (struct hw_span){time, time});
	hw_arrow_add(&trace->tracks, (struct hw_arrow){waking, woken, .to_end = true});
}

static void add_lock_wait(struct hw_perfetto_trace *trace, const struct hw_lock_wait *wait)
{
	const struct hw_selection *selection = trace->selection;
	struct hw_tracks *tracks = &trace->tracks;
	uint32_t last = HW_NONE;
	HW_AUTO_FREE hw_spans parts = {0};
	hw_selection_parts(trace->selection, wait->thread, wait->begin, wait->end, &parts);
	hw_vec_each(part, &parts) {
		last = add_lock_bar(trace, "lock", wait->lock, wait->thread, wait->node, *part);
		struct hw_holder holder = hw_holder_at(&trace->profile->locks, wait, part->begin);
		hw_bar_set_text(tracks, "holder",
				hw_selection_name(selection, hw_lock_user(selection, holder.node)));
		if (wait->gave_up || wait->never_ended)
			hw_bar_set_number(tracks, wait->gave_up ? "gave_up" : "unfinished", true);
		if (wait->is_estimated)
			hw_bar_set_number(tracks, "estimated", true);
	}
	if (last != HW_NONE)
		add_waking(trace, wait, last);
}

/** Only their sum is known, and when the first began. */
static void add_brief_waits(struct hw_perfetto_trace *trace, const struct hw_lock_wait *wait)
{
	struct hw_lock_sum sum = hw_stored_sum(trace->profile, wait->sum);
	add_lock_bar(trace, "brief_locks", wait->lock, wait->thread, wait->node,
		     (struct hw_span){wait->begin, wait->begin});
	hw_bar_set_number(&trace->tracks, "count", sum.count);
	hw_bar_set_number(&trace->tracks, "total_ns", sum.ns);
}

void hw_trace_add_threads(struct hw_perfetto_trace *trace)
{
	add_working_count(trace);
	add_critical_path(trace);
	add_states(trace);
	add_pauses(trace);
	hw_vec_each(wait, &trace->profile->locks.waits)
		if (hw_is_lock_wait_selected(trace->selection, wait))
			(wait->sum == HW_NONE ? add_lock_wait : add_brief_waits)(trace, wait);
}
