/** @file Decompresses zlib's format, with ISA-L if the build has it: that is twice as fast. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

struct hw_inflate;

struct hw_inflate_step {
	uint8_t *input, *output;
	uint32_t input_left, room_left; ///< A step lowers these.
};

struct hw_inflate *hw_inflate_create(void);
void hw_inflate_destroy(struct hw_inflate *stream);
/** Goes on until the input, the room or the stream ends. False if the stream is damaged. */
bool hw_inflate_step(struct hw_inflate *stream, struct hw_inflate_step *step);
