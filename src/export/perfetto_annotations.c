#include "export/perfetto_annotations.h"

#include "analysis/table/metadata.h"
#include "analysis/views/marks.h"
#include "analysis/views/region_sums.h"
#include "profile/model/annotations.h"
#include "profile/select/selection_time.h"

static void set_metadata(struct hw_perfetto_trace *trace, enum hw_metadata_owner kind,
			 uint32_t owner)
{
	HW_AUTO_FREE hw_metadata entries = {0};
	hw_metadata_of(trace->profile, kind, owner, &entries);
	hw_bar_set_metadata(&trace->tracks, &entries);
}

/** `note`, which may be empty, keeps equal names apart. */
static uint32_t under_process(struct hw_perfetto_trace *trace, uint32_t thread,
			      enum hw_track_kind kind, const char *name, const char *note)
{
	HW_AUTO_FREE char *whole = *note ? hw_format("%s (%s)", name, note) : hw_strdup(name);
	return hw_track_named(&trace->tracks,
			      trace->process_tracks[trace->profile->threads.at[thread].process],
			      kind, whole);
}

static uint32_t add_task(struct hw_perfetto_trace *trace, uint32_t id, const char *path,
			 uint32_t number)
{
	const struct hw_task *task = &trace->profile->annotations.tasks.at[id];
	const struct hw_task_node *node = &trace->profile->annotations.nodes.at[task->node];
	uint32_t track = trace->thread_tracks[task->thread];
	if (task->kind == HW_TASK_OVERLAPPED)
		track = hw_track_named(&trace->tracks, track, HW_TRACK_FLAT, "overlapped tasks");
	uint32_t bar =
		hw_bar_add(&trace->tracks, track, "task", node->name, task->begin, task->end);
	hw_bar_set_text(&trace->tracks, "path", path);
	hw_bar_set_text(&trace->tracks, "domain", node->domain);
	hw_bar_set_number(&trace->tracks, "instance", number);
	if (task->is_open)
		hw_bar_set_number(&trace->tracks, "unfinished", true);
	set_metadata(trace, HW_OF_TASK, id);
	return bar;
}

static bool lies_under(const struct hw_task *child, const struct hw_task *parent)
{
	return child->kind != HW_TASK_OVERLAPPED && parent->kind == HW_TASK_NESTED &&
	       child->thread == parent->thread && child->end <= parent->end;
}

static void add_tasks(struct hw_perfetto_trace *trace)
{
	const struct hw_annotations *all = &trace->profile->annotations;
	HW_AUTO_FREE uint32_t *numbers = hw_number_tasks(all);
	HW_AUTO_FREE uint32_t *bars = hw_new_ids(all->tasks.count);
	HW_AUTO_FREE char **paths = hw_new_array(char *, all->nodes.count);
	for (uint32_t id = 0; id < all->tasks.count; id++) {
		const struct hw_task *task = &all->tasks.at[id];
		if (task->node == HW_NONE || !hw_selection_has_task(trace->selection, id) ||
		    !hw_selection_touches(trace->selection, task->thread, task->begin, task->end))
			continue;
		if (!paths[task->node])
			paths[task->node] = hw_task_path(all, task->node);
		bars[id] = add_task(trace, id, paths[task->node], numbers[id]);
	}
	for (uint32_t id = 0; id < all->tasks.count; id++) {
		uint32_t parent = all->tasks.at[id].parent;
		if (bars[id] != HW_NONE && parent != HW_NONE && bars[parent] != HW_NONE &&
		    !lies_under(&all->tasks.at[id], &all->tasks.at[parent]))
			hw_arrow_add(&trace->tracks,
				     (struct hw_arrow){bars[parent], .to = bars[id]});
	}
	for (size_t node = 0; node < all->nodes.count; node++)
		free(paths[node]);
}

static void add_instance(struct hw_perfetto_trace *trace, uint32_t id)
{
	const struct hw_annotations *all = &trace->profile->annotations;
	const struct hw_region_instance *instance = &all->region_instances.at[id];
	const struct hw_region *region = &all->regions.at[instance->region];
	struct hw_tracks *tracks = &trace->tracks;
	hw_bar_add(tracks,
		   under_process(trace, instance->thread, HW_TRACK_FLAT, region->name,
				 hw_region_kind_name(region->kind)),
		   "region", region->name, instance->begin, instance->end);
	hw_bar_set_text(tracks, "domain", region->domain);
	hw_bar_set_number(tracks, "instance", instance->number);
	if (instance->is_outlier)
		hw_bar_set_number(tracks, "outlier", true);
	if (instance->part_count)
		hw_bar_set_number(tracks, "imbalance_ns", (uint64_t)hw_imbalance_ns(instance));
	if (instance->slowest_thread != HW_NONE)
		hw_bar_set_text(tracks, "slowest_thread",
				trace->profile->threads.at[instance->slowest_thread].name);
	set_metadata(trace, HW_OF_REGION_INSTANCE, id);
	for (uint32_t i = 0; i < instance->part_count; i++) {
		const struct hw_region_part *part = &all->region_parts.at[instance->first_part + i];
		if (!trace->selection->has_thread[part->thread])
			continue;
		hw_bar_add(tracks,
			   hw_track_named(&trace->tracks, trace->thread_tracks[part->thread],
					  HW_TRACK_NESTED, "regions"),
			   "region_part", region->name, part->begin, part->end);
		hw_bar_set_number(tracks, "instance", instance->number);
	}
}

static void add_markers(struct hw_perfetto_trace *trace)
{
	const struct hw_annotations *all = &trace->profile->annotations;
	for (uint32_t id = 0; id < all->markers.count; id++) {
		const struct hw_marker *marker = &all->markers.at[id];
		if (!hw_is_marker_selected(trace->selection, marker))
			continue;
		uint32_t parent =
			marker->thread == HW_NONE ? HW_NONE : trace->thread_tracks[marker->thread];
		hw_bar_add(&trace->tracks,
			   hw_track_named(&trace->tracks, parent, HW_TRACK_NESTED, "marks"), "mark",
			   marker->name, marker->begin, marker->end);
		hw_bar_set_text(&trace->tracks, "domain", marker->domain);
		set_metadata(trace, HW_OF_MARKER, id);
	}
}

static void add_counters(struct hw_perfetto_trace *trace)
{
	const struct hw_profile *profile = trace->profile;
	hw_vec_each(value, &profile->annotations.counter_values)
		if (hw_is_counter_selected(trace->selection, value))
			hw_track_set_value(
				&trace->tracks,
				under_process(trace, value->thread, HW_TRACK_COUNTER,
					      hw_label_name(&profile->calls, value->label),
					      hw_label_domain(&profile->calls, value->label)),
				value->time, value->value);
}

void hw_trace_add_annotations(struct hw_perfetto_trace *trace)
{
	const struct hw_annotations *all = &trace->profile->annotations;
	add_tasks(trace);
	for (uint32_t id = 0; id < all->region_instances.count; id++)
		if (hw_is_instance_selected(trace->selection, &all->region_instances.at[id]))
			add_instance(trace, id);
	add_markers(trace);
	add_counters(trace);
}
