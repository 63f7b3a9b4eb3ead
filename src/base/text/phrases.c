#include "base/text/phrases.h"

#include "base/os/desktop.h"
#include "base/text/strings.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

struct hw_phrase hw_duration(double seconds)
{
	struct hw_phrase phrase;
	double ms = seconds * 1000;
	if (ms >= 99.5)
		snprintf(phrase.text, sizeof(phrase.text), "%.*f s", seconds < 100 ? 2 : 0,
			 seconds);
	else if (ms > 0 && ms < 0.0995)
		snprintf(phrase.text, sizeof(phrase.text), "%.2g us", ms * 1000);
	else
		snprintf(phrase.text, sizeof(phrase.text), "%.*f ms",
			 ms >= 9.95 || ms == 0 ? 0
			 : ms >= 0.995	       ? 1
					       : 2,
			 ms);
	return phrase;
}

struct hw_phrase hw_duration_ns(double ns)
{
	return hw_duration(ns / 1e9);
}

bool hw_durations_differ(double a_ns, double b_ns)
{
	return !hw_equal(hw_duration_ns(a_ns).text, hw_duration_ns(b_ns).text);
}

struct hw_phrase hw_size(uint64_t bytes)
{
	const char *unit = "KMG";
	unsigned long long count = (bytes + 999) / 1000;
	for (; count >= 1000 && unit[1]; unit++)
		count = (count + 999) / 1000;
	struct hw_phrase phrase;
	snprintf(phrase.text, sizeof(phrase.text), "%llu%c", count, *unit);
	return phrase;
}

struct hw_phrase hw_grouped(uint64_t count)
{
	char digits[24];
	int length = snprintf(digits, sizeof(digits), "%" PRIu64, count);
	struct hw_phrase phrase = {""};
	for (int i = 0, to = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			phrase.text[to++] = ',';
		phrase.text[to++] = digits[i];
	}
	return phrase;
}

struct hw_phrase hw_percent(double part, double whole)
{
	double percent = whole > 0 ? 100 * part / whole : 0;
	struct hw_phrase phrase = {"<1%"};
	if (percent >= 0.5 || percent <= 0)
		snprintf(phrase.text, sizeof(phrase.text), "%.0f%%", HW_MAX(percent, 0));
	return phrase;
}

char *hw_squeeze_spaces(const char *text)
{
	char *squeezed = hw_strdup(text), *to = squeezed;
	for (text += strspn(text, " \t"); *text;) {
		size_t spaces = strspn(text, " \t");
		if (!spaces || text[spaces])
			*to++ = spaces ? ' ' : *text;
		text += HW_MAX(spaces, 1);
	}
	*to = '\0';
	return squeezed;
}

void hw_buffer_add_shell_word(hw_buffer *buffer, const char *word)
{
	bool plain = *word;
	for (const char *at = word; *at; at++)
		plain &= (*at > 0 && isalnum((unsigned char)*at)) || strchr("_-+=:,./@%", *at);
	if (plain) {
		hw_buffer_add_text(buffer, word);
		return;
	}
	hw_buffer_add_text(buffer, "'");
	for (; *word; word++) {
		if (*word == '\'')
			hw_buffer_add_text(buffer, "'\\''");
		else
			hw_vec_push(buffer, *word);
	}
	hw_buffer_add_text(buffer, "'");
}

void hw_buffer_add_typed_word(hw_buffer *buffer, const char *word)
{
	HW_AUTO_FREE char *quoted = hw_quote_for_shell(word);
	hw_buffer_add_text(buffer, quoted);
}

/** Of an operator that is spelled with angle brackets; else 0. */
static size_t operator_length(const char *at)
{
	static const char *const operators[] = {"<<=", ">>=", "<=>", "->", "<<",
						">>",  "<=",  ">=",  "<",  ">"};
	for (size_t i = 0; i < HW_COUNT(operators); i++)
		if (hw_starts_with(at, operators[i]))
			return strlen(operators[i]);
	return 0;
}

/** Not the end of a longer word, as in `linear_operator<float>`. */
static bool is_operator_keyword(const char *name, const char *at)
{
	return hw_starts_with(at, "operator") &&
	       (at == name || (at[-1] != '_' && !isalnum((unsigned char)at[-1])));
}

size_t hw_token_length(const char *name, const char *at)
{
	if (is_operator_keyword(name, at))
		return strlen("operator") + operator_length(at + strlen("operator"));
	return hw_starts_with(at, "->") ? 2 : 1;
}

void hw_buffer_add_without_templates(hw_buffer *buffer, const char *name, const char *filler)
{
	size_t depth = 0;
	for (const char *at = name; *at;) {
		size_t length = hw_token_length(name, at);
		// Rust's `<T as Trait>::f` opens with a bracket that holds the very name.
		bool opens = *at == '<' && (depth || at > name);
		bool closes = *at == '>' && depth;
		depth -= closes;
		if (!depth)
			hw_buffer_add(buffer, at, length);
		if (opens && !depth++)
			hw_buffer_add_text(buffer, filler);
		at += length;
	}
}
