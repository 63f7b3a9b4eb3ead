#include "profile/misuse.h"

#include "base/phrases.h"
#include "base/text.h"

#include <inttypes.h>
#include <signal.h>

enum { MOST_WARNINGS = 50 };

const char *hw_label_name(const struct hw_profile *profile, uint32_t label)
{
	const struct hw_label_row *row =
		label == HW_NONE ? NULL : &profile->result.labels.at[label];
	if (row && row->function != HW_NONE)
		return profile->calls.functions
			.at[profile->calls.function_of_location[row->function]]
			.name;
	return row && row->name != HW_NONE ? hw_result_text(&profile->result, row->name)
					   : "(unnamed)";
}

const char *hw_label_domain(const struct hw_profile *profile, uint32_t label)
{
	return label == HW_NONE
		       ? ""
		       : hw_result_text(&profile->result, profile->result.labels.at[label].domain);
}

const struct hw_frame_row *hw_label_site(const struct hw_profile *profile, uint32_t label)
{
	const struct hw_result *result = &profile->result;
	uint32_t site = label == HW_NONE ? HW_NONE : result->labels.at[label].site;
	if (site == HW_NONE)
		return NULL;
	const struct hw_frame_row *frame =
		&result->frames.at[profile->calls.first_frame_of_location[site]];
	while (frame != hw_vec_last(&result->frames) && frame[1].location == site &&
	       hw_equal(hw_base_name(hw_result_text(result, frame->file)), "hotwait.h"))
		frame++;
	return frame;
}

/** "main (app.c:12)". The caller frees it. */
static char *place(const struct hw_profile *profile, uint32_t function, uint32_t file,
		   uint32_t line)
{
	const struct hw_function *shown = &profile->calls.functions.at[function];
	return line ? hw_format("%s (%s:%u)", shown->name,
				hw_base_name(hw_result_text(&profile->result, file)), line)
		    : hw_format("%s (%s)", shown->name,
				profile->calls.modules.at[shown->module].name);
}

void hw_misuse_add(struct hw_misuse *misuse, enum hw_mistake mistake, uint32_t label)
{
	uint32_t number = hw_map_number(&misuse->numbers, hw_pair(mistake, label));
	if (number == misuse->found.count)
		hw_vec_push(&misuse->found, (struct hw_mistakes){mistake, label, 0});
	misuse->found.at[number].count++;
}

static void warn(struct hw_profile *profile, const struct hw_mistakes *found)
{
	static const struct {
		const char *subject, *fault, *remedy;
	} words[HW_MISTAKE_COUNT] = {
		[HW_STRAY_END] = {"A task end", "had no begin", "It is ignored."},
		[HW_STRAY_OVERLAPPED_END] = {"An overlapped task's end", "had no begin with its id",
					     "It is ignored."},
		[HW_NEVER_ENDED] = {NULL, "never ended",
				    "It is closed where its thread or process ends."},
		[HW_LEFT_OPEN_BY_LIBRARY] = {NULL, "never ended, and its library was unloaded",
					     "It is closed there."},
		[HW_UNKNOWN_PARENT] = {NULL, "named an unknown parent",
				       "It is placed as if it had named none."},
		[HW_UNKNOWN_CHILD] = {"A relation", "named an unknown task", "It is ignored."},
		[HW_OWN_ANCESTOR] = {NULL, "was its own ancestor, in a cycle",
				     "It is made a root."},
		[HW_TOO_DEEP] = {NULL, "was nested over 1,000 deep", "It is shown at that depth."},
		[HW_NO_NAME] = {NULL, "had a NULL or empty name", "Its time is kept."},
		[HW_NO_DOMAIN] = {NULL, "had a NULL domain, or one with no name",
				  "Its time is kept."},
	};
	const struct hw_frame_row *site = hw_label_site(profile, found->label);
	HW_AUTO_FREE char *where =
		site ? place(profile, HW_PSEUDO_COUNT + site->function, site->file, site->line)
		     : NULL;
	const char *subject = words[found->mistake].subject;
	HW_AUTO_FREE char *task =
		subject ? NULL : hw_format("Task %s", hw_label_name(profile, found->label));
	hw_result_warn(&profile->result, "%s%s%s%s %s (%s time%s). %s", subject ? subject : task,
		       !where	 ? ""
		       : subject ? " in "
				 : ", begun in ",
		       where ? where : "", where && !subject ? "," : "",
		       words[found->mistake].fault, hw_grouped(found->count).text,
		       hw_plural(found->count), words[found->mistake].remedy);
}

void hw_misuse_report(struct hw_misuse *misuse, struct hw_profile *profile)
{
	for (size_t i = 0; i < HW_MIN(misuse->found.count, MOST_WARNINGS); i++)
		warn(profile, &misuse->found.at[i]);
	if (misuse->found.count > MOST_WARNINGS)
		hw_result_warn(&profile->result, "Tasks are misused in %zu more ways or places.",
			       misuse->found.count - MOST_WARNINGS);
	uint64_t lost = hw_result_number(&profile->result, HW_FACT_LOST_NOTES);
	if (lost)
		hw_result_warn(&profile->result,
			       "%s of the program's annotations were lost, as they came faster "
			       "than they could be stored. Tasks, pauses or joins are missing.",
			       hw_grouped(lost).text);
	hw_map_deinit(&misuse->numbers);
	hw_vec_deinit(&misuse->found);
}

static void report_crash(struct hw_profile *profile, const struct hw_note_row *crash)
{
	const struct hw_calls *calls = &profile->calls;
	const struct hw_node *leaf = &calls->nodes.at[calls->node_of_stack[crash->stack]];
	const struct hw_node *own = leaf->asker == HW_NONE ? leaf : &calls->nodes.at[leaf->asker];
	const char *via = own == leaf		 ? NULL
			  : leaf->import	 ? leaf->import
			  : leaf->via == HW_NONE ? NULL
						 : calls->functions.at[leaf->via].name;
	HW_AUTO_FREE char *where = place(profile, own->function, own->file, own->line);
	HW_AUTO_FREE char *address =
		crash->b == UINT64_MAX ? NULL : hw_format(", at address %#" PRIx64, crash->b);
	hw_result_warn(&profile->result, "%s crashed with signal %d (%s) in %s%s%s%s.",
		       profile->threads.at[crash->thread].name, (int)(crash->a & 0x7f),
		       strsignal((int)(crash->a & 0x7f)), where, via ? ", inside " : "",
		       via ? via : "", address ? address : "");
}

void hw_report_crashes(struct hw_profile *profile)
{
	size_t count = 0;
	hw_vec_each(note, &profile->result.notes)
		if (note->kind == HW_NOTE_CRASH && note->stack != HW_NONE &&
		    note->thread != HW_NONE && count++ < MOST_WARNINGS)
			report_crash(profile, note);
	const struct hw_result *result = &profile->result;
	if (count || hw_result_number(result, HW_FACT_EXIT_SIGNAL) != SIGSEGV)
		return;
	// No handler can run on a stack that is full.
	const struct hw_node *last = NULL;
	uint64_t last_time = 0;
	hw_vec_each(sample, &result->samples) {
		const struct hw_node *leaf =
			&profile->calls.nodes.at[profile->calls.node_of_stack[sample->stack]];
		if (profile->threads.at[sample->thread].process == 0 &&
		    leaf->function >= HW_PSEUDO_COUNT && sample->time >= last_time) {
			last = leaf;
			last_time = sample->time;
		}
	}
	if (!last)
		return;
	HW_AUTO_FREE char *where = place(profile, last->function, last->file, last->line);
	hw_result_warn(&profile->result,
		       "The place of the crash was not seen, as after a stack overflow or "
		       "the program's own handler. Its last sample was in %s.",
		       where);
}
