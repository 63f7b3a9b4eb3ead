#include "html/wake_sheet.h"

#include "profile/select/selection_time.h"

enum { SHARE_OF_DETAIL = 4 };

static void add_wake_ups(struct hw_sheet *sheet, void *context)
{
	const struct hw_builder *builder = context;
	const struct hw_profile *profile = builder->profile;
	for (size_t id = 0; !profile->condensed && id < profile->waits.count && !sheet->overflowed;
	     id++) {
		const struct hw_wait *wait = &profile->waits.at[id];
		struct hw_wait_edge edge = hw_ending_of(profile, wait);
		if (edge.waker != HW_NONE && builder->selection->has_thread[wait->thread] &&
		    hw_selection_ns(builder->selection, wait->thread, wait->begin, wait->end))
			hw_sheet_fold(sheet, (double)wait->begin, (double)wait->end, wait->thread,
				      edge.waker, (double)edge.time, edge.evidence != HW_OBSERVED,
				      1);
	}
}

void hw_add_wake_sheet(struct hw_builder *builder)
{
	struct hw_sheet sheet = hw_sheet_of(
		"wakeUps", HW_FIELDS(HW_SPAN_FIELDS, {"thread", HW_KEY}, {"waker", HW_ANY},
				     {"at", HW_ANY}, {"isInferred", HW_ANY}, {"count", HW_SUM}));
	hw_add_thinned(builder, &sheet, SHARE_OF_DETAIL, add_wake_ups, builder);
}
