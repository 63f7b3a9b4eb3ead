/**
 * @file What the runtime sends of a Python interpreter.
 *
 * A copy of a stack may begin with *words* for its Python frames, innermost first. A frame's word
 * has its code's key and how far it has got. After the frames that one call of the interpreter runs
 * comes an address within that call's native frame. Each code is described once, before its first
 * use.
 */
#pragma once
#include <stddef.h>
#include <stdint.h>

enum { HW_MOST_PYTHON_WORDS = 440, HW_CODE_KEY_BITS = 39, HW_UNIT_BITS = 24 };
/** Bytecode is counted in units of two bytes. */
enum { HW_UNKNOWN_UNIT = (1 << HW_UNIT_BITS) - 1 };

#define HW_IS_PYTHON_FRAME (UINT64_C(1) << 63)
/** The last word, if outer frames had no room. */
#define HW_PYTHON_CUT UINT64_C(0)

static inline uint64_t hw_python_frame_word(uint64_t key, uint64_t unit)
{
	return HW_IS_PYTHON_FRAME | key << HW_UNIT_BITS |
	       (unit < HW_UNKNOWN_UNIT ? unit : HW_UNKNOWN_UNIT);
}

static inline uint64_t hw_python_key_in(uint64_t word)
{
	return (word & ~HW_IS_PYTHON_FRAME) >> HW_UNIT_BITS;
}

static inline uint64_t hw_python_mix(uint64_t hash, uint64_t value)
{
	hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
	return hash ^ hash >> 32;
}

/** The `bytes` of HW_WIRE_PYTHON_CODE are some of these, each padded to a multiple of 8. */
struct hw_wire_code {
	uint64_t key;
	uint32_t first_line;
	uint16_t name_size, file_size, table_size;
	uint8_t minor; ///< Of the version, which says how the table is encoded.
	uint8_t unused[5];
	char bytes[]; ///< The name, the file, and the table of lines.
};
_Static_assert(sizeof(struct hw_wire_code) == 24, "shared between builds");

enum { HW_LONGEST_CODE_NAME = 512, HW_LONGEST_CODE_FILE = 1024 };
enum {
	HW_LEAST_CODE_ROOM =
		sizeof(struct hw_wire_code) + HW_LONGEST_CODE_NAME + HW_LONGEST_CODE_FILE + 8
};

static inline size_t hw_wire_code_size(size_t byte_count)
{
	return sizeof(struct hw_wire_code) + (byte_count + 7) / 8 * 8;
}

/** The `bytes` of HW_WIRE_PYTHON, which says that the process has begun to run that interpreter. */
struct hw_wire_python {
	uint64_t runtime, code_type;
	uint32_t version;
	uint32_t layout; ///< Its place in our table, plus 1; or 0 if we have none for it.
};
