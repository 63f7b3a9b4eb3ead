#include "html/measured_sheet.h"

#include "profile/select/measured_time.h"
#include "profile/select/selection_time.h"

#include <math.h>

struct lister {
	const struct hw_builder *builder;
	hw_bucket_row_fn *bucket_row;
	void *context;
	struct hw_sheet *sheet;
	struct hw_stretch joined; ///< The next row.
};

static double task_row(const struct lister *lister, uint32_t task)
{
	return hw_id(task == HW_NONE ? HW_NONE : lister->builder->task_rows[task]);
}

static void add_joined(const struct lister *lister)
{
	const struct hw_stretch *joined = &lister->joined;
	if (joined->begin == joined->end || lister->sheet->overflowed)
		return;
	struct hw_slice unsampled = hw_unsampled_slice(lister->builder->profile, joined);
	uint32_t bucket = hw_selection_has(lister->builder->selection, &unsampled)
				  ? lister->bucket_row(lister->context, &unsampled)
				  : HW_NONE;
	hw_sheet_fold(lister->sheet, (double)joined->begin, (double)joined->end, joined->thread,
		      joined->kind, task_row(lister, joined->task), true, hw_id(bucket),
		      (double)(joined->end - joined->begin), rint(joined->wall_ns),
		      rint(joined->critical_ns));
}

/** The page knows how wall accrues, so a change in the number of working threads needs no row. */
static void take_stretch(void *context, const struct hw_stretch *stretch)
{
	struct lister *lister = context;
	struct hw_stretch *joined = &lister->joined;
	if (stretch->begin != joined->end || stretch->thread != joined->thread ||
	    stretch->task != joined->task || stretch->kind != joined->kind ||
	    (stretch->critical_ns > 0) != (joined->critical_ns > 0)) {
		add_joined(lister);
		*joined = *stretch;
		return;
	}
	joined->end = stretch->end;
	joined->wall_ns += stretch->wall_ns;
	joined->critical_ns += stretch->critical_ns;
}

/** Samples that a filter on stacks keeps out of the page still take their share of the time. */
static void add_hidden_samples(const struct lister *lister)
{
	const struct hw_selection *selection = lister->builder->selection;
	for (size_t i = 0; i < selection->slice_count && !lister->sheet->overflowed; i++) {
		const struct hw_slice *slice = hw_selection_slice(selection, i);
		if (hw_estimate_of(slice) == HW_EXACT || !selection->has_thread[slice->thread] ||
		    hw_selection_has(selection, slice))
			continue;
		struct hw_span span = hw_slice_span(selection->profile, slice);
		hw_sheet_fold(lister->sheet, (double)span.begin, (double)span.end, slice->thread,
			      hw_estimate_of(slice), task_row(lister, slice->task), false, -1,
			      rint(slice->thread_ns), rint(slice->wall_ns),
			      rintf(slice->critical_ns));
	}
}

static void add_rows(struct hw_sheet *sheet, void *context)
{
	struct lister lister = *(const struct lister *)context;
	lister.sheet = sheet;
	size_t count = hw_slices_count(&lister.builder->profile->slices);
	hw_visit_measured_time(lister.builder->selection, (struct hw_part){.end = count},
			       take_stretch, &lister);
	add_joined(&lister);
	add_hidden_samples(&lister);
}

void hw_add_measured_sheet(struct hw_builder *builder, hw_bucket_row_fn *bucket_row, void *context)
{
	struct hw_sheet sheet = hw_sheet_of(
		"runs", HW_FIELDS(HW_SPAN_FIELDS, {"thread", HW_KEY}, {"estimate", HW_KEY},
				  {"task", HW_KEY}, {"isMeasured", HW_KEY}, {"bucket", HW_KEY},
				  {"ns", HW_SUM}, {"wall", HW_SUM}, {"critical", HW_SUM}));
	hw_add_thinned(builder, &sheet, 1, add_rows,
		       &(struct lister){builder, bucket_row, .context = context});
}
