#include "html/time_sheets.h"

#include "analysis/sums/function_rows.h"
#include "analysis/table/groups.h"
#include "analysis/views/waits.h"
#include "html/measured_sheet.h"
#include "profile/select/company.h"
#include "profile/select/measured_time.h"
#include "profile/select/selection_time.h"
#include "profile/select/serial_time.h"

#include <math.h>

enum { SHARE_OF_DETAIL = 4 };
/** The fields of a weight. */
enum {
	BEGIN,
	END,
	BUCKET,
	TASK,
	WORKING,
	AGAIN,
	SAMPLES,
	WAITS,
	IN_STATE,
	WALL = IN_STATE + HW_HOLDING_UP,
	CRITICAL,
	WIDTH
};

struct lister {
	struct hw_builder *builder;
	hw_keyed_ids order; ///< Of slices.
	uint32_t *bucket_of_slice;
	size_t bucket_count;
	struct hw_sheet buckets;
	struct hw_interner seen, rows; ///< Of buckets: by what slices have, and by their cells.
	hw_ids row_of_seen;
	const char *const *wakers; ///< From hw_name_wakers.
};

/** The innermost node that the bucket has only from its parent thread, or HW_NONE. */
static uint32_t first_foreign(const struct hw_selection *selection, const struct hw_bucket *bucket)
{
	uint32_t node = bucket->node;
	while (node != HW_NONE && !hw_foreign_flag(selection, bucket, node))
		node = hw_selection_caller(selection, node);
	return node;
}

/** The slice's row among the buckets, which is added if it is new. */
static uint32_t bucket_row(void *context, const struct hw_slice *slice)
{
	struct lister *lister = context;
	struct hw_builder *builder = lister->builder;
	const struct hw_selection *selection = builder->selection;
	const struct hw_profile *profile = builder->profile;
	struct hw_bucket bucket = hw_bucket_for(selection, slice);
	bool waits = hw_is_waiting(profile, slice);
	struct hw_blocking_call call = bucket.caught == HW_NONE
					       ? (struct hw_blocking_call){HW_NONE, HW_NONE}
					       : hw_stored_call(profile, bucket.caught);
	uint32_t pool = bucket.waker == HW_NONE ? HW_NONE : profile->threads.at[bucket.waker].pool;
	uint32_t key[] = {
		bucket.thread, bucket.node,    bucket.innermost,     call.kind,	  call.name,
		pool,	       bucket.ender,   bucket.object,	     bucket.lock, bucket.in_system,
		waits,	       bucket.is_join, hw_estimate_of(slice)};
	uint32_t id = hw_intern_bytes(&lister->seen, key, sizeof(key));
	if (id < lister->row_of_seen.count)
		return lister->row_of_seen.at[id];
	uint32_t asker = hw_bucket_asker(selection, &bucket);
	double cells[] = {bucket.thread,
			  bucket.node,
			  bucket.innermost,
			  hw_id(first_foreign(selection, &bucket)),
			  bucket.in_system,
			  hw_estimate_of(slice),
			  waits,
			  hw_id(hw_key_of_lock(selection, bucket.lock)),
			  hw_text(builder, hw_bucket_via(selection, &bucket)),
			  hw_text(builder, waits ? hw_wait_kind_name(profile, &bucket) : ""),
			  hw_text(builder, hw_bucket_object(selection, &bucket)),
			  hw_text(builder, hw_bucket_waker(profile, lister->wakers, &bucket)),
			  hw_text(builder, asker == HW_NONE ? NULL : selection->names[asker])};
	uint32_t row = hw_intern_bytes(&lister->rows, cells, sizeof(cells));
	if (row == lister->buckets.rows)
		hw_sheet_add_cells(&lister->buckets, cells, HW_COUNT(cells));
	hw_vec_push(&lister->row_of_seen, row);
	return row;
}

static void add_buckets(struct lister *lister)
{
	struct hw_builder *builder = lister->builder;
	const struct hw_selection *selection = builder->selection;
	const struct hw_profile *profile = builder->profile;
	lister->buckets = hw_sheet_of(
		"buckets", HW_FIELDS({"thread", HW_KEY}, {"node", HW_KEY}, {"innermost", HW_KEY},
				     {"foreign", HW_KEY}, {"inSystem", HW_KEY},
				     {"estimate", HW_KEY}, {"isWaiting", HW_KEY}, {"lock", HW_KEY},
				     {"via", HW_TEXT}, {"kind", HW_TEXT}, {"object", HW_TEXT},
				     {"waker", HW_TEXT}, {"askedBy", HW_TEXT}));
	hw_vec_each(item, &lister->order) {
		const struct hw_slice *slice = hw_selection_slice(selection, item->id);
		lister->bucket_of_slice[item->id] = bucket_row(lister, slice);
		builder->node_ns[hw_selection_innermost(selection, slice)] +=
			slice->wall_ns + slice->thread_ns / 100;
	}
	for (size_t node = profile->calls.nodes.count; node-- > 0;)
		if (profile->calls.nodes.at[node].parent != HW_NONE)
			builder->node_ns[profile->calls.nodes.at[node].parent] +=
				builder->node_ns[node];
	hw_add_measured_sheet(builder, bucket_row, lister);
	lister->bucket_count = lister->buckets.rows;
	hw_interner_deinit(&lister->seen);
	hw_interner_deinit(&lister->rows);
	hw_vec_deinit(&lister->row_of_seen);
	hw_book_take(&builder->book, &lister->buckets);
}

static void weigh(const struct lister *lister, uint32_t id, double *cells)
{
	const struct hw_builder *builder = lister->builder;
	const struct hw_slice *slice = hw_selection_slice(builder->selection, id);
	struct hw_span span = hw_slice_span(builder->profile, slice);
	memset(cells, 0, WIDTH * sizeof(*cells));
	cells[BEGIN] = (double)span.begin;
	cells[END] = (double)span.end;
	cells[BUCKET] = lister->bucket_of_slice[id];
	cells[TASK] = hw_id(slice->task == HW_NONE ? HW_NONE : builder->task_rows[slice->task]);
	cells[WORKING] = slice->wall_ns > 0 ? hw_slice_company(builder->profile, slice) : 0;
	cells[WALL] = slice->wall_ns;
	cells[CRITICAL] = slice->critical_ns;
	if (slice->state == HW_HOLDING_UP)
		return;
	cells[IN_STATE + slice->state] = slice->thread_ns;
	cells[slice->state == HW_BLOCKED ? WAITS : SAMPLES] = hw_slice_count(slice);
	if (slice->state != HW_BLOCKED || !id || slice->is_first)
		return;
	const struct hw_slice *before = hw_selection_slice(builder->selection, id - 1);
	cells[AGAIN] = before->state == HW_BLOCKED && before->wait == slice->wait &&
		       before->end == slice->begin;
}

/** The parts of one sample become one row. */
static void add_weights(struct hw_sheet *sheet, void *context)
{
	const struct lister *lister = context;
	double row[WIDTH], next[WIDTH];
	for (size_t i = 0; i < lister->order.count && !sheet->overflowed;) {
		weigh(lister, lister->order.at[i].id, row);
		for (i++; i < lister->order.count && row[BEGIN] == row[END]; i++) {
			weigh(lister, lister->order.at[i].id, next);
			if (next[BEGIN] != row[BEGIN] || next[END] != row[END] ||
			    next[BUCKET] != row[BUCKET] || next[TASK] != row[TASK])
				break;
			row[WORKING] = fmax(row[WORKING], next[WORKING]);
			for (size_t field = SAMPLES; field < WIDTH; field++)
				row[field] += next[field];
		}
		hw_sheet_fold_cells(sheet, row, WIDTH);
	}
}

/**
 * By bucket and field, what makes its total whole. What one gains the next gives up, since the
 * fractions of samples are all alike and would add up.
 */
static double *roundings(const struct hw_sheet *sheet, size_t bucket_count)
{
	double *amounts = hw_new_array(double, bucket_count *WIDTH), carried[WIDTH] = {0};
	for (uint32_t id = 0; id < sheet->rows; id++) {
		const double *row = hw_sheet_row(sheet, id);
		for (size_t field = IN_STATE; field < WIDTH; field++)
			amounts[(size_t)row[BUCKET] * WIDTH + field] += row[field];
	}
	for (size_t at = 0; at < bucket_count * WIDTH; at++) {
		if (amounts[at] > 0) {
			amounts[at] = rint(amounts[at] + carried[at % WIDTH]) - amounts[at];
			carried[at % WIDTH] -= amounts[at];
		}
	}
	return amounts;
}

/** To whole nanoseconds. What a row gains, its bucket's next gives up, so totals do not drift. */
static void round_weights(struct hw_sheet *sheet, size_t bucket_count)
{
	HW_AUTO_FREE double *owed = roundings(sheet, bucket_count);
	for (uint32_t id = 0; id < sheet->rows; id++) {
		double *row = hw_sheet_row(sheet, id), *debts = &owed[(size_t)row[BUCKET] * WIDTH];
		for (size_t field = IN_STATE; field < WIDTH; field++) {
			double exact = row[field] + debts[field];
			row[field] = row[field] > 0 ? fmax(rint(exact), 0) : 0;
			debts[field] = exact - row[field];
		}
	}
}

static void add_states(struct hw_sheet *sheet, void *context)
{
	const struct lister *lister = context;
	const struct hw_profile *profile = lister->builder->profile;
	const struct hw_selection *selection = lister->builder->selection;
	for (size_t i = 0; i < lister->order.count && !sheet->overflowed;) {
		const struct hw_slice *first =
			hw_selection_slice(selection, lister->order.at[i].id);
		unsigned state = hw_drawn_state(profile, first);
		uint64_t end = first->end;
		for (i++; i < lister->order.count; i++) {
			const struct hw_slice *next =
				hw_selection_slice(selection, lister->order.at[i].id);
			if (next->thread != first->thread || next->begin != end ||
			    next->wait != first->wait || hw_drawn_state(profile, next) != state)
				break;
			end = next->end;
		}
		hw_sheet_fold(sheet, (double)first->begin, (double)end, first->thread, state,
			      (double)(end - first->begin));
	}
}

static void add_state_totals(struct hw_sheet *sheet, void *context)
{
	const struct hw_builder *builder = ((const struct lister *)context)->builder;
	hw_vec_each(total, &builder->profile->condensed->states)
		if (builder->selection->has_thread[total->thread])
			hw_sheet_fold(sheet, (double)total->begin, (double)total->end,
				      total->thread, total->state, total->ns);
}

static void add_working_totals(struct hw_sheet *sheet, void *context)
{
	const struct hw_builder *builder = context;
	hw_vec_each(total, &builder->profile->condensed->working)
		hw_sheet_fold(sheet, (double)total->begin, (double)total->end, total->least,
			      total->most, total->busy_ns, rint(total->wall_ns));
}

static void add_serial_totals(struct hw_sheet *sheet, void *context)
{
	const struct hw_builder *builder = context;
	hw_vec_each(total, &builder->profile->condensed->working)
		if (total->serial_ns > 0)
			hw_sheet_fold(sheet, (double)total->begin, (double)total->end,
				      total->serial_ns);
}

static void add_working(struct hw_sheet *sheet, void *context)
{
	const struct hw_builder *builder = context;
	const struct hw_working_step *steps = builder->profile->working.steps.at;
	for (size_t i = 0; i + 1 < builder->profile->working.steps.count; i++) {
		double ns = (double)(steps[i + 1].time - steps[i].time);
		// In a job, the count of all ranks' threads says nothing of one rank's wall.
		double wall_ns = builder->profile->rank_count
					 ? ns
					 : rint(steps[i + 1].wall_ns) - rint(steps[i].wall_ns);
		hw_sheet_fold(sheet, (double)steps[i].time, (double)steps[i + 1].time,
			      steps[i].count, steps[i].count, ns * steps[i].count, wall_ns);
	}
}

static void add_serial(struct hw_sheet *sheet, void *context)
{
	HW_AUTO_FREE hw_spans serial = {0};
	hw_find_serial_time(((const struct hw_builder *)context)->profile, &serial);
	hw_vec_each(span, &serial)
		hw_sheet_fold(sheet, (double)span->begin, (double)span->end,
			      (double)(span->end - span->begin));
}

static void add_path(struct hw_sheet *sheet, void *context)
{
	const struct hw_builder *builder = context;
	hw_vec_each(step, &builder->profile->critical_path)
		hw_sheet_fold(sheet, (double)step->begin, (double)step->end, step->thread,
			      step->is_inferred || step->is_unknown);
}

static void add_pauses(struct hw_sheet *sheet, void *context)
{
	const struct hw_profile *profile = ((const struct hw_builder *)context)->profile;
	struct hw_span part = hw_profile_span(profile);
	uint64_t begin = part.begin;
	for (size_t i = 0; i <= profile->recorded.count; i++) {
		struct hw_span next = i < profile->recorded.count ? profile->recorded.at[i]
								  : (struct hw_span){part.end, 0};
		if (begin < next.begin)
			hw_sheet_fold(sheet, (double)begin, (double)next.begin,
				      (double)(next.begin - begin));
		begin = next.end;
	}
}

static void add_slices(struct hw_builder *builder)
{
	const struct hw_selection *selection = builder->selection;
	HW_AUTO_FREE uint32_t *bucket_of_slice = hw_new_ids(selection->slice_count);
	HW_AUTO_FREE const char **wakers = hw_name_wakers(builder->profile);
	struct lister lister = {builder, .wakers = wakers, .bucket_of_slice = bucket_of_slice};
	for (uint32_t id = 0; id < selection->slice_count; id++) {
		const struct hw_slice *slice = hw_selection_slice(selection, id);
		if (hw_selection_has(selection, slice))
			hw_vec_push(&lister.order,
				    (struct hw_keyed_id){
					    hw_slice_span(builder->profile, slice).begin, id});
	}
	hw_selection_sort_by_thread(selection, &lister.order);
	add_buckets(&lister);
	struct hw_sheet sheet = hw_sheet_of(
		"weights",
		HW_FIELDS(HW_SPAN_FIELDS, {"bucket", HW_KEY}, {"task", HW_KEY}, {"working", HW_KEY},
			  {"again", HW_KEY}, {"samples", HW_SUM}, {"waits", HW_SUM},
			  {"cpu", HW_SUM}, {"spin", HW_SUM}, {"ready", HW_SUM}, {"wait", HW_SUM},
			  {"wall", HW_SUM}, {"critical", HW_SUM}));
	hw_sheet_fill(&sheet, builder->options.detail, builder->profile->elapsed_ns, add_weights,
		      &lister);
	round_weights(&sheet, lister.bucket_count);
	hw_book_take(&builder->book, &sheet);

	lister.order.count = 0;
	for (uint32_t id = 0; id < selection->slice_count; id++) {
		const struct hw_slice *slice = hw_selection_slice(selection, id);
		if (slice->state != HW_HOLDING_UP && slice->begin < slice->end &&
		    selection->has_thread[slice->thread])
			hw_vec_push(&lister.order, (struct hw_keyed_id){slice->begin, id});
	}
	hw_selection_sort_by_thread(selection, &lister.order);
	sheet = hw_sheet_of("states", HW_FIELDS(HW_SPAN_FIELDS, {"thread", HW_KEY},
						{"state", HW_KEY}, {"ns", HW_SUM}));
	hw_add_thinned(builder, &sheet, SHARE_OF_DETAIL,
		       builder->profile->condensed ? add_state_totals : add_states, &lister);
	hw_vec_deinit(&lister.order);
}

void hw_add_time_sheets(struct hw_builder *builder)
{
	const struct hw_condensed *condensed = builder->profile->condensed;
	if (condensed)
		builder->book.widest_bin_ns =
			fmax(builder->book.widest_bin_ns, (double)condensed->bin_ns);
	add_slices(builder);
	struct hw_sheet sheet = hw_sheet_of(
		"working", HW_FIELDS(HW_SPAN_FIELDS, {"least", HW_LEAST}, {"most", HW_MOST},
				     {"busy", HW_SUM}, {"wall", HW_SUM}));
	hw_add_thinned(builder, &sheet, SHARE_OF_DETAIL,
		       condensed ? add_working_totals : add_working, builder);
	sheet = hw_sheet_of("serial", HW_FIELDS(HW_SPAN_FIELDS, {"ns", HW_SUM}));
	hw_add_thinned(builder, &sheet, SHARE_OF_DETAIL, condensed ? add_serial_totals : add_serial,
		       builder);
	sheet = hw_sheet_of("path",
			    HW_FIELDS(HW_SPAN_FIELDS, {"thread", HW_KEY}, {"isInferred", HW_ANY}));
	hw_add_thinned(builder, &sheet, SHARE_OF_DETAIL, add_path, builder);
	sheet = hw_sheet_of("pauses", HW_FIELDS(HW_SPAN_FIELDS, {"ns", HW_SUM}));
	hw_add_thinned(builder, &sheet, SHARE_OF_DETAIL, add_pauses, builder);
}
