/** @file Gathers the names, code and source of many results in one, where each is stored once. */
#pragma once
#include "result/schema.h"

/** Starts zeroed, but for `into`, whose tables of names it must be alone in adding to. */
struct hw_union {
	struct hw_result *into;
	const struct hw_result *from;  ///< The result that was added last.
	uint32_t *ids[HW_TABLE_COUNT]; ///< For each table of names: `from`'s rows to `into`'s.
	struct hw_interner keys[HW_TABLE_COUNT];
	uint32_t added; ///< How many results.
};

/** `from` is borrowed until the next call. */
void hw_union_add(struct hw_union *self, const struct hw_result *from);
/** Adds one of its other rows, less any reference to a thread or a stack. Returns its number. */
uint32_t hw_union_carry(struct hw_union *self, enum hw_table_id table, uint32_t row);
/** hw_union_carry for an object, which is added only once. HW_NONE gives HW_NONE. */
uint32_t hw_union_object(struct hw_union *self, uint32_t object);
void hw_union_deinit(struct hw_union *self);

static inline uint32_t hw_union_id(const struct hw_union *self, enum hw_table_id table,
				   uint32_t row)
{
	return row == HW_NONE || !self->ids[table] ? HW_NONE : self->ids[table][row];
}
