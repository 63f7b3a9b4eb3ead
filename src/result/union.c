#include "result/union.h"

/** A row's columns, with references to the rows of the union. */
struct fields {
	uint64_t at[HW_MAX_COLUMNS];
	size_t count;
};

static struct fields fields_of(const struct hw_union *self, enum hw_table_id table, uint32_t id)
{
	const struct hw_table_schema *schema = &hw_schema[table];
	const char *row = hw_rows_of(self->from, table).at + id * schema->row_size;
	struct fields fields = {0};
	for (const struct hw_column_schema *column = schema->columns; column->size; column++) {
		uint64_t *field = &fields.at[fields.count++];
		memcpy(field, row + column->offset, column->size);
		if (column->role != HW_PLAIN)
			*field = hw_union_id(self, column->target, (uint32_t)*field);
	}
	return fields;
}

uint32_t hw_union_carry(struct hw_union *self, enum hw_table_id table, uint32_t row)
{
	const struct hw_table_schema *schema = &hw_schema[table];
	struct fields fields = fields_of(self, table, row);
	size_t id = hw_rows_of(self->into, table).count;
	hw_rows_resize(self->into, table, id + 1);
	char *to = hw_rows_of(self->into, table).at + id * schema->row_size;
	for (size_t i = 0; i < fields.count; i++)
		memcpy(to + schema->columns[i].offset, &fields.at[i], schema->columns[i].size);
	return (uint32_t)id;
}

static struct fields key_of(const struct hw_union *self, enum hw_table_id table, uint32_t id)
{
	struct fields key = fields_of(self, table, id);
	const struct hw_module_row *module =
		table == HW_TABLE_MODULES ? &self->from->modules.at[id] : NULL;
	// The addresses of generated code hold in one process only.
	if (module && module->kind == HW_MODULE_GENERATED)
		key.at[key.count++] = self->added;
	else if (module && module->build_id != HW_NONE) // Each host may have a copy of its own.
		return (struct fields){{hw_union_id(self, HW_TABLE_STRINGS, module->build_id),
					hw_union_id(self, HW_TABLE_STRINGS, module->path)},
				       2};
	else if (module && module->kind == HW_MODULE_PYTHON)
		key.count = 1; // Only its path identifies it.
	else if (table == HW_TABLE_SOURCES)
		key.count = 2; // Only its module and file identify it.
	else if (table == HW_TABLE_INSTRUCTIONS)
		key.count = 1; // Only its location identifies it.
	return key;
}

static uint32_t *renew_ids(struct hw_union *self, enum hw_table_id table)
{
	free(self->ids[table]);
	return self->ids[table] = hw_new_ids(hw_rows_of(self->from, table).count);
}

static void add_distinct(struct hw_union *self, enum hw_table_id table)
{
	uint32_t *ids = renew_ids(self, table);
	for (uint32_t id = 0; id < hw_rows_of(self->from, table).count; id++) {
		struct fields key = key_of(self, table, id);
		ids[id] = hw_intern_bytes(&self->keys[table], key.at, key.count * sizeof(*key.at));
		if (ids[id] == hw_rows_of(self->into, table).count)
			hw_union_carry(self, table, id);
	}
}

/**
 * For rows that belong to the one in their first column: adds those of owners from `first_new` on.
 */
static void add_parts(struct hw_union *self, enum hw_table_id table, size_t first_new)
{
	const struct hw_table_schema *schema = &hw_schema[table];
	struct hw_rows rows = hw_rows_of(self->from, table);
	for (uint32_t id = 0; id < rows.count; id++) {
		uint32_t owner;
		memcpy(&owner, rows.at + id * schema->row_size + schema->columns->offset,
		       sizeof(owner));
		if (hw_union_id(self, schema->columns->target, owner) >= first_new)
			hw_union_carry(self, table, id);
	}
}

uint32_t hw_union_object(struct hw_union *self, uint32_t object)
{
	if (object != HW_NONE && self->ids[HW_TABLE_OBJECTS][object] == HW_NONE)
		self->ids[HW_TABLE_OBJECTS][object] =
			hw_union_carry(self, HW_TABLE_OBJECTS, object);
	return hw_union_id(self, HW_TABLE_OBJECTS, object);
}

void hw_union_add(struct hw_union *self, const struct hw_result *from)
{
	static const enum hw_table_id distinct[] = {
		HW_TABLE_MODULES, HW_TABLE_LOCATIONS, HW_TABLE_FUNCTIONS, HW_TABLE_INSTRUCTIONS,
		HW_TABLE_BODIES,  HW_TABLE_PLACES,    HW_TABLE_SOURCES,	  HW_TABLE_LINE_FACTS,
		HW_TABLE_LABELS,  HW_TABLE_EXCERPTS};
	self->from = from;
	self->added++;
	uint32_t *strings = renew_ids(self, HW_TABLE_STRINGS);
	hw_vec_each(string, &from->strings.items)
		*strings++ = hw_intern_bytes(&self->into->strings, string->at, string->size);
	size_t locations = self->into->locations.count, bodies = self->into->bodies.count;
	for (size_t i = 0; i < HW_COUNT(distinct); i++)
		add_distinct(self, distinct[i]);
	add_parts(self, HW_TABLE_FRAMES, locations);
	add_parts(self, HW_TABLE_RANGES, bodies);
	add_parts(self, HW_TABLE_STRETCHES, bodies);
	add_parts(self, HW_TABLE_CALLEES, bodies);
	renew_ids(self, HW_TABLE_OBJECTS);
}

void hw_union_deinit(struct hw_union *self)
{
	for (enum hw_table_id table = 0; table < HW_TABLE_COUNT; table++) {
		free(self->ids[table]);
		hw_interner_deinit(&self->keys[table]);
	}
}
