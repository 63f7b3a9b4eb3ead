/**
 * @file The rows that a segment needs although they lie outside the time that it reads.
 *
 * Such a row begins or ends something that lasts, such as a wait. It has the span of that thing,
 * and goes to each segment that reads any of the span. An *edge* is a time at which some segment's
 * reading begins or ends. Nearly every span crosses none, and then its rows are not kept.
 */
#pragma once
#include "profile/model/spans.h"
#include "result/schema.h"

/** The tables that segments read. Each row's first field is its time. */
#define HW_SEGMENT_TABLES                                                      \
	(UINT64_C(1) << HW_TABLE_SWITCHES | UINT64_C(1) << HW_TABLE_READINGS | \
	 UINT64_C(1) << HW_TABLE_SAMPLES | UINT64_C(1) << HW_TABLE_CATCHES |   \
	 UINT64_C(1) << HW_TABLE_SYNCS | UINT64_C(1) << HW_TABLE_TRANSFERS)

#define hw_each_segment_table(table)                                      \
	for (enum hw_table_id table = 0; table < HW_TABLE_COUNT; table++) \
		if (HW_SEGMENT_TABLES >> table & 1)

#define HW_ALWAYS ((struct hw_span){0, UINT64_MAX})

struct hw_carried_row {
	uint64_t number;     ///< In its table, over the whole file. Repeats count as sync rows.
	struct hw_span span; ///< Its end is included.
	size_t copy;	     ///< In `copies`.
};

struct hw_edge {
	uint64_t time;
};

/** Starts zeroed. */
struct hw_carried_rows {
	HW_VEC(struct hw_edge) edges; ///< In order. One is added before any later row is followed.
	struct hw_result copies;
	HW_VEC(struct hw_carried_row) of[HW_TABLE_COUNT];
};

/** A row that is held until it is known how long its thing lasts. Zeroed, it holds none. */
#define HW_HELD(type)            \
	struct {                 \
		type row;        \
		uint64_t number; \
		bool is_set;     \
	}

typedef HW_HELD(struct hw_sync_row) hw_held_sync;

static inline uint64_t hw_row_time(const void *row)
{
	uint64_t time;
	memcpy(&time, row, sizeof(time));
	return time;
}

static inline bool hw_crosses_edge(const struct hw_carried_rows *carried, struct hw_span span)
{
	if (!carried->edges.count || span.begin >= hw_vec_last(&carried->edges)->time)
		return false;
	size_t rank = hw_vec_rank_near(&carried->edges, time, span.end);
	return rank && carried->edges.at[rank - 1].time > span.begin;
}

/** A row may be carried several times, for different things. */
void hw_carry(struct hw_carried_rows *carried, enum hw_table_id table, uint64_t number,
	      const void *row, struct hw_span span);

/** For a span that is known to have ended. */
#define hw_carry_held(carried, table, held, span)                               \
	((held)->is_set && hw_crosses_edge(carried, span)                       \
		 ? hw_carry(carried, table, (held)->number, &(held)->row, span) \
		 : (void)0)

/** Once all are there: orders each table's by number, each row once. */
void hw_order_carried_rows(struct hw_carried_rows *carried);
void hw_carried_rows_deinit(struct hw_carried_rows *carried);
