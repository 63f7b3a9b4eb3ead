#include "profile/model/annotations.h"

#include "base/buffer.h"
#include "base/text/strings.h"

void hw_annotations_deinit(struct hw_annotations *annotations)
{
	hw_vec_each(changes, &annotations->changes)
		hw_task_changes_deinit(changes);
	hw_vec_each(region, &annotations->regions)
		hw_vec_deinit(&region->instances);
	hw_vec_deinit(&annotations->tasks);
	hw_vec_deinit(&annotations->nodes);
	hw_vec_deinit(&annotations->changes);
	hw_vec_deinit(&annotations->regions);
	hw_vec_deinit(&annotations->region_instances);
	hw_vec_deinit(&annotations->region_parts);
	hw_vec_deinit(&annotations->markers);
	hw_vec_deinit(&annotations->counter_values);
	hw_vec_deinit(&annotations->metadata);
}

uint32_t *hw_number_tasks(const struct hw_annotations *annotations)
{
	HW_AUTO_FREE hw_keyed_ids by_begin = {0};
	for (uint32_t id = 0; id < annotations->tasks.count; id++)
		if (annotations->tasks.at[id].node != HW_NONE)
			hw_vec_push(&by_begin,
				    (struct hw_keyed_id){annotations->tasks.at[id].begin, id});
	hw_sort_by_key(&by_begin);
	HW_AUTO_FREE uint32_t *counts = hw_new_array(uint32_t, annotations->nodes.count);
	uint32_t *numbers = hw_new_array(uint32_t, annotations->tasks.count);
	hw_vec_each(item, &by_begin)
		numbers[item->id] = ++counts[annotations->tasks.at[item->id].node];
	return numbers;
}

/** The task whose time it covers, or HW_NONE. */
static uint32_t covered_by(const struct hw_annotations *all, uint32_t child)
{
	hw_read_ahead(&all->tasks.at[child]);
	uint32_t parent =
		all->tasks.at[child].node == HW_NONE ? HW_NONE : all->tasks.at[child].parent;
	while (parent != HW_NONE && all->tasks.at[parent].kind == HW_TASK_GROUP)
		parent = all->tasks.at[parent].parent;
	return parent;
}

/** Returns how much of the parent the child covers after `*until`, which it raises. */
static uint64_t cover(const struct hw_task *parent, const struct hw_task *child, uint64_t *until)
{
	uint64_t begin = HW_MAX(HW_MAX(child->begin, parent->begin), *until);
	uint64_t end = HW_MIN(child->end, parent->end);
	*until = begin < end ? end : *until;
	return begin < end ? end - begin : 0;
}

/** By task: whether any of its children begins before the last has ended. The caller frees it. */
static bool *find_overlaps(const struct hw_annotations *all)
{
	HW_AUTO_FREE uint32_t *last_child = hw_new_array(uint32_t, all->tasks.count); // Plus one.
	bool *has_overlaps = hw_new_array(bool, all->tasks.count);
	for (uint32_t id = 0; id < all->tasks.count; id++) {
		uint32_t parent = covered_by(all, id);
		if (parent == HW_NONE)
			continue;
		if (last_child[parent] &&
		    all->tasks.at[id].begin < all->tasks.at[last_child[parent] - 1].end)
			has_overlaps[parent] = true;
		last_child[parent] = id + 1;
	}
	return has_overlaps;
}

void hw_visit_tasks(const struct hw_annotations *all, struct hw_task_visitor visitor)
{
	const struct hw_task *tasks = all->tasks.at;
	// Children mostly follow one another. Only those of other parents need sorting.
	HW_AUTO_FREE bool *has_overlaps = find_overlaps(all);
	HW_AUTO_FREE hw_keyed_ids order = {0};
	for (uint32_t id = 0; id < all->tasks.count; id++) {
		if (visitor.task)
			visitor.task(visitor.context, id);
		uint32_t parent = covered_by(all, id);
		if (parent != HW_NONE && has_overlaps[parent])
			hw_vec_push(&order, (struct hw_keyed_id){tasks[id].begin, id});
		else if (parent != HW_NONE)
			visitor.cover(visitor.context, parent,
				      cover(&tasks[parent], &tasks[id], &(uint64_t){0}));
	}
	hw_sort_by_key(&order);
	hw_vec_each(item, &order)
		item->key = covered_by(all, item->id);
	hw_sort_by_key(&order);
	for (size_t i = 0; i < order.count;) {
		uint32_t parent = (uint32_t)order.at[i].key;
		for (uint64_t until = 0; i < order.count && order.at[i].key == parent; i++)
			visitor.cover(visitor.context, parent,
				      cover(&tasks[parent], &tasks[order.at[i].id], &until));
	}
}

static void add_cover(void *covered_ns, uint32_t task, uint64_t ns)
{
	((uint64_t *)covered_ns)[task] += ns;
}

uint64_t *hw_measure_cover(const struct hw_annotations *all)
{
	uint64_t *covered_ns = hw_new_array(uint64_t, all->tasks.count);
	hw_visit_tasks(all, (struct hw_task_visitor){NULL, add_cover, covered_ns});
	return covered_ns;
}

char *hw_task_path(const struct hw_annotations *annotations, uint32_t node)
{
	HW_AUTO_FREE hw_texts names = {0};
	for (; node != HW_NONE; node = annotations->nodes.at[node].parent)
		hw_vec_push(&names, annotations->nodes.at[node].name);
	HW_AUTO_FREE hw_buffer path = {0};
	for (size_t i = names.count; i-- > 0;)
		hw_buffer_printf(&path, "%s%s", names.at[i], i ? "/" : "");
	return hw_strdup(hw_buffer_text(&path));
}

const char *hw_label_name(const struct hw_calls *calls, uint32_t label)
{
	const struct hw_label_row *row = label == HW_NONE ? NULL : &calls->result->labels.at[label];
	if (row && row->function != HW_NONE)
		return calls->functions.at[calls->function_of_location[row->function]].name;
	return row && row->name != HW_NONE ? hw_result_text(calls->result, row->name) : "(unnamed)";
}

const char *hw_label_domain(const struct hw_calls *calls, uint32_t label)
{
	return label == HW_NONE
		       ? ""
		       : hw_result_text(calls->result, calls->result->labels.at[label].domain);
}

const struct hw_frame_row *hw_label_site(const struct hw_calls *calls, uint32_t label)
{
	const struct hw_result *result = calls->result;
	uint32_t site = label == HW_NONE ? HW_NONE : result->labels.at[label].site;
	if (site == HW_NONE)
		return NULL;
	const struct hw_frame_row *frame = &result->frames.at[calls->first_frame_of_location[site]];
	while (frame != hw_vec_last(&result->frames) && frame[1].location == site &&
	       hw_equal(hw_base_name(hw_result_text(result, frame->file)), "hotwait.h"))
		frame++;
	return frame;
}
