#include "symbols/tables/jumps.h"

#include "binary/cpu.h"

static struct hw_jump jump_of(const struct hw_plt *plt, const struct hw_binary *binary,
			      uint64_t start, const struct hw_insn *insn)
{
	struct hw_jump jump = {.start = start, .end = start + insn->size};
	uint64_t addr = insn->target.elf_addr;
	uint32_t import = HW_NONE;
	if (insn->target.kind == HW_TARGET_POINTER) {
		import = hw_map_get(&plt->by_slot, addr);
	} else if (insn->target.kind == HW_TARGET_DIRECT && hw_plt_holds(binary, addr)) {
		struct hw_address_range stub = hw_plt_find(plt, binary, addr);
		import = stub.end ? stub.id : HW_NONE;
	} else if (insn->target.kind == HW_TARGET_DIRECT) {
		jump.target = addr;
	}
	jump.import = import == HW_NONE ? NULL : plt->targets.at[import];
	return jump;
}

struct hw_jump hw_call_before(const struct hw_plt *plt, struct hw_binary *binary,
			      uint64_t return_addr)
{
	const uint8_t *bytes =
		hw_binary_loaded_bytes(binary, return_addr - HW_MAX_CALL_SIZE, HW_MAX_CALL_SIZE);
	for (size_t size = 1; bytes && binary->is_native && size <= HW_MAX_CALL_SIZE; size++) {
		struct hw_insn insn;
		if (hw_insn_decode(bytes + HW_MAX_CALL_SIZE - size, size, return_addr - size,
				   &insn) &&
		    insn.size == size && insn.kind == HW_INSN_CALL &&
		    insn.target.kind != HW_TARGET_COMPUTED)
			return jump_of(plt, binary, return_addr - size, &insn);
	}
	return (struct hw_jump){0};
}

const char *hw_slot_before(const struct hw_plt *plt, struct hw_binary *binary, uint64_t end)
{
	enum { SIZE = 6 };
	const uint8_t *bytes = hw_binary_loaded_bytes(binary, end - SIZE, SIZE);
	struct hw_insn insn;
	return bytes && hw_insn_decode(bytes, SIZE, end - SIZE, &insn) &&
			       (insn.kind == HW_INSN_CALL || insn.kind == HW_INSN_JUMP) &&
			       insn.target.kind == HW_TARGET_POINTER
		       ? jump_of(plt, binary, end - SIZE, &insn).import
		       : NULL;
}

static bool holds(const hw_address_ranges *parts, uint64_t elf_addr)
{
	hw_vec_each(part, parts)
		if (elf_addr >= part->start && elf_addr < part->end)
			return true;
	return false;
}

void hw_find_exits(const struct hw_plt *plt, struct hw_binary *binary,
		   const hw_address_ranges *parts, bool with_calls, hw_jumps *ret)
{
	for (size_t i = 0; i < parts->count; i++) {
		const struct hw_address_range *part = &parts->at[i];
		// Aliases repeat ranges.
		if (holds(&(hw_address_ranges){.at = parts->at, .count = i}, part->start))
			continue;
		const uint8_t *bytes =
			hw_binary_loaded_bytes(binary, part->start, part->end - part->start);
		struct hw_insn insn;
		for (uint64_t at = part->start; at < part->end; at += insn.size) {
			if (!bytes || !hw_insn_decode(bytes + (at - part->start), part->end - at,
						      at, &insn)) {
				hw_vec_push(ret, (struct hw_jump){0}); // The rest may go anywhere.
				break;
			}
			bool is_jump = insn.kind == HW_INSN_JUMP || insn.kind == HW_INSN_BRANCH;
			if (is_jump ? insn.target.kind != HW_TARGET_DIRECT ||
					      !holds(parts, insn.target.elf_addr)
				    : with_calls && insn.kind == HW_INSN_CALL)
				hw_vec_push(ret, jump_of(plt, binary, at, &insn));
		}
	}
}
