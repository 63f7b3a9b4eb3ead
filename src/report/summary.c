#include "report/summary.h"

#include "analysis/summary/summary.h"

#include "analysis/table/suggest.h"
#include "base/clock.h"
#include "base/text/strings.h"
#include "profile/model/stored.h"
#include "report/grid.h"
#include "report/run.h"
#include "report/summary_commands.h"
#include "report/summary_locks.h"

enum { USUAL_FUNCTIONS = 10, MOST_FINDINGS = 4, BAR_WIDTH = 12, MOST_COUNTS = 6 };
/** A summary with more lines shows one finding fewer. */
enum { SCREEN_LINES = 40 };

static void print_headline(const struct hw_profile *profile, const struct hw_terminal *terminal)
{
	HW_AUTO_FREE char *command = hw_brief_command(profile, terminal);
	HW_AUTO_FREE char *facts = hw_run_outcome(profile);
	if (strlen("hotwait: ") + hw_text_width(command) + 1 + strlen(facts) <= terminal->width) {
		hw_print_line(terminal, HW_BOLD, "hotwait: %s %s", command, facts);
		return;
	}
	hw_print_wrapped(terminal, HW_BOLD, "", "hotwait: %s", command);
	hw_print_wrapped(terminal, HW_BOLD, "", "It %s", facts);
}

static void print_commands_end(const struct hw_query *query, const struct hw_terminal *terminal)
{
	const struct hw_profile *profile = query->selection->profile;
	uint64_t end = 0, last_end = 0;
	hw_vec_each(thread, &profile->threads) {
		end = thread->process == 0 ? HW_MAX(end, thread->end) : end;
		last_end = HW_MAX(last_end, thread->end);
	}
	if (!end || profile->rank_count || last_end - end < profile->elapsed_ns / 20 + 20 * HW_MS ||
	    query->selection->filters->by_time || hw_stored_command_escaped(profile))
		return;
	hw_print_wrapped(
		terminal, HW_YELLOW, "",
		"The command itself ended after %s; the rest is the processes that it left.",
		hw_duration_ns((double)end).text);
	hw_print_line(terminal, HW_CYAN, "Without that: hotwait report --time :%.3f%s",
		      hw_seconds(end), query->repeated_arguments);
}

static char *note_on(const struct hw_summary *summary, const struct hw_tally_row *row)
{
	static const char *const pseudo_notes[HW_PSEUDO_COUNT] = {
		[HW_PSEUDO_KERNEL] = "system calls, page faults",
		[HW_PSEUDO_UNSAMPLED] = "drew no sample",
		[HW_PSEUDO_SHORT_WAITS] = "too brief to place",
		[HW_PSEUDO_CUT_STACK] = "has no stack",
		[HW_PSEUDO_UNRECORDED] = "see the warning",
		[HW_PSEUDO_HOTWAIT] = "hotwait's own cost",
		[HW_PSEUDO_IDLE_POOL] = "OpenMP's threads wake up",
		[HW_PSEUDO_NO_RANK] = "yet to start, or ended",
		[HW_PSEUDO_MPI_WAIT] = "the call drew no sample",
		[HW_PSEUDO_KERNEL_POLLING] = "io_uring's polling thread",
		[HW_PSEUDO_INTERPRETER] = "Python, in no known frame"};
	static const char lopsided[] = "one thread does more of it";
	const struct hw_selection *selection = summary->query->selection;
	const struct hw_company *company = &summary->company[row->key];
	if (row->key < HW_PSEUDO_COUNT)
		return hw_strdup(pseudo_notes[row->key]);
	if (company->held_up_ns > row->self.wall_ns / 2) {
		const char *via = hw_row_via(&summary->functions, row);
		HW_AUTO_FREE hw_buffer note = {0};
		hw_buffer_add_text(&note, via ? "waits in " : "waits");
		hw_add_brief_name(&note, via ? via : "", 0);
		return hw_strdup(hw_buffer_text(&note));
	}
	if (company->queued_ns > row->self.wall_ns / 2)
		return hw_strdup("waits for a CPU");
	if (hw_is_off_the_path(summary, row))
		return hw_strdup("nothing waited for it");
	if (!summary->is_parallel)
		return hw_strdup("");
	bool is_uneven = hw_is_uneven(&summary->peers[row->key]);
	if (selection->profile->rank_count)
		return hw_strdup(is_uneven ? lopsided : "");
	bool is_sure = hw_is_surely_uneven(&summary->peers[row->key]),
	     is_large = row->self.wall_ns > summary->functions.wall_ns / 10;
	if (company->alone_ns > row->self.wall_ns * (row->lanes > 1 ? 0.25 : 0.75))
		return hw_strdup(is_sure || (is_uneven && is_large) ? "others wait for one thread"
				 : row->lanes > 1		    ? "often one thread at a time"
								    : "runs alone");
	return hw_strdup(is_sure ? lopsided : "");
}

static int decimals_for(double whole_ns)
{
	return whole_ns < 0.05e9 ? 4 : whole_ns < 1e9 ? 3 : 2;
}

static void add_seconds(struct hw_grid *grid, double ns, double whole_ns, const char *unit)
{
	HW_AUTO_FREE char *text =
		hw_format("%.*f%s", decimals_for(whole_ns), ns / (double)HW_SECOND, unit);
	hw_grid_add(grid, HW_PLAIN_INK, text);
}

/** From the least that a thread spent in the function to the most. */
static void add_range(struct hw_grid *grid, const struct hw_tally_row *row, double whole_ns)
{
	HW_AUTO_FREE char *up_to =
		hw_format(" to %.*f", decimals_for(whole_ns), row->lane_max_ns / (double)HW_SECOND);
	add_seconds(grid, row->lane_min_ns, whole_ns, row->lanes > 1 ? up_to : "");
}

static void add_function_row(struct hw_grid *grid, const struct hw_summary *summary,
			     const struct hw_tally_row *row, const char *name)
{
	double whole_ns = summary->functions.wall_ns, own_ns = row->self.wall_ns;
	double top_ns = summary->functions.rows.at[summary->ranking.at[0]].self.wall_ns;
	add_seconds(grid, own_ns, whole_ns, " s");
	hw_grid_add(grid, HW_PLAIN_INK, hw_percent(own_ns, whole_ns).text);
	hw_grid_add_bar(grid, grid->terminal->width < 100 ? BAR_WIDTH / 3 : BAR_WIDTH,
			own_ns / top_ns, summary->company[row->key].held_up_ns / own_ns);
	hw_grid_add(grid, HW_PLAIN_INK, name);
	add_seconds(grid, row->self.in_state_ns[HW_RUNNING], whole_ns, "");
	HW_AUTO_FREE char *note = note_on(summary, row);
	if (summary->is_parallel) {
		hw_grid_add(grid, HW_PLAIN_INK, hw_grouped(row->lanes).text);
		add_range(grid, row, whole_ns);
	} else {
		add_seconds(grid, row->total.wall_ns, whole_ns, "");
	}
	hw_grid_add(grid, HW_YELLOW, note);
}

/** Returns how many functions it listed. */
static size_t print_functions(const struct hw_summary *summary, size_t limit,
			      const struct hw_terminal *terminal)
{
	double whole_ns = summary->functions.wall_ns, rest_ns = whole_ns;
	struct hw_terminal narrowed = *terminal;
	bool full_names = summary->query->selection->filters->full_names;
	narrowed.width = HW_MIN(terminal->width, 120);
	hw_cleanup(hw_grid_deinit) struct hw_grid grid = {.terminal = &narrowed};
	hw_vec_push(&grid.columns,
		    (struct hw_grid_column){"wall", .right_aligned = true, .is_needed = true});
	hw_vec_push(&grid.columns,
		    (struct hw_grid_column){terminal->width < 100 ? "" : "share",
					    .right_aligned = true, .is_needed = true});
	hw_vec_push(&grid.columns, (struct hw_grid_column){.title = ""});
	hw_vec_push(&grid.columns, (struct hw_grid_column){"function", .is_needed = true,
							   .least_width = full_names ? 0 : 24,
							   .cut = HW_CUT_TEMPLATES_FIRST});
	static const char *const parallel[] = {"cpu", "threads", "each spent", NULL},
				 *const serial[] = {"cpu", "with callees", NULL};
	for (const char *const *title = summary->is_parallel ? parallel : serial; *title; title++)
		hw_vec_push(&grid.columns, (struct hw_grid_column){*title, .right_aligned = true});
	hw_vec_push(&grid.columns, (struct hw_grid_column){"", .goes_last = true});
	HW_AUTO_FREE hw_ids functions = {0};
	size_t usual = summary->commands.count ? USUAL_FUNCTIONS / 2 : USUAL_FUNCTIONS;
	for (size_t i = 0; i < HW_MIN(summary->ranking.count, limit == SIZE_MAX ? usual : limit);
	     i++) {
		const struct hw_tally_row *row =
			&summary->functions.rows.at[summary->ranking.at[i]];
		if (limit == SIZE_MAX && i && row->self.wall_ns < whole_ns / 200)
			break;
		hw_vec_push(&functions, row->key);
		rest_ns -= row->self.wall_ns;
	}
	HW_AUTO_FREE hw_texts names = {0};
	hw_name_apart(summary->query->selection, &functions, &grid.arena, &names);
	size_t listed = names.count;
	for (size_t i = 0; i < listed; i++)
		add_function_row(&grid, summary,
				 &summary->functions.rows.at[summary->ranking.at[i]], names.at[i]);
	hw_print_wrapped(
		terminal, HW_PLAIN_INK, "", "Where the real time went%s (wall adds up to %s)",
		summary->query->selection->profile->rank_count > 1 ? ", as a mean over all ranks"
								   : "",
		hw_duration_ns(whole_ns).text);
	hw_grid_print(&grid);
	size_t rest = summary->ranking.count - listed;
	if (rest && rest_ns >= whole_ns / 200)
		hw_print_wrapped(terminal, HW_DIM, "", "%s (%s) is in %s more function%s.",
				 hw_duration_ns(rest_ns).text, hw_percent(rest_ns, whole_ns).text,
				 hw_grouped(rest).text, hw_plural(rest));
	if (summary->is_parallel)
		hw_print_wrapped(
			terminal, HW_DIM, "",
			"wall is real time. wall and cpu leave out callees; what each thread "
			"spent includes them.");
	return listed;
}

/** With many threads, neighbouring counts share an entry. */
static void print_working(const struct hw_summary *summary, const struct hw_terminal *terminal)
{
	double whole_ns = 0;
	hw_vec_each(ns, &summary->working_ns)
		whole_ns += *ns;
	size_t end = summary->working_ns.count;
	while (end > 2 && summary->working_ns.at[end - 1] < whole_ns / 200)
		end--;
	size_t stride = end <= MOST_COUNTS ? 1 : (end - 2 + MOST_COUNTS - 3) / (MOST_COUNTS - 2);
	HW_AUTO_FREE hw_buffer line = {0};
	const char *lead = "Threads working   ",
		   *none = summary->query->selection->profile->has_escapes ? "none recorded"
									   : "none";
	for (size_t first = 0, last; first < end; first = last + 1) {
		last = first < 2 ? first : HW_MIN(first + stride, end) - 1;
		double ns = 0;
		for (size_t count = first; count <= last; count++)
			ns += summary->working_ns.at[count];
		if (ns < whole_ns / 200)
			continue;
		HW_AUTO_FREE char *counts = !first	    ? hw_strdup(none)
					    : first == last ? hw_format("%zu", first)
							    : hw_format("%zu-%zu", first, last);
		HW_AUTO_FREE char *entry =
			hw_format("%s for %s (%s)", counts, hw_duration_ns(ns).text,
				  hw_percent(ns, whole_ns).text);
		if (line.count &&
		    strlen(lead) + line.count + 4 + strlen(entry) > HW_MIN(terminal->width, 100)) {
			hw_print_line(terminal, HW_PLAIN_INK, "%s%s", lead, hw_buffer_text(&line));
			lead = "                  ";
			line.count = 0;
		}
		hw_buffer_printf(&line, "%s%s", line.count ? "    " : "", entry);
	}
	hw_print_line(terminal, HW_PLAIN_INK, "%s%s", lead, hw_buffer_text(&line));
}

static void print_serial_time(const struct hw_summary *summary, const struct hw_terminal *terminal)
{
	if (summary->outside_regions_ns > summary->functions.wall_ns / 100)
		hw_print_wrapped(
			terminal, HW_PLAIN_INK, "Not parallel      ",
			"%s (%s), outside all parallel regions",
			hw_duration_ns(summary->outside_regions_ns).text,
			hw_percent(summary->outside_regions_ns, summary->functions.wall_ns).text);
	hw_vec_each(finding, &summary->findings)
		if (hw_equal(finding->kind, "outside"))
			hw_print_line(terminal, HW_CYAN, "                  %s", finding->command);
}

static void print_findings(struct hw_summary *summary, size_t most,
			   const struct hw_terminal *terminal)
{
	if (summary->findings.count)
		fputs("\nLook at first\n", terminal->file);
	for (size_t i = 0, shown = 0; i < summary->findings.count && shown < most; i++) {
		if (hw_equal(summary->findings.at[i].kind, "outside"))
			continue; // It has a line of its own.
		HW_AUTO_FREE char *number = hw_format("  %zu. ", ++shown);
		hw_print_wrapped(terminal, HW_PLAIN_INK, number, "%s",
				 summary->findings.at[i].text);
		hw_print_line(terminal, HW_CYAN, "       %s", summary->findings.at[i].command);
	}
	if (summary->more_cores)
		hw_print_wrapped(terminal, HW_PLAIN_INK, "", "%s", summary->more_cores);
	if (!summary->assumptions)
		return;
	hw_print_wrapped(terminal, HW_DIM, "", "%s", summary->assumptions);
	hw_print_line(terminal, HW_PLAIN_INK, "Other changes: %s",
		      hw_suggest(summary->query, "what-if", HW_NONE, &summary->arena));
}

static void explain_addresses(const struct hw_summary *summary, size_t listed,
			      const struct hw_terminal *terminal)
{
	const struct hw_calls *calls = &summary->query->selection->profile->calls;
	for (size_t i = 0; i < listed; i++) {
		const struct hw_function *function =
			&calls->functions
				 .at[summary->functions.rows.at[summary->ranking.at[i]].key];
		const struct hw_profile_module *module = &calls->modules.at[function->module];
		if (function->is_nameless && *module->path) {
			hw_print_wrapped(
				terminal, HW_PLAIN_INK, "",
				"%s is stripped, so some functions go by their address. For names, "
				"%s, and record again.",
				module->name,
				hw_is_from_windows(summary->query->selection->profile)
					? "put its PDB beside it or under a --search-dir"
					: "install its debug symbols or set DEBUGINFOD_URLS");
			return;
		}
	}
}

/** hotwait does not set these options, since they change what a program prints or leaves behind. */
static void explain_generated_code(const struct hw_summary *summary,
				   const struct hw_terminal *terminal)
{
	static const struct {
		const char *module, *program, *options;
	} runtimes[] = {
		{"libjvm.so", "java",
		 "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit -XX:+PreserveFramePointer"},
		{"node", "node", "--perf-basic-prof"},
		{"libnode.so", "node", "--perf-basic-prof"},
	};
	const struct hw_calls *calls = &summary->query->selection->profile->calls;
	double ns = 0;
	hw_vec_each(row, &summary->functions.rows)
		if (hw_equal(calls->functions.at[row->key].name, HW_GENERATED_CODE))
			ns += row->self.wall_ns;
	for (size_t i = 0; ns >= summary->functions.wall_ns / 10 && i < HW_COUNT(runtimes); i++) {
		hw_vec_each(module, &calls->modules) {
			if (!hw_starts_with(module->name, runtimes[i].module))
				continue;
			hw_print_line(terminal, HW_PLAIN_INK,
				      "For the names in " HW_GENERATED_CODE
				      ", record again with these options:");
			hw_print_line(terminal, HW_CYAN, "  %s %s", runtimes[i].program,
				      runtimes[i].options);
			return;
		}
	}
}

static void point_to_annotations(struct hw_summary *summary, const struct hw_terminal *terminal)
{
	const struct hw_profile *profile = summary->query->selection->profile;
	const struct hw_annotations *all = &profile->annotations;
	const struct {
		size_t count;
		const char *noun, *view;
	} kinds[] = {{all->nodes.count + hw_profile_lacks_tasks(profile), "Tasks", "tasks"},
		     {all->regions.count, "Regions", "regions"},
		     {all->markers.count, "Marks", "markers"},
		     {all->counter_values.count, "Counters", "counters"}};
	for (size_t i = 0; i < HW_COUNT(kinds); i++)
		if (kinds[i].count)
			hw_print_line(terminal, HW_PLAIN_INK, "%s: %s", kinds[i].noun,
				      hw_suggest(summary->query, kinds[i].view, HW_NONE,
						 &summary->arena));
}

static void print_summary(struct hw_summary *summary, size_t limit, size_t most_findings,
			  const char *saved_as, const struct hw_terminal *terminal)
{
	const struct hw_query *query = summary->query;
	print_headline(query->selection->profile, terminal);
	print_commands_end(query, terminal);
	fputc('\n', terminal->file);
	hw_print_deadlocks(summary, terminal);
	if (summary->ranking.count) {
		hw_print_commands(summary, terminal);
		size_t listed = print_functions(summary, limit, terminal);
		fputc('\n', terminal->file);
		if (!query->selection->profile->rank_count ||
		    hw_filters_select_only_time(query->selection->filters))
			print_working(summary, terminal);
		if (summary->mpi_wait_ns > 0)
			hw_print_wrapped(
				terminal, HW_PLAIN_INK, "Waiting in MPI    ",
				"%s (%s) for the mean rank",
				hw_duration_ns(summary->mpi_wait_ns).text,
				hw_percent(summary->mpi_wait_ns, summary->functions.wall_ns).text);
		print_serial_time(summary, terminal);
		if (summary->spinning)
			hw_print_wrapped(terminal, HW_PLAIN_INK, "Spinning          ", "%s",
					 summary->spinning);
		hw_print_waiting(summary, terminal);
		print_findings(summary, most_findings, terminal);
		fputc('\n', terminal->file);
		explain_addresses(summary, listed, terminal);
		explain_generated_code(summary, terminal);
		if (hw_summary_lacks_samples(summary) &&
		    summary->working_ns.at[0] < summary->functions.wall_ns / 2)
			hw_print_wrapped(terminal, HW_PLAIN_INK, "",
					 "That is too little CPU time to rank functions by. Give "
					 "the program more work%s.",
					 hw_could_sample_faster(query->selection->profile)
						 ? ", or record with a higher --rate"
						 : "");
	} else if (!hw_filters_select_all(query->selection->filters)) {
		hw_print_wrapped(terminal, HW_PLAIN_INK, "",
				 "No real time passes all of the filters.");
	}
	point_to_annotations(summary, terminal);
	hw_print_trust(query->selection->profile, NULL, terminal);
	hw_print_line(terminal, HW_PLAIN_INK, "%s%s%sAll functions: %s", saved_as ? "Saved " : "",
		      saved_as ? saved_as : "", saved_as ? ". " : "",
		      hw_suggest(query, "functions", HW_NONE, &summary->arena));
}

static size_t count_lines(struct hw_summary *summary, size_t limit, struct hw_terminal terminal)
{
	HW_AUTO_FREE char *text = NULL;
	size_t size = 0, lines = 0;
	terminal.file = open_memstream(&text, &size);
	if (!terminal.file)
		return 0;
	print_summary(summary, limit, MOST_FINDINGS, NULL, &terminal);
	fclose(terminal.file);
	for (size_t at = 0; at < size; at++)
		lines += text[at] == '\n';
	return lines;
}

void hw_write_summary(const struct hw_query *query, size_t limit, const char *saved_as,
		      const struct hw_terminal *terminal)
{
	hw_cleanup(hw_summary_deinit) struct hw_summary summary;
	hw_summary_init(&summary, query);
	bool overflows = limit == SIZE_MAX && summary.findings.count >= MOST_FINDINGS &&
			 count_lines(&summary, limit, *terminal) > SCREEN_LINES;
	print_summary(&summary, limit, MOST_FINDINGS - overflows, saved_as, terminal);
}
