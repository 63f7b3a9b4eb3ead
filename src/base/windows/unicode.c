#include "base/os/unicode.h"

#include "base/windows/system.h"

char *hw_text_from_utf16(const char *bytes, size_t size, size_t *ret_size)
{
	int count = (int)(size / 2);
	HW_AUTO_FREE wchar_t *wide = memcpy(hw_calloc(size, 1), bytes, size);
	if (*wide == 0xfffe)
		_swab((char *)bytes, (char *)wide, 2 * count);
	char *text = hw_new_array(char, 3 * (size_t)count);
	*ret_size = (size_t)WideCharToMultiByte(CP_UTF8, 0, wide + 1, count - 1, text, 3 * count,
						NULL, NULL);
	return text;
}

char *hw_lower_case(const char *text)
{
	HW_AUTO_FREE wchar_t *wide = hw_to_wide(text);
	int room = (int)wcslen(wide) + 1;
	LCMapStringEx(LOCALE_NAME_INVARIANT, LCMAP_LOWERCASE, wide, room, wide, room, NULL, NULL,
		      0);
	return hw_from_wide(wide);
}
