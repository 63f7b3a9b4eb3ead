/*
 * No flow of data is followed. In a function with an indirect jump, each address that it refers to
 * is tried as a table, and is one for as long as its entries lead into the function.
 */
#include "symbols/x86_64/jump_tables.h"

#include "base/cursor.h"
#include "base/sort.h"
#include "binary/x86_64/encoding.h"

enum { LEA = 0x8d, GROUP_5 = 0xff, JUMP_IN_GROUP_5 = 4 };
/** A smaller displacement is a member's offset, and no address. */
enum { LOWEST_TABLE = 0x1000 };
enum { MOST_ENTRIES = 1 << 16 };

struct references {
	hw_keyed_ids taken;   ///< Addresses that it loads, as keys.
	hw_keyed_ids indexed; ///< Displacements that it adds an index to.
	bool jumps_indirectly;
};

struct finder {
	struct hw_binary *binary;
	const hw_code_ranges *code;
	struct hw_map *cases;
	size_t entries_left;
};

static void scan(struct hw_code_range rest, struct references *ret)
{
	struct hw_encoding f;
	while (rest.size && hw_encoding_read(rest.bytes, rest.size, &f)) {
		rest.elf_addr += f.size;
		rest.bytes += f.size;
		rest.size -= f.size;
		if (f.map != HW_MAP_PRIMARY)
			continue;
		ret->jumps_indirectly |=
			f.opcode == GROUP_5 && (f.reg & 7) == JUMP_IN_GROUP_5 && !f.pc_relative;
		if (f.pc_relative && f.opcode == LEA)
			hw_vec_push(&ret->taken,
				    (struct hw_keyed_id){.key = rest.elf_addr +
								(uint64_t)f.displacement});
		else if (f.rm_is_memory && !f.pc_relative && !f.based &&
			 f.displacement >= LOWEST_TABLE)
			hw_vec_push(&ret->indexed,
				    (struct hw_keyed_id){.key = (uint64_t)f.displacement});
	}
}

static bool is_inside(const hw_code_ranges *code, uint64_t elf_addr)
{
	hw_vec_each(range, code)
		if (elf_addr - range->elf_addr < range->size)
			return true;
	return false;
}

/** Entries of 4 bytes are distances from `base`, and those of 8 are addresses. */
static void read_table(struct finder *finder, uint64_t begin, uint64_t end, size_t width,
		       uint64_t base)
{
	for (uint64_t at = begin; at < end && finder->entries_left; at += width) {
		finder->entries_left--;
		const uint8_t *bytes = hw_binary_loaded_bytes(finder->binary, at, width);
		if (!bytes)
			return;
		struct hw_cursor c = hw_cursor_over(bytes, width);
		uint64_t target = width == 8 ? hw_cursor_u64(&c)
					     : base + (uint64_t)(int32_t)hw_cursor_u32(&c);
		if (!is_inside(finder->code, target))
			return;
		hw_map_number(finder->cases, target);
	}
}

/** A table ends where the next begins. So one that is listed again is empty but for the last time.
 */
static uint64_t end_of(const hw_keyed_ids *tables, const struct hw_keyed_id *table)
{
	return table == hw_vec_last(tables) ? INT64_MAX : table[1].key;
}

void hw_arch_find_cases(struct hw_binary *binary, const hw_code_ranges *code, struct hw_map *ret)
{
	struct references found = {0};
	hw_vec_each(range, code)
		scan(*range, &found);
	struct finder finder = {binary, code, ret, found.jumps_indirectly ? MOST_ENTRIES : 0};
	hw_sort_by_key(&found.taken);
	hw_sort_by_key(&found.indexed);
	hw_vec_each(table, &found.taken) {
		read_table(&finder, table->key, end_of(&found.taken, table), 4, table->key);
		read_table(&finder, table->key, end_of(&found.taken, table), 8, 0);
	}
	// MSVC loads the address of the image, and gives both the table and its entries from there.
	uint64_t image = found.taken.count ? found.taken.at->key : 0;
	hw_vec_each(table, &found.indexed) {
		uint64_t end = end_of(&found.indexed, table);
		read_table(&finder, table->key, end, 8, 0);
		read_table(&finder, image + table->key, image + end, 4, image);
	}
	hw_vec_deinit(&found.taken);
	hw_vec_deinit(&found.indexed);
}
