#include "analysis/summary/spin_findings.h"

#include "base/clock.h"
#include "base/text/phrases.h"
#include "base/text/strings.h"

/** Much spinning is at least this share of the CPU time. */
#define MUCH 0.15

enum spinner { ANY_CODE, OPENMP, OPENBLAS, KERNEL, SPINNER_COUNT };

static const struct {
	const char *place, *remedy;
} advice[SPINNER_COUNT] = {
	[ANY_CODE] = {NULL, ""},
	[OPENMP] = {"OpenMP's waits", " With OMP_WAIT_POLICY=passive they would sleep instead."},
	[OPENBLAS] = {"OpenBLAS", " With OPENBLAS_THREAD_TIMEOUT=4 its idle threads would sleep."},
	[KERNEL] = {"io_uring's polling thread", " A lower sq_thread_idle lets it sleep sooner."},
};

/** Polling is known by what the code does. Names only choose the advice. */
static enum spinner spinner_of(const struct hw_profile *profile, const struct hw_slice *slice)
{
	uint32_t lock = hw_slice_lock(profile, slice);
	if (lock != HW_NONE)
		return hw_lock_traits(profile->locks.all.at[lock].kind)->is_openmp_meeting
			       ? OPENMP
			       : ANY_CODE;
	const struct hw_calls *calls = &profile->calls;
	if (calls->nodes.at[slice->node].function == HW_PSEUDO_KERNEL_POLLING)
		return KERNEL;
	for (uint32_t node = slice->node; node != HW_NONE; node = calls->nodes.at[node].parent) {
		const struct hw_function *function = hw_calls_function(calls, node);
		const char *module = calls->modules.at[function->module].name;
		if (hw_is_library_among(module, calls->platform->openmp_libraries) ||
		    hw_starts_with(function->name, "gomp_") ||
		    hw_starts_with(function->name, "__kmp_"))
			return OPENMP;
		if (strstr(module, "openblas"))
			return OPENBLAS;
		if (!function->is_system && !calls->nodes.at[node].inlined)
			break;
	}
	return ANY_CODE;
}

/** Contention for a lock, and waiting for other ranks, have findings of their own. */
static bool is_idle_polling(const struct hw_profile *profile, const struct hw_slice *slice)
{
	uint32_t lock = hw_slice_lock(profile, slice);
	bool queues = slice->state == HW_READY && !slice->is_sampled && slice->wall_ns == 0;
	return (slice->state == HW_SPINNING || queues) && !hw_awaits_ranks(profile, slice->node) &&
	       (lock == HW_NONE || profile->locks.all.at[lock].is_idle);
}

struct spinning {
	double ns, queued_ns; ///< On a CPU; and in the queue for one, only to poll on.
	double by_spinner[SPINNER_COUNT];
	enum spinner top_spinner;
	uint32_t top_function;
	double top_function_ns;
};

static struct spinning sum_spinning(const struct hw_selection *selection)
{
	const struct hw_profile *profile = selection->profile;
	HW_AUTO_FREE double *by_function = hw_new_array(double, profile->calls.functions.count);
	struct spinning sums = {0};
	uint64_t last_place = UINT64_MAX;
	enum spinner spinner = ANY_CODE;
	for (size_t i = 0; i < selection->slice_count; i++) {
		const struct hw_slice *slice = hw_selection_slice(selection, i);
		if (!is_idle_polling(profile, slice) || !hw_selection_has(selection, slice))
			continue;
		if (slice->state == HW_READY) {
			sums.queued_ns += slice->thread_ns;
			continue;
		}
		uint64_t place = hw_pair(slice->node, hw_slice_lock(profile, slice));
		spinner = place == last_place ? spinner : spinner_of(profile, slice);
		last_place = place;
		sums.ns += slice->thread_ns;
		if ((sums.by_spinner[spinner] += slice->thread_ns) >
		    sums.by_spinner[sums.top_spinner])
			sums.top_spinner = spinner;
		uint32_t function =
			hw_selection_function(selection, hw_selection_node(selection, slice));
		if ((by_function[function] += slice->thread_ns) > sums.top_function_ns) {
			sums.top_function = function;
			sums.top_function_ns = by_function[function];
		}
	}
	return sums;
}

double hw_idle_spin_ns(const struct hw_selection *selection)
{
	return sum_spinning(selection).ns;
}

void hw_find_spinning(struct hw_finder *finder)
{
	struct hw_summary *summary = finder->summary;
	double least_ns = HW_MAX(MUCH * summary->cpu_ns, HW_WORTH_SAYING * finder->wall_ns),
	       all_ns = 0;
	hw_vec_each(row, &summary->functions.rows)
		all_ns += row->self.in_state_ns[HW_SPINNING];
	if (all_ns < least_ns || hw_summary_lacks_samples(summary))
		return;
	struct spinning sums = sum_spinning(finder->selection);
	if (sums.ns < least_ns)
		return;
	enum spinner spinner =
		sums.by_spinner[sums.top_spinner] > sums.ns / 2 ? sums.top_spinner : ANY_CODE;
	double part_ns = spinner == ANY_CODE ? sums.top_function_ns : sums.by_spinner[spinner];
	summary->spinning = hw_arena_format(
		&summary->arena, "%s (%s of the CPU time), %sin %s", hw_duration_ns(sums.ns).text,
		hw_percent(sums.ns, summary->cpu_ns).text,
		part_ns > 0.9 * sums.ns ? ""
		: part_ns > sums.ns / 2 ? "mostly "
					: "partly ",
		spinner == ANY_CODE ? hw_finder_definition(finder, sums.top_function)
				    : advice[spinner].place);
	// With cores to spare it wastes only power. It concerns real time as far as work lacks a
	// CPU.
	double ns = HW_MIN(HW_MIN(sums.ns + sums.queued_ns, summary->ready_ns), finder->wall_ns);
	HW_AUTO_FREE char *meanwhile =
		ns >= 3 * HW_WORTH_SAYING * finder->wall_ns
			? hw_format(", in a run where those with work queue %s for a CPU",
				    hw_duration_ns(summary->ready_ns).text)
			: hw_strdup("");
	hw_add_finding(finder, "spin", HW_NONE, ns, HW_EVIDENCE("waits", .sort = "spin"),
		       "Waiting threads spin for %s%s.%s", summary->spinning, meanwhile,
		       advice[spinner].remedy);
}
