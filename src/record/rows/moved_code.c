#include "record/rows/moved_code.h"

enum { WINDOW_SIZE = 256, WINDOW_COUNT = 8 };

static bool is_blank(const uint8_t *bytes, size_t size)
{
	while (size && !bytes[size - 1])
		size--;
	return !size;
}

bool hw_is_moved_code(const struct hw_record_target *target, uint32_t pid, struct hw_mapping *guess)
{
	uint64_t start = guess->start - guess->bias, end = guess->end - guess->bias;
	if (!hw_image_cut_to_code(guess->image, &start, &end))
		return false;
	guess->start = start + guess->bias;
	guess->end = end + guess->bias;
	size_t size = HW_MIN(end - start, WINDOW_SIZE), same = 0, different = 0;
	for (size_t i = 0; i < WINDOW_COUNT; i++) {
		uint64_t at = start + (end - start - size) / (WINDOW_COUNT - 1) * i;
		uint8_t in_memory[WINDOW_SIZE], in_file[WINDOW_SIZE];
		// The process may have ended, or may not have copied this far yet.
		if (target->read_memory(pid, at + guess->bias, in_memory, size) != size ||
		    is_blank(in_memory, size) || !hw_image_read(guess->image, at, size, in_file))
			continue;
		*(memcmp(in_memory, in_file, size) ? &different : &same) += 1;
	}
	// Without evidence: a library may have been unloaded to make room, but a program cannot be.
	// With it: a breakpoint or a patch changes a few bytes.
	return same + different ? same >= different : hw_image_is_program(guess->image);
}
