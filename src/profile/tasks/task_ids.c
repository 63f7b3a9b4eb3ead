#include "profile/tasks/task_ids.h"

void hw_task_ids_add(struct hw_task_ids *ids, uint64_t key, uint64_t time, uint32_t target)
{
	hw_vec_push(&ids->sorted, (struct hw_keyed_id){time, (uint32_t)ids->uses.count});
	hw_vec_push(&ids->uses, (struct hw_id_use){key, time, target});
}

void hw_task_ids_sort(struct hw_task_ids *ids)
{
	hw_sort_by_key(&ids->sorted);
	hw_vec_each(item, &ids->sorted)
		item->key = ids->uses.at[item->id].key;
	hw_sort_by_key(&ids->sorted);
}

uint32_t hw_task_ids_find(const struct hw_task_ids *ids, uint64_t key, uint64_t time)
{
	size_t first = key ? hw_vec_rank(&ids->sorted, key, key - 1) : 0,
	       end = hw_vec_rank(&ids->sorted, key, key);
	size_t next = first;
	for (size_t high = end; next < high;) {
		size_t middle = next + (high - next) / 2;
		if (ids->uses.at[ids->sorted.at[middle].id].time <= time)
			next = middle + 1;
		else
			high = middle;
	}
	uint32_t before =
		next > first ? ids->uses.at[ids->sorted.at[next - 1].id].target : HW_NO_SUCH_ID;
	// A relation may come before even the id's creation.
	if (next == first && next < end &&
	    ids->uses.at[ids->sorted.at[next].id].target == HW_NO_SUCH_ID)
		next++;
	return before != HW_NO_SUCH_ID || next == end
		       ? before
		       : ids->uses.at[ids->sorted.at[next].id].target;
}

void hw_task_ids_deinit(struct hw_task_ids *ids)
{
	hw_vec_deinit(&ids->uses);
	hw_vec_deinit(&ids->sorted);
}
