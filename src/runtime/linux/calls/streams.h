/**
 * @file What the wrappers of stdio share. libc's streams make their system calls past our wrappers,
 * so each stdio call stands for those, unless the stream's buffer can serve it. That is seen from
 * the buffer's pointers, which glibc's own headers read too. Another thread may be moving them,
 * which costs at most a needless event or a missing one.
 */
#pragma once
#include "runtime/linux/calls/timing.h"

#include <bits/types/FILE.h>
#include <bits/types/struct_FILE.h>

#define HW_POINTER(stream, name) \
	((uintptr_t)__atomic_load_n(&(stream)->_IO_##name, __ATOMIC_RELAXED))

/** For a call that reads as much as it needs. */
#define HW_ANY_SIZE (SIZE_MAX / 2)

static inline bool hw_has_input(const FILE *stream, size_t size)
{
	return HW_POINTER(stream, read_ptr) + size <= HW_POINTER(stream, read_end);
}

/** A stream that is flushed at each line never has any. */
static inline bool hw_has_room(const FILE *stream, size_t size)
{
	return HW_POINTER(stream, write_ptr) + size <= HW_POINTER(stream, write_end);
}

/** For a call that was to write `size` bytes, and found the buffer's pointer at `before`. */
static inline void hw_follow_output(const struct hw_call *call, const FILE *stream,
				    uintptr_t before, size_t size)
{
	// A stream gets its buffer with its first output.
	if (!before && size)
		before = HW_POINTER(stream, write_base);
	long written = (long)(before + size - HW_POINTER(stream, write_ptr));
	if (written && stream->_fileno >= 0)
		hw_follow_transfer(call, stream->_fileno, HW_GOT_ROOM, written > 0 ? written : 1);
}

/**
 * A call that went past the end of the buffer has left its pointer further back, or been slow. It
 * has read what is now in the buffer; or `size` bytes, if it asked for more than fits there.
 */
static inline void hw_follow_input(const struct hw_call *call, const FILE *stream, uintptr_t before,
				   size_t size)
{
	if ((HW_POINTER(stream, read_ptr) > before && !hw_took(call, HW_IF_IT_OFTEN_BLOCKS)) ||
	    stream->_fileno < 0)
		return;
	bool passes_buffer = size != HW_ANY_SIZE &&
			     size >= HW_POINTER(stream, buf_end) - HW_POINTER(stream, buf_base);
	long bytes = (long)(passes_buffer
				    ? size
				    : HW_POINTER(stream, read_end) - HW_POINTER(stream, read_base));
	hw_follow_transfer(call, stream->_fileno, HW_GOT_ALL_INPUT, bytes > 0 ? bytes : 1);
}
