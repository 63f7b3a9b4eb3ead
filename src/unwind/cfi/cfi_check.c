// DWARF 5, sections 6.4.2 and 7.24.
#include "unwind/cfi/cfi_check.h"

#include "base/memory.h"

#include <dwarf.h>

enum { HIGHEST_REGISTER = 255, MOST_REMEMBERED = 1024, PRIMARY_MASK = 0xc0 };

/** a: an address; b: a block; n: a LEB128 number; r: a register that gets a rule; or a size. */
static const char *const operands[] = {
	[DW_CFA_nop] = "",
	[DW_CFA_set_loc] = "a",
	[DW_CFA_advance_loc1] = "1",
	[DW_CFA_advance_loc2] = "2",
	[DW_CFA_advance_loc4] = "4",
	[DW_CFA_offset_extended] = "rn",
	[DW_CFA_restore_extended] = "r",
	[DW_CFA_undefined] = "r",
	[DW_CFA_same_value] = "r",
	[DW_CFA_register] = "rn",
	[DW_CFA_remember_state] = "",
	[DW_CFA_restore_state] = "",
	[DW_CFA_def_cfa] = "nn",
	[DW_CFA_def_cfa_register] = "n",
	[DW_CFA_def_cfa_offset] = "n",
	[DW_CFA_def_cfa_expression] = "b",
	[DW_CFA_expression] = "rb",
	[DW_CFA_offset_extended_sf] = "rn",
	[DW_CFA_def_cfa_sf] = "nn",
	[DW_CFA_def_cfa_offset_sf] = "n",
	[DW_CFA_val_offset] = "rn",
	[DW_CFA_val_offset_sf] = "rn",
	[DW_CFA_val_expression] = "rb",
	[DW_CFA_MIPS_advance_loc8] = "8",
	[DW_CFA_GNU_window_save] = "",
	[DW_CFA_GNU_args_size] = "n",
	[DW_CFA_GNU_negative_offset_extended] = "rn",
};

static bool are_safe(const struct hw_frame_table *table, uint8_t encoding, struct hw_cursor c)
{
	for (int remembered = 0; !c.overrun && hw_cursor_left(&c);) {
		uint8_t opcode = hw_cursor_u8(&c);
		if (opcode & PRIMARY_MASK) {
			if ((opcode & PRIMARY_MASK) == DW_CFA_offset)
				hw_cursor_varint(&c);
			continue;
		}
		if (opcode >= HW_COUNT(operands) || !operands[opcode])
			break; // As libdw does.
		remembered += (opcode == DW_CFA_remember_state) - (opcode == DW_CFA_restore_state);
		if (remembered > MOST_REMEMBERED)
			return false;
		for (const char *kind = operands[opcode]; *kind; kind++) {
			if (*kind == 'a')
				hw_frame_table_address(table, &c, encoding);
			else if (*kind == 'b')
				hw_cursor_take(&c, hw_cursor_varint(&c));
			else if (*kind != 'n' && *kind != 'r')
				hw_cursor_take(&c, (size_t)(*kind - '0'));
			else if (hw_cursor_varint(&c) > HIGHEST_REGISTER && *kind == 'r')
				return false;
		}
	}
	return !c.overrun;
}

struct check {
	const struct hw_frame_table *table;
	uint8_t *seen;		///< A bit for each offset at which an entry was checked.
	uint64_t bytes_checked; ///< More than there are shows that entries overlap.
	bool failed;
};

/** Moves `*offset` past an entry. False if there is none. */
static bool check_next(struct check *check, uint64_t *offset)
{
	const struct hw_frame_table *table = check->table;
	uint64_t start = *offset;
	struct hw_frame_entry entry;
	enum hw_frame_found found = hw_frame_table_next(table, offset, &entry);
	if (found == HW_FRAME_END)
		return false;
	check->seen[start / 8] |= (uint8_t)(1 << start % 8);
	check->bytes_checked += *offset - start;
	check->failed |= found == HW_FRAME_DAMAGED || check->bytes_checked > table->size ||
			 (found == HW_FRAME_ENTRY &&
			  !(are_safe(table, entry.encoding, entry.initial_instructions) &&
			    are_safe(table, entry.encoding, entry.instructions)));
	return true;
}

bool hw_cfi_is_safe(const struct hw_frame_table *table, const struct hw_frame_table *header,
		    bool only_by_index)
{
	HW_AUTO_FREE uint8_t *seen = hw_new_array(uint8_t, table->size / 8 + 1);
	struct check check = {table, .seen = seen};
	for (uint64_t offset = 0; !only_by_index && !check.failed && check_next(&check, &offset);)
		continue;
	struct hw_frame_index index = hw_frame_index_read(header);
	for (; index.count > 0 && !check.failed; index.count--) {
		hw_frame_table_address(header, &index.pairs, index.encoding);
		uint64_t offset = hw_frame_table_address(header, &index.pairs, index.encoding) -
				  table->elf_addr;
		check.failed = index.pairs.overrun;
		bool is_new = offset < table->size && !(seen[offset / 8] >> offset % 8 & 1);
		if (is_new && !check_next(&check, &offset))
			return false;
	}
	return !check.failed;
}
