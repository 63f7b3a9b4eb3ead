#include "export/protobuf.h"

#include "export/export.h"

enum wire_type { VARINT = 0, EIGHT_BYTES = 1, WITH_LENGTH = 2 };

static void add_key(hw_buffer *to, unsigned field, enum wire_type type)
{
	hw_buffer_add_varint(to, field << 3 | type);
}

void hw_proto_number(hw_buffer *to, unsigned field, uint64_t value)
{
	add_key(to, field, VARINT);
	hw_buffer_add_varint(to, value);
}

void hw_proto_fixed64(hw_buffer *to, unsigned field, uint64_t value)
{
	add_key(to, field, EIGHT_BYTES);
	hw_buffer_add(to, &value, sizeof(value)); // Little-endian, as every host of ours is.
}

void hw_proto_double(hw_buffer *to, unsigned field, double value)
{
	add_key(to, field, EIGHT_BYTES);
	hw_buffer_add(to, &value, sizeof(value));
}

void hw_proto_name(hw_buffer *to, unsigned field, const char *name)
{
	size_t opened = hw_proto_open(to, field);
	hw_add_name(to, name);
	hw_proto_close(to, opened);
}

size_t hw_proto_open(hw_buffer *to, unsigned field)
{
	add_key(to, field, WITH_LENGTH);
	hw_vec_push(to, 0); // Room for the length of most.
	return to->count;
}

void hw_proto_close(hw_buffer *to, size_t opened)
{
	char length[HW_LONGEST_VARINT];
	size_t size = to->count - opened;
	size_t width = (size_t)(hw_put_varint(length, size) - length);
	if (width > 1) {
		hw_vec_extend(to, to->count + width - 1, 0);
		memmove(to->at + opened + width - 1, to->at + opened, size);
	}
	memcpy(to->at + opened - 1, length, width);
}
