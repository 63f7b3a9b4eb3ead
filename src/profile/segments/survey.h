/**
 * @file A first pass over a long result, which keeps its outline and finds where to cut it.
 *
 * The *outline* is the result without the rows that grow with the run's length, but for a few
 * samples and catches to name threads by. Tasks, notes and names are all in it.
 */
#pragma once
#include "profile/model/segment.h"
#include "profile/segments/carried_rows.h"
#include "result/result_file.h"

/** What a survey passes on, and does not keep. */
#define HW_TIMELINE_TABLES \
	(HW_SEGMENT_TABLES | UINT64_C(1) << HW_TABLE_REPEATS | UINT64_C(1) << HW_TABLE_USES)

struct hw_surveyed_chunk {
	struct hw_span times; ///< Of its rows, but for very late ones, which are carried. The end
			      ///< is included.
	uint64_t first[HW_TABLE_COUNT]; ///< The number of its first row in each table.
	uint64_t stored_syncs_before;	///< Without the repeats.
};

/** The segments on either side of `at` read on to `after`, and back to `before`. */
struct hw_cut {
	uint64_t before, at, after;
};

struct hw_survey {
	const struct hw_result_file *file;
	uint64_t segment_bytes; ///< What the rows between two cuts need of memory.
	uint64_t timeline_bytes;
	HW_VEC(struct hw_surveyed_chunk) chunks; ///< And last, one that marks the end.
	HW_VEC(struct hw_cut) cuts;
	struct hw_carried_rows carried;
};

/** `survey` starts zeroed but for `file` and `segment_bytes`. Deinit after an error too. */
HW_MUST_CHECK struct hw_error *hw_survey_run(struct hw_survey *survey, enum hw_read_extent extent,
					     struct hw_result *outline);
void hw_survey_deinit(struct hw_survey *survey);

typedef HW_VEC(struct hw_segment) hw_segments;

/** Fills `ret` with those that cover a part of the run, in order. There is at least one. */
void hw_list_segments(const struct hw_survey *survey, struct hw_span part, uint64_t elapsed_ns,
		      hw_segments *ret);
