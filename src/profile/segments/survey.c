#include "profile/segments/survey.h"

#include "base/clock.h"
#include "profile/segments/lasting_calls.h"
#include "profile/segments/lasting_states.h"
#include "profile/segments/lasting_syncs.h"
#include "result/memory_need.h"

/** A segment reads this part of another on either side of its core. */
enum { MARGIN_PART = 16 };

/** Of one thread. */
struct tally {
	uint64_t samples, next_kept, catches;
};

struct surveyor {
	struct hw_survey *survey;
	struct hw_result *outline;
	struct hw_surveyed_chunk next;
	uint64_t latest;	///< Of all rows so far.
	HW_VEC(uint64_t) marks; ///< The times of the cuts, three for each.
	HW_VEC(struct tally) tallies;
	struct hw_lasting_states states;
	struct hw_lasting_calls calls;
	struct hw_lasting_syncs syncs;
};

/** How much memory the rows before a mark need. */
static uint64_t bytes_before(const struct hw_survey *survey, size_t mark)
{
	uint64_t margin = survey->segment_bytes / MARGIN_PART;
	return (mark / 3 + 1) * survey->segment_bytes - margin + mark % 3 * margin;
}

/** A chunk covers about half a second, over which its rows are taken to lie evenly. */
static void add_marks(struct surveyor *surveyor, uint64_t bytes, uint64_t until)
{
	struct hw_survey *survey = surveyor->survey;
	uint64_t from = surveyor->latest, done = survey->timeline_bytes;
	survey->timeline_bytes += bytes;
	for (uint64_t last = from, due;
	     (due = bytes_before(survey, surveyor->marks.count)) < survey->timeline_bytes &&
	     last < until;) {
		double share = (double)hw_ns_since(done, due) / (double)HW_MAX(bytes, 1);
		last = HW_MAX(last + 1, from + (uint64_t)(share * (double)(until - from)));
		if (surveyor->marks.count % 3 != 1)
			hw_vec_push(&survey->carried.edges, (struct hw_edge){last});
		hw_vec_push(&surveyor->marks, last);
	}
	surveyor->latest =
		HW_MAX(until, surveyor->marks.count ? *hw_vec_last(&surveyor->marks) : 0);
}

/** Carries the rows that came over a segment late, lest all in between decode their chunk. */
static struct hw_span find_times(struct surveyor *surveyor, const struct hw_result *rows)
{
	struct hw_carried_rows *carried = &surveyor->survey->carried;
	uint64_t earliest = carried->edges.count > 2 ? hw_vec_last(&carried->edges)[-2].time : 0;
	struct hw_span times = {UINT64_MAX, 0};
	hw_each_segment_table(table) {
		struct hw_rows all = hw_rows_of(rows, table);
		for (size_t i = 0, size = hw_schema[table].row_size; i < all.count; i++) {
			uint64_t time = hw_row_time(all.at + i * size);
			if (time < earliest)
				hw_carry(carried, table, surveyor->next.first[table] + i,
					 all.at + i * size, (struct hw_span){time, time});
			else if (time <= HW_LONGEST_NS)
				times = (struct hw_span){HW_MIN(times.begin, time),
							 HW_MAX(times.end, time)};
		}
	}
	return times;
}

/** Keeps each thread's first rows, and then ever fewer, for the vote on its start function. */
static void add_to_outline(struct surveyor *surveyor, const struct hw_result *rows)
{
	enum { FIRST_FEW = 8, FIRST_STEP = 61, GROWTH = 1024 };
	struct hw_result *outline = surveyor->outline;
	hw_vec_extend(&surveyor->tallies, outline->threads.count, 0);
	hw_vec_each(sample, &rows->samples) {
		struct tally *tally = &surveyor->tallies.at[sample->thread];
		if (tally->samples++ < tally->next_kept)
			continue;
		hw_vec_push(&outline->samples, *sample);
		tally->next_kept +=
			tally->samples < FIRST_FEW ? 1 : FIRST_STEP + tally->samples / GROWTH;
	}
	hw_vec_each(caught, &rows->catches)
		if (surveyor->tallies.at[caught->thread].catches++ < FIRST_FEW)
			hw_vec_push(&outline->catches, *caught);
	hw_vec_each(use, &rows->uses)
		if (use->kind == HW_USE_REAP)
			hw_vec_push(&outline->uses, *use);
}

static bool see_chunk(void *context, size_t chunk, struct hw_result *rows)
{
	struct surveyor *surveyor = context;
	struct hw_surveyed_chunk *next = &surveyor->next;
	uint64_t bytes = hw_memory_for_rows(rows, HW_TIMELINE_TABLES), stored = rows->syncs.count;
	hw_spell_out_repeats(rows, surveyor->outline->patterns.at, next->stored_syncs_before);
	next->times = find_times(surveyor, rows);
	hw_vec_push(&surveyor->survey->chunks, *next);
	add_marks(surveyor, bytes, HW_MAX(next->times.end, surveyor->latest));
	add_to_outline(surveyor, rows);
	hw_follow_states(&surveyor->states, rows, next->first, surveyor->outline);
	hw_follow_calls(&surveyor->calls, rows, next->first, surveyor->outline);
	hw_follow_syncs(&surveyor->syncs, rows, next->first[HW_TABLE_SYNCS]);
	next->stored_syncs_before += stored;
	hw_each_segment_table(table)
		next->first[table] += hw_rows_of(rows, table).count;
	return true;
}

static void finish(struct surveyor *surveyor)
{
	struct hw_survey *survey = surveyor->survey;
	struct hw_result *outline = surveyor->outline;
	HW_AUTO_FREE uint64_t *ends = hw_new_array(uint64_t, outline->threads.count);
	memset(ends, 0xff, outline->threads.count * sizeof(*ends));
	hw_vec_each(event, &outline->events)
		if (event->kind == HW_EVENT_EXIT)
			ends[event->thread] = event->time;
	// The last of a process runs on while the kernel takes that apart.
	hw_vec_each(event, &outline->events)
		if (event->kind == HW_EVENT_REAPED)
			ends[event->thread] = HW_MAX(ends[event->thread], event->time);
	hw_finish_states(&surveyor->states, ends);
	hw_finish_syncs(&surveyor->syncs, ends);
	hw_order_carried_rows(&survey->carried);
	hw_vec_each(thread, &surveyor->states.threads) // It may be where the program crashed.
		if (thread->sample.is_set)
			hw_vec_push(&outline->samples, thread->sample.row);
	hw_vec_push(&survey->chunks, surveyor->next);
	const uint64_t *marks = surveyor->marks.at;
	for (size_t i = 0; i + 2 < surveyor->marks.count; i += 3)
		hw_vec_push(&survey->cuts, (struct hw_cut){marks[i], marks[i + 1], marks[i + 2]});
}

struct hw_error *hw_survey_run(struct hw_survey *survey, enum hw_read_extent extent,
			       struct hw_result *outline)
{
	struct hw_carried_rows *carried = &survey->carried;
	struct surveyor surveyor = {survey, outline, .states.carried = carried,
				    .calls.carried = carried,
				    .syncs = {carried, .meetings.carried = carried}};
	struct hw_error *err = hw_result_file_read(
		survey->file, extent,
		&(struct hw_chunk_watcher){HW_TIMELINE_TABLES, see_chunk, &surveyor}, outline);
	if (!err)
		finish(&surveyor);
	hw_vec_deinit(&surveyor.marks);
	hw_vec_deinit(&surveyor.tallies);
	hw_lasting_states_deinit(&surveyor.states);
	hw_lasting_calls_deinit(&surveyor.calls);
	hw_lasting_syncs_deinit(&surveyor.syncs);
	return err;
}

void hw_survey_deinit(struct hw_survey *survey)
{
	hw_vec_deinit(&survey->chunks);
	hw_vec_deinit(&survey->cuts);
	hw_carried_rows_deinit(&survey->carried);
}

void hw_list_segments(const struct hw_survey *survey, struct hw_span part, uint64_t elapsed_ns,
		      hw_segments *ret)
{
	struct hw_segment next = {{0, UINT64_MAX}, part, .is_first = true, .is_last = true};
	hw_vec_each(cut, &survey->cuts) {
		if (cut->after >= elapsed_ns)
			break;
		if (cut->at >= part.end) {
			next.read.end = cut->after;
			break;
		}
		if (cut->at > part.begin) {
			hw_vec_push(ret, (struct hw_segment){{next.read.begin, cut->after},
							     {next.core.begin, cut->at},
							     next.is_first,
							     false});
			next.core.begin = cut->at;
			next.is_first = false;
		}
		next.read.begin = cut->before;
	}
	hw_vec_push(ret, next);
}
