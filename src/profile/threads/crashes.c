#include "profile/threads/crashes.h"

#include "base/os/signals.h"
#include "profile/model/places.h"

#include <inttypes.h>
#include <signal.h>

enum { MOST_CRASHES = 50 };

static void report_crash(const struct hw_threads *threads, struct hw_stores stores,
			 const struct hw_note_row *crash)
{
	const struct hw_calls *calls = stores.calls;
	const struct hw_node *leaf = &calls->nodes.at[calls->node_of_stack[crash->stack]];
	const struct hw_node *own = leaf->asker == HW_NONE ? leaf : &calls->nodes.at[leaf->asker];
	const char *via = own == leaf		 ? NULL
			  : leaf->import	 ? leaf->import
			  : leaf->via == HW_NONE ? NULL
						 : calls->functions.at[leaf->via].name;
	HW_AUTO_FREE char *where = hw_line_place(stores.calls, own->function, own->file, own->line);
	HW_AUTO_FREE char *address =
		crash->b == UINT64_MAX ? NULL : hw_format(", at address %#" PRIx64, crash->b);
	hw_warn(stores.warnings, "%s crashed with signal %d (%s) in %s%s%s%s.",
		threads->all.at[crash->thread].name, (int)(crash->a & 0x7f),
		hw_signal_name((int)(crash->a & 0x7f)), where, via ? ", inside " : "",
		via ? via : "", address ? address : "");
}

size_t hw_report_crashes(const struct hw_input *input, const struct hw_histories *histories,
			 const struct hw_threads *threads, struct hw_stores stores)
{
	size_t count = 0;
	hw_vec_each(note, &input->result->notes)
		if (note->kind == HW_NOTE_CRASH && note->stack != HW_NONE &&
		    note->thread != HW_NONE && count++ < MOST_CRASHES)
			report_crash(threads, stores, note);
	const struct hw_result *result = input->result;
	if (count || hw_result_number(result, HW_FACT_EXIT_SIGNAL) != SIGSEGV)
		return count;
	// No handler can run on a stack that is full.
	const struct hw_node *last = NULL;
	uint64_t last_time = 0;
	for (size_t thread = 0; thread < threads->all.count; thread++) {
		hw_vec_each(sample, &histories->of[thread].samples) {
			const struct hw_node *leaf =
				&stores.calls->nodes.at[stores.calls->node_of_stack[sample->stack]];
			if (threads->all.at[thread].process == 0 &&
			    leaf->function >= HW_PSEUDO_COUNT && sample->time >= last_time) {
				last = leaf;
				last_time = sample->time;
			}
		}
	}
	if (!last)
		return count;
	HW_AUTO_FREE char *where =
		hw_line_place(stores.calls, last->function, last->file, last->line);
	hw_warn(stores.warnings,
		"The place of the crash was not seen, as after a stack overflow or "
		"the program's own handler. Its last sample was in %s.",
		where);
	return count;
}
