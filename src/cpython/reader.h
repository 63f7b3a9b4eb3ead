/**
 * @file Reads an interpreter's memory, which may change or vanish at any moment. No address is ever
 * followed directly. The whole layer is signal-safe and allocates nothing, since the runtime uses
 * it inside the program, and the recorder from outside.
 */
#pragma once
#include "cpython/layout.h"

#include <stddef.h>

struct hw_remote_range {
	uint64_t address, size;
};

/** An interpreter that is loaded in some process. */
struct hw_interpreter {
	const struct hw_python_layout *layout; ///< NULL if we do not know its version or build.
	uint64_t runtime, code_type;	       ///< The addresses of `_PyRuntime` and `PyCode_Type`.
	uint32_t version;		       ///< As `sys.hexversion`; 0 before 3.10.
};

enum { HW_READER_PAGE = 4096, HW_READER_PAGES = 8 };

struct hw_python_reader {
	struct hw_interpreter python;
	/** Copies the ranges one after another, up to the first fault. Returns how many bytes. */
	size_t (*gather)(const struct hw_python_reader *reader,
			 const struct hw_remote_range *ranges, size_t count, void *to);
	const void *context;
	uint32_t thread; ///< For `gather`.
	uint32_t page_count;
	uint64_t page_addresses[HW_READER_PAGES];
	uint8_t pages[HW_READER_PAGES][HW_READER_PAGE];
};

/** Call it first, and whenever the program may have run since the last read. */
static inline void hw_python_forget_pages(struct hw_python_reader *reader)
{
	reader->page_count = 0;
}

/** For small things, which often share a page. */
bool hw_python_read(struct hw_python_reader *reader, uint64_t address, void *to, size_t size);
/** 0 if it cannot be read. */
uint64_t hw_python_word(struct hw_python_reader *reader, uint64_t address);

static inline uint64_t hw_word_in(const uint8_t *bytes, size_t offset)
{
	uint64_t word;
	__builtin_memcpy(&word, bytes + offset, sizeof(word));
	return word;
}

static inline int32_t hw_int_in(const uint8_t *bytes, size_t offset)
{
	int32_t number;
	__builtin_memcpy(&number, bytes + offset, sizeof(number));
	return number;
}

/** From 3.14 the low bits of a frame's references are flags. */
static inline uint64_t hw_untagged(uint64_t reference)
{
	return reference & ~UINT64_C(7);
}
