/** @file Turns the program's wide text into the UTF-8 that events hold. */
#pragma once
#include "runtime/windows/connection.h"

/** Of a name, in units of UTF-16. Each takes up to three bytes. */
enum { HW_LONGEST_WIDE_TEXT = 1024 };

struct hw_narrow_text {
	char bytes[3 * HW_LONGEST_WIDE_TEXT + 1];
};

/** `text` has `length` units, or ends sooner with a NUL. NULL gives NULL. */
static inline const char *hw_narrow(struct hw_narrow_text *room, const wchar_t *text, size_t length)
{
	HW_KEEP_LAST_ERROR();
	int count = 0;
	while (text && count < HW_LONGEST_WIDE_TEXT && (size_t)count < length && text[count])
		count++;
	room->bytes[WideCharToMultiByte(CP_UTF8, 0, text, count, room->bytes,
					sizeof(room->bytes) - 1, NULL, NULL)] = '\0';
	return text ? room->bytes : NULL;
}
