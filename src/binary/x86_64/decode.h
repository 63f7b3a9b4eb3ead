/** @file Decodes x86-64 code just far enough to follow control flow and the stack. */
#pragma once
#include "binary/x86_64/encoding.h"
#include "binary/x86_64/registers.h"

enum {
	HW_MAX_CALL_SIZE = 7, ///< Without its prefixes.
	HW_NO_REG = HW_REG_COUNT,
};

enum hw_insn_kind {
	HW_INSN_OTHER,
	HW_INSN_MOVE,  ///< to = from + offset
	HW_INSN_LOAD,  ///< to = *(from + offset)
	HW_INSN_STORE, ///< *(to + offset) = from
	HW_INSN_PUSH,  ///< Of `from`, which may be HW_NO_REG.
	HW_INSN_POP,   ///< Into `to`, which may be HW_NO_REG.
	HW_INSN_GROW,  ///< Lowers SP by an unknown amount: alloca, or realignment.
	HW_INSN_LEAVE,
	HW_INSN_CALL,
	HW_INSN_JUMP,
	HW_INSN_BRANCH,
	HW_INSN_RETURN,
	HW_INSN_TRAP,
};

enum hw_target_kind {
	HW_TARGET_COMPUTED,
	HW_TARGET_DIRECT,
	HW_TARGET_POINTER, ///< Read from a fixed address, such as a slot of the GOT.
};

/** Where a call or jump goes, or what a push reads. Has no padding, to be interned. */
struct hw_target {
	uint64_t kind, elf_addr;
};

struct hw_insn {
	enum hw_insn_kind kind;
	uint8_t size, to, from;
	int32_t offset;
	/** For HW_INSN_OTHER, a bit for each changed register. Exact for SP and callee-saved. */
	uint32_t written;
	struct hw_target target;
};

/** False if the bytes, which lie at `elf_addr`, do not start with a whole instruction. */
bool hw_insn_decode(const uint8_t *bytes, size_t size, uint64_t elf_addr, struct hw_insn *ret);
