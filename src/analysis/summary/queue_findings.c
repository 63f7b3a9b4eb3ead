#include "analysis/summary/queue_findings.h"

#include "base/clock.h"
#include "base/text/phrases.h"
#include "base/text/strings.h"
#include "profile/model/cores.h"

/** What the whole program did in a stretch, in threads' time. */
struct demand {
	double on_cpu_ns, queued_ns, stolen_ns;
	double selected_ns; ///< The part of the queueing that the summary is about.
};

enum cause { CROWD, OTHERS, SHARING, STOLEN, UNKNOWN, CAUSE_COUNT };

/** Each stretch counts by the share of its queueing that is selected. */
struct verdict {
	double queued_ns[CAUSE_COUNT];
	double throttled_ns, on_cpu_ns;
	double others_cores; ///< Times `queued_ns[OTHERS]`, to give a mean.
};

static bool is_queued_work(const struct hw_slice *slice)
{
	return slice->state == HW_READY && slice->wall_ns > 0;
}

/** Shares the slice's time out among the stretches that it lies in. */
static void spread(const hw_core_stretches *stretches, const struct hw_slice *slice,
		   struct demand part, struct demand *demands)
{
	uint64_t end = HW_MAX(slice->end, slice->begin + 1);
	for (size_t i = hw_vec_rank_near(stretches, end, slice->begin);
	     i < stretches->count && stretches->at[i].begin < end; i++) {
		uint64_t ns = HW_MIN(end, stretches->at[i].end) -
			      HW_MAX(slice->begin, stretches->at[i].begin);
		double share_ns = slice->thread_ns * (double)ns / (double)(end - slice->begin);
		demands[i].on_cpu_ns += part.on_cpu_ns * share_ns;
		demands[i].queued_ns += part.queued_ns * share_ns;
		demands[i].stolen_ns += part.stolen_ns * share_ns;
		demands[i].selected_ns += part.selected_ns * share_ns;
	}
}

static struct demand *sum_demands(const struct hw_selection *selection,
				  const hw_core_stretches *stretches)
{
	struct demand *demands = hw_new_array(struct demand, stretches->count);
	const struct hw_slices *slices = &selection->profile->slices;
	for (size_t i = 0; i < hw_slices_count(slices); i++) {
		const struct hw_slice *slice = hw_slices_get(slices, i);
		if (hw_is_awake(slice->state))
			spread(stretches, slice,
			       (struct demand){.on_cpu_ns = slice->state != HW_READY,
					       .queued_ns = is_queued_work(slice),
					       .stolen_ns = hw_slice_is_stolen(slice)},
			       demands);
	}
	for (size_t i = 0; i < selection->slice_count; i++) {
		const struct hw_slice *slice = hw_selection_slice(selection, i);
		if (is_queued_work(slice) && hw_selection_has(selection, slice))
			spread(stretches, slice, (struct demand){.selected_ns = 1}, demands);
	}
	return demands;
}

/** Threads' time, by how many worked at once. */
struct company {
	double beyond_ns; ///< That of the threads which so many cores could not have held.
	double alone_ns;
};

static struct company company_in(const struct hw_working *working,
				 const struct hw_core_stretch *stretch, double cores)
{
	struct company company = {0};
	const struct hw_working_step *steps = working->steps.at;
	for (size_t i = hw_vec_rank(&working->steps, time, stretch->begin);
	     i && i < working->steps.count && steps[i - 1].time < stretch->end; i++) {
		double ns = (double)(HW_MIN(steps[i].time, stretch->end) -
				     HW_MAX(steps[i - 1].time, stretch->begin));
		company.beyond_ns += ns * HW_MAX(steps[i - 1].count - cores, 0);
		company.alone_ns += steps[i - 1].count == 1 ? ns : 0;
	}
	return company;
}

/** What the program runs in a pause is in no slice, and would pass for other programs' work. */
static bool knows_others(const struct hw_profile *profile, const struct hw_core_stretch *stretch)
{
	uint64_t recorded_ns = 0;
	hw_each_overlap(piece, &profile->recorded, stretch->begin, stretch->end)
		recorded_ns += piece.end - piece.begin;
	return stretch->cpus && recorded_ns > (stretch->end - stretch->begin) / 10 * 9 &&
	       !hw_profile_number(profile, HW_FACT_PAUSES_BY_THREAD) &&
	       !(profile->condensed && profile->condensed->is_cut);
}

/** Takes up to `most_ns` of what is still to be explained. */
static double explain(double *left_ns, double most_ns)
{
	double ns = HW_MAX(HW_MIN(*left_ns, most_ns), 0);
	*left_ns -= ns;
	return ns;
}

static void judge(const struct hw_profile *profile, const struct hw_core_stretch *stretch,
		  const struct demand *demand, struct verdict *verdict)
{
	double cpus = (double)hw_profile_number(profile, HW_FACT_CPUS);
	double ns[CAUSE_COUNT] = {0}, left_ns = demand->queued_ns, others_cores = 0;
	struct company company = company_in(&profile->working, stretch, cpus);
	ns[STOLEN] = explain(&left_ns, demand->stolen_ns);
	ns[CROWD] = explain(&left_ns, company.beyond_ns);
	double throttled_ns = explain(&left_ns, stretch->throttled_ns);
	if (knows_others(profile, stretch)) {
		double length_ns = (double)(stretch->end - stretch->begin);
		double others_ns = HW_MAX(stretch->cpus * length_ns - stretch->idle_ns -
						  demand->on_cpu_ns - demand->stolen_ns,
					  0);
		others_cores = others_ns / length_ns;
		// Others' work is taken to be steady within the stretch. They keep from a core the
		// threads that the rest of the cores cannot hold, and any that queues with no rival
		// in the program.
		double displaced_ns =
			company_in(&profile->working, stretch, cpus - others_cores).beyond_ns -
			company.beyond_ns;
		double lone_ns = company.alone_ns > 0 && others_cores > 0.1 ? company.alone_ns : 0;
		ns[OTHERS] = explain(&left_ns, HW_MIN(displaced_ns + lone_ns, others_ns));
		ns[SHARING] = explain(&left_ns, cpus > 1 ? stretch->idle_ns : 0);
		// The cores were full of the program's own threads, some of which only spun.
		ns[CROWD] += explain(&left_ns, demand->on_cpu_ns - company.alone_ns);
	}
	ns[UNKNOWN] = left_ns;
	double share = HW_MIN(demand->selected_ns / demand->queued_ns, 1);
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
		verdict->queued_ns[cause] += share * ns[cause];
	verdict->throttled_ns += share * throttled_ns;
	verdict->on_cpu_ns += share * demand->on_cpu_ns;
	verdict->others_cores += share * ns[OTHERS] * others_cores;
}

static struct verdict find_causes(const struct hw_selection *selection)
{
	HW_AUTO_FREE hw_core_stretches stretches = {0};
	hw_list_core_stretches(selection->profile, &stretches);
	HW_AUTO_FREE struct demand *demands = sum_demands(selection, &stretches);
	struct verdict verdict = {0};
	for (size_t i = 0; i < stretches.count; i++)
		if (demands[i].selected_ns > 0 && demands[i].queued_ns > 0)
			judge(selection->profile, &stretches.at[i], &demands[i], &verdict);
	return verdict;
}

/** The end of the sentence. It names no cause that was not observed. */
static char *describe_cause(const struct hw_finder *finder)
{
	struct verdict verdict = find_causes(finder->selection);
	const double *ns = verdict.queued_ns;
	double quota = hw_core_quota(finder->profile);
	unsigned cpus = (unsigned)hw_profile_number(finder->profile, HW_FACT_CPUS);
	enum cause chief = UNKNOWN;
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
		chief = ns[cause] > ns[chief] ? cause : chief;
	// A crowd's queueing leaves no core unused, so far less throttling costs more real time.
	if (quota > 0 && verdict.throttled_ns > verdict.on_cpu_ns / 20 &&
	    (chief == CROWD || verdict.throttled_ns > ns[chief] / 2))
		return hw_format(
			": a quota of %.4g core%s throttles them, so more threads would not help",
			quota, quota == 1 ? "" : "s");
	switch (chief) {
	case CROWD:
		return hw_format(": more of them want to run than the %u core%s can hold", cpus,
				 hw_plural(cpus));
	case OTHERS:
		if (cpus == 1)
			return hw_format(": other programs use %s of their one core",
					 hw_percent(verdict.others_cores, ns[OTHERS]).text);
		return hw_format(": other programs use %.1f of the %u cores",
				 verdict.others_cores / ns[OTHERS], cpus);
	case SHARING:
		return hw_strdup(": they share a core while another is idle");
	case STOLEN:
		return hw_strdup(": a hypervisor, or interrupts, took it from them");
	default:
		return hw_strdup("");
	}
}

void hw_find_lack_of_cpus(struct hw_finder *finder)
{
	const struct hw_summary *summary = finder->summary;
	if (summary->ready_wall_ns < 3 * HW_WORTH_SAYING * finder->wall_ns ||
	    summary->ready_ns < (double)(10 * HW_MS))
		return;
	HW_AUTO_FREE char *cause = describe_cause(finder);
	hw_add_finding(finder, "ready", HW_NONE, summary->ready_wall_ns,
		       HW_EVIDENCE("threads", .sort = "ready"),
		       "Threads queue %s in all for a CPU%s.",
		       hw_duration_ns(summary->ready_ns).text, cause);
}
