#include "report/summary_commands.h"

#include "analysis/table/suggest.h"
#include "base/text/phrases.h"
#include "base/text/strings.h"
#include "report/grid.h"

static uint64_t begin_of(const struct hw_profile *profile, uint32_t process)
{
	uint32_t thread = profile->processes.at[process].main_thread;
	return thread == HW_NONE ? 0 : profile->threads.at[thread].begin;
}

static char *note_on(const struct hw_summary *summary, const struct hw_command_row *row)
{
	const struct hw_profile *profile = summary->query->selection->profile;
	double wall_ns = summary->functions.wall_ns,
	       begin_ns = (double)begin_of(profile, row->process);
	if (row->count > 1 || !summary->is_parallel || row->alone_ns < wall_ns / 10)
		return hw_strdup("");
	if (begin_ns < (double)profile->elapsed_ns / 20)
		return hw_format("ran alone for %s", hw_duration_ns(row->alone_ns).text);
	return hw_format("started at %s, and ran alone for %s", hw_duration_ns(begin_ns).text,
			 hw_duration_ns(row->alone_ns).text);
}

void hw_print_commands(struct hw_summary *summary, const struct hw_terminal *terminal)
{
	if (!summary->commands.count)
		return;
	struct hw_terminal narrowed = *terminal;
	narrowed.width = HW_MIN(terminal->width, 100);
	hw_cleanup(hw_grid_deinit) struct hw_grid grid = {.terminal = &narrowed};
	const struct hw_grid_column columns[] = {
		{"wall", .right_aligned = true, .is_needed = true},
		{"share", .right_aligned = true, .is_needed = true},
		{"command", .is_needed = true, .least_width = 28},
		{"", .goes_last = true},
	};
	for (size_t i = 0; i < HW_COUNT(columns); i++)
		hw_vec_push(&grid.columns, columns[i]);
	hw_vec_each(row, &summary->commands) {
		HW_AUTO_FREE char *note = note_on(summary, row);
		HW_AUTO_FREE char *counted =
			hw_format("%s (%s times)", row->text, hw_grouped(row->count).text);
		hw_grid_add(&grid, HW_PLAIN_INK, hw_duration_ns(row->wall_ns).text);
		hw_grid_add(&grid, HW_PLAIN_INK,
			    hw_percent(row->wall_ns, summary->functions.wall_ns).text);
		hw_grid_add(&grid, HW_PLAIN_INK, row->count > 1 ? counted : row->text);
		hw_grid_add(&grid, HW_YELLOW, note);
	}
	hw_print_line(terminal, HW_PLAIN_INK, "%s processes: %s",
		      hw_grouped(summary->query->selection->profile->processes.count).text,
		      hw_suggest(summary->query, "processes", HW_NONE, &summary->arena));
	hw_grid_print(&grid);
	fputc('\n', terminal->file);
}
