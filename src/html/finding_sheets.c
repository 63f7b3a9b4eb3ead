#include "html/finding_sheets.h"

#include "analysis/footnotes.h"
#include "analysis/view_list.h"
#include "base/text/strings.h"

/** A listing of lines has its function's times in its heading, which `callers` has in a note. */
static const struct hw_view *view_with_notes(const char *name)
{
	for (const struct hw_view *const *view = hw_views; *view; view++)
		if (*view != &hw_lines_view && hw_equal((*view)->name, name))
			return *view;
	return &hw_callers_view;
}

/** The sentences that the finding's command prints under its table. */
static double notes_on(struct hw_builder *builder, struct hw_evidence evidence)
{
	// A condensed run cannot be cut by time any further.
	if (builder->profile->condensed && (evidence.region || evidence.serial))
		return hw_text(builder, NULL);
	const struct hw_view *view = view_with_notes(evidence.view);
	struct hw_filters filters = hw_evidence_filters(builder->query, &evidence);
	hw_view_prepare_filters(view, 0, &filters);
	hw_cleanup(hw_selection_deinit) struct hw_selection selection;
	hw_cleanup(hw_error_destroyp) struct hw_error *err =
		hw_selection_init(&selection, builder->profile, &filters);
	if (err)
		return hw_text(builder, NULL);
	struct hw_query query = {&selection, .repeated_arguments = "", .skips_elapsed = true};
	hw_cleanup(hw_table_deinit) struct hw_table table = {0};
	// The notes of `callers` read none of its rows, of which there can be millions.
	hw_view_build(view == &hw_callers_view ? &hw_threads_view : view, &query, &table);
	HW_AUTO_FREE hw_texts notes = {0};
	hw_add_footnotes(view, &query, &table, &table.arena, &notes);
	HW_AUTO_FREE hw_buffer text = {0};
	hw_vec_each(note, &notes)
		hw_buffer_printf(&text, "%s%s", text.count ? " " : "", *note);
	return hw_text(builder, hw_buffer_text(&text));
}

void hw_add_finding_sheets(struct hw_builder *builder, const struct hw_summary *summary)
{
	struct hw_sheet sheet = hw_sheet_of(
		"findings", HW_FIELDS({"text", HW_TEXT}, {"command", HW_TEXT}, {"notes", HW_TEXT},
				      {"view", HW_TEXT}, {"groupBy", HW_TEXT}, {"sort", HW_TEXT},
				      {"function", HW_KEY}, {"lock", HW_TEXT}, {"region", HW_TEXT},
				      {"rank", HW_TEXT}, {"instance", HW_KEY}, {"alone", HW_KEY},
				      {"serial", HW_KEY}));
	hw_vec_each(finding, &summary->findings) {
		const struct hw_evidence *evidence = &finding->evidence;
		hw_sheet_add(&sheet, hw_text(builder, finding->text),
			     hw_text(builder, finding->command), notes_on(builder, *evidence),
			     hw_text(builder, evidence->view), hw_text(builder, evidence->group_by),
			     hw_text(builder, evidence->sort),
			     hw_id(evidence->function ? finding->function : HW_NONE),
			     hw_text(builder, evidence->lock), hw_text(builder, evidence->region),
			     hw_text(builder, evidence->rank), evidence->instance, evidence->alone,
			     evidence->serial);
	}
	hw_book_take(&builder->book, &sheet);
}
