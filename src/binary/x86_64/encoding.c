// Encodings are those of the Intel SDM, volume 2, chapter 2 and appendix A.
#include "binary/x86_64/encoding.h"

#include "base/cursor.h"

enum { REX = 0x40 };

/* The letters are those of hw_encoding.operands. */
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

static int64_t take_signed(struct hw_cursor *c, size_t size)
{
	if (size == 0)
		return 0;
	size_t unused_bits = 64 - 8 * size;
	return (int64_t)(hw_cursor_uint(c, size) << unused_bits) >> unused_bits;
}

/** Returns the first byte that is not a prefix. */
static unsigned take_prefixes(struct hw_cursor *c, struct hw_encoding *f)
{
	for (;;) {
		unsigned byte = hw_cursor_u8(c);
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

static void take_opcode(struct hw_cursor *c, struct hw_encoding *f)
{
	unsigned byte = take_prefixes(c, f);
	if (byte == 0xc4 || byte == 0xc5 || byte == 0x62) {
		unsigned first = hw_cursor_u8(c);
		unsigned second = byte == 0xc5 ? first : hw_cursor_u8(c);
		if (byte == 0x62)
			hw_cursor_u8(c);
		f->vex = true;
		f->map = byte == 0xc5 ? HW_MAP_0F : first & 7;
		f->rex = REX |
			 (~first >> 5 & (byte == 0xc5 ? HW_REX_R : HW_REX_R | HW_REX_X | HW_REX_B));
		f->vex_reg = ~second >> 3 & 15;
		f->repeat = (second & 3) == 2;
		byte = hw_cursor_u8(c);
	} else if (byte == 0x0f) {
		byte = hw_cursor_u8(c);
		f->map = byte == 0x38 ? HW_MAP_0F38 : byte == 0x3a ? HW_MAP_0F3A : HW_MAP_0F;
		if (f->map != HW_MAP_0F)
			byte = hw_cursor_u8(c);
	}
	f->opcode = byte;
}

static char operands_of(const struct hw_encoding *f)
{
	unsigned op = f->opcode;
	switch (f->map) {
	case HW_MAP_PRIMARY:
		return f->vex ? '!' : primary_operands[op];
	case HW_MAP_0F:
		if (f->vex && ((op & 0xf0) == 0x40 || (op & 0xf0) == 0x90)) // Mask registers.
			return op == 0x93 ? 'r' : 'n';
		return op == 0x7e && f->repeat ? 'n' : secondary_operands[op];
	case HW_MAP_0F38: // From F0 on: MOVBE, CRC32, ADX and BMI.
		return op >= 0xf0 && op != 0xf3 ? 'r' : 'n';
	case HW_MAP_0F3A:
		return op == 0xf0 ? 'r' : op >= 0x14 && op <= 0x17 ? 'm' : 'n';
	default:
		return 'n';
	}
}

static void take_modrm(struct hw_cursor *c, struct hw_encoding *f)
{
	unsigned byte = hw_cursor_u8(c);
	unsigned mod = byte >> 6;
	unsigned rm = byte & 7;
	bool indexed = false;
	f->reg = (byte >> 3 & 7) | (f->rex & HW_REX_R ? 8 : 0);
	f->rm_is_reg = mod == 3;
	f->rm_is_memory = mod != 3;
	f->pc_relative = mod == 0 && rm == 5;
	if (mod != 3 && rm == 4) {
		unsigned sib = hw_cursor_u8(c);
		indexed = (sib >> 3 & 7) != 4 || f->rex & HW_REX_X;
		rm = sib & 7;
	}
	bool has_base = mod != 0 || rm != 5;
	f->rm = rm | (f->rex & HW_REX_B ? 8 : 0);
	f->based = mod != 3 && has_base && !indexed && !f->segment && !f->short_address;
	f->displacement = take_signed(c, mod == 1 ? 1 : mod == 2 || !has_base ? 4 : 0);
}

static size_t immediate_size(const struct hw_encoding *f)
{
	unsigned op = f->opcode;
	if (f->map == HW_MAP_0F && (op & 0xf0) == 0x80)
		return 4;
	if (f->map == HW_MAP_0F)
		return (op & 0xfc) == 0x70 || op == 0xa4 || op == 0xac || op == 0xba ||
		       op == 0xc2 || (op >= 0xc4 && op <= 0xc6);
	if (f->map != HW_MAP_PRIMARY)
		return f->map == HW_MAP_0F3A;
	if ((op & 0xfe) == 0xf6 && (f->reg & 7) > 1) // Of this group, only TEST has one.
		return 0;
	char letter = primary_immediates[op];
	if (letter == 'a')
		return f->short_address ? 4 : 8;
	if (letter != 'v' && letter != 'z')
		return (size_t)(letter - '0');
	if (f->rex & HW_REX_W)
		return letter == 'v' ? 8 : 4;
	return f->short_operand ? 2 : 4;
}

bool hw_encoding_read(const uint8_t *bytes, size_t size, struct hw_encoding *ret)
{
	struct hw_cursor c = hw_cursor_over(bytes, HW_MIN(size, HW_MAX_INSN_SIZE));
	*ret = (struct hw_encoding){0};
	take_opcode(&c, ret);
	ret->operands = operands_of(ret);
	if (!strchr(".oO!", ret->operands))
		take_modrm(&c, ret);
	ret->immediate = take_signed(&c, immediate_size(ret));
	ret->size = (uint8_t)(c.pos - bytes);
	return !c.overrun && ret->operands != '!';
}
