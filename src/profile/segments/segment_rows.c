#include "profile/segments/segment_rows.h"

struct reader {
	const struct hw_survey *survey;
	struct hw_span read;
	struct hw_result *rows;
	size_t next_carried[HW_TABLE_COUNT];
};

static bool is_read(const struct reader *reader, struct hw_span span)
{
	return span.begin < reader->read.end && span.end >= reader->read.begin;
}

static void add_rows_in_time(const struct reader *reader, enum hw_table_id table,
			     struct hw_rows chunk, size_t from, size_t until)
{
	size_t size = hw_schema[table].row_size;
	for (size_t at = from; at < until; from = ++at) {
		for (uint64_t time; at < until; at++)
			if (time = hw_row_time(chunk.at + at * size),
			    !is_read(reader, (struct hw_span){time, time}))
				break;
		if (from < at)
			hw_rows_append(reader->rows, table,
				       (struct hw_rows){chunk.at + from * size, at - from, 0});
	}
}

/** Mixes a chunk's carried rows in with `decoded`, which may be empty, in the file's order. */
static void add_table(struct reader *reader, const struct hw_surveyed_chunk *chunk,
		      enum hw_table_id table, struct hw_rows decoded)
{
	const struct hw_carried_rows *carried = &reader->survey->carried;
	char *copies = hw_rows_of(&carried->copies, table).at;
	size_t done = 0;
	for (size_t *next = &reader->next_carried[table]; *next < carried->of[table].count;
	     ++*next) {
		const struct hw_carried_row *row = &carried->of[table].at[*next];
		if (row->number >= chunk[1].first[table])
			break;
		if (!is_read(reader, row->span))
			continue;
		size_t index = row->number - chunk->first[table];
		add_rows_in_time(reader, table, decoded, done, HW_MIN(index, decoded.count));
		done = index + 1;
		hw_rows_append(
			reader->rows, table,
			(struct hw_rows){copies + row->copy * hw_schema[table].row_size, 1, 0});
	}
	add_rows_in_time(reader, table, decoded, done, decoded.count);
}

static void borrow_outline(const struct hw_result *outline, struct hw_result *ret)
{
	*ret = *outline;
	for (enum hw_table_id table = 0; table < HW_TABLE_COUNT; table++)
		if (HW_TIMELINE_TABLES >> table & 1)
			hw_rows_set(ret, table, (struct hw_rows){0});
	hw_vec_unshare(&ret->stacks); // Python's frames may add to these, and to the facts.
	hw_rows_set(ret, HW_TABLE_FACTS, (struct hw_rows){0});
	// The kernel's count is of the whole run, so a segment must not be fitted to it.
	hw_vec_each(fact, &outline->facts)
		if (fact->key != HW_FACT_CPU_TOTAL && fact->key != HW_FACT_RECORDED_UNTIL)
			hw_vec_push(&ret->facts, *fact);
	hw_result_set_number(ret, HW_FACT_RECORDED_UNTIL,
			     hw_result_number(outline, HW_FACT_RECORDED_UNTIL));
}

bool hw_read_segment(const struct hw_survey *survey, const struct hw_result *outline,
		     struct hw_span read, struct hw_result *ret)
{
	borrow_outline(outline, ret);
	struct reader reader = {survey, read, .rows = ret};
	bool is_intact = true;
	for (size_t index = 0; index + 1 < survey->chunks.count; index++) {
		const struct hw_surveyed_chunk *chunk = &survey->chunks.at[index];
		struct hw_result decoded = {0};
		bool is_wanted = is_intact && chunk->times.begin <= chunk->times.end &&
				 is_read(&reader, chunk->times);
		if (is_wanted) {
			is_intact = hw_result_file_reread(
				survey->file, index,
				HW_SEGMENT_TABLES | UINT64_C(1) << HW_TABLE_REPEATS, &decoded);
			hw_spell_out_repeats(&decoded, outline->patterns.at,
					     chunk->stored_syncs_before);
		}
		hw_each_segment_table(table)
			add_table(&reader, chunk, table, hw_rows_of(&decoded, table));
		if (is_wanted)
			hw_result_deinit(&decoded);
	}
	return is_intact;
}
