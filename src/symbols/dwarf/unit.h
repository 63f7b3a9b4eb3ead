/**
 * @file The units and entries (DIEs) of one file's DWARF, each read when first needed.
 *
 * libdw is not used for this. It decompresses every debug section on opening a file, and the
 * versions that distributions ship read neither zstd sections, .dwp files nor source checksums.
 *
 * Damage never fails a call: it yields nothing, and sets `damaged` in the file.
 */
#pragma once
#include "base/map.h"
#include "symbols/dwarf/form.h"
#include "symbols/files/debug_section.h"

#include <stdatomic.h>

enum hw_dwarf_section {
	HW_DEBUG_INFO,
	HW_DEBUG_ABBREV,
	HW_DEBUG_STR,
	HW_DEBUG_STR_OFFSETS,
	HW_DEBUG_RNGLISTS,
	HW_DEBUG_RANGES,
	HW_DEBUG_ADDR,
	HW_DEBUG_LINE,
	HW_DEBUG_LINE_STR,
	HW_DEBUG_ARANGES,
	HW_DEBUG_CU_INDEX,
	HW_DEBUG_SECTION_COUNT,
};

struct hw_unit_start {
	uint64_t offset;
};

struct hw_dwarf_file {
	struct hw_binary *elf;
	bool owns_elf;
	struct hw_section sections[HW_DEBUG_SECTION_COUNT];
	struct hw_dwarf_file *shared; ///< The dwz file that this one refers to, or NULL. Borrowed.
	atomic_bool damaged;
	bool is_debug_types;		///< HW_DEBUG_INFO stands for DWARF 4's .debug_types.
	HW_VEC(struct hw_unit *) units; ///< Those opened so far.
	HW_VEC(struct hw_unit_start) starts;
	uint64_t listed_to; ///< `starts` has every unit before this offset.
	HW_VEC(struct hw_abbrevs *) abbrevs;
	struct hw_map unit_by_offset, abbrevs_by_offset;
};

/** The attributes that are kept of an entry. */
enum hw_attribute {
	HW_AT_NAME,
	HW_AT_LINKAGE_NAME,
	HW_AT_ORIGIN, ///< DW_AT_abstract_origin, DW_AT_specification or DW_AT_call_origin.
	HW_AT_TYPE,
	HW_AT_EXTERNAL,
	HW_AT_ARTIFICIAL,
	HW_AT_DECLARATION,
	HW_AT_LOCATION, ///< Or DW_AT_const_value.
	HW_AT_BYTE_SIZE,
	HW_AT_BIT_SIZE,
	HW_AT_MEMBER_LOCATION,
	HW_AT_COUNT,
	HW_AT_LOWER_BOUND,
	HW_AT_UPPER_BOUND,
	HW_AT_SIGNATURE,
	HW_AT_IMPORT,
	HW_AT_DECL_FILE,
	HW_AT_DECL_LINE,
	HW_AT_DECL_COLUMN,
	HW_AT_CALL_FILE,
	HW_AT_CALL_LINE,
	HW_AT_CALL_PC,
	HW_AT_TAIL_CALL,
	HW_AT_LOW_PC, ///< Or DW_AT_call_return_pc.
	HW_AT_HIGH_PC,
	HW_AT_RANGES,
	HW_AT_LANGUAGE,
	HW_AT_COMP_DIR,
	HW_AT_STMT_LIST,
	HW_AT_DWO_NAME,
	HW_AT_DWO_ID,
	HW_AT_STR_OFFSETS_BASE,
	HW_AT_ADDR_BASE,
	HW_AT_RNGLISTS_BASE,
	HW_AT_GNU_RANGES_BASE,
	HW_AT_IGNORED,
};

struct hw_die {
	struct hw_unit *unit;
	uint64_t offset; ///< In the file's .debug_info.
	uint32_t tag;	 ///< 0 for the entry that ends a list of children.
	bool has_children;
	uint64_t present; ///< A bit for each value that is set.
	struct hw_dwarf_value values[HW_AT_IGNORED + 1];
};

/** Where a unit's parts of the other sections begin, in a .dwp file. */
struct hw_unit_offsets {
	uint64_t info, abbrev, str_offsets, rnglists;
};

struct hw_unit {
	struct hw_dwarf_file *file;
	/** For a unit of a .dwo or .dwp file, its stub in the binary; else the unit itself. */
	struct hw_unit *skeleton;
	struct hw_dwarf_format format;
	uint64_t offset, end;
	/** From `offset` to `end`, once an entry other than the root is read. */
	const uint8_t *bytes;
	const struct hw_abbrevs *abbrevs;
	struct hw_die root;
	uint64_t dwo_id, base_addr, str_offsets_base, rnglists_base;
	uint64_t signature, type_offset; ///< Of a type unit's type, from the unit's start; else 0.

	// Caches that other modules fill, and that end with the file.
	struct hw_unit *full; ///< The unit with this one's entries: its split unit, or itself.
	struct hw_line_table *lines;
	struct hw_code_scopes *scopes;
	bool is_visited; ///< An address in it has been asked about.
};

/** With `is_split`, reads the sections named `.dwo` and takes `elf`; else borrows it. */
struct hw_dwarf_file *hw_dwarf_file_create(struct hw_binary *elf, bool is_split);
void hw_dwarf_file_destroy(struct hw_dwarf_file *file);
/** Whether some section had no room. `damaged` then proves nothing. */
bool hw_dwarf_file_lacked_memory(const struct hw_dwarf_file *file);
/** Reads a part of a section, and notes damage if it is missing. */
struct hw_cursor hw_dwarf_file_read(struct hw_dwarf_file *file, enum hw_dwarf_section section,
				    uint64_t offset, uint64_t size);
/** Extends `starts` to the unit that holds the offset. */
void hw_dwarf_file_list_units(struct hw_dwarf_file *file, uint64_t offset);

/** The unit that starts at the offset, which the file owns; or NULL. */
struct hw_unit *hw_unit_open(struct hw_dwarf_file *file, uint64_t offset);
/** The first sound unit from `*offset`, which starts at 0 and is moved past it; or NULL. */
struct hw_unit *hw_unit_open_next(struct hw_dwarf_file *file, uint64_t *offset);
struct hw_unit *hw_unit_open_split(struct hw_dwarf_file *file,
				   const struct hw_unit_offsets *starts);

/** From an entry to the unit's end. */
struct hw_cursor hw_unit_cursor(struct hw_unit *unit, uint64_t offset);
bool hw_die_at(struct hw_unit *unit, uint64_t offset, struct hw_die *ret);
/** Reads the entry that an attribute refers to, if there is one. `ret` may be `die`. */
bool hw_die_follow(const struct hw_die *die, enum hw_attribute attribute, struct hw_die *ret);

static inline bool hw_die_has(const struct hw_die *die, enum hw_attribute attribute)
{
	return die->present >> attribute & 1;
}

/** 0 if absent. */
static inline uint64_t hw_die_number(const struct hw_die *die, enum hw_attribute attribute)
{
	return hw_die_has(die, attribute) ? die->values[attribute].number : 0;
}

/** NULL if absent. */
const char *hw_die_text(const struct hw_die *die, enum hw_attribute attribute);
const char *hw_unit_text(struct hw_unit *unit, struct hw_dwarf_value value);
/** The address that a value holds or indexes. False if its form is not an address's. */
bool hw_unit_address(struct hw_unit *unit, struct hw_dwarf_value value, uint64_t *ret);

/** Visits an entry's descendants in order. */
struct hw_die_walk {
	struct hw_cursor cursor;
	struct hw_die die;
	uint32_t depth; ///< Of `die`: 1 for a child.
	bool damaged;
};

void hw_die_walk_init(struct hw_die_walk *walk, struct hw_unit *unit, uint64_t offset);
bool hw_die_walk_next(struct hw_die_walk *walk);
