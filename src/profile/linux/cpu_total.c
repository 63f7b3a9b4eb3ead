#include "profile/linux/cpu_total.h"

#include "base/text/phrases.h"

#include <math.h>

/** For a process whose parent was not waiting for it, we cannot see how long it took to go. */
#define USUAL_TEARDOWN_NS (200 * HW_US)
/** Only a count that is short by over a twentieth gets a warning. */
enum { NOTABLE_SHORTFALL = 20 };

void hw_run_on_until(struct hw_trace *trace, uint64_t until)
{
	struct hw_history *history = trace->history;
	struct hw_interval *last = hw_vec_last(&history->intervals);
	if (last->state != HW_RUNNING || until <= history->end)
		return;
	trace->widened_ns += until - history->end;
	history->end = last->end = until;
}

/** A parent that waits for a process is woken only once the kernel has taken it apart. */
static uint64_t teardown_room(const struct hw_tracing *tracing, uint32_t id)
{
	uint64_t end = tracing->histories->of[id].end, room_ns = USUAL_TEARDOWN_NS;
	uint32_t creator = tracing->input->result->threads.at[id].creator;
	if (creator != HW_NONE) {
		const hw_intervals *parent = &tracing->histories->of[creator].intervals;
		size_t rank = hw_vec_rank(parent, begin, end);
		const struct hw_interval *then = rank ? &parent->at[rank - 1] : NULL;
		if (then && then->state == HW_BLOCKED && then->end > end)
			room_ns = then->end - end;
	}
	return HW_MIN(room_ns, tracing->input->elapsed_ns - end);
}

/** How long the thread's process may have run on, with no recorder to see it; if that is long. */
static uint64_t unseen_end_ns(const struct hw_input *input, const struct hw_trace *trace)
{
	uint64_t until = trace->reaped_late ? HW_MIN(trace->reaped_at, input->elapsed_ns) : 0;
	uint64_t unseen_ns = hw_ns_since(trace->history->end, until);
	return unseen_ns > 2 * HW_MAX_TICK_NS ? unseen_ns : 0;
}

/** The last process may have ended long before the recorder saw that. */
static void warn_of_unseen_end(const struct hw_tracing *tracing)
{
	uint64_t last_end = 0, unseen_ns = 0;
	for (size_t id = 0; id < tracing->count; id++)
		last_end = HW_MAX(last_end, tracing->histories->of[id].end);
	for (size_t id = 0; id < tracing->count; id++)
		if (tracing->histories->of[id].end == last_end)
			unseen_ns = HW_MAX(unseen_ns,
					   unseen_end_ns(tracing->input, &tracing->traces[id]));
	const struct hw_fact_row *known =
		hw_result_fact(tracing->input->result, HW_FACT_HINDRANCES);
	if (unseen_ns)
		hw_warn(tracing->warnings,
			"The program ended while hotwait %s. The last "
			"%s is [unrecorded], and the program may have taken that much less.",
			!known				 ? "was not running"
			: known->number & HW_WAS_STOPPED ? "was stopped"
							 : "had no CPU",
			hw_duration_ns((double)unseen_ns).text);
}

/** It goes to a thread that ran on unseen, if there is one, and else to the threads' exits. */
static void share_missing_cpu(const struct hw_tracing *tracing, uint64_t missing_ns)
{
	struct hw_history *histories = tracing->histories->of;
	HW_AUTO_FREE hw_claims exits = {0};
	for (uint32_t id = 0; id < tracing->count; id++) {
		const struct hw_trace *trace = &tracing->traces[id];
		if (trace->escaped || unseen_end_ns(tracing->input, trace)) {
			histories[id].extra_is_unrecorded = true;
			histories[id].extra_ns += missing_ns;
			return;
		}
		if (histories[id].exited_at && !trace->has_final_reading)
			hw_vec_push(&exits, (struct hw_claim){teardown_room(tracing, id), 0, id});
	}
	uint64_t left_ns = hw_share_out(&exits, missing_ns);
	hw_vec_each(exit, &exits) {
		hw_run_on_until(&tracing->traces[exit->index],
				histories[exit->index].end + exit->given_ns);
		histories[exit->index].extra_ns += left_ns / exits.count;
	}
	if (!exits.count)
		histories[0].extra_ns += left_ns;
}

/**
 * How much more may have been stolen than the readings show. Each sample proves half a period of
 * running: a CPU that is stopped for long draws none, and brief steals take under half of the time.
 */
static uint64_t most_unseen_steal(const struct hw_trace *trace, uint64_t cpu_ns)
{
	uint64_t surely_ran_ns = trace->history->period_samples * trace->history->period_ns / 2;
	return HW_MIN(trace->unsure_ns, cpu_ns - HW_MIN(cpu_ns, surely_ran_ns));
}

/** Makes the threads' CPU times add up to the kernel's count, as far as their readings allow. */
static uint64_t fit_to_total(const struct hw_tracing *tracing)
{
	const struct hw_result *result = tracing->input->result;
	uint64_t cpu_ns = 0, unsure_ns = 0, room_ns = 0;
	for (size_t id = 0; id < tracing->count; id++) {
		const struct hw_trace *trace = &tracing->traces[id];
		uint64_t own_ns =
			hw_running_ns(&trace->history->intervals) - trace->history->stolen_ns;
		cpu_ns += own_ns + trace->history->extra_ns;
		unsure_ns += trace->unsure_ns;
		room_ns += most_unseen_steal(trace, own_ns);
	}
	const struct hw_fact_row *total = hw_result_fact(result, HW_FACT_CPU_TOTAL);
	uint64_t total_ns = total ? total->number : cpu_ns;
	if (total_ns > cpu_ns && tracing->count)
		share_missing_cpu(tracing, total_ns - cpu_ns);
	if (total_ns >= cpu_ns)
		return total_ns;
	// The threads seem to have used more than the kernel counted. Either that much was stolen,
	// or the count is short, as it is by any child that no one waited for.
	uint64_t surplus_ns = cpu_ns - total_ns;
	uint64_t machine_stolen_ns = hw_result_number(result, HW_FACT_STOLEN);
	bool has_children = result->processes.count > 1;
	// Lost switches explain any surplus, since a thread then seems to have run on.
	uint64_t explained_ns = has_children	       ? HW_MIN(machine_stolen_ns, room_ns)
				: tracing->input->lost ? surplus_ns
						       : machine_stolen_ns;
	if (surplus_ns > explained_ns + HW_MAX_TICK_NS) {
		if (has_children && surplus_ns > cpu_ns / NOTABLE_SHORTFALL)
			hw_warn(tracing->warnings,
				"The kernel's count of CPU time leaves out children that no "
				"one waited for, so the total is the threads' own sum, and "
				"lacks the cost of their exits.");
		return cpu_ns;
	}
	double share = unsure_ns ? fmin((double)surplus_ns / (double)unsure_ns, 1) : 0;
	for (size_t id = 0; id < tracing->count; id++)
		tracing->histories->of[id].stolen_ns +=
			(uint64_t)(share * (double)tracing->traces[id].unsure_ns);
	return total_ns;
}

void hw_fit_to_cpu_total(const struct hw_tracing *tracing)
{
	warn_of_unseen_end(tracing);
	tracing->histories->cpu_total_ns = fit_to_total(tracing);
	for (size_t id = 0; id < tracing->count; id++) {
		struct hw_history *history = &tracing->histories->of[id];
		history->running_ns = hw_running_ns(&history->intervals);
		history->extra_is_unrecorded |= tracing->traces[id].escaped || tracing->input->lost;
	}
}
