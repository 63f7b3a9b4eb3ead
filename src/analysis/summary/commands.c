#include "analysis/summary/commands.h"

#include "profile/model/command_words.h"

/** A process with this share gets a row to itself, or with those that have the same command. */
#define OWN_ROW 0.1
#define LEAST_ROW 0.03
#define NEARLY_ALL 0.95
enum { MOST_ROWS = 4 };

static int largest_first(const void *a, const void *b)
{
	const struct hw_command_row *left = a, *right = b;
	int order = HW_COMPARE(right->wall_ns, left->wall_ns);
	return order ? order : HW_COMPARE(left->process, right->process);
}

static void group(const struct hw_profile *profile, const hw_command_rows *each, double wall_ns,
		  struct hw_arena *arena, hw_command_rows *ret)
{
	hw_cleanup(hw_interner_deinit) struct hw_interner keys = {0};
	hw_cleanup(hw_interner_deinit) struct hw_interner briefs = {0};
	hw_cleanup(hw_map_deinit) struct hw_map apart = {0};
	hw_vec_each(one, each) {
		if (one->wall_ns <= 0)
			break;
		const struct hw_process *process = &profile->processes.at[one->process];
		const char *brief = hw_brief_process(process, arena);
		bool is_apart = process->title || one->wall_ns >= OWN_ROW * wall_ns;
		// The largest come first, so a small one can still join one with its very command.
		bool has_own_row =
			is_apart || hw_map_get(&apart, hw_intern(&briefs, brief)) != HW_NONE;
		if (is_apart)
			hw_map_number(&apart, hw_intern(&briefs, brief));
		uint32_t id = hw_intern(&keys, has_own_row ? brief : process->name);
		if (id == ret->count)
			hw_vec_push(ret, (struct hw_command_row){brief, .process = one->process});
		struct hw_command_row *row = &ret->at[id];
		row->text = strcmp(row->text, brief) == 0 ? brief : process->name;
		row->count++;
		row->wall_ns += one->wall_ns;
		row->critical_ns += one->critical_ns;
		row->alone_ns += one->alone_ns;
	}
	hw_vec_sort(ret, largest_first);
}

void hw_find_commands(const struct hw_tally *functions, const double *alone_ns,
		      struct hw_arena *arena, hw_command_rows *ret)
{
	const struct hw_profile *profile = functions->query.selection->profile;
	if (profile->processes.count < 2 || profile->rank_count)
		return;
	HW_AUTO_FREE hw_command_rows each = {0};
	for (uint32_t id = 0; id < profile->processes.count; id++)
		hw_vec_push(&each,
			    (struct hw_command_row){.process = id, .alone_ns = alone_ns[id]});
	hw_vec_each(bucket, &functions->buckets) {
		struct hw_command_row *row = &each.at[profile->threads.at[bucket->thread].process];
		row->wall_ns += bucket->times.wall_ns;
		row->critical_ns += bucket->times.critical_ns;
	}
	hw_vec_sort(&each, largest_first);
	group(profile, &each, functions->wall_ns, arena, ret);
	// One compiler may be nearly all of a build, and its file is still the answer.
	const struct hw_process *top = &profile->processes.at[each.at[0].process];
	if (ret->count && ret->at[0].wall_ns >= NEARLY_ALL * functions->wall_ns &&
	    (top->parent == HW_NONE || !hw_source_argument(top, arena)))
		ret->count = 0;
	ret->count = HW_MIN(ret->count, MOST_ROWS);
	while (ret->count > 1 && hw_vec_last(ret)->wall_ns < LEAST_ROW * functions->wall_ns)
		ret->count--;
}
