#include "analysis/sums/tally.h"
#include "profile/model/command_words.h"

static bool process_of(void *context, const struct hw_bucket *bucket, hw_ids *keys)
{
	const struct hw_profile *profile = context;
	hw_vec_push(keys, profile->threads.at[bucket->thread].process);
	return true;
}

/** By process. */
static struct hw_span *find_lives(const struct hw_profile *profile)
{
	struct hw_span *lives = hw_new_array(struct hw_span, profile->processes.count);
	hw_vec_each(thread, &profile->threads) {
		struct hw_span *life = &lives[thread->process];
		life->begin = life->end ? HW_MIN(life->begin, thread->begin) : thread->begin;
		life->end = HW_MAX(life->end, thread->end);
	}
	return lives;
}

static void fill(const struct hw_query *query, struct hw_table *table)
{
	const struct hw_profile *profile = query->selection->profile;
	HW_AUTO_FREE struct hw_span *lives = find_lives(profile);
	hw_cleanup(hw_tally_deinit) struct hw_tally tally;
	hw_tally_init(&tally, query, process_of, (void *)profile);
	hw_vec_each(row, &tally.rows) {
		const struct hw_process *process = &profile->processes.at[row->key];
		hw_tally_emit(&tally, row, HW_NONE, table);
		if (process->parent != HW_NONE)
			hw_table_set_number(table, HW_COLUMN_PARENT_PID,
					    profile->processes.at[process->parent].pid);
		hw_table_set_text(table, HW_COLUMN_COMMAND_LINE, hw_process_command(process));
		hw_table_set_text(table, HW_COLUMN_BRIEF_COMMAND,
				  hw_brief_process(process, &table->arena));
		hw_table_set_text(table, HW_COLUMN_ARGUMENTS, process->arguments);
		hw_table_set_time(table, HW_COLUMN_BEGIN, (double)lives[row->key].begin);
		hw_table_set_time(table, HW_COLUMN_END, (double)lives[row->key].end);
		if (process->exit_status != HW_NONE)
			hw_table_set_number(table, HW_COLUMN_EXIT_STATUS, process->exit_status);
	}
}

const struct hw_view hw_processes_view = {
	.name = "processes",
	.row_meaning = "a process, with what it was asked to do",
	.example = "--sort critical",
	.columns = HW_COLUMN_LIST(HW_COLUMN_PROCESS, HW_COLUMN_PID, HW_COLUMN_PARENT_PID,
				  HW_COLUMN_COMMAND_LINE, HW_COLUMN_BEGIN, HW_COLUMN_END,
				  HW_COLUMN_EXIT_STATUS, HW_COLUMN_WALL, HW_COLUMN_CRITICAL,
				  HW_COLUMN_CPU, HW_COLUMN_WAIT, HW_COLUMN_READY, HW_COLUMN_THREADS,
				  HW_COLUMN_RANK, HW_COLUMN_BRIEF_COMMAND, HW_COLUMN_ARGUMENTS),
	.text_columns = HW_COLUMN_LIST(HW_COLUMN_WALL, HW_COLUMN_BRIEF_COMMAND, HW_COLUMN_PID,
				       HW_COLUMN_CRITICAL, HW_COLUMN_CPU, HW_COLUMN_WAIT,
				       HW_COLUMN_BEGIN, HW_COLUMN_END, HW_COLUMN_EXIT_STATUS),
	.sort = HW_COLUMN_WALL,
	.tie_breaker = HW_COLUMN_BEGIN,
	.own_keys = 1U << HW_BY_PROCESS | 1U << HW_BY_RANK,
	.ignores_stacks = true,
	.fill = fill,
};
