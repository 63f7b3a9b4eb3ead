// Encodings are those of the Intel SDM, volume 2, chapter 2 and appendix A.
#include "binary/x86_64/decode.h"

#include "base/cursor.h"

/*
 * An opcode's operands, and which of them it writes. A capital letter means a byte register.
 *   .  none            o  the register in the opcode    !  invalid
 *   n  ModRM, neither  r  ModRM, reg    m  ModRM, r/m   x  ModRM, both
 */
static const char primary_operands[] = "MmRr..!!MmRr..!!"
				       "MmRr..!!MmRr..!!"
				       "MmRr..!!MmRr..!!"
				       "MmRr..!!nnnn..!!"
				       "!!!!!!!!!!!!!!!!"
				       "................"
				       "!!!r!!!!.r.r...."
				       "................"
				       "Mm!mnnXxMmRrmrnm"
				       "oooooooo..!....."
				       "................"
				       "OOOOOOOOoooooooo"
				       "Mm..!!Mm......!."
				       "MmMm!!!.nnnnnnnn"
				       "..........!....."
				       "!.!!..Mm......Mm";

/*
 * Its immediate: a size in bytes, or
 *   z  2 or 4, by operand size    v  2, 4 or 8    a  an address
 */
static const char primary_immediates[] = "00001z0000001z00"
					 "00001z0000001z00"
					 "00001z0000001z00"
					 "00001z0000001z00"
					 "0000000000000000"
					 "0000000000000000"
					 "00000000zz110000"
					 "1111111111111111"
					 "1z01000000000000"
					 "0000000000000000"
					 "aaaa00001z000000"
					 "11111111vvvvvvvv"
					 "1120001z30200100"
					 "0000000000000000"
					 "1111111144010000"
					 "0000001z00000000";

/* The operands of the opcodes that follow 0F. */
static const char secondary_operands[] = "nnrr!.....!.!n.!"
					 "nnnnnnnnnnnnnnnn"
					 "nnnn!!!!nnnnrrnn"
					 "......!.!!!!!!!!"
					 "rrrrrrrrrrrrrrrr"
					 "rnnnnnnnnnnnnnnn"
					 "nnnnnnnnnnnnnnnn"
					 "nnnnnnn.nnnnnnmn"
					 "................"
					 "MMMMMMMMMMMMMMMM"
					 "...nmm!!...mmmnr"
					 "Mmrmrrrrrnmmrrrr"
					 "Xxnnnrnmoooooooo"
					 "nnnnnnnrnnnnnnnn"
					 "nnnnnnnnnnnnnnnn"
					 "nnnnnnnnnnnnnnnn";
_Static_assert(sizeof(primary_operands) == 257 && sizeof(primary_immediates) == 257 &&
		       sizeof(secondary_operands) == 257,
	       "one letter for each opcode");

enum { MAP_PRIMARY, MAP_0F, MAP_0F38, MAP_0F3A };
enum { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8, REX = 0x40 };

/** An instruction's fields. Registers have their hardware numbers. */
struct fields {
	unsigned map, opcode, rex;
	bool short_operand, short_address, repeat, segment, vex;
	unsigned vex_reg;
	char operands;
	unsigned reg, rm;
	bool rm_is_reg;
	bool based;	  ///< The memory operand is rm + displacement.
	bool pc_relative; ///< It is the next instruction's address + displacement.
	int64_t displacement, immediate;
};

static unsigned take_byte(struct hw_cursor *c)
{
	return (unsigned)hw_cursor_uint(c, 1);
}

static int64_t take_signed(struct hw_cursor *c, size_t size)
{
	if (size == 0)
		return 0;
	size_t unused_bits = 64 - 8 * size;
	return (int64_t)(hw_cursor_uint(c, size) << unused_bits) >> unused_bits;
}

/** Returns the first byte that is not a prefix. */
static unsigned take_prefixes(struct hw_cursor *c, struct fields *f)
{
	for (;;) {
		unsigned byte = take_byte(c);
		if (byte == 0x66)
			f->short_operand = true;
		else if (byte == 0x67)
			f->short_address = true;
		else if (byte == 0xf3)
			f->repeat = true;
		else if (byte == 0x64 || byte == 0x65)
			f->segment = true;
		else if ((byte & 0xf0) != REX && (byte & 0xe7) != 0x26 && (byte & 0xfd) != 0xf0)
			return byte;
		f->rex = (byte & 0xf0) == REX ? byte : 0;
	}
}

static void take_opcode(struct hw_cursor *c, struct fields *f)
{
	unsigned byte = take_prefixes(c, f);
	if (byte == 0xc4 || byte == 0xc5 || byte == 0x62) {
		unsigned first = take_byte(c);
		unsigned second = byte == 0xc5 ? first : take_byte(c);
		if (byte == 0x62)
			take_byte(c);
		f->vex = true;
		f->map = byte == 0xc5 ? MAP_0F : first & 7;
		f->rex = REX | (~first >> 5 & (byte == 0xc5 ? REX_R : REX_R | REX_X | REX_B));
		f->vex_reg = ~second >> 3 & 15;
		f->repeat = (second & 3) == 2;
		byte = take_byte(c);
	} else if (byte == 0x0f) {
		byte = take_byte(c);
		f->map = byte == 0x38 ? MAP_0F38 : byte == 0x3a ? MAP_0F3A : MAP_0F;
		if (f->map != MAP_0F)
			byte = take_byte(c);
	}
	f->opcode = byte;
}

static char operands_of(const struct fields *f)
{
	unsigned op = f->opcode;
	switch (f->map) {
	case MAP_PRIMARY:
		return f->vex ? '!' : primary_operands[op];
	case MAP_0F:
		if (f->vex && ((op & 0xf0) == 0x40 || (op & 0xf0) == 0x90)) // Mask registers.
			return op == 0x93 ? 'r' : 'n';
		return op == 0x7e && f->repeat ? 'n' : secondary_operands[op];
	case MAP_0F38: // From F0 on: MOVBE, CRC32, ADX and BMI.
		return op >= 0xf0 && op != 0xf3 ? 'r' : 'n';
	case MAP_0F3A:
		return op == 0xf0 ? 'r' : op >= 0x14 && op <= 0x17 ? 'm' : 'n';
	default:
		return 'n';
	}
}

static void take_modrm(struct hw_cursor *c, struct fields *f)
{
	unsigned byte = take_byte(c);
	unsigned mod = byte >> 6;
	unsigned rm = byte & 7;
	bool indexed = false;
	f->reg = (byte >> 3 & 7) | (f->rex & REX_R ? 8 : 0);
	f->rm_is_reg = mod == 3;
	f->pc_relative = mod == 0 && rm == 5;
	if (mod != 3 && rm == 4) {
		unsigned sib = take_byte(c);
		indexed = (sib >> 3 & 7) != 4 || f->rex & REX_X;
		rm = sib & 7;
	}
	bool has_base = mod != 0 || rm != 5;
	f->rm = rm | (f->rex & REX_B ? 8 : 0);
	f->based = mod != 3 && has_base && !indexed && !f->segment && !f->short_address;
	f->displacement = take_signed(c, mod == 1 ? 1 : mod == 2 || !has_base ? 4 : 0);
}

static size_t immediate_size(const struct fields *f)
{
	unsigned op = f->opcode;
	if (f->map == MAP_0F && (op & 0xf0) == 0x80)
		return 4;
	if (f->map == MAP_0F)
		return (op & 0xfc) == 0x70 || op == 0xa4 || op == 0xac || op == 0xba ||
		       op == 0xc2 || (op >= 0xc4 && op <= 0xc6);
	if (f->map != MAP_PRIMARY)
		return f->map == MAP_0F3A;
	if ((op & 0xfe) == 0xf6 && (f->reg & 7) > 1) // Of this group, only TEST has one.
		return 0;
	char letter = primary_immediates[op];
	if (letter == 'a')
		return f->short_address ? 4 : 8;
	if (letter != 'v' && letter != 'z')
		return (size_t)(letter - '0');
	if (f->rex & REX_W)
		return letter == 'v' ? 8 : 4;
	return f->short_operand ? 2 : 4;
}

static uint8_t dwarf_reg(unsigned hardware)
{
	static const uint8_t low[] = {HW_REG_RAX, HW_REG_RCX, HW_REG_RDX, HW_REG_RBX,
				      HW_REG_SP,  HW_REG_FP,  HW_REG_RSI, HW_REG_RDI};
	return hardware < 8 ? low[hardware] : (uint8_t)hardware;
}

static unsigned opcode_reg(const struct fields *f)
{
	return (f->opcode & 7) | (f->rex & REX_B ? 8 : 0);
}

/** For the opcodes whose reg field picks the operation: whether this one leaves r/m alone. */
static bool only_reads(const struct fields *f)
{
	unsigned operation = f->reg & 7;
	if (f->map != MAP_PRIMARY)
		return f->map == MAP_0F && f->opcode == 0xba && operation == 4;
	if ((f->opcode & 0xfc) == 0x80)
		return operation == 7;
	return (f->opcode & 0xfe) == 0xf6 && operation != 2 && operation != 3;
}

static uint32_t written_regs(const struct fields *f)
{
	// Without REX, byte registers 4 to 7 are the second bytes of registers 0 to 3.
	unsigned mask = f->operands < 'a' && !f->rex ? 3 : 15;
	int letter = f->operands | 0x20;
	uint32_t written = 0;
	if (letter == 'o')
		written |= 1U << dwarf_reg(opcode_reg(f) & mask);
	if (letter == 'r' || letter == 'x')
		written |= 1U << dwarf_reg(f->reg & mask);
	if ((letter == 'm' || letter == 'x') && f->rm_is_reg && !only_reads(f))
		written |= 1U << dwarf_reg(f->rm & mask);
	if (f->vex && f->map == MAP_0F38 && (f->opcode == 0xf3 || f->opcode == 0xf6))
		written |= 1U << dwarf_reg(f->vex_reg); // BLSR and its kin; MULX.
	if (f->map == MAP_0F && f->opcode == 0xa2)	// CPUID.
		written |= 1U << HW_REG_RBX;
	if (f->map == MAP_PRIMARY && f->opcode == 0xc8) // ENTER.
		written |= 1U << HW_REG_SP | 1U << HW_REG_FP;
	return written;
}

static void transfer(struct hw_insn *insn, enum hw_insn_kind kind, unsigned to, unsigned from,
		     int64_t offset)
{
	insn->kind = kind;
	insn->to = dwarf_reg(to);
	insn->from = dwarf_reg(from);
	insn->offset = (int32_t)offset;
}

/** Moves of whole registers, and the arithmetic that is done on a stack pointer. */
static void classify_move(const struct fields *f, struct hw_insn *insn)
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

static enum hw_insn_kind primary_kind(const struct fields *f)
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

static void classify(const struct fields *f, uint64_t next_addr, struct hw_insn *insn)
{
	unsigned op = f->opcode;
	if (f->map == MAP_PRIMARY)
		insn->kind = primary_kind(f);
	else if (f->map == MAP_0F && (op & 0xf0) == 0x80)
		insn->kind = HW_INSN_BRANCH;
	else if (f->map == MAP_0F && (op == 0x0b || op == 0xb9))
		insn->kind = HW_INSN_TRAP;

	bool is_primary = f->map == MAP_PRIMARY;
	if (is_primary && op == 0xff) {
		if (f->pc_relative)
			insn->target = (struct hw_target){HW_TARGET_POINTER,
							  next_addr + (uint64_t)f->displacement};
	} else if (insn->kind == HW_INSN_CALL || insn->kind == HW_INSN_JUMP ||
		   insn->kind == HW_INSN_BRANCH) {
		insn->target =
			(struct hw_target){HW_TARGET_DIRECT, next_addr + (uint64_t)f->immediate};
	} else if (is_primary && (op & 0xf0) == 0x50) {
		insn->to = insn->from = dwarf_reg(opcode_reg(f));
	} else if (is_primary && f->rex & REX_W) {
		classify_move(f, insn);
	}
}

bool hw_insn_decode(const uint8_t *bytes, size_t size, uint64_t elf_addr, struct hw_insn *ret)
{
	struct hw_cursor c = hw_cursor_over(bytes, HW_MIN(size, HW_MAX_INSN_SIZE));
	struct fields f = {0};
	take_opcode(&c, &f);
	f.operands = operands_of(&f);
	if (!strchr(".oO!", f.operands))
		take_modrm(&c, &f);
	f.immediate = take_signed(&c, immediate_size(&f));
	if (c.overrun || f.operands == '!')
		return false;
	*ret = (struct hw_insn){
		.size = (uint8_t)(c.pos - bytes),
		.to = HW_NO_REG,
		.from = HW_NO_REG,
		.written = written_regs(&f),
	};
	classify(&f, elf_addr + ret->size, ret);
	return true;
}
