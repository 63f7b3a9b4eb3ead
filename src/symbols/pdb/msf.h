/**
 * @file The container of a PDB: numbered streams, each scattered over the file's blocks.
 * https://llvm.org/docs/PDB/MsfFile.html
 */
#pragma once
#include "base/arena.h"
#include "base/cursor.h"
#include "base/error.h"
#include "base/vector.h"

struct hw_msf_stream {
	uint32_t size;
	const uint8_t *blocks; ///< Their numbers, in the directory.
	const uint8_t *bytes;  ///< Once it has been read whole.
};

struct hw_msf {
	int fd; ///< Borrowed.
	uint32_t block_size;
	HW_VEC(struct hw_msf_stream) streams;
	struct hw_arena arena; ///< Holds all that has been read.
};

/** `ret` starts zeroed, and needs hw_msf_deinit even after an error. */
HW_MUST_CHECK struct hw_error *hw_msf_init(int fd, struct hw_msf *ret);
void hw_msf_deinit(struct hw_msf *msf);

/** 0 if there is no such stream. */
uint32_t hw_msf_size(const struct hw_msf *msf, uint32_t stream);
/** A part of a stream, read anew each time. The cursor is overrun if there is no such part. */
struct hw_cursor hw_msf_read(struct hw_msf *msf, uint32_t stream, uint32_t offset, uint32_t size);
/** A whole stream, read only once. */
struct hw_cursor hw_msf_whole(struct hw_msf *msf, uint32_t stream);

/** An empty cursor that is already overrun. */
static inline struct hw_cursor hw_msf_nothing(void)
{
	struct hw_cursor nothing = hw_cursor_over("", 0);
	nothing.overrun = true;
	return nothing;
}
