#include "profile/condense/time_sums.h"

#include "profile/select/company.h"
#include "profile/select/path_doubts.h"
#include "profile/select/selection_time.h"
#include "profile/select/serial_time.h"

/** The values of `working`. A row keeps only maxima, so the least count is taken from UINT32_MAX.
 */
enum { BUSY, WALL, SERIAL, MOST, BELOW_ALL, WIDTH };
enum { SHARE_OF_ROWS = 4, STATE_COUNT = HW_DRAWN_BEHIND_LOCK + 1 };

void hw_time_sums_init(struct hw_time_sums *sums, const struct hw_condenser *condenser)
{
	size_t most = condenser->most_rows / SHARE_OF_ROWS;
	*sums = (struct hw_time_sums){
		.working = hw_binned_sums_for(condenser->part, most, MOST, WIDTH),
		.states = hw_binned_sums_for(condenser->part, most, 1, 1),
		.path = hw_binned_sums_for(condenser->part, most, 1, 1)};
	hw_vec_extend(&condenser->condensed->path_totals, condenser->run->threads.count, 0);
}

static void add_working(struct hw_time_sums *sums, const struct hw_condenser *condenser)
{
	const struct hw_profile *segment = condenser->segment;
	struct hw_span core = hw_profile_span(segment);
	for (const struct hw_working_step *step = segment->working.steps.at;
	     step < hw_vec_last(&segment->working.steps); step++) {
		hw_vec_extend(&sums->working_ns, (size_t)step->count + 1, 0);
		uint64_t begin = HW_MAX(step->time, core.begin),
			 end = HW_MIN(step[1].time, core.end);
		hw_each_overlap(piece, &condenser->selection->time, begin, end)
			sums->working_ns.at[step->count] += piece.end - piece.begin;
		if (!condenser->most_rows)
			continue;
		hw_each_binned_part(part, &sums->working, begin, end) {
			double *values = hw_binned_values(&sums->working, 0, part),
			       ns = (double)(part.end - part.begin);
			values[BUSY] += ns * step->count;
			values[WALL] += step->count ? ns / step->count : 0;
			values[MOST] = HW_MAX(values[MOST], step->count);
			values[BELOW_ALL] = HW_MAX(values[BELOW_ALL], UINT32_MAX - step->count);
		}
	}
}

static void add_serial_time(struct hw_time_sums *sums, const struct hw_condenser *condenser)
{
	HW_AUTO_FREE hw_spans serial = {0};
	condenser->condensed->parallel_ns += hw_find_serial_time(condenser->segment, &serial);
	hw_vec_each(span, &serial) {
		condenser->condensed->serial_ns += span->end - span->begin;
		if (condenser->most_rows)
			hw_each_binned_part(part, &sums->working, span->begin, span->end)
				hw_binned_values(&sums->working, 0, part)[SERIAL] +=
					(double)(part.end - part.begin);
	}
}

static void add_path(struct hw_time_sums *sums, const struct hw_condenser *condenser)
{
	struct hw_condensed *condensed = condenser->condensed;
	hw_add_path_doubts(condenser->selection, condensed->path_totals.at);
	condensed->unrecorded_path_ns += hw_unrecorded_path_ns(condenser->segment);
	if (condenser->most_rows)
		hw_vec_each(step, &condenser->segment->critical_path)
			hw_each_binned_part(part, &sums->path, step->begin, step->end)
				hw_binned_values(&sums->path,
						 2 * step->thread +
							 (step->is_inferred || step->is_unknown),
						 part);
}

static void add_states(struct hw_time_sums *sums, const struct hw_condenser *condenser)
{
	for (size_t i = 0; i < condenser->selection->slice_count; i++) {
		const struct hw_slice *slice = hw_selection_slice(condenser->selection, i);
		if (slice->state == HW_HOLDING_UP)
			continue;
		uint32_t place =
			slice->thread * STATE_COUNT + hw_drawn_state(condenser->segment, slice);
		hw_each_binned_part(part, &sums->states, slice->begin, slice->end)
			*hw_binned_values(&sums->states, place, part) +=
				(double)(part.end - part.begin);
	}
}

void hw_time_sums_add(struct hw_time_sums *sums, const struct hw_condenser *condenser)
{
	struct hw_span core = hw_profile_span(condenser->segment);
	hw_each_overlap(piece, &condenser->selection->time, core.begin, core.end)
		hw_vec_push(&condenser->condensed->selected,
			    (struct hw_span){piece.begin, piece.end});
	add_working(sums, condenser);
	add_serial_time(sums, condenser);
	add_path(sums, condenser);
	if (condenser->most_rows)
		add_states(sums, condenser);
}

/** Each count of threads gets one step, as long as all of its time. */
static void lay_out_working(const struct hw_time_sums *sums, const struct hw_condenser *condenser)
{
	HW_AUTO_FREE hw_spans stretches = {0};
	uint64_t end = condenser->part.begin;
	for (size_t count = sums->working_ns.count; count-- > 1;) {
		end += sums->working_ns.at[count];
		hw_vec_push(&stretches, (struct hw_span){condenser->part.begin, end});
	}
	hw_working_init(&condenser->run->working, &stretches, condenser->run->elapsed_ns);
}

static int by_thread_and_time(const void *a, const void *b)
{
	const struct hw_state_total *left = a, *right = b;
	return left->thread != right->thread ? HW_COMPARE(left->thread, right->thread)
					     : HW_COMPARE(left->begin, right->begin);
}

void hw_time_sums_finish(struct hw_time_sums *sums, const struct hw_condenser *condenser)
{
	struct hw_condensed *condensed = condenser->condensed;
	hw_spans_unite(&condensed->selected);
	lay_out_working(sums, condenser);
	hw_vec_each(row, &sums->working.rows) {
		const double *values = hw_values_of(&sums->working, row);
		hw_vec_push(&condensed->working,
			    (struct hw_working_total){row->span.begin, row->span.end, values[BUSY],
						      values[WALL], values[SERIAL],
						      UINT32_MAX - (uint32_t)values[BELOW_ALL],
						      (uint32_t)values[MOST]});
	}
	hw_vec_sort(&condensed->working, hw_by_leading_time);
	hw_vec_each(row, &sums->states.rows)
		hw_vec_push(&condensed->states,
			    (struct hw_state_total){row->span.begin, row->span.end,
						    *hw_values_of(&sums->states, row),
						    row->place / STATE_COUNT,
						    row->place % STATE_COUNT});
	hw_vec_sort(&condensed->states, by_thread_and_time);
	hw_vec_each(row, &sums->path.rows)
		hw_vec_push(&condenser->run->critical_path,
			    (struct hw_path_step){row->span.begin, row->span.end, row->place / 2,
						  .is_inferred = row->place % 2});
	hw_vec_sort(&condenser->run->critical_path, hw_by_leading_time);
	struct hw_binned_sums *all[] = {&sums->working, &sums->states, &sums->path};
	for (size_t i = 0; i < HW_COUNT(all); i++) {
		hw_note_bins(condenser, all[i]);
		hw_binned_sums_deinit(all[i]);
	}
	hw_vec_deinit(&sums->working_ns);
}
