/** @file x86-64 registers, by their DWARF numbers (System V psABI, figure 3.36). */
#pragma once
#include <stdint.h>

enum hw_reg {
	HW_REG_RAX,
	HW_REG_RDX,
	HW_REG_RCX,
	HW_REG_RBX,
	HW_REG_RSI,
	HW_REG_RDI,
	HW_REG_FP,
	HW_REG_SP,
	HW_REG_R8,
	HW_REG_R9,
	HW_REG_R10,
	HW_REG_R11,
	HW_REG_R12,
	HW_REG_R13,
	HW_REG_R14,
	HW_REG_R15,
	HW_REG_PC,
	HW_REG_COUNT
};

/** From the number that an instruction gives it. */
static inline uint8_t hw_reg_from_hardware(unsigned number)
{
	static const uint8_t low[] = {HW_REG_RAX, HW_REG_RCX, HW_REG_RDX, HW_REG_RBX,
				      HW_REG_SP,  HW_REG_FP,  HW_REG_RSI, HW_REG_RDI};
	return number < 8 ? low[number] : (uint8_t)number;
}

struct hw_regs {
	uint64_t value[HW_REG_COUNT];
	uint32_t known; ///< A bit for each register that has a value.
};

static inline void hw_regs_set(struct hw_regs *regs, enum hw_reg reg, uint64_t value)
{
	regs->value[reg] = value;
	regs->known |= 1U << reg;
}

enum {
	HW_WORD_SIZE = 8,
	/** The registers that a function hands back as it got them. */
	HW_CALLEE_SAVED = 1U << HW_REG_RBX | 1U << HW_REG_FP | 1U << HW_REG_R12 | 1U << HW_REG_R13 |
			  1U << HW_REG_R14 | 1U << HW_REG_R15,
	HW_CALLEE_SAVED_ON_WINDOWS = HW_CALLEE_SAVED | 1U << HW_REG_RSI | 1U << HW_REG_RDI,
	HW_PE_MACHINE = 0x8664,	      ///< IMAGE_FILE_MACHINE_AMD64.
	HW_ELF_MACHINE = 62,	      ///< EM_X86_64.
	HW_RELOCATE_GOT_ENTRY = 6,    ///< R_X86_64_GLOB_DAT.
	HW_RELOCATE_JUMP_SLOT = 7,    ///< R_X86_64_JUMP_SLOT.
	HW_RELOCATE_BY_RESOLVER = 37, ///< R_X86_64_IRELATIVE.
	HW_STACK_ALIGNMENT = 16,      ///< At every call.
};
