#include "base/text/utf8.h"

#include "base/os/terminal.h"

size_t hw_utf8_decode(const char *text, uint32_t *ret)
{
	static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
	const unsigned char *bytes = (const unsigned char *)text;
	size_t length = bytes[0] < 0x80	  ? 1
			: bytes[0] < 0xc0 ? 0
			: bytes[0] < 0xe0 ? 2
			: bytes[0] < 0xf0 ? 3
			: bytes[0] < 0xf8 ? 4
					  : 0;
	uint32_t code = length > 1 ? bytes[0] & 0x7fU >> length : bytes[0];
	*ret = bytes[0];
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	if (code < least[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return 0;
	*ret = code;
	return length;
}

void hw_utf8_add_latin1(hw_buffer *to, uint8_t byte)
{
	hw_vec_push(to, (char)(0xc0 | byte >> 6));
	hw_vec_push(to, (char)(0x80 | (byte & 0x3f)));
}

size_t hw_step_character(const char **text)
{
	uint32_t code;
	size_t length = hw_utf8_decode(*text, &code);
	*text += length ? length : 1;
	int width = length > 1 ? hw_character_columns(code) : 1;
	return width < 0 ? 1 : (size_t)width;
}

size_t hw_text_width(const char *printable)
{
	size_t width = 0;
	while (*printable)
		width += hw_step_character(&printable);
	return width;
}
