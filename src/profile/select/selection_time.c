#include "profile/select/selection_time.h"

#include "base/workers.h"
#include "profile/select/company.h"
#include "profile/select/sample_fit.h"
#include "profile/select/serial_time.h"

#include <inttypes.h>

/** Marks a task in `asked_ancestor` until its ancestors have been looked at. */
#define UNDECIDED (HW_NONE - 1)

static bool is_asked(const struct hw_selection *selection, uint32_t task)
{
	const struct hw_filters *filters = selection->filters;
	uint32_t node = selection->profile->annotations.tasks.at[task].node;
	return node != HW_NONE && (!filters->tasks.count || selection->is_asked_task[node]) &&
	       (!filters->domains.count || selection->is_in_domain[node]) &&
	       (!filters->instance || !filters->tasks.count ||
		selection->task_numbers[task] == filters->instance);
}

/** Returns whether any task is asked for. */
static bool select_tasks(struct hw_selection *selection)
{
	const struct hw_annotations *all = &selection->profile->annotations;
	uint32_t *asked = selection->asked_ancestor = hw_new_ids(all->tasks.count);
	hw_vec_each_far(task, &all->tasks)
		asked[task - all->tasks.at] = task->node == HW_NONE ? HW_NONE : UNDECIDED;
	HW_AUTO_FREE hw_ids waiting = {0};
	bool any = false;
	for (uint32_t id = 0; id < all->tasks.count; id++) {
		hw_read_ahead(&all->tasks.at[id]);
		uint32_t above = id;
		for (; above != HW_NONE && asked[above] == UNDECIDED;
		     above = all->tasks.at[above].parent)
			hw_vec_push(&waiting, above);
		for (uint32_t found = above == HW_NONE ? HW_NONE : asked[above]; waiting.count;) {
			uint32_t task = waiting.at[--waiting.count];
			found = asked[task] =
				found == HW_NONE && is_asked(selection, task) ? task : found;
			any |= found != HW_NONE;
		}
	}
	return any;
}

/** Returns whether any instance is asked for. */
static bool select_regions(struct hw_selection *selection)
{
	const struct hw_annotations *all = &selection->profile->annotations;
	const struct hw_filters *filters = selection->filters;
	uint32_t number = filters->tasks.count ? 0 : filters->instance;
	HW_AUTO_FREE bool *is_asked = hw_new_array(bool, all->region_instances.count);
	HW_AUTO_FREE hw_spans inside = {0};
	for (size_t id = 0; id < all->region_instances.count; id++) {
		const struct hw_region_instance *instance = &all->region_instances.at[id];
		is_asked[id] =
			!filters->regions.count || (selection->is_asked_region[instance->region] &&
						    (!number || instance->number == number));
		is_asked[id] &= !filters->only_frames ||
				all->regions.at[instance->region].kind == HW_REGION_FRAME;
		if (is_asked[id] && filters->regions.count)
			hw_vec_push(&inside, (struct hw_span){instance->begin, instance->end});
	}
	hw_region_index_init(&selection->regions, all, is_asked);
	if (!filters->regions.count)
		return true;
	bool any = inside.count;
	hw_spans_unite(&inside);
	hw_spans_intersect(&selection->time, &inside);
	return any;
}

/** Whether the filter on regions passes the thread from `time` to `*until`, which it lowers. */
static bool passes_regions(const struct hw_selection *selection, uint32_t thread, uint64_t time,
			   uint64_t *until)
{
	return !selection->regions.changes ||
	       hw_region_at(&selection->regions, thread, time, until) != HW_NONE ||
	       !selection->filters->regions.count;
}

bool hw_selection_has_instant(const struct hw_selection *selection, uint32_t thread, uint64_t time)
{
	if (!selection->is_cut)
		return true;
	const struct hw_profile *profile = selection->profile;
	time = HW_MIN(time, profile->elapsed_ns - 1);
	return hw_span_at(&selection->time, time) &&
	       passes_regions(selection, thread, time, NULL) &&
	       (!selection->asked_ancestor ||
		hw_selection_has_task(selection, hw_task_at(&profile->annotations, thread, time)));
}

uint64_t hw_selection_parts(const struct hw_selection *selection, uint32_t thread, uint64_t begin,
			    uint64_t end, hw_spans *ret)
{
	uint64_t ns = 0;
	hw_each_overlap(active, selection->profile->threads.at[thread].active, begin, end)
		hw_each_overlap(piece, &selection->time, active.begin, active.end)
			for (uint64_t from = piece.begin, until; from < piece.end; from = until) {
				until = piece.end;
				if (!passes_regions(selection, thread, from, &until))
					continue;
				ns += until - from;
				if (ret)
					hw_spans_append(ret, from, until);
			}
	return ns;
}

/** What is kept of some of the slices. */
struct cutter {
	const struct hw_selection *selection;
	HW_VEC(struct hw_kept_slice) kept;
	struct hw_slices pieces;
};

static void keep_whole(struct cutter *cutter, size_t id, uint32_t task)
{
	if (hw_selection_has_task(cutter->selection, task))
		*hw_vec_add(&cutter->kept) = (struct hw_kept_slice){(uint32_t)id, task, 0};
}

static void keep_part(struct cutter *cutter, struct hw_slice *whole, uint64_t begin, uint64_t end,
		      uint32_t task)
{
	const struct hw_selection *selection = cutter->selection;
	if (!hw_selection_has_task(selection, task))
		return;
	const struct hw_working *working = &selection->profile->working;
	struct hw_slice piece = *whole;
	double share = (double)(end - begin) / (double)(whole->end - whole->begin);
	// A job counts the working threads of all ranks, which says nothing of one rank's wall.
	double whole_wall_ns = selection->profile->rank_count
				       ? 0
				       : hw_working_wall_ns(working, whole->begin, whole->end);
	piece.begin = begin;
	piece.end = end;
	piece.thread_ns *= share;
	piece.critical_ns *= (float)share;
	piece.wall_ns *=
		whole_wall_ns > 0 ? hw_working_wall_ns(working, begin, end) / whole_wall_ns : share;
	keep_whole(cutter,
		   hw_slices_count(&selection->profile->slices) + hw_slices_count(&cutter->pieces),
		   task);
	hw_slices_add(&cutter->pieces, &piece);
	whole->is_first = false;
}

static void cut_by_task(struct cutter *cutter, struct hw_slice *whole, uint64_t begin, uint64_t end)
{
	// Beyond this many tasks, a running thread's time goes by whole periods, like a sample's.
	enum { MOST_PIECES = 16 };
	const struct hw_selection *selection = cutter->selection;
	const struct hw_annotations *all = &selection->profile->annotations;
	const struct hw_task_changes *changes = &all->changes.at[whole->thread];
	size_t next = hw_task_changes_rank(changes, begin),
	       last = hw_task_changes_rank(changes, end - 1);
	if (last - next > MOST_PIECES && whole->is_estimated &&
	    end - begin <= 2 * selection->profile->period_ns) {
		keep_part(cutter, whole, begin, end,
			  hw_task_at(all, whole->thread, begin + (end - begin) / 2));
		return;
	}
	for (; begin < end; next++) {
		uint64_t until = next < last ? hw_task_changes_get(changes, next).time : end;
		if (begin < until)
			keep_part(cutter, whole, begin, until, hw_task_after(changes, next));
		begin = until;
	}
}

struct hw_span hw_slice_span(const struct hw_profile *profile, const struct hw_slice *slice)
{
	if (!hw_has_timestamp(slice) && slice->begin < slice->end)
		return (struct hw_span){slice->begin, slice->end};
	uint64_t time = hw_has_timestamp(slice) ? slice->sampled_at : slice->begin - !!slice->begin;
	time = HW_MIN(time, profile->elapsed_ns - 1);
	return (struct hw_span){time, time};
}

static void cut_slice(struct cutter *cutter, size_t id, bool by_task)
{
	const struct hw_selection *selection = cutter->selection;
	const struct hw_profile *profile = selection->profile;
	struct hw_slice *slice = hw_slices_get(&profile->slices, id);
	struct hw_span span = hw_slice_span(profile, slice);
	if (span.begin == span.end) {
		uint64_t time = span.begin;
		if (hw_span_at(&selection->time, time) &&
		    passes_regions(selection, slice->thread, time, NULL))
			keep_whole(cutter, id,
				   by_task ? hw_task_at(&profile->annotations, slice->thread, time)
					   : HW_NONE);
		return;
	}
	hw_each_overlap(piece, &selection->time, slice->begin, slice->end) {
		for (uint64_t from = piece.begin, until; from < piece.end; from = until) {
			until = piece.end;
			if (!passes_regions(selection, slice->thread, from, &until))
				continue;
			if (by_task && !slice->borrows_task)
				cut_by_task(cutter, slice, from, until);
			else
				keep_part(cutter, slice, from, until,
					  by_task ? hw_task_at(&profile->annotations, slice->thread,
							       slice->sampled_at)
						  : HW_NONE);
		}
	}
}

static void *cut_part(void *selection, struct hw_part part)
{
	struct cutter *cutter = hw_new(struct cutter);
	cutter->selection = selection;
	bool by_task = hw_cuts_by_task(selection);
	for (size_t id = part.begin; id < part.end; id++)
		cut_slice(cutter, id, by_task);
	return cutter;
}

static void add_part(void *context, struct hw_part part, void *made)
{
	struct hw_selection *selection = context;
	HW_AUTO_FREE struct cutter *cutter = made;
	size_t first_piece = hw_slices_count(&selection->profile->slices);
	uint32_t pieces_before = (uint32_t)hw_slices_count(&selection->pieces);
	hw_vec_each(kept, &cutter->kept)
		*hw_vec_add(&selection->kept) = (struct hw_kept_slice){
			kept->id + (kept->id < first_piece ? 0 : pieces_before), kept->task, 0};
	for (size_t id = 0; id < hw_slices_count(&cutter->pieces); id++)
		hw_slices_add(&selection->pieces, hw_slices_get(&cutter->pieces, id));
	hw_vec_deinit(&cutter->kept);
	hw_slices_deinit(&cutter->pieces);
}

/** Sums were cut as they were made. Only a view's own question about working threads is new. */
static void keep_sums(struct hw_selection *selection)
{
	const struct hw_profile *profile = selection->profile;
	const struct hw_filters *filters = selection->filters;
	for (uint32_t id = 0; id < hw_slices_count(&profile->slices); id++) {
		const struct hw_slice *slice = hw_slices_whole(&profile->slices, id);
		uint32_t working = hw_slice_company(profile, slice);
		if (!filters->by_working ||
		    (working >= filters->working &&
		     working <= HW_MAX(filters->working, filters->working_up_to)))
			hw_vec_push(
				&selection->kept,
				(struct hw_kept_slice){
					id, hw_cuts_by_task(selection) ? slice->task : HW_NONE, 0});
	}
}

static void find_time(struct hw_selection *selection)
{
	const struct hw_profile *profile = selection->profile;
	const struct hw_filters *filters = selection->filters;
	if (profile->condensed) {
		selection->time = profile->condensed->selected;
		hw_vec_unshare(&selection->time);
		return;
	}
	hw_working_spans(&profile->working, filters->by_working ? filters->working : 0,
			 filters->by_working ? HW_MAX(filters->working, filters->working_up_to)
					     : UINT32_MAX,
			 &selection->time);
	if (filters->by_time)
		hw_spans_intersect(&selection->time,
				   &(hw_spans){(struct hw_span[]){filters->time}, 1, 1});
	if (filters->only_serial) {
		HW_AUTO_FREE hw_spans serial = {0};
		hw_find_serial_time(profile, &serial);
		hw_spans_intersect(&selection->time, &serial);
	}
}

struct hw_error *hw_select_time(struct hw_selection *selection)
{
	const struct hw_profile *profile = selection->profile;
	const struct hw_filters *filters = selection->filters;
	bool filters_tasks = filters->tasks.count || filters->domains.count;
	if (filters->numbers_tasks || (filters->instance && filters->tasks.count))
		selection->task_numbers = hw_number_tasks(&profile->annotations);
	find_time(selection);
	bool has_tasks = !filters_tasks || select_tasks(selection);
	bool has_regions = (!filters->regions.count && !filters->splits_by_region) ||
			   select_regions(selection);
	if (filters->instance && !(filters->tasks.count ? has_tasks : has_regions))
		return hw_error_new("there is no instance %" PRIu32
				    "; `hotwait report %s --group-by instance` lists them",
				    filters->instance, filters->tasks.count ? "tasks" : "regions");

	bool cuts_time = filters->by_time || filters->by_working || filters->only_serial;
	selection->is_cut = hw_cuts_by_task(selection) || cuts_time || selection->regions.changes;
	if (selection->is_cut && profile->condensed)
		keep_sums(selection);
	else if (selection->is_cut)
		hw_work_in_parts(hw_slices_count(&profile->slices), cut_part, add_part, selection);
	// Rows that are only split must add up to the whole, so they are left as they are.
	if (!profile->condensed &&
	    (cuts_time || filters->regions.count || filters_tasks || filters->fits_tasks))
		hw_fit_samples(selection);
	hw_vec_each(span, &selection->time)
		selection->time_ns += span->end - span->begin;
	selection->slice_count =
		selection->is_cut ? selection->kept.count : hw_slices_count(&profile->slices);
	return NULL;
}

void hw_selection_narrow(struct hw_selection *selection,
			 bool (*passes)(void *context, const struct hw_slice *slice), void *context)
{
	for (uint32_t id = 0; !selection->is_cut && id < selection->slice_count; id++)
		hw_vec_push(&selection->kept, (struct hw_kept_slice){id, HW_NONE, 0});
	selection->is_cut = true;
	size_t count = 0;
	for (size_t i = 0; i < selection->slice_count; i++)
		if (passes(context, hw_selection_slice(selection, i)))
			selection->kept.at[count++] = selection->kept.at[i];
	selection->slice_count = selection->kept.count = count;
}

bool hw_selection_touches(const struct hw_selection *selection, uint32_t thread, uint64_t begin,
			  uint64_t end)
{
	const struct hw_filters *filters = selection->filters;
	if (thread == HW_NONE ? filters->threads.count || filters->processes.count
			      : !selection->has_thread[thread])
		return false;
	begin -= begin && begin == selection->profile->elapsed_ns;
	return hw_spans_touch(&selection->time, begin, end);
}
