#include "base/buffer.h"

void hw_buffer_add(hw_buffer *buffer, const void *bytes, size_t size)
{
	if (!size)
		return;
	hw_vec_reserve(buffer, buffer->count + size);
	memcpy(buffer->at + buffer->count, bytes, size);
	buffer->count += size;
}

void hw_buffer_add_text(hw_buffer *buffer, const char *text)
{
	hw_buffer_add(buffer, text, strlen(text));
}

void hw_buffer_add_varint(hw_buffer *buffer, uint64_t value)
{
	char bytes[HW_LONGEST_VARINT];
	hw_buffer_add(buffer, bytes, (size_t)(hw_put_varint(bytes, value) - bytes));
}

void hw_buffer_printf(hw_buffer *buffer, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	HW_AUTO_FREE char *text = hw_vformat(format, args);
	va_end(args);
	hw_buffer_add_text(buffer, text);
}

const char *hw_buffer_text(hw_buffer *buffer)
{
	hw_vec_push(buffer, '\0');
	buffer->count--;
	return buffer->at;
}
