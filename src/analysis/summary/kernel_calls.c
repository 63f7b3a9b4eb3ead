#include "analysis/summary/kernel_calls.h"

#include "base/text/phrases.h"
#include "base/text/strings.h"

/**
 * The C library names its stub of a system call after the call, so that is the innermost of its
 * functions that is not private. NULL if the program's own code entered the kernel.
 */
static const char *call_of(const struct hw_selection *selection, const struct hw_bucket *bucket)
{
	const struct hw_calls *calls = &selection->profile->calls;
	for (uint32_t node = bucket->innermost; node != HW_NONE;
	     node = calls->nodes.at[node].parent) {
		const struct hw_function *function = hw_calls_function(calls, node);
		if (!function->is_system)
			break;
		if (!function->is_nameless && !calls->nodes.at[node].inlined &&
		    *function->name != '_')
			return function->name;
	}
	return hw_bucket_via(selection, bucket);
}

const char *hw_kernel_remark(struct hw_finder *finder, const struct hw_tally_row *row)
{
	double cpu_ns = row->self.in_state_ns[HW_RUNNING], kernel_ns = row->self.kernel_ns;
	if (kernel_ns <= cpu_ns / 3)
		return "";
	hw_cleanup(hw_interner_deinit) struct hw_interner calls = {0};
	HW_AUTO_VEC(double) by_call = {0};
	const char *costliest = NULL;
	double most_ns = 0;
	hw_vec_each(bucket, &finder->summary->functions.buckets) {
		if (bucket->times.kernel_ns <= 0 ||
		    hw_selection_function(finder->selection, bucket->node) != row->key)
			continue;
		const char *call = call_of(finder->selection, bucket);
		call = call ? call : "page faults or its own system calls";
		uint32_t id = hw_intern(&calls, call);
		hw_vec_extend(&by_call, (size_t)id + 1, 0);
		if ((by_call.at[id] += bucket->times.kernel_ns) > most_ns) {
			most_ns = by_call.at[id];
			costliest = call;
		}
	}
	if (!costliest)
		return "";
	return hw_arena_format(&finder->summary->arena,
			       " %s of its CPU time is in the kernel, %sfor %s.",
			       hw_percent(kernel_ns, cpu_ns).text,
			       most_ns >= 0.9 * kernel_ns ? ""
			       : most_ns > kernel_ns / 2  ? "mostly "
							  : "partly ",
			       hw_brief_name(finder, costliest));
}
