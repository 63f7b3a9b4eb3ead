#include "analysis/table/table.h"

#include "base/clock.h"

const struct hw_column hw_columns[HW_COLUMN_COUNT] = {
#define DEFINE(id, name, type, meaning) {name, meaning, HW_TYPE_##type},
	HW_COLUMNS(DEFINE)};

void hw_table_add_column(struct hw_table *table, enum hw_column_id column)
{
	if (table->slots[column])
		return;
	hw_vec_push(&table->columns, column);
	table->slots[column] = (uint8_t)table->columns.count;
}

void hw_table_deinit(struct hw_table *table)
{
	hw_vec_deinit(&table->columns);
	hw_vec_deinit(&table->rows);
	hw_vec_deinit(&table->warnings);
	hw_vec_deinit(&table->next_commands);
	hw_arena_deinit(&table->arena);
}

struct hw_row *hw_table_add_row(struct hw_table *table, uint32_t parent)
{
	struct hw_row row = {
		.cells = hw_arena_alloc(&table->arena,
					table->columns.count * sizeof(struct hw_cell)),
		.parent = parent,
		.depth = parent == HW_NONE ? 0 : table->rows.at[parent].depth + 1,
	};
	hw_vec_push(&table->rows, row);
	return hw_vec_last(&table->rows);
}

static void set_cell(struct hw_table *table, enum hw_column_id column, struct hw_cell cell)
{
	if (table->slots[column])
		hw_vec_last(&table->rows)->cells[table->slots[column] - 1] = cell;
}

void hw_table_set_text(struct hw_table *table, enum hw_column_id column, const char *text)
{
	set_cell(table, column, (struct hw_cell){.is_set = text && *text, .text = text});
}

void hw_table_copy_text(struct hw_table *table, enum hw_column_id column, const char *text)
{
	hw_table_set_text(table, column, hw_arena_strdup(&table->arena, text));
}

void hw_table_set_function(struct hw_table *table, enum hw_column_id column, const char *name,
			   uint32_t function)
{
	set_cell(table, column,
		 (struct hw_cell){.is_set = *name,
				  .names_function = true,
				  .function = function,
				  .text = name});
}

void hw_table_set_number(struct hw_table *table, enum hw_column_id column, double number)
{
	set_cell(table, column, (struct hw_cell){.is_set = true, .number = number});
}

void hw_table_set_time(struct hw_table *table, enum hw_column_id column, double ns)
{
	hw_table_set_number(table, column, ns / (double)HW_SECOND);
}

void hw_table_set_place(struct hw_table *table, const char *file, uint32_t line)
{
	set_cell(table, HW_COLUMN_LINE, (struct hw_cell){.is_set = line, .number = line});
	hw_table_set_text(table, HW_COLUMN_FILE, file);
}

void hw_table_set_source(struct hw_table *table, const char *text)
{
	set_cell(table, HW_COLUMN_SOURCE, (struct hw_cell){.is_set = true, .text = text});
}

void hw_table_set_callees(struct hw_table *table, const hw_callees *callees)
{
	hw_callees *copy = hw_arena_copy(&table->arena, callees, sizeof(*callees));
	copy->at = hw_arena_copy(&table->arena, callees->at, callees->count * sizeof(*callees->at));
	set_cell(table, HW_COLUMN_CALLEES, (struct hw_cell){.is_set = true, .callees = copy});
}

void hw_table_set_metadata(struct hw_table *table, const hw_metadata *metadata)
{
	hw_metadata *copy = hw_arena_copy(&table->arena, metadata, sizeof(*metadata));
	copy->at =
		hw_arena_copy(&table->arena, metadata->at, metadata->count * sizeof(*metadata->at));
	set_cell(table, HW_COLUMN_METADATA, (struct hw_cell){.is_set = true, .metadata = copy});
}

void hw_table_set_list(struct hw_table *table, enum hw_column_id column, const hw_texts *list)
{
	hw_texts *copy = hw_arena_copy(&table->arena, list, sizeof(*list));
	copy->at = hw_arena_copy(&table->arena, list->at, list->count * sizeof(*list->at));
	set_cell(table, column, (struct hw_cell){.is_set = true, .list = copy});
}

void hw_table_warn(struct hw_table *table, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	HW_AUTO_FREE char *sentence = hw_vformat(format, args);
	va_end(args);
	hw_vec_each(warning, &table->warnings)
		if (strcmp(*warning, sentence) == 0)
			return;
	hw_vec_push(&table->warnings, hw_arena_strdup(&table->arena, sentence));
}

struct hw_cell hw_table_cell(const struct hw_table *table, size_t row, enum hw_column_id column)
{
	uint8_t slot = table->slots[column];
	return slot ? table->rows.at[row].cells[slot - 1] : (struct hw_cell){0};
}

double hw_table_number(const struct hw_table *table, size_t row, enum hw_column_id column)
{
	struct hw_cell cell = hw_table_cell(table, row, column);
	return cell.is_set ? cell.number : 0;
}

const char *hw_table_text(const struct hw_table *table, size_t row, enum hw_column_id column)
{
	struct hw_cell cell = hw_table_cell(table, row, column);
	return cell.is_set ? cell.text : "";
}

struct ordering {
	const struct hw_table *table;
	enum hw_column_id columns[2];
};

static int compare_cells(enum hw_column_id column, struct hw_cell a, struct hw_cell b)
{
	enum hw_column_type type = hw_columns[column].type;
	if (!a.is_set || !b.is_set)
		return HW_COMPARE(b.is_set, a.is_set);
	if (hw_column_is_text(column))
		return strverscmp(a.text, b.text);
	if (type == HW_TYPE_CALLEES)
		return HW_COMPARE(b.callees->count, a.callees->count);
	if (type == HW_TYPE_METADATA)
		return HW_COMPARE(b.metadata->count, a.metadata->count);
	if (hw_column_is_list(column))
		return HW_COMPARE(b.list->count, a.list->count);
	if (type == HW_TYPE_ID || type == HW_TYPE_INSTANT)
		return HW_COMPARE(a.number, b.number);
	return HW_COMPARE(b.number, a.number);
}

static int compare_rows(const void *a_id, const void *b_id, void *context)
{
	const struct ordering *ordering = context;
	uint32_t a = *(const uint32_t *)a_id, b = *(const uint32_t *)b_id;
	const struct hw_row *rows = ordering->table->rows.at;
	if (rows[a].section != rows[b].section)
		return HW_COMPARE(rows[a].section, rows[b].section);
	for (size_t i = 0; i < HW_COUNT(ordering->columns); i++) {
		enum hw_column_id column = ordering->columns[i];
		int order = compare_cells(column, hw_table_cell(ordering->table, a, column),
					  hw_table_cell(ordering->table, b, column));
		if (order)
			return order;
	}
	return HW_COMPARE(a, b);
}

void hw_table_sort(struct hw_table *table, enum hw_column_id column, enum hw_column_id tie_breaker)
{
	table->is_listing = false;
	uint32_t count = (uint32_t)table->rows.count;
	HW_AUTO_FREE uint32_t *order = hw_new_ids(count);
	for (uint32_t i = 0; i < count; i++)
		order[i] = i;
	qsort_r(order, count, sizeof(*order), compare_rows,
		&(struct ordering){table, {column, tie_breaker}});

	// Slot `count` stands for the parent of the roots.
	HW_AUTO_FREE uint32_t *first_child = hw_new_ids((size_t)count + 1);
	HW_AUTO_FREE uint32_t *next_sibling = hw_new_ids(count);
	for (uint32_t i = count; i-- > 0;) {
		uint32_t *first = &first_child[HW_MIN(table->rows.at[order[i]].parent, count)];
		next_sibling[order[i]] = *first;
		*first = order[i];
	}
	HW_AUTO_FREE struct hw_row *old = table->rows.at;
	table->rows = (__typeof__(table->rows)){0};
	uint32_t *moved_to = order;
	for (uint32_t at = first_child[count]; at != HW_NONE;) {
		struct hw_row row = old[at];
		row.parent = row.parent == HW_NONE ? HW_NONE : moved_to[row.parent];
		moved_to[at] = (uint32_t)table->rows.count;
		hw_vec_push(&table->rows, row);
		hw_table_set_number(table, HW_COLUMN_ID, moved_to[at]);
		hw_table_set_number(table, HW_COLUMN_DEPTH, row.depth);
		if (row.parent != HW_NONE)
			hw_table_set_number(table, HW_COLUMN_PARENT, row.parent);
		if (first_child[at] != HW_NONE) {
			at = first_child[at];
			continue;
		}
		while (next_sibling[at] == HW_NONE && old[at].parent != HW_NONE)
			at = old[at].parent;
		at = next_sibling[at];
	}
}
