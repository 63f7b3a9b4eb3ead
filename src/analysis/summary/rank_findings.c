#include "analysis/summary/rank_findings.h"

#include "base/text/phrases.h"

struct blame {
	const struct hw_selection *selection;
	double waited_ns;	   ///< Wall in which a rank waited for others.
	struct hw_working waiting; ///< Counts the ranks that wait.
	double *until_step_ns;	   ///< By its steps: the blame of a rank that had never waited.
};

static bool awaits_ranks(const struct hw_profile *profile, const struct hw_slice *slice)
{
	return slice->state == HW_HOLDING_UP && hw_awaits_ranks(profile, slice->node);
}

static double rate_at(const struct blame *blame, size_t step)
{
	uint32_t ranks = blame->selection->profile->rank_count,
		 waiting = blame->waiting.steps.at[step].count;
	return waiting < ranks ? (double)waiting / (ranks - waiting) : 0;
}

static void count_waiting(struct blame *blame)
{
	const struct hw_selection *selection = blame->selection;
	HW_AUTO_FREE hw_spans waits = {0};
	for (size_t i = 0; i < selection->slice_count; i++) {
		const struct hw_slice *slice = hw_selection_slice(selection, i);
		if (!awaits_ranks(selection->profile, slice))
			continue;
		blame->waited_ns += slice->wall_ns;
		if (waits.count && hw_vec_last(&waits)->end == slice->begin)
			hw_vec_last(&waits)->end = slice->end;
		else
			hw_vec_push(&waits, (struct hw_span){slice->begin, slice->end});
	}
	hw_working_init(&blame->waiting, &waits, selection->profile->elapsed_ns);
	const struct hw_working_step *steps = blame->waiting.steps.at;
	blame->until_step_ns = hw_new_array(double, blame->waiting.steps.count);
	for (size_t i = 1; i < blame->waiting.steps.count; i++)
		blame->until_step_ns[i] =
			blame->until_step_ns[i - 1] +
			rate_at(blame, i - 1) * (double)(steps[i].time - steps[i - 1].time);
}

static double blame_until(const struct blame *blame, uint64_t time)
{
	size_t step = hw_vec_rank(&blame->waiting.steps, time, time) - 1;
	return blame->until_step_ns[step] +
	       rate_at(blame, step) * (double)(time - blame->waiting.steps.at[step].time);
}

/** As wall: the mean over the ranks of how long they waited for the slice. */
static double blame_of(const struct blame *blame, const struct hw_slice *slice)
{
	if (slice->wall_ns <= 0 || slice->begin >= slice->end ||
	    awaits_ranks(blame->selection->profile, slice))
		return 0;
	return slice->wall_ns *
	       (blame_until(blame, slice->end) - blame_until(blame, slice->begin)) /
	       (double)(slice->end - slice->begin);
}

/** Amounts by some id. The vector comes first, for HW_AUTO_FREE. */
struct sums {
	HW_VEC(double) ns;
	double total_ns;
	uint32_t top;
};

static void add(struct sums *sums, uint32_t id, double ns)
{
	if (ns <= 0)
		return;
	hw_vec_extend(&sums->ns, (size_t)id + 1, 0);
	sums->total_ns += ns;
	sums->ns.at[id] += ns;
	sums->top = sums->ns.at[id] > sums->ns.at[sums->top] ? id : sums->top;
}

static double top_share(const struct sums *sums)
{
	return sums->ns.count ? sums->ns.at[sums->top] / sums->total_ns : 0;
}

static bool stands_out(const struct sums *sums)
{
	bool is_far_ahead = top_share(sums) >= 0.25;
	for (size_t id = 0; id < sums->ns.count; id++)
		is_far_ahead &=
			id == sums->top || 3 * sums->ns.at[id] <= top_share(sums) * sums->total_ns;
	return is_far_ahead;
}

/** Of `rank`, or with HW_NONE of any: what it does while it is waited for, and where that is. */
static void describe(struct hw_finder *finder, const struct blame *blame, uint32_t rank,
		     hw_buffer *text)
{
	const struct hw_selection *selection = finder->selection;
	HW_AUTO_FREE struct sums functions = {0};
	HW_AUTO_FREE struct sums sites = {0};
	for (size_t i = 0; i < selection->slice_count; i++) {
		const struct hw_slice *slice = hw_selection_slice(selection, i);
		uint32_t own = hw_rank_of(finder->profile, slice->thread);
		if (awaits_ranks(finder->profile, slice) && own != rank)
			add(&sites, slice->node, slice->wall_ns);
		else if (own == rank || rank == HW_NONE)
			add(&functions,
			    hw_selection_function(selection, hw_selection_node(selection, slice)),
			    blame_of(blame, slice));
	}
	if (top_share(&sites) >= 0.5) {
		struct hw_bucket site =
			hw_bucket_for(selection, &(struct hw_slice){.node = sites.top,
								    .wait = HW_NONE,
								    .lock_wait = HW_NONE,
								    .task = HW_NONE,
								    .in_system = true});
		const char *via = hw_bucket_via(selection, &site);
		hw_buffer_printf(text, ", mostly in %s%s%s", via ? via : "", via ? " from " : "",
				 hw_finder_place_of(finder, site.node));
		finder->explained_wait = site.node;
	}
	hw_buffer_printf(text, ". Meanwhile %s in %s for %s of the time.",
			 rank == HW_NONE ? "the awaited ranks are" : "it is",
			 hw_finder_definition(finder, functions.top),
			 hw_percent(top_share(&functions), 1).text);
}

static void add_finding(struct hw_finder *finder, const struct blame *blame,
			const struct sums *ranks)
{
	bool is_clear = stands_out(ranks);
	double ns = ranks->total_ns * (is_clear ? top_share(ranks) : 1);
	HW_AUTO_FREE hw_buffer text = {0};
	if (is_clear)
		hw_buffer_printf(&text, "The others wait for rank %u, which costs %s (%s)",
				 ranks->top, hw_duration_ns(ns).text,
				 hw_percent(ns, finder->wall_ns).text);
	else
		hw_buffer_printf(&text, "Ranks wait for each other, which costs %s (%s)",
				 hw_duration_ns(ns).text, hw_percent(ns, finder->wall_ns).text);
	describe(finder, blame, is_clear ? ranks->top : HW_NONE, &text);
	if (!is_clear && top_share(ranks) >= 0.1)
		hw_buffer_printf(&text, " Rank %u is awaited most, for %s of it.", ranks->top,
				 hw_percent(top_share(ranks), 1).text);
	const char *rank = hw_arena_format(&finder->summary->arena, "%u", ranks->top);
	hw_add_finding(finder, "rank", HW_NONE, ns,
		       is_clear ? HW_EVIDENCE("functions", .rank = rank)
				: HW_EVIDENCE("waits", .group_by = "rank"),
		       "%s", hw_buffer_text(&text))
		->name = is_clear ? hw_arena_format(&finder->summary->arena, "rank %u", ranks->top)
				  : "ranks";
}

bool hw_can_blame_ranks(const struct hw_selection *selection)
{
	return selection->profile->rank_count > 1 &&
	       hw_filters_select_only_time(selection->filters);
}

static void blame_init(struct blame *blame, const struct hw_selection *selection,
		       struct sums *ret_ranks)
{
	*blame = (struct blame){.selection = selection};
	count_waiting(blame);
	for (size_t i = 0; i < selection->slice_count; i++)
		add(ret_ranks,
		    hw_rank_of(selection->profile, hw_selection_slice(selection, i)->thread),
		    blame_of(blame, hw_selection_slice(selection, i)));
}

static void blame_deinit(struct blame *blame)
{
	hw_working_deinit(&blame->waiting);
	free(blame->until_step_ns);
}

double hw_cost_of_rank_ns(const struct hw_selection *selection, uint32_t rank)
{
	HW_AUTO_FREE struct sums ranks = {0};
	hw_cleanup(blame_deinit) struct blame blame;
	blame_init(&blame, selection, &ranks);
	return rank == HW_NONE ? ranks.total_ns : rank < ranks.ns.count ? ranks.ns.at[rank] : 0;
}

void hw_find_rank_trouble(struct hw_finder *finder)
{
	if (!hw_can_blame_ranks(finder->selection))
		return;
	HW_AUTO_FREE struct sums ranks = {0};
	hw_cleanup(blame_deinit) struct blame blame;
	blame_init(&blame, finder->selection, &ranks);
	finder->summary->mpi_wait_ns = blame.waited_ns;
	if (ranks.total_ns >= HW_WORTH_SAYING * finder->wall_ns)
		add_finding(finder, &blame, &ranks);
}
