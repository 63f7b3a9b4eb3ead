/**
 * @file Tables of what each field of a profile's structs means to a merge: its role.
 *
 * A table is a macro that calls its argument with the role and the name of every field, in the
 * struct's own order. A struct with a field that its table lacks does not compile, so a new id or
 * time cannot slip through unchanged and point into the wrong rank. A role is a macro too, which
 * changes a field in place. One that a single table needs is defined beside that table.
 */
#pragma once
#include "profile/job/merger.h"

#define HW_ROLE_KEPT(x) (void)0
#define HW_ROLE_BY_HAND(x) (void)0 // By the function that calls the table's.
#define HW_ROLE_EMPTIED(x)    \
	(x) = (__typeof__(x)) \
	{                     \
		0             \
	}
#define HW_ROLE_TIME(x) (x) += merger->begin_ns
/** An amount of real time, which the ranks share. */
#define HW_ROLE_SHARED(x) (x) = (__typeof__(x))hw_per_rank(merger->job, (double)(x))
#define HW_ROLE_TEXT(x) (x) = hw_merged_text(merger, x)
#define HW_ROLE_STRING(x) (x) = hw_union_id(&merger->names, HW_TABLE_STRINGS, x)
#define HW_ROLE_PROCESS(x) (x) = hw_moved(x, merger->first_process)
#define HW_ROLE_THREAD(x) (x) = hw_moved(x, merger->first_thread)
#define HW_ROLE_NODE(x) (x) = hw_mapped(x, &merger->node_ids)
#define HW_ROLE_LOCK_WAIT(x) (x) = hw_moved(x, merger->first_lock_wait)

#pragma GCC diagnostic error "-Wmissing-field-initializers"
#define HW_FIELD_AS_VALUE(role, field) own->field,
#define HW_FIELD_AS_MEMBER(role, field) char field;
#define HW_FIELD_MERGED(role, field) HW_ROLE_##role(own.field);

/** Fails to compile unless the table has each field of `struct tag`, and has it once. */
#define HW_CHECK_ROLES(tag, TABLE)                                                   \
	__attribute__((unused)) static struct tag cover_##tag(const struct tag *own) \
	{                                                                            \
		(void)sizeof(struct {TABLE(HW_FIELD_AS_MEMBER)});                    \
		return (struct tag){TABLE(HW_FIELD_AS_VALUE)};                       \
	}

/** Checks the table, and defines `name`, which turns one of the rank in hand's into the job's. */
#define HW_DEFINE_MERGED(name, tag, TABLE)                                      \
	HW_CHECK_ROLES(tag, TABLE)                                              \
	static inline struct tag name(struct hw_merger *merger, struct tag own) \
	{                                                                       \
		TABLE(HW_FIELD_MERGED)                                          \
		return own;                                                     \
	}
