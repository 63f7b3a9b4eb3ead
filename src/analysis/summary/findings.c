#include "analysis/summary/findings.h"

#include "analysis/summary/gains.h"
#include "analysis/summary/kernel_calls.h"
#include "analysis/summary/lock_findings.h"
#include "analysis/summary/path_findings.h"
#include "analysis/summary/queue_findings.h"
#include "analysis/summary/rank_findings.h"
#include "analysis/summary/region_findings.h"
#include "analysis/summary/spin_findings.h"
#include "analysis/sums/paths.h"
#include "analysis/sums/subquery.h"
#include "analysis/table/suggest.h"
#include "analysis/views/waits.h"
#include "base/clock.h"
#include "base/text/phrases.h"
#include "base/text/strings.h"
#include "profile/model/cores.h"

/** As good as all. */
#define NEARLY_ALL 0.9

/**
 * Under a filter on other functions, --function for this one would select more. Then the command
 * keeps that filter, and has a view with a row for each function.
 */
static struct hw_evidence evidence_about(struct hw_finder *finder, uint32_t function,
					 struct hw_evidence own, struct hw_evidence of_all)
{
	if (finder->selection->filters->functions.count &&
	    !finder->selection->is_asked_for[function])
		return of_all;
	HW_AUTO_FREE char *selector = hw_function_selector(finder->selection, function);
	own.function = hw_arena_strdup(&finder->summary->arena, selector);
	return own;
}

/** Where the function has lines, they say most. */
static const char *closer_look(const struct hw_finder *finder, uint32_t function,
			       const char *otherwise)
{
	const struct hw_function *shown = &finder->profile->calls.functions.at[function];
	return shown->line && !shown->is_system ? "lines" : otherwise;
}

/** What a site nearly always waited for, or "". */
static const char *main_object(const struct hw_finder *finder, const struct hw_tally *sites,
			       const struct hw_tally_row *row)
{
	hw_vec_each(bucket, &sites->buckets)
		if (bucket->is_blocked && bucket->node == sites->buckets.at[row->bucket].node &&
		    bucket->times.wall_ns >= NEARLY_ALL * row->total.wall_ns)
			return hw_bucket_object(finder->selection, bucket);
	return "";
}

/** " in fgets (read) on data.txt, for load". It names the system call too, if that is another. */
static char *describe_wait(struct hw_finder *finder, const struct hw_tally *sites,
			   const struct hw_tally_row *row, const char *waker)
{
	const struct hw_bucket *bucket = &sites->buckets.at[row->bucket];
	const char *via = hw_bucket_via(finder->selection, bucket),
		   *object = main_object(finder, sites, row), *call = "";
	if (bucket->caught != HW_NONE && bucket->lock == HW_NONE && !bucket->is_join)
		call = hw_profile_text(finder->profile,
				       hw_stored_call(finder->profile, bucket->caught).name);
	uint32_t asker = hw_bucket_asker(finder->selection, bucket);
	HW_AUTO_FREE hw_buffer text = {0};
	if (via)
		hw_buffer_printf(&text, " in %s", hw_brief_name(finder, via));
	else if (bucket->caught != HW_NONE &&
		 hw_stored_call(finder->profile, bucket->caught).kind == HW_WAIT_FAULT)
		hw_buffer_add_text(&text, " in page faults");
	if (via && *call && !strstr(via, call) && !strstr(call, via) && !strstr(via, "sleep"))
		hw_buffer_printf(&text, " (%s)", call);
	if (*object)
		hw_buffer_printf(&text, " on %s", object);
	if (asker != HW_NONE)
		hw_buffer_printf(&text, " for %s",
				 hw_brief_name(finder, finder->selection->names[asker]));
	if (waker && hw_equal(waker, HW_UNRECORDED_WAKER))
		hw_buffer_add_text(&text, ", whose other end was not recorded");
	return hw_strdup(hw_buffer_text(&text));
}

static void find_waits(struct hw_finder *finder)
{
	hw_cleanup(hw_tally_deinit) struct hw_tally sites;
	HW_AUTO_FREE const char **wakers = hw_tally_waits(&sites, finder->summary->query, false);
	const char *nothing = finder->profile->has_escapes ? "No recorded thread" : "Nothing",
		   *no_thread = finder->profile->has_escapes ? nothing : "No thread";
	hw_vec_each(row, &sites.rows) {
		const struct hw_bucket *bucket = &sites.buckets.at[row->bucket];
		uint32_t function = hw_selection_function(finder->selection, bucket->node);
		if (row->total.wall_ns < HW_WORTH_SAYING * finder->wall_ns ||
		    bucket->node == finder->explained_wait)
			continue;
		const char *where = hw_finder_place_of(finder, bucket->node);
		HW_AUTO_FREE char *what =
			describe_wait(finder, &sites, row, wakers[row - sites.rows.at]);
		HW_AUTO_FREE char *how_often =
			row->total.waits > 1
				? hw_format(", %s times", hw_grouped(row->total.waits).text)
				: hw_strdup("");
		double ns = row->total.wall_ns;
		struct hw_evidence evidence = evidence_about(finder, function, HW_EVIDENCE("waits"),
							     HW_EVIDENCE("waits"));
		if (finder->profile->rank_count)
			hw_add_finding(finder, "wait", function, ns, evidence,
				       "%s waits%s, which costs %s (%s).", where, what,
				       hw_duration_ns(ns).text,
				       hw_percent(ns, finder->wall_ns).text);
		else if (row->total.in_state_ns[HW_SPINNING] > row->total.in_state_ns[HW_BLOCKED])
			hw_add_finding(finder, "wait", function, ns, evidence,
				       "%s works for %s while %s polls%s.", no_thread,
				       hw_duration_ns(ns).text, where, what);
		else if (function == HW_PSEUDO_SHORT_WAITS)
			hw_add_finding(finder, "wait", function, ns, evidence,
				       "%s runs for %s during waits that are too short to place%s.",
				       nothing, hw_duration_ns(ns).text, how_often);
		else
			hw_add_finding(finder, "wait", function, ns, evidence,
				       "%s runs for %s while %s is blocked%s%s.", nothing,
				       hw_duration_ns(ns).text, where, what, how_often);
		hw_vec_last(&finder->summary->findings)->subject = bucket->node;
	}
}

struct path_times {
	double working_ns, alone_ns, own_alone_ns;
	/** By how much its waits outlast its work, but for those that wait for a thread's work. */
	double blocked_ns;
	uint32_t heaviest_child;
	bool is_inside_serial;
};

static struct path_times *time_paths(struct hw_finder *finder, struct hw_paths *paths)
{
	hw_vec_each(bucket, &finder->summary->functions.buckets)
		hw_paths_to(paths, bucket->node);
	struct path_times *times = hw_new_array(struct path_times, paths->all.count);
	for (uint32_t node = 0; node < finder->profile->calls.nodes.count; node++) {
		if (finder->summary->work[node].wall_ns <= 0) // Any other has a bucket.
			continue;
		struct path_times *own = &times[hw_paths_to(paths, node)];
		own->working_ns += finder->summary->work[node].wall_ns;
		own->alone_ns = own->own_alone_ns += finder->summary->work[node].alone_ns;
	}
	hw_vec_each(bucket, &finder->summary->functions.buckets) {
		const double *ns = bucket->times.in_state_ns;
		bool is_idle =
			bucket->is_join || (bucket->lock != HW_NONE &&
					    finder->profile->locks.all.at[bucket->lock].is_idle);
		times[hw_paths_to(paths, bucket->node)].blocked_ns +=
			is_idle ? 0 : ns[HW_BLOCKED] - ns[HW_RUNNING] - ns[HW_READY];
	}
	for (uint32_t id = 0; id < paths->all.count; id++)
		if (times[id].blocked_ns > 0)
			times[id].own_alone_ns = 0;
	for (uint32_t id = (uint32_t)paths->all.count; id-- > 0;) {
		if (paths->all.at[id].parent == HW_NONE)
			continue;
		struct path_times *parent = &times[paths->all.at[id].parent];
		parent->working_ns += times[id].working_ns;
		parent->alone_ns += times[id].alone_ns;
		parent->blocked_ns += times[id].blocked_ns;
		if (!parent->heaviest_child ||
		    times[id].alone_ns > times[parent->heaviest_child].alone_ns)
			parent->heaviest_child = id; // Never 0, which is a root.
	}
	return times;
}

static bool is_the_programs(const struct hw_finder *finder, uint32_t function)
{
	return function >= HW_PSEUDO_COUNT &&
	       !finder->profile->calls.functions.at[function].is_system;
}

static const struct hw_tally_row *row_of(const struct hw_finder *finder, uint32_t function)
{
	return hw_tally_find(&finder->summary->functions, function, 0);
}

/** The nearest function of the program's own, with a name, that most of the function's time came
 * through. */
static uint32_t main_caller(const struct hw_finder *finder, const struct hw_tally_row *row)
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

/** ", mostly under deflate", or "". A library's function, or an address, says little by itself. */
static char *name_caller(struct hw_finder *finder, const struct hw_tally_row *row)
{
	const struct hw_function *shown = &finder->profile->calls.functions.at[row->key];
	uint32_t caller =
		shown->is_system || shown->is_nameless ? main_caller(finder, row) : HW_NONE;
	return caller == HW_NONE
		       ? hw_strdup("")
		       : hw_format(", mostly under %s",
				   hw_brief_name(finder, finder->selection->names[caller]));
}

/** `alone` is the function's row under --working 1, so that a command can show the same figure. */
static void add_serial(struct hw_finder *finder, const struct hw_tally_row *alone,
		       bool with_callees)
{
	uint32_t function = alone->key;
	const struct hw_tally_row *row = row_of(finder, function);
	const char *where = hw_finder_definition(finder, function);
	const struct hw_peers *peers = &finder->summary->peers[function];
	HW_AUTO_FREE char *caller = name_caller(finder, row);
	double ns = with_callees ? alone->total.wall_ns : alone->self.wall_ns;
	bool is_all =
		!hw_durations_differ(ns, with_callees ? row->total.wall_ns : row->self.wall_ns);
	const char *view = row->self.wall_ns > row->total.wall_ns / 2
				   ? closer_look(finder, function, "tree")
				   : "tree";
	struct hw_evidence evidence = evidence_about(
		finder, function,
		peers->count > 1 ? HW_EVIDENCE("threads") : HW_EVIDENCE(view, .alone = !is_all),
		HW_EVIDENCE("functions", .alone = true));
	if (hw_is_uneven(peers))
		hw_add_finding(finder, "imbalance", function, ns, evidence,
			       "%s is shared unevenly, so for %s one thread runs it while no other "
			       "works. That thread spends %s in it, against a mean of %s.",
			       where, hw_duration_ns(ns).text, hw_duration_ns(peers->max_ns).text,
			       hw_duration_ns(peers->mean_ns).text);
	else if (peers->count > 1)
		hw_add_finding(finder, "serial", function, ns, evidence,
			       "%u threads run %s, but for %s only one of them works at a time.",
			       peers->count, where, hw_duration_ns(ns).text);
	else
		hw_add_finding(finder, "serial", function, ns, evidence,
			       "%s runs alone for %s (%s)%s.", where, hw_duration_ns(ns).text,
			       hw_percent(ns, finder->wall_ns).text, caller);
}

/** By function: how long it runs alone, and the part of that in calls that are serial as a whole.
 */
struct serial_times {
	double ns, whole_calls_ns;
};

static void add_serial_functions(struct hw_finder *finder, const struct serial_times *times)
{
	HW_AUTO_FREE hw_ids found = {0};
	for (uint32_t id = HW_PSEUDO_COUNT; id < finder->profile->calls.functions.count; id++)
		if (times[id].ns >= HW_WORTH_SAYING * finder->wall_ns && !finder->explained[id])
			hw_vec_push(&found, id);
	if (!found.count)
		return;
	hw_cleanup(hw_subquery_deinit) struct hw_subquery alone;
	hw_subquery_init_alone(&alone, finder->summary->query);
	hw_cleanup(hw_tally_deinit) struct hw_tally tally;
	free(hw_tally_functions(&tally, &alone.query));
	hw_vec_each(id, &found) {
		const struct hw_tally_row *row = hw_tally_find(&tally, *id, 0);
		if (!row)
			continue;
		finder->explained[*id] = times[*id].ns > row_of(finder, *id)->self.wall_ns / 2;
		add_serial(finder, row, times[*id].whole_calls_ns > times[*id].ns / 2);
	}
}

/** Names the outermost calls that are serial as a whole, rather than the leaves under them. */
static void find_serial_code(struct hw_finder *finder)
{
	if (finder->summary->working_ns.at[1] < HW_WORTH_SAYING * finder->wall_ns)
		return;
	hw_cleanup(hw_paths_deinit) struct hw_paths paths = {.selection = finder->selection};
	HW_AUTO_FREE struct path_times *times = time_paths(finder, &paths);
	HW_AUTO_FREE struct serial_times *serial =
		hw_new_array(struct serial_times, finder->profile->calls.functions.count);
	for (uint32_t id = 0; id < paths.all.count; id++) {
		const struct hw_path *path = &paths.all.at[id];
		bool has_parent = path->parent != HW_NONE;
		struct path_times *own = &times[id];
		own->is_inside_serial = has_parent && times[path->parent].is_inside_serial;
		if (own->is_inside_serial || own->alone_ns <= 0)
			continue;
		// An entry function, or one that only hands the work on, would say too little.
		bool hands_on =
			own->heaviest_child &&
			times[own->heaviest_child].alone_ns >= NEARLY_ALL * own->alone_ns &&
			is_the_programs(finder, paths.all.at[own->heaviest_child].function) &&
			paths.all.at[own->heaviest_child].sightings.called;
		own->is_inside_serial = has_parent &&
					paths.all.at[path->parent].sightings.in_program &&
					!hands_on && is_the_programs(finder, path->function) &&
					own->blocked_ns <= 0 &&
					(own->alone_ns >= NEARLY_ALL * own->working_ns ||
					 hw_is_uneven(&finder->summary->peers[path->function]));
		serial[path->function].ns +=
			own->is_inside_serial ? own->alone_ns : own->own_alone_ns;
		serial[path->function].whole_calls_ns += own->is_inside_serial ? own->alone_ns : 0;
	}
	add_serial_functions(finder, serial);
}

static void add_function(struct hw_finder *finder, const struct hw_tally_row *row,
			 double working_ns)
{
	uint32_t function = row->key;
	struct hw_phrase share = hw_percent(working_ns, finder->wall_ns),
			 time = hw_duration_ns(working_ns);
	if (function == HW_PSEUDO_KERNEL)
		hw_add_finding(finder, "function", function, working_ns,
			       evidence_about(finder, function, HW_EVIDENCE("threads"),
					      HW_EVIDENCE("functions")),
			       "The kernel takes %s (%s), in system calls and page faults.%s",
			       time.text, share.text,
			       hw_profile_number(finder->profile, HW_FACT_SAMPLES_KERNEL)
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
	HW_AUTO_FREE char *caller = name_caller(finder, row);
	const struct hw_peers *peers = &finder->summary->peers[function];
	bool is_spread = row->lanes > 1 && peers->count == row->lanes && !peers->mostly_waits &&
			 !finder->has_contention && !hw_is_uneven(peers) &&
			 finder->summary->company[function].alone_ns < working_ns / 4;
	bool is_off_the_path = hw_is_off_the_path(finder->summary, row);
	hw_add_finding(finder, "function", function, working_ns,
		       evidence_about(finder, function,
				      HW_EVIDENCE(closer_look(finder, function, "callers")),
				      HW_EVIDENCE("functions")),
		       "%s takes %s (%s) by itself%s%s.%s%s",
		       hw_finder_definition(finder, function), time.text, share.text, caller,
		       is_spread ? ", already spread evenly over its threads" : "",
		       hw_kernel_remark(finder, row),
		       is_off_the_path ? " Nothing waited for it: it is off the critical path."
				       : "");
}

static void find_hot_functions(struct hw_finder *finder)
{
	const struct hw_summary *summary = finder->summary;
	hw_vec_each(id, &summary->ranking) {
		const struct hw_tally_row *row = &summary->functions.rows.at[*id];
		const struct hw_company *company = &summary->company[row->key];
		double working_ns = row->self.wall_ns - company->held_up_ns;
		if (working_ns >= HW_WORTH_SAYING * finder->wall_ns &&
		    !finder->explained[row->key] && company->queued_ns <= working_ns / 2)
			add_function(finder, row, working_ns);
	}
	const struct hw_tally_row *top =
		summary->ranking.count ? &summary->functions.rows.at[summary->ranking.at[0]] : NULL;
	if (top && top->self.wall_ns < HW_FLAT * finder->wall_ns)
		hw_add_finding(finder, "spread", HW_NONE, top->self.wall_ns, HW_EVIDENCE("tree"),
			       "No function takes over %s (%s) by itself, so look for a costly "
			       "branch of the call tree.",
			       hw_duration_ns(top->self.wall_ns).text,
			       hw_percent(top->self.wall_ns, finder->wall_ns).text);
}

void hw_add_findings(struct hw_summary *summary)
{
	const struct hw_profile *profile = summary->query->selection->profile;
	HW_AUTO_FREE bool *explained = hw_new_array(bool, profile->calls.functions.count);
	struct hw_finder finder = {.summary = summary,
				   .selection = summary->query->selection,
				   .profile = profile,
				   .wall_ns = summary->functions.wall_ns,
				   .cpus = hw_usable_cores(profile),
				   .explained = explained,
				   .explained_wait = HW_NONE};
	if (finder.wall_ns <= 0)
		return;
	hw_find_lock_trouble(&finder);
	hw_find_region_trouble(&finder);
	hw_find_rank_trouble(&finder);
	find_waits(&finder);
	// With some threads hidden, a function that they all run would look serial. In an MPI job,
	// a rank that works alone is one that the others wait for.
	const struct hw_filters *filters = finder.selection->filters;
	if (summary->is_parallel && finder.cpus > 1 && !profile->rank_count &&
	    !filters->by_working && !filters->ranks.count && !filters->threads.count &&
	    !filters->excluded_threads.count)
		find_serial_code(&finder);
	hw_find_spinning(&finder);
	hw_find_lack_of_cpus(&finder);
	hw_find_pace_setter(&finder);
	if (!hw_summary_lacks_samples(summary))
		find_hot_functions(&finder);
	hw_rank_findings(&finder);
}
