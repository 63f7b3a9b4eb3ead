#include "symbols/x86_64/machine_code.h"

#include "base/cursor.h"
#include "binary/x86_64/decode.h"

/** Consumes these bytes if they are next. */
static bool accept(struct hw_cursor *c, const char *bytes)
{
	size_t size = strlen(bytes);
	return size <= hw_cursor_left(c) && !memcmp(c->pos, bytes, size) && hw_cursor_take(c, size);
}

#define ENDBR64 "\xf3\x0f\x1e\xfa"
#define BND "\xf2"
#define JMP_THROUGH_SLOT "\xff\x25"
#define PUSH_NUMBER "\x68"
#define MOV_NUMBER_TO_R11 "\x41\xbb"

uint64_t hw_arch_call_target(const uint8_t bytes[HW_DIRECT_CALL_SIZE], uint64_t return_addr)
{
	struct hw_insn insn;
	bool is_direct = hw_insn_decode(bytes, HW_DIRECT_CALL_SIZE,
					return_addr - HW_DIRECT_CALL_SIZE, &insn) &&
			 (insn.kind == HW_INSN_CALL || insn.kind == HW_INSN_JUMP) &&
			 insn.target.kind == HW_TARGET_DIRECT;
	return is_direct ? insn.target.elf_addr : 0;
}

uint64_t hw_arch_next_address_taken(struct hw_code_range *code)
{
	enum { LEA = 0x8d };
	struct hw_encoding f;
	while (code->size && hw_encoding_read(code->bytes, code->size, &f)) {
		code->elf_addr += f.size;
		code->bytes += f.size;
		code->size -= f.size;
		if (f.map == HW_MAP_PRIMARY && f.opcode == LEA && f.pc_relative)
			return code->elf_addr + (uint64_t)f.displacement;
	}
	return 0;
}

size_t hw_arch_plt_stub_size(const struct hw_code_range *section, uint64_t claimed_size)
{
	if (claimed_size == 8 || claimed_size == 16)
		return claimed_size;
	// A short stub is a bare jump and padding; a long one that starts so pushes a number next.
	struct hw_cursor c = hw_cursor_over(section->bytes, section->size);
	accept(&c, BND);
	bool is_short =
		accept(&c, JMP_THROUGH_SLOT) && hw_cursor_take(&c, 4) && !accept(&c, PUSH_NUMBER);
	return is_short ? 8 : 16;
}

struct hw_plt_target hw_arch_plt_target(const struct hw_code_range *stub)
{
	struct hw_plt_target target = {.relocation = HW_NONE};
	struct hw_cursor c = hw_cursor_over(stub->bytes, stub->size);
	accept(&c, ENDBR64);
	if (accept(&c, PUSH_NUMBER)) {
		target.relocation = hw_cursor_u32(&c);
		return target;
	}
	if (accept(&c, MOV_NUMBER_TO_R11)) // mold.
		hw_cursor_u32(&c);
	accept(&c, BND);
	if (accept(&c, JMP_THROUGH_SLOT)) {
		int64_t distance = (int32_t)hw_cursor_u32(&c);
		target.slot_addr = stub->elf_addr + (uint64_t)(c.pos - stub->bytes + distance);
	}
	return target;
}

cs_err hw_arch_open_disassembler(csh *ret)
{
	cs_err err = cs_open(CS_ARCH_X86, CS_MODE_64, ret);
	// The syntax that objdump, gdb and perf show. The destination is the last operand.
	if (!err)
		err = cs_option(*ret, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
	return err ? err : cs_option(*ret, CS_OPT_DETAIL, CS_OPT_ON);
}

/** Whether the mnemonic starts with one of the space-separated words. */
static bool starts_with_any(const char *mnemonic, const char *words)
{
	for (const char *next = mnemonic;; words++) {
		if (!*words || *words == ' ')
			return true;
		if (*words == *next++)
			continue;
		while (*words != ' ')
			if (!*++words)
				return false;
		next = mnemonic;
	}
}

/** By mnemonic, since Capstone's groups and access flags are incomplete and vary by version. */
static enum hw_instruction_kind kind_of_operation(const char *mnemonic)
{
	static const struct {
		const char *prefixes;
		enum hw_instruction_kind kind;
	} kinds[] = {
		{"lock", HW_INSTRUCTION_ATOMIC},
		{"rep", HW_INSTRUCTION_BLOCK},
		{"call lcall", HW_INSTRUCTION_CALL},
		{"ret lret iret", HW_INSTRUCTION_RETURN},
		{"jmp ljmp", HW_INSTRUCTION_JUMP},
		{"j loop xbegin", HW_INSTRUCTION_BRANCH},
		{"ud hlt int3", HW_INSTRUCTION_TRAP},
		{"syscall sysenter int", HW_INSTRUCTION_SYSTEM_CALL},
		{"nop", HW_INSTRUCTION_NOP},
		{"pause", HW_INSTRUCTION_PAUSE},
		{"mfence lfence sfence", HW_INSTRUCTION_FENCE},
		{"div idiv vdiv fdiv fidiv fprem", HW_INSTRUCTION_DIVISION},
		{"sqrt vsqrt fsqrt", HW_INSTRUCTION_SQUARE_ROOT},
	};
	for (size_t i = 0; i < HW_COUNT(kinds); i++)
		if (starts_with_any(mnemonic, kinds[i].prefixes))
			return kinds[i].kind;
	return HW_INSTRUCTION_OTHER;
}

static enum hw_instruction_kind kind_of_access(const char *mnemonic, const cs_x86 *x86)
{
	int memory = -1;
	for (int i = 0; i < x86->op_count; i++)
		if (x86->operands[i].type == X86_OP_MEM)
			memory = i;
	if (starts_with_any(mnemonic, "leave popq popw popf"))
		return HW_INSTRUCTION_LOAD;
	if (memory < 0 || starts_with_any(mnemonic, "lea")) {
		if (starts_with_any(mnemonic, "push"))
			return HW_INSTRUCTION_STORE;
		return starts_with_any(mnemonic, "mul imul vmul pmul vpmul fmul vfm vfnm")
			       ? HW_INSTRUCTION_MULTIPLICATION
			       : HW_INSTRUCTION_OTHER;
	}
	if (starts_with_any(mnemonic, "xchg")) // Locked even with no prefix.
		return HW_INSTRUCTION_ATOMIC;
	// An AVX-512 mask is listed after the destination, so tell a store by its source.
	bool is_destination = memory > 0 || x86->op_count == 1;
	bool only_writes = starts_with_any(
		mnemonic,
		"mov vmov vpmov kmov set stos fst fist fnst stmxcsr vstmxcsr fxsave xsave "
		"pextr vpextr extract vextract vmaskmov vpmaskmov vscatter vpscatter");
	return is_destination && only_writes ? HW_INSTRUCTION_STORE : HW_INSTRUCTION_LOAD;
}

void hw_arch_classify(const cs_insn *decoded, struct hw_instruction *ret)
{
	const cs_x86 *x86 = &decoded->detail->x86;
	const char *mnemonic = decoded->mnemonic, *last_word = strrchr(mnemonic, ' ');
	// On a jump or return, `bnd`, `notrack` and `repz` change nothing that matters here.
	if (last_word && starts_with_any(last_word + 1, "j call ret"))
		mnemonic = last_word + 1;
	ret->kind = kind_of_operation(mnemonic);
	if (ret->kind == HW_INSTRUCTION_OTHER)
		ret->kind = kind_of_access(mnemonic, x86);
	bool transfers = ret->kind == HW_INSTRUCTION_CALL || ret->kind == HW_INSTRUCTION_JUMP ||
			 ret->kind == HW_INSTRUCTION_BRANCH;
	if (transfers && x86->op_count == 1 && x86->operands[0].type == X86_OP_IMM)
		ret->target_addr = (uint64_t)x86->operands[0].imm;
}

static enum hw_instruction_kind kind_of_encoding(const struct hw_encoding *encoding)
{
	enum { SQRT = 0x51, DIV = 0x5e };
	static const uint8_t stores[] = {0x11, 0x13, 0x17, 0x29, 0x2b, 0x7f, 0x91, 0xd6, 0xe7};
	int opcode = encoding->map == HW_MAP_0F ? (int)encoding->opcode : 0;
	if (opcode == SQRT || opcode == DIV)
		return opcode == DIV ? HW_INSTRUCTION_DIVISION : HW_INSTRUCTION_SQUARE_ROOT;
	if (!encoding->rm_is_memory)
		return HW_INSTRUCTION_OTHER;
	return memchr(stores, opcode, sizeof(stores)) ? HW_INSTRUCTION_STORE : HW_INSTRUCTION_LOAD;
}

bool hw_arch_measure(const uint8_t *bytes, size_t size, struct hw_instruction *ret)
{
	struct hw_encoding encoding;
	// Nothing is added to the primary map, so what Capstone refuses there is no instruction.
	if (!hw_encoding_read(bytes, size, &encoding) || encoding.map == HW_MAP_PRIMARY)
		return false;
	ret->size = encoding.size;
	ret->kind = kind_of_encoding(&encoding);
	return true;
}

bool hw_arch_may_be_misread(const uint8_t *bytes)
{
	return bytes[0] == 0x62; // Capstone 4 gets the length of some EVEX instructions wrong.
}
