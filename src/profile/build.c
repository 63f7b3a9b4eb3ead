#include "profile/model/profile.h"

#include "base/clock.h"
#include "base/text/strings.h"
#include "base/workers.h"
#include "profile/sync/syncs.h"
#include "profile/tasks/task_pairing.h"
#include "profile/threads/crashes.h"
#include "profile/weigh/wait_edges.h"
#include "profile/weigh/wait_weights.h"

#include <inttypes.h>

uint64_t hw_find_period_ns(const struct hw_result *result)
{
	uint64_t period_ns = hw_result_number(result, HW_FACT_PERIOD),
		 rate = hw_result_number(result, HW_FACT_RATE);
	period_ns = period_ns || !rate ? period_ns : HW_SECOND / rate;
	return period_ns >= HW_US && period_ns <= HW_SECOND ? period_ns : HW_MS;
}

static void count_working(struct hw_profile *profile, const struct hw_history *histories)
{
	HW_AUTO_FREE hw_spans stretches = {0};
	for (size_t id = 0; id < profile->threads.count; id++) {
		hw_vec_each(interval, &histories[id].intervals) {
			if (interval->state == HW_BLOCKED || interval->polls)
				continue;
			hw_each_overlap(piece, profile->threads.at[id].active, interval->begin,
					interval->end) {
				if (stretches.count && hw_vec_last(&stretches)->end == piece.begin)
					hw_vec_last(&stretches)->end = piece.end;
				else
					hw_vec_push(&stretches,
						    (struct hw_span){piece.begin, piece.end});
			}
		}
	}
	hw_working_init(&profile->working, &stretches, profile->elapsed_ns);
}

static void find_waits(struct hw_profile *profile, struct hw_history *histories)
{
	struct hw_syncs syncs;
	hw_read_syncs(&syncs, profile, histories);
	hw_find_wakers(&syncs);
	hw_split_at_spinning(&syncs);
	hw_split_at_mpi_polling(profile, histories);
	hw_list_waits(&syncs);
	hw_name_locks(&syncs);
	hw_find_deadlocks(&syncs);
	hw_find_regions(&syncs);
	hw_syncs_deinit(&syncs);
}

/** Tasks are put together beside the rest. Neither side touches what the other changes. */
struct building {
	struct hw_profile *profile;
	struct hw_history *histories;
	struct hw_misuse misuse;
	hw_ids loose_metadata;
};

static void follow_threads(void *context)
{
	const struct building *building = context;
	struct hw_profile *profile = building->profile;
	hw_trace_threads(profile, building->histories);
	hw_fit_to_scheduler(profile, building->histories);
	hw_find_pauses(profile);
	hw_judge_recording(profile, building->histories);
	hw_name_threads(profile, building->histories);
}

static void pair_tasks(void *context)
{
	struct building *building = context;
	hw_pair_tasks(&building->profile->result, &building->profile->annotations,
		      &building->misuse, &building->loose_metadata);
}

static void weigh(void *context)
{
	const struct building *building = context;
	struct hw_profile *profile = building->profile;
	count_working(profile, building->histories);
	hw_weigh_work(profile, building->histories);
	hw_find_brief_spins(profile);
	HW_AUTO_FREE struct hw_activity *activities =
		hw_new_array(struct hw_activity, profile->threads.count);
	for (size_t id = 0; id < profile->threads.count; id++) {
		const struct hw_history *history = &building->histories[id];
		activities[id] = (struct hw_activity){history->intervals, history->first_wait,
						      history->wait_count, history->exited_at};
	}
	hw_build_wait_graph(profile, activities);
	hw_weigh_waits(profile);
	hw_continue_forked_stacks(profile);
}

static void grow_task_tree(void *context)
{
	struct building *building = context;
	hw_grow_task_tree(building->profile, &building->misuse);
}

struct hw_profile *hw_profile_create(struct hw_result *result)
{
	struct hw_profile *profile = hw_new(struct hw_profile);
	profile->result = *result;
	*result = (struct hw_result){0};
	profile->elapsed_ns = hw_result_number(&profile->result, HW_FACT_RECORDED_UNTIL);
	profile->period_ns = hw_find_period_ns(&profile->result);
	hw_warning_list_init(&profile->warnings, &profile->result);
	hw_result_spell_out_repeats(&profile->result);
	hw_calls_init(&profile->calls, &profile->result);
	hw_vec_each(loss, &profile->result.losses)
		profile->lost += loss->count;

	size_t count = profile->result.threads.count;
	HW_AUTO_FREE struct hw_history *histories = hw_new_array(struct hw_history, count);
	struct building building = {.profile = profile, .histories = histories};
	hw_work_on_both(follow_threads, pair_tasks, &building);
	hw_read_notes(profile, &building.loose_metadata);
	hw_vec_deinit(&building.loose_metadata);
	hw_report_crashes(profile, histories);
	find_waits(profile, histories);
	hw_judge_sampling(profile, histories);
	hw_work_on_both(weigh, grow_task_tree, &building);
	hw_misuse_report(&building.misuse, profile);
	for (struct hw_history *history = histories; history < histories + count; history++) {
		hw_vec_deinit(&history->intervals);
		hw_vec_deinit(&history->readings);
		hw_vec_deinit(&history->catches);
		hw_vec_deinit(&history->joins);
		hw_vec_deinit(&history->steals);
		hw_vec_deinit(&history->mpi_polls);
	}
	return profile;
}

void hw_profile_destroy(struct hw_profile *profile)
{
	if (!profile)
		return;
	hw_calls_deinit(&profile->calls);
	hw_working_deinit(&profile->working);
	hw_vec_deinit(&profile->processes);
	hw_annotations_deinit(&profile->annotations);
	hw_locks_deinit(&profile->locks);
	hw_warning_list_deinit(&profile->warnings);
	hw_wait_graph_deinit(&profile->wait_graph);
	hw_vec_deinit(&profile->critical_path);
	hw_vec_each(thread, &profile->threads)
		hw_vec_deinit(thread->active);
	hw_vec_deinit(&profile->recorded);
	hw_vec_deinit(&profile->threads);
	hw_vec_deinit(&profile->pools);
	hw_vec_deinit(&profile->waits);
	hw_slices_deinit(&profile->slices);
	hw_arena_deinit(&profile->arena);
	hw_result_deinit(&profile->result);
	free(profile);
}

const char *hw_process_title(const struct hw_process *process, struct hw_arena *arena)
{
	return process->rank == HW_NONE
		       ? process->name
		       : hw_arena_format(arena, "%s (rank %u)", process->name, process->rank);
}

char *hw_node_address(const struct hw_profile *profile, uint32_t node)
{
	const struct hw_location_row *at =
		&profile->result.locations.at[profile->calls.nodes.at[node].location];
	return hw_format("%s+0x%" PRIx64,
			 profile->calls.modules.at[HW_PSEUDO_COUNT + at->module].name,
			 at->elf_addr);
}

char *hw_node_place(const struct hw_profile *profile, uint32_t id)
{
	const struct hw_node *node = &profile->calls.nodes.at[id];
	const struct hw_function *function = hw_function_at(profile, id);
	if (node->line)
		return hw_format("%s %s:%u", function->name,
				 hw_base_name(hw_result_text(&profile->result, node->file)),
				 node->line);
	if (node->location == HW_NONE)
		return hw_strdup(function->name);
	HW_AUTO_FREE char *address = hw_node_address(profile, id);
	return function->is_nameless ? hw_move(address)
				     : hw_format("%s %s", function->name, address);
}

char *hw_line_place(const struct hw_profile *profile, uint32_t function, uint32_t file,
		    uint32_t line)
{
	const struct hw_function *shown = &profile->calls.functions.at[function];
	return line ? hw_format("%s (%s:%u)", shown->name,
				hw_base_name(hw_result_text(&profile->result, file)), line)
		    : hw_format("%s (%s)", shown->name, hw_module_of(profile, function)->name);
}
