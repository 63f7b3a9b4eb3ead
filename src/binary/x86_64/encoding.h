/**
 * @file Splits an x86-64 instruction into its fields, and so finds its length. It needs no table
 * of mnemonics, so it also measures instructions that are newer than the disassembler.
 */
#pragma once
#include "base/memory.h"

enum { HW_MAX_INSN_SIZE = 15 };
enum { HW_MAP_PRIMARY, HW_MAP_0F, HW_MAP_0F38, HW_MAP_0F3A };
enum { HW_REX_B = 1, HW_REX_X = 2, HW_REX_R = 4, HW_REX_W = 8 };

/** An instruction's fields. Registers have their hardware numbers. */
struct hw_encoding {
	uint8_t size;
	unsigned map, opcode, rex;
	bool short_operand, short_address, repeat, segment, vex;
	unsigned vex_reg;
	/**
	 * The opcode's operands, and which of them it writes. A capital means a byte register.
	 *   .  none            o  the register in the opcode    !  invalid
	 *   n  ModRM, neither  r  ModRM, reg    m  ModRM, r/m   x  ModRM, both
	 */
	char operands;
	unsigned reg, rm;
	bool rm_is_reg, rm_is_memory; ///< Neither, without a ModRM byte.
	bool based;		      ///< The memory operand is rm + displacement.
	bool pc_relative;	      ///< It is the next instruction's address + displacement.
	int64_t displacement, immediate;
};

/** False if the bytes do not start with a whole, valid instruction. */
bool hw_encoding_read(const uint8_t *bytes, size_t size, struct hw_encoding *ret);
