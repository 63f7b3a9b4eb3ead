/** @file Reads the layouts of types from a PDB. */
#pragma once
#include "base/interner.h"
#include "symbols/pdb/type_stream.h"
#include "symbols/variables/layout.h"

struct hw_class_definition {
	uint32_t index;
	uint32_t namesake; ///< The definition before it with that name, or HW_NONE.
};

/** Set `types`, and zero the rest. */
struct hw_pdb_layouts {
	struct hw_type_stream *types;
	HW_VEC(struct hw_type *) items;
	struct hw_map by_use;

	bool has_definitions; ///< They are listed when a declaration first needs one.
	HW_VEC(struct hw_class_definition) definitions;
	struct hw_interner names;
	hw_ids last_by_name;
};

void hw_pdb_layouts_deinit(struct hw_pdb_layouts *layouts);
/** Never NULL. */
struct hw_type *hw_pdb_layout(struct hw_pdb_layouts *layouts, uint32_t index);
struct hw_type_opener hw_pdb_type_opener(struct hw_pdb_layouts *layouts);
