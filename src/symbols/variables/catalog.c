#include "symbols/variables/catalog.h"

#include "base/text/strings.h"
#include "symbols/dwarf/scopes.h"

typedef HW_VEC(struct hw_unit *) unit_list;

static void deinit_named(struct hw_named_entries *named)
{
	hw_vec_deinit(&named->entries);
	hw_interner_deinit(&named->names);
	hw_vec_deinit(&named->last_by_name);
}

void hw_catalog_deinit(struct hw_catalog *catalog)
{
	hw_map_deinit(&catalog->seen_units);
	hw_vec_deinit(&catalog->variables);
	hw_map_deinit(&catalog->variable_by_addr);
	deinit_named(&catalog->externs);
	deinit_named(&catalog->classes);
}

/** The address of a variable whose location is that and no more; else 0. */
static uint64_t static_address(const struct hw_die *die)
{
	struct hw_cursor c = hw_dwarf_block(&die->values[HW_AT_LOCATION]);
	uint8_t operation = hw_cursor_u8(&c);
	if (operation != DW_OP_addr && operation != DW_OP_addrx &&
	    operation != DW_OP_GNU_addr_index)
		return 0;
	struct hw_dwarf_value operand = hw_dwarf_read_value(
		&c, &die->unit->format, operation == DW_OP_addr ? DW_FORM_addr : DW_FORM_addrx);
	uint64_t addr = 0;
	if (!c.overrun && !hw_cursor_left(&c))
		hw_unit_address(die->unit, operand, &addr);
	return addr;
}

/** Whether the entry's linkage name, or else its name, is the symbol of a variable. */
static bool declares_symbol(const struct hw_die_walk *walk)
{
	const struct hw_die *die = &walk->die;
	return hw_die_has(die, HW_AT_EXTERNAL) &&
	       (walk->depth == 1 || hw_die_has(die, HW_AT_LINKAGE_NAME));
}

static bool defines_class(const struct hw_die *die)
{
	return hw_is_class_tag(die->tag) && hw_die_has(die, HW_AT_NAME) &&
	       hw_die_has(die, HW_AT_BYTE_SIZE) && !hw_die_has(die, HW_AT_DECLARATION);
}

static void read_entries(struct hw_catalog *catalog, struct hw_unit *unit, unit_list *imports)
{
	size_t first_variable = catalog->variables.count;
	size_t first_extern = catalog->externs.entries.count;
	size_t first_class = catalog->classes.entries.count;
	HW_AUTO_VEC(uint64_t) addresses = {0};
	struct hw_die_walk walk;
	hw_die_walk_init(&walk, unit, unit->root.offset);
	while (hw_die_walk_next(&walk)) {
		const struct hw_die *die = &walk.die;
		struct hw_catalog_entry entry = {unit, die->offset, HW_NONE};
		struct hw_die imported;
		if (die->tag == DW_TAG_variable && hw_die_has(die, HW_AT_LOCATION)) {
			uint64_t addr = static_address(die);
			if (addr) {
				hw_vec_push(&catalog->variables, entry);
				hw_vec_push(&addresses, addr);
			}
		} else if (die->tag == DW_TAG_variable && declares_symbol(&walk)) {
			hw_vec_push(&catalog->externs.entries, entry);
		} else if (defines_class(die)) {
			hw_vec_push(&catalog->classes.entries, entry);
		} else if (die->tag == DW_TAG_imported_unit &&
			   hw_die_follow(die, HW_AT_IMPORT, &imported) &&
			   imported.unit->root.tag == DW_TAG_partial_unit) {
			hw_vec_push(imports, imported.unit);
		}
	}
	// Damage is noticed only some way past its start, so trust nothing.
	if (walk.damaged) {
		catalog->variables.count = first_variable;
		catalog->externs.entries.count = first_extern;
		catalog->classes.entries.count = first_class;
		return;
	}
	for (size_t i = 0; i < addresses.count; i++) {
		uint32_t *id = hw_map_at(&catalog->variable_by_addr, addresses.at[i]);
		if (*id == HW_NONE)
			*id = (uint32_t)(first_variable + i);
	}
}

/** Also reads the partial units to which dwz moved its entries. False if it was read before. */
static bool read_unit(struct hw_catalog *catalog, struct hw_unit *first)
{
	size_t seen_before = catalog->seen_units.count;
	HW_AUTO_FREE unit_list pending = {0};
	hw_vec_push(&pending, first);
	while (pending.count) {
		struct hw_unit *unit = pending.at[--pending.count];
		size_t seen = catalog->seen_units.count;
		if (hw_map_number(&catalog->seen_units, (uintptr_t)unit) == seen)
			read_entries(catalog, unit, &pending);
	}
	return catalog->seen_units.count > seen_before;
}

void hw_catalog_read_unit_at(struct hw_catalog *catalog, uint64_t elf_addr)
{
	struct hw_unit *unit = hw_ranges_find(catalog->code, elf_addr)
				       ? hw_debug_info_unit_at(catalog->info, elf_addr)
				       : NULL;
	if (!unit)
		return;
	read_unit(catalog, unit);
	// gcc's LTO leaves declarations in the units that the functions came from.
	struct hw_code_scopes *scopes = hw_unit_scopes(unit, catalog->code);
	uint32_t id = hw_code_scopes_find(scopes, elf_addr);
	for (struct hw_die die; id != HW_NONE; id = scopes->items.at[id].caller)
		if (hw_die_at(unit, scopes->items.at[id].offset, &die) &&
		    hw_die_follow(&die, HW_AT_ORIGIN, &die))
			read_unit(catalog, die.unit);
}

bool hw_catalog_read_more(struct hw_catalog *catalog)
{
	struct hw_unit *unit;
	do
		unit = hw_debug_info_next_unit(catalog->info, &catalog->pass);
	while (unit && !read_unit(catalog, unit));
	return unit;
}

static bool read_entry(const struct hw_catalog_entry *entry, struct hw_die *ret)
{
	return hw_die_at(entry->unit, entry->offset, ret);
}

bool hw_catalog_variable(struct hw_catalog *catalog, uint64_t elf_addr, struct hw_die *ret)
{
	uint32_t id = hw_map_get(&catalog->variable_by_addr, elf_addr);
	return id != HW_NONE && read_entry(&catalog->variables.at[id], ret);
}

static uint32_t *last_slot(struct hw_named_entries *named, const char *name)
{
	uint32_t id = hw_intern(&named->names, name);
	hw_vec_extend(&named->last_by_name, id + 1, 0xff);
	return &named->last_by_name.at[id];
}

static uint32_t last_named(struct hw_named_entries *named, const char *wanted)
{
	for (; named->named_count < named->entries.count; named->named_count++) {
		struct hw_catalog_entry *entry = &named->entries.at[named->named_count];
		struct hw_die die;
		if (!read_entry(entry, &die))
			continue;
		bool has_symbol =
			die.tag == DW_TAG_variable && hw_die_has(&die, HW_AT_LINKAGE_NAME);
		const char *name = hw_die_text(&die, has_symbol ? HW_AT_LINKAGE_NAME : HW_AT_NAME);
		if (!name)
			continue;
		uint32_t *last = last_slot(named, name);
		entry->same_name = *last;
		*last = (uint32_t)named->named_count;
	}
	return *last_slot(named, wanted);
}

bool hw_catalog_extern(struct hw_catalog *catalog, const char *symbol, struct hw_die *ret)
{
	uint32_t id = last_named(&catalog->externs, symbol);
	return id != HW_NONE && read_entry(&catalog->externs.entries.at[id], ret);
}

static const char *qualified_name(const struct hw_catalog *catalog, const struct hw_die *die,
				  hw_buffer *text)
{
	struct hw_declaration declaration;
	hw_declaration_read(die, &declaration);
	text->count = 0;
	hw_add_qualified_name(text, &declaration, catalog->code);
	return hw_buffer_text(text);
}

/** In C, two files may each have their own struct of one name. */
static bool may_share_classes(const struct hw_unit *unit)
{
	return !hw_die_has(&unit->root, HW_AT_LANGUAGE) ||
	       hw_is_cxx(hw_die_number(&unit->root, HW_AT_LANGUAGE));
}

bool hw_catalog_class(struct hw_catalog *catalog, const struct hw_die *declared, struct hw_die *ret)
{
	const char *name = hw_die_text(declared, HW_AT_NAME);
	if (!name || !may_share_classes(declared->unit))
		return false;
	HW_AUTO_FREE hw_buffer wanted = {0}, found = {0};
	qualified_name(catalog, declared, &wanted);
	size_t tried = 0;
	do {
		uint32_t id = last_named(&catalog->classes, name);
		while (id != HW_NONE && id >= tried) {
			const struct hw_catalog_entry *entry = &catalog->classes.entries.at[id];
			if (may_share_classes(entry->unit) && read_entry(entry, ret) &&
			    hw_equal(qualified_name(catalog, ret, &found), hw_buffer_text(&wanted)))
				return true;
			id = entry->same_name;
		}
		tried = catalog->classes.entries.count;
	} while (hw_catalog_read_more(catalog));
	return false;
}
