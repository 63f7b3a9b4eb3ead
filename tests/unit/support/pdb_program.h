/** @file A small PDB, built by hand, with what MSVC writes and clang does not. */
#pragma once
#include "memory_file.h"

#include "symbols/pdb/records.h"

#define PDB_BASE UINT64_C(0x140000000)
#define PDB_CODE (PDB_BASE + 0x1000)
#define PDB_DATA (PDB_BASE + 0x2000)
#define PDB_GUID "0123456789abcdef"
#define PDB_SHA256 "thirty-two bytes of its checksum"

enum { PDB_AGE = 2, PDB_BLOCK = 512 };
/** Offsets in the code. `work` has a separated part. */
enum { PDB_WORK = 0x10, PDB_COLD = 0x400, PDB_ASSEMBLY = 0x500 };
enum {
	PDB_INFO = 1,
	PDB_TYPES,
	PDB_DBI,
	PDB_IDS,
	PDB_NAMES,
	PDB_SECTIONS,
	PDB_MODULE,
	PDB_STREAMS
};

#define PUT_TEXT(text) hw_buffer_add(file, text, sizeof(text))

/** Returns where its length goes, for pdb_end. */
static inline size_t pdb_begin(hw_buffer *file, uint16_t kind)
{
	PUT(uint16_t, 0, kind);
	return file->count - 4;
}

static inline void pdb_end(hw_buffer *file, size_t start)
{
	hw_vec_extend(file, (file->count + 3) / 4 * 4, 0);
	memcpy(file->at + start, &(uint16_t){(uint16_t)(file->count - start - 2)}, 2);
}

#define PDB_RECORD(kind, ...)                          \
	({                                             \
		size_t start_ = pdb_begin(file, kind); \
		__VA_ARGS__;                           \
		pdb_end(file, start_);                 \
		start_;                                \
	})

static inline void pdb_end_scope(hw_buffer *file, size_t start)
{
	enum { S_END = 6 };
	memcpy(file->at + start + 8, &(uint32_t){(uint32_t)file->count}, 4);
	PDB_RECORD(S_END);
}

static inline void pdb_put_symbols(hw_buffer *file)
{
	PUT(uint32_t, 4);
	size_t work = PDB_RECORD(HW_S_GPROC32, PUT(uint32_t, 0, 0, 0, 0x300, 0, 0, 0, PDB_WORK),
				 PUT(uint16_t, 1), PUT(uint8_t, 0), PUT_TEXT("work"));
	PDB_RECORD(HW_S_LDATA32, PUT(uint32_t, 0x603, 0), PUT(uint16_t, 2), PUT_TEXT("own"));
	// Line 102 from 0x10; line 103 for 4 bytes from 0x18; line 101 for 6 bytes from 0x218.
	PDB_RECORD(HW_S_INLINESITE, PUT(uint32_t, 0, 0, 0x1001),
		   PUT(uint8_t, 6, 4, 3, 0x10, 6, 2, 12, 4, 8, 6, 5, 12, 6, 0x82, 0));
	PDB_RECORD(HW_S_LDATA32, PUT(uint32_t, 0x603, 8), PUT(uint16_t, 2), PUT_TEXT("lock"));
	PDB_RECORD(HW_S_INLINESITE_END);
	// Line 100 for 4 bytes from 0x40, and again 2 bytes after those.
	PDB_RECORD(HW_S_INLINESITE2, PUT(uint32_t, 0, 0, 0x1001, 9),
		   PUT(uint8_t, 3, 0x40, 4, 4, 11, 2, 4, 4));
	PDB_RECORD(HW_S_INLINESITE_END);
	pdb_end_scope(file, work);
	pdb_end_scope(file,
		      PDB_RECORD(HW_S_SEPCODE, PUT(uint32_t, 0, 0, 0x20, 0, PDB_COLD, PDB_WORK),
				 PUT(uint16_t, 1, 1)));
}

/** Subsections: the files a.c at 0 and b.h at 40, an inlined function, and three line tables. */
static inline void pdb_put_lines(hw_buffer *file)
{
	PUT(uint32_t, 0xf4, 48, 1);
	PUT(uint8_t, 32, 3);
	hw_buffer_add(file, PDB_SHA256 "\0", 34);
	PUT(uint32_t, 12, 0);
	PUT(uint32_t, 0xf6, 16, 0, 0x1001, 40, 100);
	PUT(uint32_t, 0xf2, 84, PDB_WORK, 1, 0x300);
	PUT(uint32_t, 0, 5, 52, 0, 10, 8, 11, 8, 12, 0x60, 0xf00f00, 0x70, 13);
	PUT(uint32_t, 40, 1, 20, 0x50, 7);
	PUT(uint32_t, 0xf2, 32, PDB_COLD, 1, 0x20, 0, 1, 20, 0, 14);
	PUT(uint32_t, 0xf2, 32, PDB_ASSEMBLY, 1, 0x20, 0, 1, 20, 0, 90);
}

static inline void pdb_put_dbi(hw_buffer *file, uint32_t symbols_size, uint32_t lines_size)
{
	PUT(uint32_t, UINT32_MAX, 19990903, PDB_AGE, UINT32_MAX, UINT32_MAX, UINT32_MAX);
	PUT(uint32_t, 68, 60, 0, 0, 0, 0, 12, 0, 0, 0);
	PUT(uint32_t, 0, 0, 0, 0, 0, 0, 0, 0, PDB_MODULE << 16, symbols_size, 0, lines_size);
	PUT(uint32_t, 0, 0, 0, 0, 0);
	PUT(uint32_t, 0xeffe0000 + 19970605, 1, 0, 0x1000, 0, 0, 0, 0, 2, 0, 0x100, 0, 0, 0, 0);
	PUT(uint16_t, 0xffff, 0xffff, 0xffff, 0xffff, 0xffff, PDB_SECTIONS);
}

static inline void pdb_put_ids(hw_buffer *file)
{
	PUT(uint32_t, 0, 56, 0x1000, 0x1002, 32, UINT32_MAX, 0, 0, 0, 0, 0, 0, 0, 0);
	PDB_RECORD(HW_LF_STRING_ID, PUT(uint32_t, 0), PUT_TEXT("ns"));
	PDB_RECORD(HW_LF_FUNC_ID, PUT(uint32_t, 0x1000, 0), PUT_TEXT("step"));
}

/** The header, the map and the directory take a block each. Each stream's blocks run backwards. */
static inline hw_buffer pdb_pack(hw_buffer streams[PDB_STREAMS])
{
	hw_buffer whole = {0};
	HW_AUTO_FREE hw_buffer directory = {0}, blocks = {0};
	hw_buffer *file = &directory;
	PUT(uint32_t, PDB_STREAMS);
	for (size_t i = 0; i < PDB_STREAMS; i++)
		PUT(uint32_t, (uint32_t)streams[i].count);
	for (size_t i = 0; i < PDB_STREAMS; i++) {
		size_t count = (streams[i].count + PDB_BLOCK - 1) / PDB_BLOCK;
		hw_vec_extend(&streams[i], count * PDB_BLOCK, 0);
		for (size_t n = count; n-- > 0;)
			hw_buffer_add(&blocks, streams[i].at + n * PDB_BLOCK, PDB_BLOCK);
		for (size_t n = 0; n < count; n++)
			PUT(uint32_t, (uint32_t)(2 + blocks.count / PDB_BLOCK - n));
		hw_vec_deinit(&streams[i]);
	}
	file = &whole;
	PUT_TEXT("Microsoft C/C++ MSF 7.00\r\n\032DS\0\0");
	PUT(uint32_t, PDB_BLOCK, 0, (uint32_t)(3 + blocks.count / PDB_BLOCK),
	    (uint32_t)directory.count, 0, 1);
	hw_vec_extend(file, PDB_BLOCK, 0);
	PUT(uint32_t, 2);
	hw_vec_extend(file, (size_t)2 * PDB_BLOCK, 0);
	hw_buffer_add(file, directory.at, directory.count);
	hw_vec_extend(file, (size_t)3 * PDB_BLOCK, 0);
	hw_buffer_add(file, blocks.at, blocks.count);
	return whole;
}

static inline hw_buffer build_pdb_program(bool is_fastlink)
{
	hw_buffer streams[PDB_STREAMS] = {0}, *file = &streams[PDB_INFO];
	PUT(uint32_t, 20000404, 0, PDB_AGE + 1); // As after a tool has added to it.
	hw_buffer_add_text(file, PDB_GUID);
	PUT(uint32_t, sizeof("/names"));
	PUT_TEXT("/names");
	PUT(uint32_t, 1, 1, 1, 1, 0, 0, PDB_NAMES, 0, is_fastlink ? 0x494e494d : 20140508);
	file = &streams[PDB_NAMES];
	PUT(uint32_t, 0xeffeeffe, 1, 23);
	PUT_TEXT("\0d:\\src\\a.c\0d:\\src\\b.h");
	file = &streams[PDB_SECTIONS];
	PUT(uint32_t, 0, 0, 0x1000, 0x1000, 0, 0, 0, 0, 0, 0);
	PUT(uint32_t, 0, 0, 0x1000, 0x2000, 0, 0, 0, 0, 0, 0);
	file = &streams[PDB_MODULE];
	pdb_put_symbols(file);
	// A record of no known kind, which puts the lines across two blocks.
	PDB_RECORD(0x7777, hw_vec_extend(file, PDB_BLOCK - 64, 0));
	uint32_t symbols_size = (uint32_t)file->count;
	pdb_put_lines(file);
	pdb_put_dbi(&streams[PDB_DBI], symbols_size, (uint32_t)file->count - symbols_size);
	pdb_put_ids(&streams[PDB_IDS]);
	return pdb_pack(streams);
}
