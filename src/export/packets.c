#include "export/packets.h"

enum { TRACE_PACKET = 1, THE_SEQUENCE = 1, CLEARS_STATE = 1, INTERNED_TEXT = 2 };

static size_t open_envelope(hw_buffer *to)
{
	bool is_first = !to->count;
	size_t whole = hw_proto_open(to, TRACE_PACKET);
	hw_proto_number(to, HW_PACKET_SEQUENCE, THE_SEQUENCE);
	if (is_first)
		hw_proto_number(to, HW_PACKET_FLAGS, CLEARS_STATE);
	return whole;
}

struct hw_packet hw_packet_open(hw_buffer *to, enum hw_packet_field content)
{
	size_t whole = open_envelope(to);
	return (struct hw_packet){whole, hw_proto_open(to, content)};
}

struct hw_packet hw_packet_open_at(hw_buffer *to, enum hw_packet_field content, uint64_t time)
{
	size_t whole = open_envelope(to);
	hw_proto_number(to, HW_PACKET_TIME, time);
	return (struct hw_packet){whole, hw_proto_open(to, content)};
}

void hw_packet_close(hw_buffer *to, struct hw_packet packet)
{
	hw_proto_close(to, packet.content);
	hw_proto_close(to, packet.whole);
}

void hw_packet_intern(hw_buffer *to, unsigned table, uint32_t id, const char *name)
{
	struct hw_packet packet = hw_packet_open(to, HW_PACKET_INTERNED);
	size_t entry = hw_proto_open(to, table);
	hw_proto_number(to, HW_INTERNED_ID, id);
	hw_proto_name(to, INTERNED_TEXT, name);
	hw_proto_close(to, entry);
	hw_packet_close(to, packet);
}
