#include "record/linux/timer/proc_poller_maps.h"

#include "record/linux/proc.h"
#include "wire/linux/timer.h"

static struct hw_known_maps *known_of(struct hw_poller_maps *maps, uint32_t pid)
{
	uint32_t index = hw_map_number(&maps->by_pid, pid);
	hw_vec_extend(&maps->processes, (size_t)index + 1, 0);
	return &maps->processes.at[index];
}

void hw_poller_maps_forget(struct hw_poller_maps *maps, uint32_t pid, uint64_t time)
{
	struct hw_known_maps *known = known_of(maps, pid);
	hw_space_deinit(&known->space);
	*known = (struct hw_known_maps){.since = time};
}

void hw_poller_maps_expect(struct hw_poller_maps *maps, uint32_t pid, uint64_t runtime_addr)
{
	struct hw_known_maps *known = known_of(maps, pid);
	if (!hw_space_find(&known->space, runtime_addr))
		known->code_size = 0;
}

/** Of the mappings in the batch from `first` on. */
static void keep_new(struct hw_poller_maps *maps, uint32_t pid, size_t first,
		     struct hw_batch *batch)
{
	struct hw_known_maps *known = known_of(maps, pid);
	size_t kept = first;
	for (size_t i = first; i < batch->seen.count; i++) {
		struct hw_observation seen = batch->seen.at[i];
		const struct hw_seen_mapping *found = seen.mapping;
		struct hw_mapping mapping = {
			.start = found->start,
			.end = found->start + found->size,
			.bias = hw_id_key((uint32_t)found->inode, found->file_offset)};
		const struct hw_mapping *old = hw_space_find(&known->space, mapping.start);
		if (mapping.end <= mapping.start ||
		    (old && old->start == mapping.start && old->end == mapping.end &&
		     old->bias == mapping.bias))
			continue;
		hw_space_map(&known->space, &mapping);
		seen.time = HW_MAX(known->since, maps->not_before);
		seen.pid = seen.tid = pid;
		batch->seen.at[kept++] = seen;
	}
	batch->seen.count = kept;
}

void hw_poller_maps_take(struct hw_poller_maps *maps, const struct hw_observation *seen,
			 struct hw_batch *batch)
{
	size_t first = batch->seen.count;
	hw_proc_parse_mappings(seen->pid, seen->note->bytes, seen->note->event.count, batch);
	keep_new(maps, seen->pid, first, batch);
}

void hw_poller_maps_check(struct hw_poller_maps *maps, uint32_t pid, uint32_t tid,
			  const char *status, struct hw_batch *batch)
{
	struct hw_known_maps *known = known_of(maps, pid);
	uint64_t code_size = hw_pair((uint32_t)hw_status_number(status, "\nVmExe:"),
				     (uint32_t)hw_status_number(status, "\nVmLib:"));
	if (code_size == known->code_size)
		return;
	known->code_size = code_size;
	size_t first = batch->seen.count;
	hw_proc_take_mappings(tid, batch); // The main thread may have exited.
	keep_new(maps, pid, first, batch);
}

void hw_poller_maps_deinit(struct hw_poller_maps *maps)
{
	hw_vec_each(known, &maps->processes)
		hw_space_deinit(&known->space);
	hw_vec_deinit(&maps->processes);
	hw_map_deinit(&maps->by_pid);
}
