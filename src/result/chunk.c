#include "result/chunk.h"

#include <zstd.h>
#include <zstd_errors.h>

enum { BYTES_PER_STRING = 32 };

/** Comes before the allocation. */
static bool admit(struct hw_read_budget *budget, uint64_t bytes, bool are_rows)
{
	return atomic_fetch_add(&budget->unpacked, bytes) + bytes <= budget->most_unpacked &&
	       (!are_rows || atomic_fetch_add(&budget->held, bytes) + bytes <= budget->most_held);
}

static bool read_strings(struct hw_chunk *chunk, size_t count, struct hw_cursor *column)
{
	for (size_t i = 0; i < count && !column->overrun; i++) {
		size_t size = hw_cursor_varint(column);
		hw_vec_push(&chunk->strings, (struct hw_bytes){hw_cursor_take(column, size), size});
	}
	return !column->overrun;
}

/** Most numbers are too short to loop over, and of lengths too mixed to branch on. */
static inline uint64_t take_number(struct hw_cursor *bytes)
{
	uint32_t word;
	if (hw_cursor_left(bytes) < sizeof(word))
		return hw_cursor_varint(bytes);
	memcpy(&word, bytes->pos, sizeof(word));
	uint32_t ends = ~word & 0x80808080;
	if (!ends)
		return hw_cursor_varint(bytes);
	bytes->pos += __builtin_ctz(ends) / 8 + 1;
	word &= ends ^ (ends - 1);
	return (word & 0x7f) | (word >> 1 & 0x3f80) | (word >> 2 & 0x1fc000) |
	       (word >> 3 & 0xfe00000);
}

__attribute__((always_inline)) static inline bool take_values(struct hw_cursor bytes, char *at,
							      size_t row_size, size_t count,
							      size_t size,
							      const struct hw_column_schema *column)
{
	uint64_t value = 0, all = 0, bias = column->role != HW_PLAIN;
	bool is_delta = column->delta;
	for (size_t left = count; left;) {
		// Eight one-byte numbers at once, so that none waits to learn the length of the
		// one before.
		uint64_t word = UINT64_MAX;
		if (hw_cursor_left(&bytes) >= sizeof(word))
			memcpy(&word, bytes.pos, sizeof(word));
		bool are_bytes = !(word & UINT64_C(0x8080808080808080));
		size_t batch = HW_MIN(left, sizeof(word));
		bytes.pos += are_bytes ? batch : 0;
		for (left -= batch; batch--; at += row_size, word >>= 8) {
			uint64_t stored = are_bytes ? (uint8_t)word : take_number(&bytes);
			all |= value = is_delta ? value + (stored >> 1 ^ -(stored & 1)) : stored;
			uint64_t field = value - bias;
			memcpy(at, &field, size);
		}
	}
	return !bytes.overrun && all <= UINT64_MAX >> (64 - 8 * size);
}

static bool read_column(struct hw_rows rows, size_t row_size, size_t first,
			const struct hw_column_schema *column, struct hw_cursor bytes)
{
	size_t count = rows.count - first;
	char *at = count ? rows.at + first * row_size + column->offset : NULL;
	// Constant sizes let the compiler make each copy one store.
	switch (column->size) {
	case sizeof(uint64_t):
		return take_values(bytes, at, row_size, count, sizeof(uint64_t), column);
	case sizeof(uint32_t):
		return take_values(bytes, at, row_size, count, sizeof(uint32_t), column);
	case sizeof(uint16_t):
		return take_values(bytes, at, row_size, count, sizeof(uint16_t), column);
	default:
		return take_values(bytes, at, row_size, count, 1, column);
	}
}

static bool note_references(struct hw_chunk *chunk, enum hw_table_id table, size_t first,
			    const struct hw_column_schema *column)
{
	struct hw_rows rows = hw_rows_of(&chunk->rows, table);
	// Within a table a row refers backwards, which rules out cycles.
	bool is_backward = column->target == table, lacks_one = false;
	uint64_t *needed = &(is_backward ? chunk->needed_before : chunk->needed)[column->target];
	uint64_t most = *needed;
	for (size_t i = first; i < rows.count; i++) {
		uint32_t id;
		memcpy(&id, rows.at + i * hw_schema[table].row_size + column->offset, sizeof(id));
		uint64_t length = (uint32_t)(id + 1);
		lacks_one |= !length;
		most = HW_MAX(most, length - (is_backward ? HW_MIN(length, i) : 0));
	}
	*needed = most;
	return !lacks_one || column->role == HW_OPTIONAL_REFERENCE;
}

static bool read_block(struct hw_chunk *chunk, struct hw_cursor *bytes, uint64_t wanted,
		       struct hw_read_budget *budget)
{
	uint64_t number = hw_cursor_varint(bytes);
	uint64_t row_count = hw_cursor_varint(bytes);
	uint64_t column_count = hw_cursor_varint(bytes);
	if (!column_count || row_count > hw_cursor_left(bytes))
		return false;
	bool is_wanted = number < HW_TABLE_COUNT && wanted >> number & 1;
	enum hw_table_id table = is_wanted ? (enum hw_table_id)number : HW_TABLE_STRINGS;
	const struct hw_table_schema *schema = &hw_schema[table];
	if (is_wanted && !admit(budget, row_count * (table ? schema->row_size : BYTES_PER_STRING),
				!(budget->passing >> table & 1)))
		return false;
	size_t first = hw_rows_of(&chunk->rows, table).count;
	if (table != HW_TABLE_STRINGS)
		hw_rows_resize(&chunk->rows, table, first + row_count);
	for (uint64_t i = 0; i < column_count; i++) {
		struct hw_cursor column = hw_cursor_split(bytes, hw_cursor_varint(bytes));
		if (column.overrun)
			return false;
		if (number == HW_TABLE_STRINGS && i == 0 &&
		    !read_strings(chunk, row_count, &column))
			return false;
		if (i < HW_MAX_COLUMNS && schema->columns[i].size &&
		    !read_column(hw_rows_of(&chunk->rows, table), schema->row_size, first,
				 &schema->columns[i], column))
			return false;
	}
	for (const struct hw_column_schema *column = schema->columns; column->size; column++)
		if (column->role != HW_PLAIN && !note_references(chunk, table, first, column))
			return false;
	return true;
}

bool hw_chunk_decode(struct hw_chunk *chunk, const struct hw_chunk_header *header,
		     const void *packed, uint64_t wanted, struct hw_read_budget *budget)
{
	if (!admit(budget, header->size, false) ||
	    ZSTD_getFrameContentSize(packed, header->packed_size) != header->size)
		return false;
	chunk->bytes = hw_realloc(NULL, header->size, 1);
	size_t size = ZSTD_decompress(chunk->bytes, header->size, packed, header->packed_size);
	if (ZSTD_getErrorCode(size) == ZSTD_error_memory_allocation)
		hw_out_of_memory();
	if (size != header->size)
		return false;
	for (struct hw_cursor bytes = hw_cursor_over(chunk->bytes, header->size);
	     hw_cursor_left(&bytes);)
		if (!read_block(chunk, &bytes, wanted, budget))
			return false;
	return true;
}

bool hw_chunk_append(const struct hw_chunk *chunk, uint64_t passing, struct hw_result *result)
{
	hw_vec_each(string, &chunk->strings) {
		size_t id = result->strings.items.count;
		if (hw_intern_bytes(&result->strings, string->at, string->size) != id)
			return false;
	}
	for (enum hw_table_id table = 0; table < HW_TABLE_COUNT; table++) {
		size_t before = hw_rows_of(result, table).count;
		size_t after = before + hw_rows_of(&chunk->rows, table).count;
		if (before < chunk->needed_before[table] || after < chunk->needed[table] ||
		    after >= HW_NONE)
			return false;
	}
	for (enum hw_table_id table = HW_TABLE_FACTS; table < HW_TABLE_COUNT; table++)
		if (!(passing >> table & 1))
			hw_rows_append(result, table, hw_rows_of(&chunk->rows, table));
	return true;
}

void hw_chunk_deinit(struct hw_chunk *chunk)
{
	free(chunk->bytes);
	hw_vec_deinit(&chunk->strings);
	hw_result_deinit(&chunk->rows);
}
