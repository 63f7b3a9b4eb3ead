#include "profile/annotations.h"

#include "base/buffer.h"

void hw_annotations_deinit(struct hw_annotations *annotations)
{
	hw_vec_each(changes, &annotations->changes)
		hw_vec_deinit(changes);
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

uint64_t *hw_measure_cover(const struct hw_annotations *all)
{
	HW_AUTO_FREE hw_keyed_ids by_begin = {0};
	for (uint32_t id = 0; id < all->tasks.count; id++)
		if (all->tasks.at[id].parent != HW_NONE && all->tasks.at[id].node != HW_NONE)
			hw_vec_push(&by_begin, (struct hw_keyed_id){all->tasks.at[id].begin, id});
	hw_sort_by_key(&by_begin);
	uint64_t *covered_ns = hw_new_array(uint64_t, all->tasks.count);
	HW_AUTO_FREE uint64_t *covered_until = hw_new_array(uint64_t, all->tasks.count);
	hw_vec_each(item, &by_begin) {
		const struct hw_task *child = &all->tasks.at[item->id];
		uint32_t parent = child->parent;
		while (parent != HW_NONE && all->tasks.at[parent].kind == HW_TASK_GROUP)
			parent = all->tasks.at[parent].parent;
		if (parent == HW_NONE)
			continue;
		uint64_t begin = HW_MAX(HW_MAX(child->begin, all->tasks.at[parent].begin),
					covered_until[parent]);
		uint64_t end = HW_MIN(child->end, all->tasks.at[parent].end);
		if (begin < end) {
			covered_ns[parent] += end - begin;
			covered_until[parent] = end;
		}
	}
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
