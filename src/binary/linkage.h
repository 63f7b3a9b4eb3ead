/** @file The names by which a binary calls into others, and they into it. Both start zeroed. */
#pragma once
#include "base/interner.h"

/** What the dynamic linker puts in a pointer, or slot, that calls go through. */
struct hw_import {
	const char *name;	///< NULL for an indirect function of the binary's own.
	uint64_t resolver_addr; ///< For such a function, the code that picks its implementation.
};

struct hw_imports {
	bool is_read;
	HW_VEC(struct hw_import) items;
	struct hw_map by_slot; ///< From the address of a slot into `items`.
	hw_ids lazy; ///< Into `items`, or HW_NONE, by the number that a stub gives the lazy binder.
};

struct hw_exported_symbol {
	const char *name; ///< Owned by the table.
	uint64_t elf_addr;
	uint32_t next;	  ///< Another version of the same name, or HW_NONE.
	bool is_resolver; ///< An indirect function: the code that runs is elsewhere.
};

struct hw_exports {
	bool is_read;
	HW_VEC(struct hw_exported_symbol) items;
	struct hw_interner names;
	struct hw_map first; ///< From the id of a name into `items`.
};

static inline void hw_exports_add(struct hw_exports *exports, const char *name, uint64_t elf_addr,
				  bool is_resolver)
{
	uint32_t id = hw_intern(&exports->names, name), *first = hw_map_at(&exports->first, id);
	hw_vec_push(&exports->items, (struct hw_exported_symbol){hw_interned(&exports->names, id),
								 elf_addr, *first, is_resolver});
	*first = (uint32_t)exports->items.count - 1;
}

/** The index in `items` of the first symbol of that name, or HW_NONE. */
static inline uint32_t hw_exports_find(struct hw_exports *exports, const char *name)
{
	return hw_map_get(&exports->first, hw_intern(&exports->names, name));
}

static inline void hw_imports_deinit(struct hw_imports *imports)
{
	hw_vec_deinit(&imports->items);
	hw_map_deinit(&imports->by_slot);
	hw_vec_deinit(&imports->lazy);
}

static inline void hw_exports_deinit(struct hw_exports *exports)
{
	hw_vec_deinit(&exports->items);
	hw_interner_deinit(&exports->names);
	hw_map_deinit(&exports->first);
}
