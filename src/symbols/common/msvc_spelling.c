#include "symbols/common/msvc_spelling.h"

#include "base/text/strings.h"

#include <ctype.h>

/** A lambda has a number, or a hash of 32 digits. So many of them tell it from the rest. */
enum { MOST_LAMBDA_DIGITS = 8 };

/** The length of `prefix`, some of `digits` and `suffix`, if the text starts with those; else 0. */
static size_t numbered_size(const char *text, const char *prefix, const char *digits,
			    const char *suffix)
{
	size_t start = strlen(prefix);
	size_t count = hw_starts_with(text, prefix) ? strspn(text + start, digits) : 0;
	return count && hw_starts_with(text + start + count, suffix)
		       ? start + count + strlen(suffix)
		       : 0;
}

/** Of a word that says nothing of which function or type is meant, or of a block's number. */
static size_t needless_size(const char *at)
{
	static const char *const words[] = {"class ", "struct ", "union ", "enum ", "__cdecl"};
	for (size_t i = 0; i < HW_COUNT(words); i++)
		if (hw_starts_with(at, words[i]))
			return strlen(words[i]);
	return numbered_size(at, "__l", "0123456789", "::");
}

static bool is_needless_space(const hw_buffer *out, const char *at)
{
	char before = out->count ? *hw_vec_last(out) : ' ';
	if (*at != ' ' || before == ')' || before == ',')
		return false;
	return at[1] == '>' ? before != '>' : !at[1] || strchr("*&,)", at[1]);
}

void hw_add_respelled(hw_buffer *out, const char *name)
{
	HW_AUTO_VEC(size_t) quotes = {0}; // Where each open backquote was written.
	for (const char *at = name; *at;) {
		bool starts_word = at == name || !(isalnum((unsigned char)at[-1]) || at[-1] == '_');
		size_t size = 0;
		if (hw_starts_with(at, "`anonymous namespace'") ||
		    hw_starts_with(at, "`anonymous-namespace'")) {
			hw_buffer_add_text(out, "(anonymous namespace)");
			size = strlen("`anonymous namespace'");
		} else if ((size = numbered_size(at, "<lambda_", "0123456789abcdef", ">"))) {
			int digits = (int)HW_MIN(size - strlen("<lambda_>"), MOST_LAMBDA_DIGITS);
			hw_buffer_printf(out, "{lambda#%.*s}", digits, at + strlen("<lambda_"));
		} else if (quotes.count && (size = numbered_size(at, "'::`", "0123456789", "'"))) {
			size_t quote = quotes.at[--quotes.count];
			memmove(out->at + quote, out->at + quote + 1, --out->count - quote);
		} else if (is_needless_space(out, at)) {
			size = 1;
		} else if (!starts_word || !(size = needless_size(at))) {
			if (*at == '`')
				hw_vec_push(&quotes, out->count);
			quotes.count -= *at == '\'' && quotes.count;
			hw_vec_push(out, *at);
			if (*at == ',' && at[1] && at[1] != ' ' &&
			    (at[1] != '(' || !hw_ends_with(hw_buffer_text(out), "operator,")))
				hw_vec_push(out, ' ');
			size = 1;
		}
		at += size;
	}
}
