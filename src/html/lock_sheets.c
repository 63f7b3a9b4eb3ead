#include "html/lock_sheets.h"

#include "analysis/views/locks.h"
#include "profile/select/selection_time.h"

#include <math.h>

enum { SHARE_OF_DETAIL = 4 };
/** Whether a piece is taken whole or cut to the selected time, and whether it begins its wait. */
enum piece_kind { FIRST, LATER, BRIEF_WAITS, HOLDS };

struct lister {
	struct hw_builder *builder;
	hw_keyed_ids by_begin;
	struct hw_holder_runs runs;
};

struct piece {
	uint64_t begin, end;
	struct hw_holder holder;
	enum piece_kind kind;
	double count, ns, longest_ns, critical_ns;
};

static void add_piece_in(struct hw_sheet *sheet, struct hw_builder *builder,
			 const struct hw_lock_wait *wait, double task_row, struct piece piece)
{
	const struct hw_selection *selection = builder->selection;
	hw_sheet_fold(sheet, (double)piece.begin, (double)piece.end, piece.kind,
		      builder->profile->locks.all.at[wait->lock].family, wait->thread, wait->node,
		      task_row, hw_id(hw_lock_user(selection, wait->node)),
		      hw_id(hw_lock_user(selection, piece.holder.node)), hw_id(piece.holder.thread),
		      piece.count, piece.ns, piece.longest_ns, rint(piece.critical_ns));
}

static void add_piece(struct hw_sheet *sheet, struct hw_builder *builder,
		      const struct hw_lock_wait *wait, struct piece piece)
{
	add_piece_in(sheet, builder, wait, hw_task_row_at(builder, wait->thread, wait->begin),
		     piece);
}

static void add_total(struct hw_sheet *sheet, struct hw_builder *builder,
		      const struct hw_lock_total *total)
{
	add_piece_in(sheet, builder,
		     &(struct hw_lock_wait){
			     .thread = total->thread, .node = total->node, .lock = total->lock},
		     hw_id(total->task == HW_NONE ? HW_NONE : builder->task_rows[total->task]),
		     (struct piece){total->begin,
				    total->end,
				    {total->end, total->holder, total->holder_node},
				    total->is_hold ? HOLDS : FIRST,
				    total->count,
				    rint(total->ns),
				    total->whole.longest_ns,
				    total->critical_ns});
}

static void add_sum(struct hw_sheet *sheet, struct hw_builder *builder,
		    const struct hw_lock_wait *wait)
{
	struct hw_lock_sum sum = hw_stored_sum(builder->profile, wait->sum);
	struct hw_holder holder =
		sum.is_hold ? (struct hw_holder){wait->end, wait->thread, wait->node}
			    : hw_holder_at(&builder->profile->locks, wait, wait->begin);
	add_piece(sheet, builder, wait,
		  (struct piece){wait->begin, wait->end, holder, sum.is_hold ? HOLDS : BRIEF_WAITS,
				 (double)sum.count, (double)sum.ns, (double)sum.longest_ns, 0});
}

/** Each piece has the whole wait's length as its longest, which a folded row keeps. */
static void add_wait(struct hw_sheet *sheet, struct lister *lister, const struct hw_lock_wait *wait)
{
	struct hw_builder *builder = lister->builder;
	const struct hw_selection *selection = builder->selection;
	double longest_ns =
		(double)hw_selection_ns(selection, wait->thread, wait->begin, wait->end);
	double critical_share =
		(double)wait->critical_ns /
		(double)HW_MAX(hw_ns_in_core(&builder->profile->segment, wait->begin, wait->end),
			       1);
	HW_AUTO_FREE hw_spans parts = {0};
	bool is_first = true;
	for (uint64_t time = wait->begin; time < wait->end || is_first;) {
		// A thinned sheet would fold the holds within one bin anyway.
		uint64_t bin_ns = (uint64_t)sheet->bin_ns;
		struct hw_holder holder =
			hw_holder_run_at(&lister->runs, &builder->profile->locks, wait, time,
					 bin_ns ? time - time % bin_ns + bin_ns - 1 : time);
		parts.count = 0;
		hw_selection_parts(selection, wait->thread, time, holder.until, &parts);
		if (!parts.count && is_first && holder.until >= wait->end)
			hw_vec_push(&parts, (struct hw_span){time, time});
		hw_vec_each(part, &parts) {
			double ns = (double)(part->end - part->begin);
			add_piece(sheet, builder, wait,
				  (struct piece){part->begin, part->end, holder,
						 is_first ? FIRST : LATER,
						 is_first && !wait->is_continued, ns, longest_ns,
						 ns * critical_share});
			is_first = false;
		}
		time = holder.until;
	}
}

static void add_waits(struct hw_sheet *sheet, void *context)
{
	struct lister *lister = context;
	const struct hw_locks *locks = &lister->builder->profile->locks;
	for (size_t i = 0; i < lister->by_begin.count && !sheet->overflowed; i++) {
		const struct hw_lock_wait *wait = &locks->waits.at[lister->by_begin.at[i].id];
		if (wait->sum == HW_NONE)
			add_wait(sheet, lister, wait);
		else
			add_sum(sheet, lister->builder, wait);
	}
	hw_vec_each(hold, &locks->holds)
		if (hw_is_lock_wait_selected(lister->builder->selection, hold))
			add_sum(sheet, lister->builder, hold);
	const struct hw_condensed *condensed = lister->builder->profile->condensed;
	if (condensed)
		hw_vec_each(total, &condensed->lock_totals)
			if (hw_is_lock_total_selected(lister->builder->selection, total))
				add_total(sheet, lister->builder, total);
}

static void add_families(struct hw_builder *builder)
{
	const struct hw_profile *profile = builder->profile;
	struct hw_sheet sheet = hw_sheet_of(
		"locks", HW_FIELDS({"name", HW_TEXT}, {"kind", HW_TEXT}, {"isIdle", HW_KEY},
				   {"count", HW_KEY}, {"file", HW_TEXT}, {"line", HW_KEY},
				   {"isAlwaysListed", HW_KEY}));
	// Under any other filter, a lock with no wait may only have had its waits elsewhere.
	struct hw_filters others = *builder->selection->filters;
	others.locks.count = 0;
	hw_vec_each(family, &profile->locks.families) {
		const struct hw_lock *lock = &profile->locks.all.at[family->first];
		struct hw_lock_origin origin = hw_lock_origin_of(profile, family);
		hw_sheet_add(&sheet, hw_text(builder, family->name),
			     hw_text(builder, hw_lock_traits(lock->kind)->name), lock->is_idle,
			     family->count, hw_site_file(builder, origin.file), origin.line,
			     hw_filters_select_all(&others) &&
				     hw_selection_has_lock(builder->selection, family->first));
	}
	hw_book_take(&builder->book, &sheet);
}

void hw_add_lock_sheets(struct hw_builder *builder)
{
	struct lister lister = {builder, .by_begin = hw_selected_lock_waits(builder->selection)};
	struct hw_sheet sheet = hw_sheet_of(
		"lockWaits",
		HW_FIELDS(HW_SPAN_FIELDS, {"kind", HW_KEY}, {"lock", HW_KEY}, {"thread", HW_KEY},
			  {"node", HW_KEY}, {"task", HW_KEY}, {"waiter", HW_KEY},
			  {"holder", HW_KEY}, {"holderThread", HW_ANY}, {"count", HW_SUM},
			  {"ns", HW_SUM}, {"longest", HW_MOST}, {"critical", HW_SUM}));
	hw_add_thinned(builder, &sheet, SHARE_OF_DETAIL, add_waits, &lister);
	hw_vec_deinit(&lister.by_begin);
	hw_holder_runs_deinit(&lister.runs);
	add_families(builder);
}
