#include "symbols/dwarf/type_units.h"

static void add_units(struct hw_type_units *types, struct hw_dwarf_file *file)
{
	uint64_t offset = 0;
	for (struct hw_unit *unit; (unit = hw_unit_open_next(file, &offset));)
		if (unit->type_offset &&
		    hw_map_number(&types->by_signature, unit->signature) == types->units.count)
			hw_vec_push(&types->units, unit);
}

struct hw_dwarf_file *hw_type_units_section(struct hw_type_units *types, struct hw_binary *elf)
{
	if (types->debug_types)
		return types->debug_types;
	struct hw_dwarf_file *file = types->debug_types = hw_dwarf_file_create(elf, false);
	struct hw_section *units = &file->sections[HW_DEBUG_INFO];
	hw_section_deinit(units);
	hw_section_init(units, elf, "types");
	file->is_debug_types = true;
	return file;
}

bool hw_type_units_find(struct hw_type_units *types, struct hw_dwarf_file *file, uint64_t signature,
			struct hw_die *ret)
{
	if (!types->is_indexed) {
		types->is_indexed = true;
		add_units(types, hw_type_units_section(types, file->elf));
		add_units(types, file);
	}
	uint32_t id = hw_map_get(&types->by_signature, signature);
	struct hw_unit *unit = id == HW_NONE ? NULL : types->units.at[id];
	return unit && hw_die_at(unit, unit->offset + unit->type_offset, ret);
}

void hw_type_units_deinit(struct hw_type_units *types)
{
	hw_dwarf_file_destroy(types->debug_types);
	hw_vec_deinit(&types->units);
	hw_map_deinit(&types->by_signature);
}
