/** @file Builds Go's table of functions by hand, in either layout. */
#pragma once
#include "base/buffer.h"
#include "base/text/strings.h"
#include "binary/tables/go_table.h"

#define ADD(buffer, type, ...) \
	hw_buffer_add(buffer, (const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__}))

enum { TEXT = 0x1000, NAMES_AT = 72, VALUES_AT = NAMES_AT + 16, FUNCTIONS_AT = VALUES_AT + 8 };

struct go_file {
	struct hw_go_section table, module, relocations;
};

static struct hw_go_section find_section(const void *context, const char *name)
{
	const struct go_file *file = context;
	return hw_equal(name, ".gopclntab")   ? file->table
	       : hw_equal(name, ".go.module") ? file->module
	       : hw_equal(name, ".rela.dyn")  ? file->relocations
					      : (struct hw_go_section){0};
}

static void add_function(hw_buffer *bytes, bool is_1_20, uint32_t name, uint8_t flags)
{
	ADD(bytes, uint32_t, 0, name, 0, 0, 1, 0, 0, 0, 0);
	if (is_1_20)
		ADD(bytes, uint32_t, UINT32_MAX);
	ADD(bytes, uint8_t, 0, flags, 0, 0);
}

/** `work` has 32 bytes of code, and a frame of 24 bytes from 4 to 30. `goexit` follows. */
static void build_go_table(hw_buffer *bytes, bool is_1_20)
{
	ADD(bytes, uint32_t, 0xfffffff0 + is_1_20, 0x08010000);
	ADD(bytes, uint64_t, 2, 0, TEXT, NAMES_AT, 0, 0, VALUES_AT, FUNCTIONS_AT);
	hw_buffer_add(bytes, "work\0goexit\0\0\0\0", 16);
	ADD(bytes, uint8_t, 0, 2, 4, 48, 26, 47, 2, 0);
	ADD(bytes, uint32_t, 0, 20, 32, is_1_20 ? 64 : 60, 48);
	add_function(bytes, is_1_20, 0, 0);
	add_function(bytes, is_1_20, 5, 1);
}
