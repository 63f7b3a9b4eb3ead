// learn.microsoft.com/cpp/build/prolog-and-epilog: an epilogue frees the frame, pops registers, and
// returns or jumps. Until the frame is freed the unwind codes hold, so only the rest is read here.
// Compilers put more in between than that page allows, such as `vzeroupper`.
#include "unwind/pdata/epilogue.h"

#include "unwind/pdata/unwind_codes.h"

enum { LONGEST_EPILOGUE = 24 };

/** A jump to a distant part of the same function, or to its cold part, takes the frame along. */
static bool expects_no_frame(const struct hw_binary *binary, uint64_t elf_addr)
{
	uint64_t rva = elf_addr - hw_pe_of(binary)->image_base;
	struct hw_pe_function part;
	struct hw_rule rule;
	return !hw_pe_find_function(binary, rva, &part) ||
	       (hw_unwind_codes_rule(binary, &part, rva - part.start, &rule) &&
		rule.cfa.base == HW_REG_SP && rule.cfa.offset == HW_WORD_SIZE);
}

static bool leaves_function(struct hw_code *code, uint64_t elf_addr, const struct hw_insn *insn,
			    bool has_popped)
{
	enum { RETURN_AND_POP = 0xc2 };
	const uint8_t *bytes;
	size_t size = hw_code_read(code, elf_addr, HW_MAX_INSN_SIZE, &bytes);
	struct hw_encoding encoding;
	if (!hw_encoding_read(bytes, size, &encoding))
		return false;
	if (insn->kind != HW_INSN_JUMP)
		return insn->kind == HW_INSN_RETURN ||
		       (encoding.map == HW_MAP_PRIMARY && encoding.opcode == RETURN_AND_POP);
	if (insn->target.kind == HW_TARGET_DIRECT)
		return expects_no_frame(code->binary, insn->target.elf_addr);
	// A needless REX.W is how compilers tell a tail call from a switch.
	return has_popped || insn->target.kind == HW_TARGET_POINTER || encoding.rex & HW_REX_W;
}

static void write_rule(const uint8_t *popped, int count, uint32_t changed, struct hw_rule *ret)
{
	int32_t cfa = (count + 1) * HW_WORD_SIZE;
	*ret = (struct hw_rule){.kind = HW_RULE_CALL,
				.cfa = {HW_FORMULA_REG, 0, HW_REG_SP, cfa},
				.unchanged = HW_CALLEE_SAVED_ON_WINDOWS & ~changed};
	hw_rule_add(ret, (struct hw_formula){HW_FORMULA_AT_CFA, HW_REG_PC, 0, -HW_WORD_SIZE});
	while (count-- > 0) {
		if (!(ret->unchanged & 1U << popped[count]))
			continue;
		ret->unchanged &= ~(1U << popped[count]);
		hw_rule_add(ret, (struct hw_formula){HW_FORMULA_AT_CFA, popped[count], 0,
						     count * HW_WORD_SIZE - cfa});
	}
}

void hw_epilogue_rule(struct hw_code *code, uint64_t elf_addr, struct hw_rule *ret)
{
	uint8_t popped[LONGEST_EPILOGUE];
	int count = 0;
	uint32_t changed = 0;
	struct hw_insn insn;
	for (int step = 0; step < LONGEST_EPILOGUE && hw_code_decode(code, elf_addr, &insn);
	     step++, elf_addr += insn.size) {
		if (insn.kind == HW_INSN_POP && insn.to != HW_REG_SP) {
			popped[count++] = insn.to;
		} else if (insn.kind == HW_INSN_OTHER && !(insn.written & 1U << HW_REG_SP)) {
			changed |= insn.written;
		} else {
			if (leaves_function(code, elf_addr, &insn, count > 0))
				write_rule(popped, count, changed, ret);
			return;
		}
	}
}
