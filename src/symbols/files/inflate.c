#include "symbols/files/inflate.h"

#include "base/memory.h"

#ifdef HW_HAS_ISAL
#include <isa-l/igzip_lib.h>

struct hw_inflate {
	struct inflate_state state;
};

struct hw_inflate *hw_inflate_create(void)
{
	struct hw_inflate *stream = hw_new(struct hw_inflate);
	isal_inflate_init(&stream->state);
	stream->state.crc_flag = ISAL_ZLIB;
	return stream;
}

void hw_inflate_destroy(struct hw_inflate *stream)
{
	free(stream);
}

static bool go_on(struct hw_inflate *stream)
{
	return isal_inflate(&stream->state) == ISAL_DECOMP_OK;
}

#else
#include <zlib.h>

struct hw_inflate {
	z_stream state;
};

struct hw_inflate *hw_inflate_create(void)
{
	struct hw_inflate *stream = hw_new(struct hw_inflate);
	if (inflateInit(&stream->state) != Z_OK)
		hw_out_of_memory();
	return stream;
}

void hw_inflate_destroy(struct hw_inflate *stream)
{
	if (stream)
		inflateEnd(&stream->state);
	free(stream);
}

static bool go_on(struct hw_inflate *stream)
{
	int status = inflate(&stream->state, Z_NO_FLUSH);
	if (status == Z_MEM_ERROR)
		hw_out_of_memory();
	return status == Z_OK || status == Z_STREAM_END || status == Z_BUF_ERROR;
}
#endif

bool hw_inflate_step(struct hw_inflate *stream, struct hw_inflate_step *step)
{
	stream->state.next_in = step->input; // Both libraries name these alike.
	stream->state.avail_in = step->input_left;
	stream->state.next_out = step->output;
	stream->state.avail_out = step->room_left;
	bool is_sound = go_on(stream);
	step->input_left = stream->state.avail_in;
	step->room_left = stream->state.avail_out;
	return is_sound;
}
