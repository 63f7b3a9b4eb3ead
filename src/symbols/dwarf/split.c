#include "symbols/dwarf/split.h"

enum { INDEX_VERSION_GNU = 2 };
/** DW_SECT_*. */
enum { COLUMN_INFO = 1, COLUMN_ABBREV = 3, COLUMN_STR_OFFSETS = 6, COLUMN_RNGLISTS = 8 };

void hw_split_files_deinit(struct hw_split_files *split)
{
	hw_vec_each(file, &split->files)
		hw_dwarf_file_destroy(*file);
	hw_vec_deinit(&split->files);
}

static void open_packages(struct hw_split_files *split, const struct hw_debug_search *search,
			  const struct hw_binary *debug)
{
	hw_cleanup(hw_candidates_deinit) hw_candidates paths = {0};
	hw_list_dwp_paths(search, debug, &paths);
	hw_vec_each(path, &paths) {
		struct hw_binary *elf = hw_open_debug_file(search, *path);
		if (elf)
			hw_vec_push(&split->files, hw_dwarf_file_create(elf, true));
	}
	split->package_count = split->files.count;
	split->has_packages = true;
}

/** Finds a unit in a package's index: DWARF 5, section 7.3.5.3. */
static bool find_offsets(struct hw_dwarf_file *package, uint64_t dwo_id,
			 struct hw_unit_offsets *ret)
{
	struct hw_cursor c = hw_dwarf_file_read(package, HW_DEBUG_CU_INDEX, 0, UINT64_MAX);
	uint32_t version = hw_cursor_u32(&c);
	uint64_t columns = hw_cursor_u32(&c), units = hw_cursor_u32(&c), slots = hw_cursor_u32(&c);
	struct hw_cursor ids = hw_cursor_split(&c, 8 * slots),
			 rows = hw_cursor_split(&c, 4 * slots);
	struct hw_cursor kinds = hw_cursor_split(&c, 4 * columns);
	uint64_t row = 0;
	for (uint64_t slot = 0; slot < slots && !row && !c.overrun; slot++) {
		uint32_t slot_row = hw_cursor_u32(&rows);
		if (hw_cursor_u64(&ids) == dwo_id)
			row = slot_row;
	}
	if (!row || row > units)
		return false;
	hw_cursor_take(&c, 4 * columns * (row - 1));
	for (uint64_t column = 0; column < columns; column++) {
		uint32_t kind = hw_cursor_u32(&kinds), offset = hw_cursor_u32(&c);
		if (kind == COLUMN_INFO)
			ret->info = offset;
		else if (kind == COLUMN_ABBREV)
			ret->abbrev = offset;
		else if (kind == COLUMN_STR_OFFSETS)
			ret->str_offsets = offset;
		else if (kind == COLUMN_RNGLISTS && version != INDEX_VERSION_GNU)
			ret->rnglists = offset;
	}
	return !c.overrun;
}

static struct hw_unit *find_in_packages(struct hw_split_files *split, uint64_t dwo_id)
{
	for (size_t i = 0; i < split->package_count; i++) {
		struct hw_unit_offsets starts = {0};
		if (find_offsets(split->files.at[i], dwo_id, &starts))
			return hw_unit_open_split(split->files.at[i], &starts);
	}
	return NULL;
}

static struct hw_unit *find_in_dwo(struct hw_split_files *split, struct hw_binary *elf,
				   uint64_t dwo_id, bool *lacked_memory)
{
	struct hw_dwarf_file *file = hw_dwarf_file_create(elf, true);
	// There may be more such files than we may hold descriptors.
	for (size_t i = 0; i < HW_COUNT(file->sections); i++)
		hw_section_read(&file->sections[i], 0, UINT64_MAX);
	hw_binary_close(elf);
	hw_dwarf_file_list_units(file, UINT64_MAX);
	hw_vec_each(start, &file->starts) {
		struct hw_unit_offsets starts = {.info = start->offset};
		struct hw_unit *unit = hw_unit_open_split(file, &starts);
		if (unit && unit->dwo_id == dwo_id) {
			hw_vec_push(&split->files, file);
			return unit;
		}
	}
	*lacked_memory = hw_dwarf_file_lacked_memory(file);
	hw_dwarf_file_destroy(file);
	return NULL;
}

static struct hw_unit *find_unit(struct hw_split_files *split, const struct hw_debug_search *search,
				 struct hw_unit *skeleton, const char *name)
{
	if (!split->has_packages)
		open_packages(split, search, skeleton->file->elf);
	struct hw_unit *unit = find_in_packages(split, skeleton->dwo_id);
	if (unit)
		return unit;
	for (size_t i = 0; i < split->package_count; i++) {
		if (hw_dwarf_file_lacked_memory(split->files.at[i])) {
			hw_warn_of_no_room(search->warnings, split->files.at[i]->elf->path);
			return NULL;
		}
	}
	const char *refused = split->package_count ? split->files.at[0]->elf->path : NULL;
	const char *compile_dir = hw_die_text(&skeleton->root, HW_AT_COMP_DIR);
	hw_cleanup(hw_candidates_deinit) hw_candidates paths = {0};
	hw_list_dwo_paths(search, compile_dir ? compile_dir : "", name, &paths);
	hw_vec_each(path, &paths) {
		struct hw_binary *elf = hw_open_debug_file(search, *path);
		bool lacked_memory = false;
		if (elf && (unit = find_in_dwo(split, elf, skeleton->dwo_id, &lacked_memory)))
			return unit;
		if (lacked_memory) {
			hw_warn_of_no_room(search->warnings, *path);
			return NULL;
		}
		if (elf)
			refused = *path;
	}
	if (split->has_warned)
		return NULL;
	split->has_warned = true;
	if (refused)
		hw_warnings_add(
			search->warnings,
			"The debug file %s was not used for %s: it is from another build or "
			"damaged (no unit in it has the right id).",
			refused, search->binary->path);
	else
		hw_warnings_add(search->warnings,
				"The split debug file %s was not found, so some inlined functions "
				"of %s are missing.",
				paths.at[0], search->binary->path);
	return NULL;
}

struct hw_unit *hw_split_files_join(struct hw_split_files *split,
				    const struct hw_debug_search *search, struct hw_unit *unit)
{
	if (unit->full)
		return unit->full;
	const char *name = hw_die_text(&unit->root, HW_AT_DWO_NAME);
	struct hw_unit *full = name ? find_unit(split, search, unit, name) : NULL;
	if (full)
		full->skeleton = unit;
	return unit->full = full ? full : unit;
}
