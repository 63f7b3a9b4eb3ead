#include "base/os/unicode.h"

#include "base/memory.h"
#include "base/os/thread.h"

#include <iconv.h>
#include <limits.h>
#include <locale.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

char *hw_text_from_utf16(const char *bytes, size_t size, size_t *ret_size)
{
	size_t room = size / 2 * 3;
	char *text = hw_new_array(char, room + 1), *end = text;
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	if (converter != (iconv_t)-1) {
		iconv(converter, (char **)&bytes, &size, &end, &room);
		iconv_close(converter);
	}
	*ret_size = (size_t)(end - text);
	return text;
}

static locale_t utf8;

static void load_locale(void)
{
	utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

char *hw_lower_case(const char *text)
{
	static struct hw_once once;
	hw_once_call(&once, load_locale);
	locale_t before = uselocale(utf8);
	size_t left = strlen(text);
	char *lower = hw_new_array(char, 2 * left + MB_LEN_MAX), *end = lower;
	while (left) {
		wchar_t code;
		size_t size = mbrtowc(&code, text, left, &(mbstate_t){0});
		if (size > left) { // It is not valid.
			*end++ = *text;
			size = 1;
		} else {
			end += wcrtomb(end, (wchar_t)towlower((wint_t)code), &(mbstate_t){0});
		}
		text += size;
		left -= size;
	}
	uselocale(before);
	return lower;
}
