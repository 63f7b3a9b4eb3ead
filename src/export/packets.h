/** @file The envelope of a Perfetto trace: a run of packets, all of one sequence. */
#pragma once
#include "export/protobuf.h"

/** Fields of a TracePacket. */
enum hw_packet_field {
	HW_PACKET_TIME = 8,
	HW_PACKET_SEQUENCE = 10,
	HW_PACKET_EVENT = 11,
	HW_PACKET_INTERNED = 12,
	HW_PACKET_FLAGS = 13,
	HW_PACKET_DEFAULTS = 59,
	HW_PACKET_TRACK = 60,
	HW_PACKET_SAMPLE = 66,
};

/** The first field of whatever is interned. It counts from 1. */
enum { HW_INTERNED_ID = 1 };

struct hw_packet {
	size_t whole, content;
};

/** Begins a packet, and the message in it. The trace's first packet starts the sequence. */
struct hw_packet hw_packet_open(hw_buffer *to, enum hw_packet_field content);
struct hw_packet hw_packet_open_at(hw_buffer *to, enum hw_packet_field content, uint64_t time);
void hw_packet_close(hw_buffer *to, struct hw_packet packet);
/** Adds a name to the table of InternedData that has that field number. */
void hw_packet_intern(hw_buffer *to, unsigned table, uint32_t id, const char *name);
