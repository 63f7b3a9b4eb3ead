// Opcodes are those of the Intel SDM, volume 2, appendix A.
#include "binary/x86_64/decode.h"

static unsigned opcode_reg(const struct hw_encoding *f)
{
	return (f->opcode & 7) | (f->rex & HW_REX_B ? 8 : 0);
}

/** For the opcodes whose reg field picks the operation: whether this one leaves r/m alone. */
static bool only_reads(const struct hw_encoding *f)
{
	unsigned operation = f->reg & 7;
	if (f->map != HW_MAP_PRIMARY)
		return f->map == HW_MAP_0F && f->opcode == 0xba && operation == 4;
	if ((f->opcode & 0xfc) == 0x80)
		return operation == 7;
	return (f->opcode & 0xfe) == 0xf6 && operation != 2 && operation != 3;
}

static uint32_t written_regs(const struct hw_encoding *f)
{
	// Without REX, byte registers 4 to 7 are the second bytes of registers 0 to 3.
	unsigned mask = f->operands < 'a' && !f->rex ? 3 : 15;
	int letter = f->operands | 0x20;
	uint32_t written = 0;
	bool is_nop = f->map == HW_MAP_PRIMARY && f->opcode == 0x90 && !opcode_reg(f);
	if (letter == 'o' && !is_nop)
		written |= 1U << hw_reg_from_hardware(opcode_reg(f) & mask);
	if (letter == 'r' || letter == 'x')
		written |= 1U << hw_reg_from_hardware(f->reg & mask);
	if ((letter == 'm' || letter == 'x') && f->rm_is_reg && !only_reads(f))
		written |= 1U << hw_reg_from_hardware(f->rm & mask);
	if (f->vex && f->map == HW_MAP_0F38 && (f->opcode == 0xf3 || f->opcode == 0xf6))
		written |= 1U << hw_reg_from_hardware(f->vex_reg); // BLSR and its kin; MULX.
	if (f->map == HW_MAP_0F && f->opcode == 0xa2)		   // CPUID.
		written |= 1U << HW_REG_RBX;
	if (f->map == HW_MAP_PRIMARY && f->opcode == 0xc8) // ENTER.
		written |= 1U << HW_REG_SP | 1U << HW_REG_FP;
	return written;
}

static void transfer(struct hw_insn *insn, enum hw_insn_kind kind, unsigned to, unsigned from,
		     int64_t offset)
{
	insn->kind = kind;
	insn->to = hw_reg_from_hardware(to);
	insn->from = hw_reg_from_hardware(from);
	insn->offset = (int32_t)offset;
}

/** Moves of whole registers, and the arithmetic that is done on a stack pointer. */
static void classify_move(const struct hw_encoding *f, struct hw_insn *insn)
{
	enum { ADD = 0, AND = 4, SUB = 5 };
	unsigned op = f->opcode;
	unsigned operation = f->reg & 7;
	bool by_constant = (op == 0x81 || op == 0x83) && f->rm_is_reg;
	if (op == 0x89 && (f->rm_is_reg || f->based))
		transfer(insn, f->based ? HW_INSN_STORE : HW_INSN_MOVE, f->rm, f->reg,
			 f->displacement);
	else if (op == 0x8b && (f->rm_is_reg || f->based))
		transfer(insn, f->based ? HW_INSN_LOAD : HW_INSN_MOVE, f->reg, f->rm,
			 f->displacement);
	else if (op == 0x8d && f->based)
		transfer(insn, HW_INSN_MOVE, f->reg, f->rm, f->displacement);
	else if (by_constant && (operation == ADD || operation == SUB))
		transfer(insn, HW_INSN_MOVE, f->rm, f->rm,
			 operation == ADD ? f->immediate : -f->immediate);
	else if (insn->written == 1U << HW_REG_SP &&
		 (op == 0x29 || op == 0x2b || (by_constant && operation == AND)))
		insn->kind = HW_INSN_GROW;
}

static enum hw_insn_kind primary_kind(const struct hw_encoding *f)
{
	switch (f->opcode) {
	case 0x50 ... 0x57:
	case 0x68:
	case 0x6a:
	case 0x9c:
		return HW_INSN_PUSH;
	case 0x58 ... 0x5f:
	case 0x8f:
	case 0x9d:
		return HW_INSN_POP;
	case 0x70 ... 0x7f:
	case 0xe0 ... 0xe3:
		return HW_INSN_BRANCH;
	case 0xc3:
		return HW_INSN_RETURN;
	case 0xc9:
		return HW_INSN_LEAVE;
	case 0xc2: // Returns that no compiler emits, and so cannot be trusted.
	case 0xca:
	case 0xcb:
	case 0xcf:
	case 0xcc:
	case 0xf4:
		return HW_INSN_TRAP;
	case 0xe8:
		return HW_INSN_CALL;
	case 0xe9:
	case 0xeb:
		return HW_INSN_JUMP;
	case 0xff: {
		static const enum hw_insn_kind group[] = {
			HW_INSN_OTHER, HW_INSN_OTHER, HW_INSN_CALL, HW_INSN_TRAP,
			HW_INSN_JUMP,  HW_INSN_TRAP,  HW_INSN_PUSH, HW_INSN_TRAP};
		return group[f->reg & 7];
	}
	default:
		return HW_INSN_OTHER;
	}
}

static void classify(const struct hw_encoding *f, uint64_t next_addr, struct hw_insn *insn)
{
	unsigned op = f->opcode;
	if (f->map == HW_MAP_PRIMARY)
		insn->kind = primary_kind(f);
	else if (f->map == HW_MAP_0F && (op & 0xf0) == 0x80)
		insn->kind = HW_INSN_BRANCH;
	else if (f->map == HW_MAP_0F && (op == 0x0b || op == 0xb9))
		insn->kind = HW_INSN_TRAP;

	bool is_primary = f->map == HW_MAP_PRIMARY;
	if (is_primary && op == 0xff) {
		if (f->pc_relative)
			insn->target = (struct hw_target){HW_TARGET_POINTER,
							  next_addr + (uint64_t)f->displacement};
	} else if (insn->kind == HW_INSN_CALL || insn->kind == HW_INSN_JUMP ||
		   insn->kind == HW_INSN_BRANCH) {
		insn->target =
			(struct hw_target){HW_TARGET_DIRECT, next_addr + (uint64_t)f->immediate};
	} else if (is_primary && (op & 0xf0) == 0x50) {
		insn->to = insn->from = hw_reg_from_hardware(opcode_reg(f));
	} else if (is_primary && f->rex & HW_REX_W) {
		classify_move(f, insn);
	}
}

bool hw_insn_decode(const uint8_t *bytes, size_t size, uint64_t elf_addr, struct hw_insn *ret)
{
	struct hw_encoding f;
	if (!hw_encoding_read(bytes, size, &f))
		return false;
	*ret = (struct hw_insn){
		.size = f.size,
		.to = HW_NO_REG,
		.from = HW_NO_REG,
		.written = written_regs(&f),
	};
	classify(&f, elf_addr + ret->size, ret);
	return true;
}
