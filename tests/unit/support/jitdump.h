/** @file Builds jitdump files. */
#pragma once
#include "memory_file.h"

#include <string.h>

enum { MAGIC = 0x4A695444, PID = 7, LOAD = 0, MOVE = 1, LINES = 2, UNWIND = 4 };

static inline void put_header(hw_buffer *file, uint32_t magic, uint32_t padding, uint64_t flags)
{
	PUT(uint32_t, magic, 1, 48, 62, padding, PID);
	PUT(uint64_t, 0, flags, UINT64_MAX); // Longer than the fields that we know.
}

static inline void put_record(hw_buffer *file, uint32_t id, size_t size, uint64_t time)
{
	PUT(uint32_t, id, (uint32_t)size + 16);
	PUT(uint64_t, time);
}

static inline void put_load(hw_buffer *file, uint32_t pid, uint64_t runtime_addr, uint64_t size)
{
	put_record(file, LOAD, 40 + 7, 100);
	PUT(uint32_t, pid, pid);
	PUT(uint64_t, runtime_addr, runtime_addr, size, 0);
	hw_buffer_add(file, "fn\0code", 7);
}

/** Line 6 of a.js at `second_addr`, listed first; then line 5 of `name` at `first_addr`. */
static inline void put_lines(hw_buffer *file, uint64_t count, uint64_t first_addr,
			     uint64_t second_addr, const char *name)
{
	put_record(file, LINES, 16 + 32 + sizeof("a.js") + strlen(name) + 1, 99);
	PUT(uint64_t, 0x100, count, second_addr, 6);
	hw_buffer_add(file, "a.js", sizeof("a.js"));
	PUT(uint64_t, first_addr, 5);
	hw_buffer_add(file, name, strlen(name) + 1);
}

static inline void put_whole_dump(hw_buffer *file)
{
	put_header(file, MAGIC, 0, 0);
	put_lines(file, 2, 0x100, 0x102, "b.js");
	put_record(file, UNWIND, 3, 99);
	hw_buffer_add(file, "???", 3);
	put_load(file, PID, 0x100, 4);
	put_load(file, PID, 0x100, 3);
	put_record(file, MOVE, 48, 101);
	PUT(uint64_t, PID, 0x200, 0x100, 0x200, 3, 0);
}
