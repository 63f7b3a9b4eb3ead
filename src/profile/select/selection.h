/** @file The part of a profile that a report is about, and how its functions are to be named. */
#pragma once
#include "profile/model/profile.h"
#include "profile/model/region_instances.h"

/** Several names for one filter select what matches any of them. Zeroed, it selects all. */
struct hw_filters {
	hw_texts functions, modules, files, threads, processes, ranks;
	hw_texts excluded_functions, excluded_modules, excluded_threads;
	hw_texts tasks, domains, regions, locks;
	uint32_t instance; ///< Of the task or region, from 1; or 0.
	/** No filter, but what the view needs: each slice's task, and each task's number. */
	bool splits_by_task, numbers_tasks, splits_by_region;
	bool only_frames;	///< No other kind of region splits it.
	bool fits_tasks;	///< Its rows are tasks, so each is to hold exactly its own time.
	bool ignores_tasks;	///< Neither the view nor a filter asks for them.
	bool may_match_nothing; ///< A name that picks nothing is no error.
	bool expands_locks, shows_stacks;
	bool by_time, by_working, only_serial;
	struct hw_span time;
	uint32_t working, working_up_to; ///< The latter makes it a range, if it is larger.
	bool full_names, merge_templates, merge_inlines, system_frames, no_skid_correction;
};

bool hw_filters_select_all(const struct hw_filters *filters);
/** Whether there is no filter but perhaps --time. */
bool hw_filters_select_only_time(const struct hw_filters *filters);

struct hw_kept_slice {
	uint32_t id; ///< The profile's slice; or beyond those, the selection's own piece.
	uint32_t task;
	uint32_t scale; ///< Among the selection's, from 1; or 0.
};

/** A number for each of a slice's weights. */
struct hw_weighting {
	double thread, wall, critical;
};

struct hw_selection {
	const struct hw_profile *profile;
	const struct hw_filters *filters;
	size_t slice_count;  ///< Of hw_selection_slice.
	const char **names;  ///< By function.
	uint32_t *shown_as;  ///< By function: the one whose row it shares.
	bool *is_asked_for;  ///< By function: --function names it.
	bool *is_asked_file; ///< By the result's string: --file names it.
	bool *has_thread, *has_node;
	bool has_every_node;
	bool *is_asked_task, *is_asked_region; ///< By task node; by region.
	bool *is_asked_lock;
	bool *is_in_domain; ///< By task node, and then by region.
	uint64_t time_ns;   ///< The length of `time`.
	hw_spans time;	    ///< What the filters on time leave.
	/** Those asked for, or all; set if it filters or splits by them. */
	struct hw_region_index regions;
	uint32_t *task_numbers; ///< By task, if needed.
	/**
	 * By task, under a filter on tasks: the outermost that it names, itself included; or
	 * HW_NONE.
	 */
	uint32_t *asked_ancestor;
	bool is_cut; ///< Or else it has the profile's slices as they are.
	HW_VEC(struct hw_kept_slice) kept;
	struct hw_slices pieces;
	struct hw_weighting *scales; ///< They fit samples to the selected time (sample_fit.h).
	struct hw_arena arena;
};

/** Borrows its arguments. A filter that matches nothing is an error. Deinit after that too. */
HW_MUST_CHECK struct hw_error *hw_selection_init(struct hw_selection *selection,
						 const struct hw_profile *profile,
						 const struct hw_filters *filters);
void hw_selection_deinit(struct hw_selection *selection);

/**
 * Adds what may stand before a function's name and a colon: its module, each tail of its file's
 * path from the shortest, and its module's path.
 */
void hw_function_places(const struct hw_calls *calls, uint32_t id, hw_texts *ret);

enum hw_name_kind { HW_A_FUNCTION_NAME, HW_A_LOCK_NAME, HW_A_REGION_NAME };

/** Flags what the pattern would pick as a filter. They last as long as the selection. */
HW_MUST_CHECK struct hw_error *hw_selection_match(struct hw_selection *selection,
						  enum hw_name_kind kind, const char *pattern,
						  const bool **ret);

/** Returns `ret`. */
static inline const struct hw_slice *hw_selection_copy(const struct hw_selection *selection,
						       size_t index, struct hw_slice *ret)
{
	const struct hw_slices *slices = &selection->profile->slices;
	size_t id = selection->is_cut ? selection->kept.at[index].id : index;
	if (id >= hw_slices_count(slices)) {
		id -= hw_slices_count(slices);
		slices = &selection->pieces;
	}
	hw_slices_copy(slices, id, ret)->task =
		selection->is_cut ? selection->kept.at[index].task : HW_NONE;
	if (selection->scales && selection->kept.at[index].scale) {
		const struct hw_weighting *scale =
			&selection->scales[selection->kept.at[index].scale - 1];
		ret->thread_ns *= scale->thread;
		ret->wall_ns *= scale->wall;
		ret->critical_ns = (float)(ret->critical_ns * scale->critical);
	}
	return ret;
}

/**
 * A slice that is cut to the selected time, but not yet tested by hw_selection_has. It lasts until
 * the end of the block.
 */
#define hw_selection_slice(selection, index) \
	hw_selection_copy(selection, index, &(struct hw_slice){0})

static inline bool hw_selection_has_task(const struct hw_selection *selection, uint32_t task)
{
	return !selection->asked_ancestor ||
	       (task != HW_NONE && selection->asked_ancestor[task] != HW_NONE);
}

static inline bool hw_selection_has_lock(const struct hw_selection *selection, uint32_t lock)
{
	return !selection->filters->locks.count ||
	       (lock != HW_NONE && selection->is_asked_lock[lock]);
}

/** The lock that the slice waited for, or HW_NONE. */
static inline uint32_t hw_slice_lock(const struct hw_profile *profile, const struct hw_slice *slice)
{
	return slice->lock_wait == HW_NONE ? HW_NONE
					   : profile->locks.waits.at[slice->lock_wait].lock;
}

/**
 * The instance that a slice is in, under a filter on regions or where it is split by them; else
 * HW_NONE.
 */
static inline uint32_t hw_selection_region(const struct hw_selection *selection,
					   const struct hw_slice *slice)
{
	if (slice->is_sum) { // Its region's first instance stands for them all.
		const struct hw_annotations *all = &selection->profile->annotations;
		uint32_t region = hw_circumstances_of(selection->profile, slice)->region;
		return selection->regions.changes && region != HW_NONE &&
				       all->regions.at[region].instances.count
			       ? all->regions.at[region].instances.at[0]
			       : HW_NONE;
	}
	return selection->regions.changes ? hw_region_at(&selection->regions, slice->thread,
							 hw_slice_time(slice), NULL)
					  : HW_NONE;
}

/** Where the slice was. A fault or a system call stops a thread at the very instruction. */
static inline uint32_t hw_selection_innermost(const struct hw_selection *selection,
					      const struct hw_slice *slice)
{
	bool stays = slice->in_system || selection->filters->no_skid_correction;
	return stays ? slice->node : selection->profile->calls.nodes.at[slice->node].corrected;
}

static inline bool hw_selection_has(const struct hw_selection *selection,
				    const struct hw_slice *slice)
{
	return selection->has_thread[slice->thread] &&
	       (selection->has_every_node ||
		selection->has_node[hw_selection_innermost(selection, slice)]) &&
	       hw_selection_has_lock(selection, hw_slice_lock(selection->profile, slice));
}

/** `node`, or under --merge-inlines the real call that holds it. HW_NONE stays so. */
static inline uint32_t hw_selection_shown_node(const struct hw_selection *selection, uint32_t node)
{
	const struct hw_node *nodes = selection->profile->calls.nodes.at;
	while (selection->filters->merge_inlines && node != HW_NONE && nodes[node].inlined)
		node = nodes[node].parent;
	return node;
}

static inline uint32_t hw_selection_caller(const struct hw_selection *selection, uint32_t node)
{
	return hw_selection_shown_node(selection, selection->profile->calls.nodes.at[node].parent);
}

/** The node whose own time the slice is. */
static inline uint32_t hw_selection_node(const struct hw_selection *selection,
					 const struct hw_slice *slice)
{
	uint32_t asker = selection->profile->calls.nodes.at[slice->node].asker;
	bool looks_through = slice->in_system && !selection->filters->system_frames;
	return hw_selection_shown_node(selection,
				       looks_through && asker != HW_NONE
					       ? asker
					       : hw_selection_innermost(selection, slice));
}

static inline uint32_t hw_selection_function(const struct hw_selection *selection, uint32_t node)
{
	return selection->shown_as[selection->profile->calls.nodes.at[node].function];
}

/** The name that the node's function is shown by. NULL for HW_NONE. */
static inline const char *hw_selection_name(const struct hw_selection *selection, uint32_t node)
{
	return node == HW_NONE ? NULL : selection->names[hw_selection_function(selection, node)];
}

/** Sorts slices, given by their indexes, by thread and then by the keys that they come with. */
void hw_selection_sort_by_thread(const struct hw_selection *selection, hw_keyed_ids *slices);
