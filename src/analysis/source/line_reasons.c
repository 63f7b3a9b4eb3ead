#include "analysis/source/line_reasons.h"

#include "base/text/phrases.h"
#include "base/text/strings.h"

#include <math.h>

#define Z_95 1.96

struct hw_sampling hw_sampling_of(const struct hw_selection *selection)
{
	const struct hw_profile *profile = selection->profile;
	struct hw_sampling sampling = {0};
	double sampled_ns = 0;
	for (size_t i = 0; i < selection->slice_count; i++) {
		const struct hw_slice *slice = hw_selection_slice(selection, i);
		if (slice->state != HW_RUNNING || !selection->has_thread[slice->thread])
			continue;
		sampling.samples += hw_slice_count(slice);
		sampled_ns += slice->is_sampled ? slice->thread_ns : 0;
		uint32_t function = profile->calls.nodes.at[slice->node].function;
		sampling.unsampled_ns += function == HW_PSEUDO_UNSAMPLED ? slice->thread_ns : 0;
		sampling.kernel_ns += function == HW_PSEUDO_KERNEL ? slice->thread_ns : 0;
		sampling.cpu_ns += slice->thread_ns;
	}
	sampling.sample_ns = fmax(sampling.samples > 0 ? sampled_ns / sampling.samples : 0,
				  (double)profile->period_ns);
	return sampling;
}

// The 95% half-width of a time that rests on `samples` samples.
// The threads' totals are exact, so a line's count is binomial. Agresti and Coull's interval keeps
// the margin honest where a line has nearly none or nearly all of the samples.
static double margin_of(struct hw_sampling sampling, double cpu_ns, uint64_t samples)
{
	double hits = (double)samples + 2, all = fmax(sampling.samples, (double)samples) + 4;
	double sample_ns =
		samples ? fmax(cpu_ns / (double)samples, sampling.sample_ns) : sampling.sample_ns;
	return Z_95 * sqrt(hits * (1 - hits / all)) * sample_ns;
}

// Code that is due n samples draws none with a chance of exp(-n).
double hw_at_most_ns(struct hw_sampling sampling)
{
	return -log(0.05) * sampling.sample_ns + sampling.unsampled_ns;
}

struct words {
	const struct hw_line_evidence *evidence;
	const char *const *names;
	hw_buffer why, note;
};

static const struct hw_line_part *largest_part(const struct hw_line_evidence *evidence,
					       enum hw_part_kind kind)
{
	hw_vec_each(part, evidence->parts)
		if (part->kind == kind)
			return part;
	return NULL;
}

/** The line that got most of the samples that fell on this one, or NULL if most stayed. */
static const struct hw_line_part *main_move(const struct hw_line_evidence *evidence)
{
	uint64_t stayed = evidence->row ? evidence->row->self.samples : 0;
	hw_vec_each(part, evidence->parts)
		stayed -= part->kind == HW_PART_MOVED_IN ? HW_MIN(stayed, part->samples) : 0;
	const struct hw_line_part *moved = largest_part(evidence, HW_PART_MOVED_OUT);
	bool gains = evidence->row && moved && evidence->row->self.samples > moved->samples;
	return moved && moved->samples > stayed && !gains ? moved : NULL;
}

static void say_callees(struct words *words, const hw_callees *callees, bool has_own_time)
{
	enum { MOST_NAMED = 3 };
	bool is_single = callees->count == 1 && !has_own_time;
	hw_buffer_add_text(&words->why,
			   has_own_time ? " It also calls " : "All of its time is in ");
	for (size_t i = 0; i < HW_MIN(callees->count, MOST_NAMED); i++) {
		const struct hw_callee *callee = &callees->at[i];
		hw_buffer_printf(&words->why, "%s%s",
				 !i			  ? ""
				 : i + 1 < callees->count ? ", "
							  : " and ",
				 callee->function);
		if (!is_single || callee->inlined)
			hw_buffer_printf(&words->why, " (%s%s%s)",
					 is_single ? "" : hw_duration_ns(callee->wall_ns).text,
					 !is_single && callee->inlined ? ", " : "",
					 callee->inlined ? "inlined" : "");
	}
	if (callees->count > MOST_NAMED)
		hw_buffer_printf(&words->why, " and %zu more", callees->count - MOST_NAMED);
	hw_buffer_add_text(&words->why, ".");
	if (is_single)
		hw_buffer_printf(&words->note, "all in %s%s", callees->at->function,
				 callees->at->inlined ? " (inlined)" : "");
	else if (!has_own_time)
		hw_buffer_add_text(&words->note, "all in callees");
}

static void say_what_was_slow(struct words *words)
{
	const struct hw_line_evidence *evidence = words->evidence;
	const struct hw_times *self = &evidence->row->self;
	const struct hw_line_part *system = largest_part(evidence, HW_PART_SYSTEM),
				  *kind = largest_part(evidence, HW_PART_INSTRUCTIONS);
	if (system && 2 * system->samples >= self->samples) {
		// On a line that also blocks, the call that it blocks in may be another one.
		const char *via = self->in_state_ns[HW_BLOCKED] > 0
					  ? NULL
					  : hw_row_via(&evidence->costs->tally, evidence->row);
		hw_buffer_printf(&words->why, ", mostly in the kernel, for %s",
				 via ? via : "page faults or system calls");
		hw_buffer_add_text(&words->note, "in the kernel, ");
	} else if (kind && 2 * kind->samples >= self->samples) {
		const char *noun = hw_profile_text(evidence->costs->selection->profile, kind->id);
		hw_buffer_printf(&words->why, ", mostly in a%s %s",
				 strchr("aeiou", *noun) ? "n" : "", noun);
		hw_buffer_printf(&words->note, "%s, ", noun);
	} else if (kind) {
		hw_buffer_add_text(&words->why, ", in instructions of several kinds");
		hw_buffer_add_text(&words->note, "mixed work, ");
	}
}

static void say_samples(struct words *words, double margin_ns)
{
	const struct hw_line_evidence *evidence = words->evidence;
	const struct hw_times *self = &evidence->row->self;
	hw_buffer_printf(&words->why, "It took %s of CPU itself, give or take %s (%s sample%s)",
			 hw_duration_ns(self->in_state_ns[HW_RUNNING]).text,
			 hw_duration_ns(margin_ns).text, hw_grouped(self->samples).text,
			 hw_plural(self->samples));
	say_what_was_slow(words);
	hw_buffer_add_text(&words->why, ".");
	hw_buffer_printf(&words->note, "+/-%s", hw_duration_ns(margin_ns).text);
	const struct hw_line_part *moved = largest_part(evidence, HW_PART_MOVED_IN);
	if (moved && moved->id)
		hw_buffer_printf(&words->why,
				 " %s fell just after it, on line %u, and %s moved back.",
				 hw_grouped(moved->samples).text, moved->id,
				 moved->samples == 1 ? "was" : "were");
	moved = main_move(evidence);
	if (moved && moved->id) {
		hw_buffer_printf(&words->why,
				 " Another %s fell here, just after a slow instruction, and went "
				 "to line %u.",
				 hw_grouped(moved->samples).text, moved->id);
		words->note.count = 0;
		hw_buffer_printf(&words->note, "most moved to line %u", moved->id);
	}
}

static void say_hit(struct words *words, struct hw_table *table)
{
	const struct hw_line_evidence *evidence = words->evidence;
	const struct hw_tally_row *row = evidence->row;
	double margin_ns =
		margin_of(evidence->sampling, row->self.in_state_ns[HW_RUNNING], row->self.samples);
	double blocked_ns = row->self.in_state_ns[HW_BLOCKED];
	hw_table_set_time(table, HW_COLUMN_MARGIN, margin_ns);
	if (row->self.samples)
		say_samples(words, margin_ns);
	if (blocked_ns > 0 || !row->self.samples) {
		const char *via = hw_row_via(&evidence->costs->tally, evidence->row);
		const char *state = blocked_ns > 0			    ? "blocked"
				    : row->self.in_state_ns[HW_RUNNING] > 0 ? "unsampled"
									    : "queued for a CPU";
		struct hw_phrase time =
			hw_duration_ns(blocked_ns > 0 ? blocked_ns : hw_thread_ns(&row->self));
		hw_buffer_printf(&words->why, "%sIt was %s for %s%s%s.",
				 words->why.count ? " " : "", state, time.text, via ? " in " : "",
				 via ? via : "");
		if (blocked_ns > row->self.in_state_ns[HW_RUNNING] || !row->self.samples) {
			words->note.count = 0;
			hw_buffer_printf(&words->note, "%s %s%s%s", state, time.text,
					 via ? " in " : "", via ? via : "");
		}
	}
}

static void say(struct words *words, const char *note, const char *why)
{
	hw_buffer_add_text(&words->note, note);
	hw_buffer_add_text(&words->why, why);
}

static void say_unsampled(struct words *words, struct hw_table *table)
{
	const struct hw_line_evidence *evidence = words->evidence;
	double at_most_ns = hw_at_most_ns(evidence->sampling);
	const struct hw_line_part *moved = largest_part(evidence, HW_PART_MOVED_OUT);
	hw_table_set_time(table, HW_COLUMN_AT_MOST, at_most_ns);
	if (moved) {
		HW_AUTO_FREE char *where = moved->id ? hw_format("line %u", moved->id)
						     : hw_strdup("the code before it");
		hw_buffer_printf(&words->note, "moved to %s", where);
		hw_buffer_printf(
			&words->why,
			"Its %s sample%s fell just after a slow instruction, and went to %s.",
			hw_grouped(moved->samples).text, hw_plural(moved->samples), where);
	} else if (evidence->has_own_code) {
		say(words, "no sample",
		    "It has code but drew no sample: it was quick, or never ran.");
	} else {
		say(words, "no sample",
		    "Its code is in a function, or a copy of one, that drew no sample: it was "
		    "quick, or never ran.");
	}
	hw_buffer_printf(&words->why, " It cost at most %s.", hw_duration_ns(at_most_ns).text);
}

/** Returns what the line is, or NULL if it is a statement that has gone. */
static const char *nature_of(const struct hw_line_evidence *evidence)
{
	static const char *const natures[] = {
		[HW_LINE_BLANK] = "a blank line",
		[HW_LINE_COMMENT] = "a comment",
		[HW_LINE_DIRECTIVE] = "a directive",
		[HW_LINE_DOCSTRING] = "a docstring, or more of a string",
		[HW_LINE_DECLARATION] = "a declaration",
		[HW_LINE_STRUCTURE] = "block structure"};
	const struct hw_text_line *text = evidence->text;
	if (text && text->content != HW_LINE_STATEMENT)
		return natures[text->content];
	if (evidence->is_header || (evidence->facts.declares_variable && text && !text->assigns))
		return "a declaration";
	if (evidence->previous && evidence->previous->is_unfinished)
		return "part of the statement above";
	// A PDB does not say where variables are declared.
	return text && text->only_declares ? "a declaration" : NULL;
}

static bool is_same_template(const struct hw_line_evidence *evidence)
{
	const struct hw_function *functions =
		evidence->costs->selection->profile->calls.functions.at;
	const struct hw_function *listed = &functions[evidence->line.function],
				 *owner = &functions[evidence->facts.owner];
	return listed->line && listed->line == owner->line && hw_equal(listed->file, owner->file);
}

static void say_no_code(struct words *words)
{
	const struct hw_line_evidence *evidence = words->evidence;
	const struct hw_line_facts *facts = &evidence->facts;
	const char *nature = nature_of(evidence);
	// Another instance of a template has the same lines, but none of this one's time.
	if (facts->owner != HW_NONE && !evidence->is_header && !is_same_template(evidence)) {
		hw_buffer_printf(&words->note, "belongs to %s", words->names[facts->owner]);
		hw_buffer_printf(
			&words->why,
			"It has no code in this function: its code and its time are those of %s.",
			words->names[facts->owner]);
	} else if (nature) {
		hw_buffer_printf(&words->note, "no code: %s",
				 nature + (hw_starts_with(nature, "a ") ? 2 : 0));
		hw_buffer_printf(&words->why, "It has no code: it is %s.", nature);
	} else if (facts->declares_variable) {
		say(words, "no code: optimized away",
		    "It has no code: the variable needs no instruction, so it was optimized away");
		hw_buffer_printf(&words->why,
				 facts->folded_into ? ", or folded into line %u." : ".",
				 facts->folded_into);
	} else if (facts->folded_into) {
		hw_buffer_printf(&words->note, "no code: folded into line %u", facts->folded_into);
		hw_buffer_printf(&words->why,
				 "It has no code of its own: the compiler folded it into line %u.",
				 facts->folded_into);
	} else if (evidence->text && evidence->line.function != HW_NONE) {
		say(words, "no code: optimized away",
		    "It has no code: it was optimized away, merged with another line, or left out "
		    "of the build.");
	} else {
		say(words, evidence->text ? "no code: declaration, or unused" : "no code",
		    "It has no code: it only declares something, or the compiler left it out.");
	}
}

static void say_why_it_has_no_number(struct words *words)
{
	const struct hw_line_evidence *evidence = words->evidence;
	uint32_t function = evidence->line.function;
	bool has_lines = function == HW_NONE ||
			 evidence->costs->selection->profile->calls.functions.at[function].line;
	hw_buffer_add_text(
		&words->why,
		function < HW_PSEUDO_COUNT ? ""
		: has_lines ? " The compiler gave this code no line, or its place is unknown."
		: hw_is_from_windows(evidence->costs->selection->profile)
			? " There is no debug information to give it a line; build with /Zi or -g."
			: " There is no debug information to give it a line; build with -g.");
}

void hw_explain_line(const struct hw_line_evidence *evidence, struct hw_table *table)
{
	struct words words = {.evidence = evidence, .names = evidence->costs->selection->names};
	HW_AUTO_FREE hw_callees callees = {0};
	hw_vec_each(part, evidence->parts)
		if (part->kind == HW_PART_CALLEE || part->kind == HW_PART_INLINED_CALLEE)
			hw_vec_push(&callees,
				    (struct hw_callee){words.names[part->id], part->cpu_ns,
						       part->wall_ns,
						       part->kind == HW_PART_INLINED_CALLEE});
	const struct hw_line_part *recursion = largest_part(evidence, HW_PART_RECURSION);
	const struct hw_line_part *moved = main_move(evidence);
	const struct hw_tally_row *row = evidence->row;
	bool is_hit = row && (row->self.samples || hw_thread_ns(&row->self) > 0 || !callees.count);
	bool has_code =
		moved || evidence->has_own_code ||
		(evidence->facts.has_code && evidence->facts.owner == HW_NONE) ||
		// Only the code that was seen to run is known, and Python optimizes little away.
		(evidence->is_python && evidence->facts.owner == HW_NONE && !nature_of(evidence));
	const char *status = is_hit			  ? "hit"
			     : callees.count || recursion ? "call"
			     : has_code			  ? "unsampled"
							  : "no-code";
	if (is_hit && evidence->line.function < HW_PSEUDO_COUNT)
		say(&words, "place unknown", "No sample or stack shows where this time was spent.");
	else if (is_hit)
		say_hit(&words, table);
	if (callees.count)
		say_callees(&words, &callees, is_hit);
	if (recursion) {
		hw_buffer_printf(&words.why,
				 "%sIt leads back into this function for %s%s, which is counted on "
				 "the lines where it is spent.",
				 words.why.count ? " " : "", row ? "a further " : "",
				 hw_duration_ns(recursion->wall_ns).text);
		hw_buffer_printf(&words.note, "%srecursion, %s", words.note.count ? "; " : "",
				 hw_duration_ns(recursion->wall_ns).text);
	}
	if (hw_equal(status, "unsampled"))
		say_unsampled(&words, table);
	if (hw_equal(status, "no-code"))
		say_no_code(&words);
	if (!evidence->line.line)
		say_why_it_has_no_number(&words);
	if (evidence->is_stale)
		hw_buffer_add_text(&words.why, " Its text may not be what was compiled.");
	if (moved && moved->id)
		hw_table_set_number(table, HW_COLUMN_MOVED_TO, moved->id);
	hw_table_set_text(table, HW_COLUMN_STATUS, status);
	hw_table_copy_text(table, HW_COLUMN_WHY, hw_buffer_text(&words.why));
	hw_table_copy_text(table, HW_COLUMN_NOTE, hw_buffer_text(&words.note));
	hw_table_set_callees(table, &callees);
	hw_vec_deinit(&words.why);
	hw_vec_deinit(&words.note);
}
