/** @file Decides what a user should look at first, and says it in words. */
#include "analysis/paths.h"
#include "analysis/summary.h"
#include "analysis/waits.h"
#include "base/clock.h"
#include "base/phrases.h"
#include "base/text.h"

/** A finding concerns at least this share of the real time. */
#define WORTH_SAYING 0.05
/** As good as all. */
#define NEARLY_ALL 0.9

struct finder {
	struct hw_summary *summary;
	const struct hw_selection *selection;
	const struct hw_profile *profile;
	double wall_ns;
	uint64_t cpus;
	bool *explained; ///< By function: a finding covers its own time.
};

static const char *brief_name(struct finder *finder, const char *name)
{
	enum { LONGEST = 48 };
	if (strlen(name) <= LONGEST || finder->selection->filters->full_names)
		return name;
	HW_AUTO_FREE hw_buffer brief = {0};
	hw_buffer_add_without_templates(&brief, name, "...");
	return hw_arena_strdup(&finder->summary->arena, hw_buffer_text(&brief));
}

/** "setup (forkjoin.c:15)". */
static const char *place(struct finder *finder, uint32_t function, const char *file, uint32_t line)
{
	const char *name = brief_name(finder, finder->selection->names[function]);
	if (!*file || !line)
		return name;
	return hw_arena_format(&finder->summary->arena, "%s (%s:%u)", name, hw_base_name(file),
			       line);
}

static const char *definition(struct finder *finder, uint32_t id)
{
	const struct hw_function *function = &finder->profile->calls.functions.at[id];
	return place(finder, id, function->file, function->line);
}

static const char *command(struct finder *finder, const char *view_and_options, uint32_t function)
{
	return hw_suggest(finder->summary->query, view_and_options, function,
			  &finder->summary->arena);
}

/** Where the function has lines, they say most. */
static const char *closer_look(struct finder *finder, uint32_t function, const char *otherwise)
{
	const struct hw_function *shown = &finder->profile->calls.functions.at[function];
	return command(finder, shown->line && !shown->is_system ? "lines" : otherwise, function);
}

static void add(struct finder *finder, const char *kind, uint32_t function, double ns,
		const char *next, const char *format, ...) HW_PRINTF(6, 7);

static void add(struct finder *finder, const char *kind, uint32_t function, double ns,
		const char *next, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	HW_AUTO_FREE char *text = hw_vformat(format, args);
	va_end(args);
	struct hw_summary *summary = finder->summary;
	hw_vec_push(&summary->findings,
		    (struct hw_finding){
			    .kind = kind,
			    .name = function == HW_NONE ? kind : finder->selection->names[function],
			    .text = hw_arena_strdup(&summary->arena, text),
			    .command = next,
			    .ns = ns,
			    .function = function});
}

/** What a site nearly always waited for, or "". */
static const char *main_object(const struct finder *finder, const struct hw_tally *sites,
			       const struct hw_tally_row *row)
{
	hw_vec_each(bucket, &sites->buckets)
		if (bucket->is_blocked && bucket->node == sites->buckets.at[row->bucket].node &&
		    bucket->times.wall_ns >= NEARLY_ALL * row->total.wall_ns)
			return hw_result_text(&finder->profile->result, bucket->object);
	return "";
}

static void find_waits(struct finder *finder)
{
	hw_cleanup(hw_tally_deinit) struct hw_tally sites;
	hw_tally_waits(&sites, finder->summary->query, false);
	hw_vec_each(row, &sites.rows) {
		const struct hw_bucket *bucket = &sites.buckets.at[row->bucket];
		const struct hw_node *node = &finder->profile->calls.nodes.at[bucket->node];
		uint32_t function = hw_selection_function(finder->selection, bucket->node);
		const char *kind = hw_wait_kind_name(finder->profile, bucket);
		bool held_up = row->total.wall_ns >= WORTH_SAYING * finder->wall_ns;
		bool contended = kind && hw_equal(kind, "lock") &&
				 row->elapsed_ns >= 2 * WORTH_SAYING * finder->wall_ns;
		if (!held_up && !contended)
			continue;
		const char *where =
			place(finder, function,
			      hw_result_text(&finder->profile->result, node->file), node->line);
		const char *via = hw_bucket_via(finder->selection, bucket);
		const char *object = main_object(finder, &sites, row);
		HW_AUTO_FREE char *how_often =
			row->total.waits > 1
				? hw_format(", %s times", hw_grouped(row->total.waits).text)
				: hw_strdup("");
		if (function == HW_PSEUDO_SHORT_WAITS)
			add(finder, "wait", function, row->total.wall_ns,
			    command(finder, "tree", function),
			    "Nothing runs for %s during waits that are too short to place%s.",
			    hw_duration_ns(row->total.wall_ns).text, how_often);
		else if (held_up)
			add(finder, "wait", function, row->total.wall_ns,
			    command(finder, "waits", HW_NONE),
			    "Nothing runs for %s while %s is blocked%s%s%s%s%s.",
			    hw_duration_ns(row->total.wall_ns).text, where, via ? " in " : "",
			    via ? brief_name(finder, via) : "", *object ? " on " : "", object,
			    how_often);
		else
			add(finder, "lock", function, row->elapsed_ns,
			    command(finder, "waits --sort wait", HW_NONE),
			    "Threads wait %s in all for a lock in %s%s.",
			    hw_duration_ns(row->total.in_state_ns[HW_BLOCKED]).text, where,
			    how_often);
	}
}

struct path_times {
	double working_ns, alone_ns, own_alone_ns;
	uint32_t heaviest_child;
	bool is_inside_serial;
};

static struct path_times *time_paths(struct finder *finder, struct hw_paths *paths)
{
	const struct hw_selection *selection = finder->selection;
	if (finder->profile->calls.nodes.count)
		hw_paths_to(paths, (uint32_t)finder->profile->calls.nodes.count - 1);
	struct path_times *times = hw_new_array(struct path_times, paths->all.count);
	for (const struct hw_slice *slice = selection->slices;
	     slice < selection->slices + selection->slice_count; slice++) {
		if (!hw_selection_has(selection, slice) || slice->state >= HW_BLOCKED ||
		    (slice->state == HW_READY && slice->in_system))
			continue;
		struct path_times *own =
			&times[hw_paths_to(paths, hw_selection_node(selection, slice))];
		own->working_ns += slice->wall_ns;
		if (hw_slice_company(finder->profile, slice) == 1)
			own->alone_ns = own->own_alone_ns += slice->wall_ns;
	}
	for (uint32_t id = (uint32_t)paths->all.count; id-- > 0;) {
		if (paths->all.at[id].parent == HW_NONE)
			continue;
		struct path_times *parent = &times[paths->all.at[id].parent];
		parent->working_ns += times[id].working_ns;
		parent->alone_ns += times[id].alone_ns;
		if (!parent->heaviest_child ||
		    times[id].alone_ns > times[parent->heaviest_child].alone_ns)
			parent->heaviest_child = id; // Never 0, which is a root.
	}
	return times;
}

static bool is_the_programs(const struct finder *finder, uint32_t function)
{
	return function >= HW_PSEUDO_COUNT &&
	       !finder->profile->calls.functions.at[function].is_system;
}

static const struct hw_tally_row *row_of(const struct finder *finder, uint32_t function)
{
	const struct hw_tally *functions = &finder->summary->functions;
	return &functions->rows.at[hw_tally_find(functions, function, 0)];
}

static void add_serial(struct finder *finder, uint32_t function, double alone_ns)
{
	const struct hw_tally_row *row = row_of(finder, function);
	const char *where = definition(finder, function);
	double mean_ns = hw_thread_ns(&row->total) / row->lanes;
	finder->explained[function] = alone_ns > row->self.wall_ns / 2;
	if (hw_is_uneven(row))
		add(finder, "imbalance", function, alone_ns, command(finder, "threads", function),
		    "%s is uneven: one thread spends %s in it, against a mean of %s, and for %s no "
		    "other thread works.",
		    where, hw_duration_ns(row->lane_max_ns).text, hw_duration_ns(mean_ns).text,
		    hw_duration_ns(alone_ns).text);
	else if (row->lanes > 1)
		add(finder, "serial", function, alone_ns,
		    command(finder, "waits --sort wait", HW_NONE),
		    "%u threads run %s, but for %s only one of them works at a time.", row->lanes,
		    where, hw_duration_ns(alone_ns).text);
	else
		add(finder, "serial", function, alone_ns,
		    row->self.wall_ns > row->total.wall_ns / 2
			    ? closer_look(finder, function, "tree")
			    : command(finder, "tree", function),
		    "%s runs alone for %s. Spread over %s cores, it could save %s.", where,
		    hw_duration_ns(alone_ns).text,
		    finder->cpus == 2 ? "both" : hw_grouped(finder->cpus).text,
		    hw_duration_ns(alone_ns * (1 - 1 / (double)finder->cpus)).text);
}

/** Names the outermost calls that are serial as a whole, rather than the leaves under them. */
static void find_serial_code(struct finder *finder)
{
	hw_cleanup(hw_paths_deinit) struct hw_paths paths = {.selection = finder->selection};
	HW_AUTO_FREE struct path_times *times = time_paths(finder, &paths);
	HW_AUTO_FREE double *alone_ns =
		hw_new_array(double, finder->profile->calls.functions.count);
	for (uint32_t id = 0; id < paths.all.count; id++) {
		const struct hw_path *path = &paths.all.at[id],
				     *parent = path->parent == HW_NONE
						       ? NULL
						       : &paths.all.at[path->parent];
		struct path_times *own = &times[id];
		own->is_inside_serial = parent && times[path->parent].is_inside_serial;
		if (own->is_inside_serial || own->alone_ns <= 0)
			continue;
		// An entry function, or one that only hands the work on, would say too little.
		bool hands_on =
			own->heaviest_child &&
			times[own->heaviest_child].alone_ns >= NEARLY_ALL * own->alone_ns &&
			is_the_programs(finder, paths.all.at[own->heaviest_child].function) &&
			paths.all.at[own->heaviest_child].sightings.called;
		own->is_inside_serial = parent && parent->sightings.in_program && !hands_on &&
					is_the_programs(finder, path->function) &&
					(own->alone_ns >= NEARLY_ALL * own->working_ns ||
					 hw_is_uneven(row_of(finder, path->function)));
		alone_ns[path->function] +=
			own->is_inside_serial ? own->alone_ns : own->own_alone_ns;
	}
	for (uint32_t function = HW_PSEUDO_COUNT; function < finder->profile->calls.functions.count;
	     function++)
		if (alone_ns[function] >= WORTH_SAYING * finder->wall_ns)
			add_serial(finder, function, alone_ns[function]);
}

static void find_lack_of_cpus(struct finder *finder)
{
	const struct hw_summary *summary = finder->summary;
	if (summary->ready_wall_ns < 3 * WORTH_SAYING * finder->wall_ns ||
	    summary->ready_ns < (double)(10 * HW_MS))
		return;
	double crowded_ns = 0;
	for (size_t working = finder->cpus + 1; working < summary->working_ns.count; working++)
		crowded_ns += summary->working_ns.at[working];
	add(finder, "ready", HW_NONE, summary->ready_wall_ns,
	    command(finder, "threads --sort ready", HW_NONE),
	    "Threads queue %s in all for a CPU: %s.", hw_duration_ns(summary->ready_ns).text,
	    crowded_ns >= summary->ready_wall_ns
		    ? "more of them have work than there are cores"
		    : "other programs have the cores, or the threads share one");
}

/** The nearest function of the program's own, with a name, that most of the function's time came
 * through. */
static uint32_t main_caller(const struct finder *finder, const struct hw_tally_row *row)
{
	const struct hw_calls *calls = &finder->profile->calls;
	HW_AUTO_FREE double *wall_ns = hw_new_array(double, calls->functions.count);
	hw_vec_each(bucket, &finder->summary->functions.buckets) {
		if (hw_selection_function(finder->selection, bucket->node) != row->key)
			continue;
		for (uint32_t node = bucket->node; node != HW_NONE;
		     node = hw_selection_caller(finder->selection, node)) {
			uint32_t caller = hw_selection_function(finder->selection, node);
			if (caller == row->key || !is_the_programs(finder, caller) ||
			    calls->functions.at[caller].is_nameless)
				continue;
			if ((wall_ns[caller] += bucket->times.wall_ns) > row->self.wall_ns * 2 / 3)
				return caller;
			break;
		}
	}
	return HW_NONE;
}

static void add_function(struct finder *finder, const struct hw_tally_row *row, double working_ns)
{
	uint32_t function = row->key;
	struct hw_phrase share = hw_percent(working_ns, finder->wall_ns),
			 time = hw_duration_ns(working_ns);
	if (function == HW_PSEUDO_KERNEL)
		add(finder, "function", function, working_ns, command(finder, "threads", function),
		    "The kernel takes %s (%s), in system calls and page faults.%s", time.text,
		    share.text,
		    hw_result_number(&finder->profile->result, HW_FACT_SAMPLES_KERNEL)
			    ? ""
			    : " To see for which functions, record as root or with "
			      "kernel.perf_event_paranoid=1.");
	if (function < HW_PSEUDO_COUNT)
		return;
	hw_vec_each(finding, &finder->summary->findings) {
		if (finding->function == function && hw_equal(finding->kind, "imbalance")) {
			finding->ns = HW_MAX(finding->ns, working_ns); // It has said more already.
			return;
		}
	}
	// A library's function, or an address, says little until one knows who wanted it.
	const struct hw_function *shown = &finder->profile->calls.functions.at[function];
	uint32_t caller =
		shown->is_system || shown->is_nameless ? main_caller(finder, row) : HW_NONE;
	bool is_spread = row->lanes > 1 && !hw_is_uneven(row) &&
			 finder->summary->company[function].alone_ns < working_ns / 4;
	add(finder, "function", function, working_ns, closer_look(finder, function, "callers"),
	    "%s takes %s (%s) by itself%s%s%s.", definition(finder, function), time.text,
	    share.text, caller == HW_NONE ? "" : ", mostly under ",
	    caller == HW_NONE ? "" : brief_name(finder, finder->selection->names[caller]),
	    is_spread ? ", already spread evenly over its threads" : "");
}

static void find_hot_functions(struct finder *finder)
{
	const struct hw_summary *summary = finder->summary;
	hw_vec_each(id, &summary->ranking) {
		const struct hw_tally_row *row = &summary->functions.rows.at[*id];
		double working_ns = row->self.wall_ns - summary->company[row->key].held_up_ns;
		if (working_ns >= WORTH_SAYING * finder->wall_ns && !finder->explained[row->key])
			add_function(finder, row, working_ns);
	}
	const struct hw_tally_row *top =
		summary->ranking.count ? &summary->functions.rows.at[summary->ranking.at[0]] : NULL;
	if (top && top->self.wall_ns < 2 * WORTH_SAYING * finder->wall_ns)
		add(finder, "spread", HW_NONE, top->self.wall_ns, command(finder, "tree", HW_NONE),
		    "No function takes over %s by itself, so look for a costly branch of the call "
		    "tree.",
		    hw_percent(top->self.wall_ns, finder->wall_ns).text);
}

static int largest_first(const void *a, const void *b)
{
	return HW_COMPARE(((const struct hw_finding *)b)->ns, ((const struct hw_finding *)a)->ns);
}

void hw_add_findings(struct hw_summary *summary)
{
	const struct hw_profile *profile = summary->query->selection->profile;
	HW_AUTO_FREE bool *explained = hw_new_array(bool, profile->calls.functions.count);
	struct finder finder = {.summary = summary,
				.selection = summary->query->selection,
				.profile = profile,
				.wall_ns = summary->functions.wall_ns,
				.cpus = hw_result_number(&profile->result, HW_FACT_CPUS),
				.explained = explained};
	if (finder.wall_ns <= 0)
		return;
	find_waits(&finder);
	// With some threads hidden, a function that they all run would look serial.
	const struct hw_filters *filters = finder.selection->filters;
	if (summary->is_parallel && finder.cpus > 1 && !filters->threads.count &&
	    !filters->excluded_threads.count)
		find_serial_code(&finder);
	find_lack_of_cpus(&finder);
	if (!hw_summary_lacks_samples(summary))
		find_hot_functions(&finder);
	hw_vec_sort(&summary->findings, largest_first);
}
