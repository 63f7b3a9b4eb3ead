/** @file Writes protocol buffers. Repeated fields are never packed, since Perfetto loses those. */
#pragma once
#include "base/buffer.h"

void hw_proto_number(hw_buffer *to, unsigned field, uint64_t value);
void hw_proto_fixed64(hw_buffer *to, unsigned field, uint64_t value);
void hw_proto_double(hw_buffer *to, unsigned field, double value);
/** Any text, as hw_add_name gives it. */
void hw_proto_name(hw_buffer *to, unsigned field, const char *name);

/** Begins a nested message. What it returns is for hw_proto_close. */
size_t hw_proto_open(hw_buffer *to, unsigned field);
void hw_proto_close(hw_buffer *to, size_t opened);
