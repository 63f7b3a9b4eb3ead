#include "profile/threads/thread_names.h"

#include "base/clock.h"
#include "base/text/strings.h"
#include "profile/model/annotations.h"
#include "profile/threads/pauses.h"
#include "profile/threads/processes.h"

struct namer {
	const struct hw_result *result;
	const struct hw_history *histories;
	struct hw_calls *calls;
	struct hw_arena *arena;
	struct hw_threads *threads;
};

struct election {
	uint32_t leader, last_entry, last_start;
	size_t lead;
};

/** Boyer and Moore's vote: it finds a majority in one pass. */
static void vote(struct election *election, struct hw_calls *calls, uint32_t stack)
{
	uint32_t entry = calls->nodes.at[calls->node_of_stack[stack]].entry;
	if (entry == HW_NONE)
		return;
	if (entry != election->last_entry)
		election->last_start = hw_calls_child(calls, calls->nodes.at[entry].parent,
						      calls->nodes.at[entry].function);
	election->last_entry = entry;
	uint32_t start = election->last_start;
	if (!election->lead)
		election->leader = start;
	election->lead += start == election->leader ? 1 : (size_t)-1;
}

/** The outermost function of the program's own on most of the thread's stacks. */
static uint32_t start_seen_on_stacks(const struct namer *namer, const struct hw_history *history)
{
	struct election election = {.leader = HW_NONE, .last_entry = HW_NONE};
	hw_vec_each(id, &history->catches)
		vote(&election, namer->calls, namer->result->catches.at[*id].stack);
	// A vote among this many comes out as one among millions would.
	enum { MOST_VOTES = 1 << 14 };
	for (size_t i = 0; i < history->samples.count; i += history->samples.count / MOST_VOTES + 1)
		vote(&election, namer->calls, history->samples.at[i].stack);
	return election.leader;
}

static uint64_t origin_of(const struct namer *namer, uint32_t id)
{
	const struct hw_thread_row *row = &namer->result->threads.at[id];
	return hw_pair(row->stack, row->location);
}

/** Its stacks begin with whichever region it works for. */
static bool is_openmp_worker(const struct namer *namer, uint32_t id)
{
	const struct hw_calls *calls = namer->calls;
	uint32_t location = namer->result->threads.at[id].location;
	if (location == HW_NONE)
		return false;
	uint32_t module = calls->functions.at[calls->function_of_location[location]].module;
	return hw_is_library_among(calls->modules.at[module].name,
				   calls->platform->openmp_libraries);
}

static void find_start_nodes(const struct namer *namer)
{
	struct hw_calls *calls = namer->calls;
	struct hw_map by_origin = {0};
	for (uint32_t id = 0; id < namer->threads->all.count; id++) {
		uint32_t start = namer->threads->all.at[id].start_node =
			start_seen_on_stacks(namer, &namer->histories[id]);
		if (start != HW_NONE)
			*hw_map_at(&by_origin, origin_of(namer, id)) = start;
	}
	for (uint32_t id = 0; id < namer->threads->all.count; id++) {
		uint32_t *start = &namer->threads->all.at[id].start_node;
		uint32_t location = namer->result->threads.at[id].location;
		if (location == HW_NONE)
			continue;
		if (*start == HW_NONE)
			*start = hw_map_get(&by_origin, origin_of(namer, id));
		if (is_openmp_worker(namer, id))
			*start = HW_NONE;
		// std::thread and its like give pthread_create a function of their own.
		uint32_t given = calls->function_of_location[location];
		if (!calls->functions.at[given].is_system)
			*start = hw_calls_child(
				calls, *start == HW_NONE ? HW_NONE : calls->nodes.at[*start].parent,
				given);
	}
	hw_map_deinit(&by_origin);
}

static bool is_main(const struct namer *namer, uint32_t id)
{
	const struct hw_thread *thread = &namer->threads->all.at[id];
	const struct hw_process *process = &namer->threads->processes.at[thread->process];
	return process->main_thread == id || process->pid == thread->tid;
}

static void sort_into_pools(const struct namer *namer)
{
	struct hw_interner keys = {0}, names = {0};
	HW_AUTO_FREE hw_ids numbered = {0}; // By name, so that no two threads get the same.
	for (uint32_t id = 0; id < namer->threads->all.count; id++) {
		struct hw_thread *thread = &namer->threads->all.at[id];
		bool main = is_main(namer, id);
		uint32_t function = main || thread->start_node == HW_NONE
					    ? HW_NONE
					    : namer->calls->nodes.at[thread->start_node].function;
		const char *name = main ? namer->threads->processes.at[thread->process].name
				   : function == HW_NONE
					   ? (is_openmp_worker(namer, id) ? "omp" : "thread")
					   : namer->calls->functions.at[function].name;
		HW_AUTO_FREE char *key = hw_format("%u %s", function, name);
		thread->pool = hw_intern(&keys, key);
		if (thread->pool == namer->threads->pools.count)
			hw_vec_push(&namer->threads->pools, name);
		if (main) {
			thread->name = name;
		} else if (!thread->name) {
			uint32_t name_id = hw_intern(&names, name);
			hw_vec_extend(&numbered, (size_t)name_id + 1, 0);
			thread->name = hw_arena_format(namer->arena, "%s-%u", name,
						       ++numbered.at[name_id]);
		}
	}
	hw_interner_deinit(&keys);
	hw_interner_deinit(&names);
}

/** The program's own call that led to pthread_create. An unrolled loop has it at two addresses. */
static uint64_t creation_site(const struct namer *namer, uint32_t id)
{
	const struct hw_calls *calls = namer->calls;
	uint32_t stack = namer->result->threads.at[id].stack;
	uint32_t asker =
		stack == HW_NONE ? HW_NONE : calls->nodes.at[calls->node_of_stack[stack]].asker;
	return asker == HW_NONE
		       ? UINT64_MAX
		       : hw_pair(calls->nodes.at[asker].function, calls->nodes.at[asker].line);
}

/**
 * A thread that is never joined may wake the one that waits for it, lose its CPU to that, and exit
 * only after the next has begun. So its last moments on a CPU do not count.
 */
static uint64_t done_at(const struct hw_history *history)
{
	uint64_t left_ns = HW_MIN(200 * HW_US, history->running_ns / 10), time = history->exited_at;
	for (size_t i = history->intervals.count; i-- > 0;) {
		const struct hw_interval *interval = &history->intervals.at[i];
		if (interval->state == HW_BLOCKED || hw_running_part(interval) >= left_ns)
			return HW_MIN(time, interval->end -
						    (interval->state == HW_BLOCKED ? 0 : left_ns));
		left_ns -= hw_running_part(interval);
	}
	return time;
}

static void sort_into_lanes(const struct namer *namer)
{
	struct hw_map sites = {0}, groups = {0};
	HW_AUTO_VEC(hw_keyed_ids) lanes_by_group = {0}; // Keyed by when each is free.
	uint32_t lane_count = 0;
	for (uint32_t id = 0; id < namer->threads->all.count; id++) {
		struct hw_thread *thread = &namer->threads->all.at[id];
		uint32_t site = hw_map_number(&sites, creation_site(namer, id));
		uint32_t group = hw_map_number(&groups, hw_pair(site, thread->pool));
		hw_vec_extend(&lanes_by_group, (size_t)group + 1, 0);
		hw_keyed_ids *lanes = &lanes_by_group.at[group];
		size_t lane = 0;
		while (lane < lanes->count && lanes->at[lane].key > thread->begin)
			lane++;
		if (lane == lanes->count)
			hw_vec_push(lanes, (struct hw_keyed_id){.id = lane_count++});
		thread->lane = lanes->at[lane].id;
		// A join can return before the thread's last record, and frees the lane no sooner.
		const struct hw_history *history = &namer->histories[id];
		lanes->at[lane].key = history->joined_at   ? history->joined_at
				      : history->exited_at ? done_at(history)
							   : UINT64_MAX;
	}
	hw_vec_each(lanes, &lanes_by_group)
		hw_vec_deinit(lanes);
	hw_map_deinit(&sites);
	hw_map_deinit(&groups);
}

/** The last name that a thread gives itself through an annotation stands above Python's, and that
 * above any other. */
static void take_given_names(const struct namer *namer)
{
	hw_vec_each(event, &namer->result->events)
		if (event->kind == HW_EVENT_PYTHON_NAME && event->text != HW_NONE &&
		    !is_main(namer, event->thread))
			namer->threads->all.at[event->thread].name =
				hw_result_text(namer->result, event->text);
	HW_AUTO_FREE uint64_t *named_at = hw_new_array(uint64_t, namer->threads->all.count);
	hw_vec_each(note, &namer->result->notes) {
		if (note->kind != HW_NOTE_THREAD_NAME || note->thread == HW_NONE ||
		    note->label == HW_NONE ||
		    namer->result->labels.at[note->label].name == HW_NONE ||
		    note->time < named_at[note->thread])
			continue;
		named_at[note->thread] = note->time;
		namer->threads->all.at[note->thread].name =
			hw_label_name(namer->calls, note->label);
	}
}

/** The kernel's other threads in a process sleep when they have no work, so they do not count. */
static void find_kernel_pollers(const struct namer *namer)
{
	for (uint32_t id = 0; id < namer->threads->all.count; id++) {
		struct hw_thread *thread = &namer->threads->all.at[id];
		thread->only_polls =
			thread->name && thread->start_node == HW_NONE &&
			namer->calls->platform->polling_thread &&
			hw_starts_with(thread->name, namer->calls->platform->polling_thread);
	}
}

void hw_list_threads(const struct hw_input *input, const struct hw_histories *histories,
		     struct hw_stores stores, struct hw_threads *ret)
{
	*ret = (struct hw_threads){0};
	for (size_t id = 0; id < histories->count; id++) {
		const struct hw_thread_row *row = &input->result->threads.at[id];
		hw_vec_push(&ret->all, (struct hw_thread){.begin = histories->of[id].begin,
							  .end = histories->of[id].end,
							  .tid = row->tid,
							  .process = row->process,
							  .creator = row->creator,
							  .forked_at = HW_NONE,
							  .switches = histories->of[id].switches});
	}
	hw_find_pauses(input, stores, ret);
	struct namer namer = {input->result, histories->of, stores.calls, stores.arena, ret};
	hw_list_processes(input->result, stores.arena, ret);
	find_start_nodes(&namer);
	find_kernel_pollers(&namer);
	sort_into_pools(&namer);
	sort_into_lanes(&namer);
	take_given_names(&namer);
}
