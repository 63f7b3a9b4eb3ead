#include "profile/lock_names/source_lexer.h"

#include "base/text/strings.h"
#include "naming/lexer.h"

#include <ctype.h>

enum { MOST_LINES = 8, MOST_BYTES = 2048 };

/** The size of the space or comment at `at`, or 0. */
static size_t gap_size(const char *at, size_t left)
{
	bool is_block = hw_starts_with(at, "/*");
	if (!is_block && !hw_starts_with(at, "//"))
		return isspace((unsigned char)*at) || *at == '\\';
	const char *closer = is_block ? "*/" : "\n";
	const char *end = left > 2 ? memmem(at + 2, left - 2, closer, strlen(closer)) : NULL;
	return end ? (size_t)(end - at) + strlen(closer) : left;
}

static size_t token_size(const char *at, size_t left)
{
	static const char *const pairs[] = {"->", "::", "==", "!=", "&&", NULL};
	size_t size = 1;
	if (hw_is_word_byte(*at)) {
		while (size < left && hw_is_word_byte(at[size]))
			size++;
		return size;
	}
	// Any other apostrophe starts a Rust lifetime.
	if (*at == '"' || (*at == '\'' && left > 2 && (at[1] == '\\' || at[2] == '\''))) {
		while (size < left && at[size] != *at && at[size] != '\n')
			size += at[size] == '\\' ? 2 : 1;
		return size < left ? size + (at[size] == *at) : left;
	}
	return left > 1 && hw_starts_with_any(at, pairs) ? 2 : 1;
}

static void match_brackets(struct hw_tokens *tokens)
{
	static const char openers[] = "([{", closers[] = ")]}";
	int open[HW_MOST_TOKENS], depth = 0;
	for (int i = 0; i < tokens->count; i++) {
		const char *closer = strchr(closers, *tokens->at[i].at);
		if (strchr(openers, *tokens->at[i].at)) {
			open[depth++] = i;
		} else if (closer && depth &&
			   *tokens->at[open[depth - 1]].at == openers[closer - closers]) {
			tokens->at[i].partner = open[--depth];
			tokens->at[open[depth]].partner = i;
		}
	}
}

void hw_tokens_read(const char *text, struct hw_tokens *ret)
{
	const char *end = text + strnlen(text, MOST_BYTES);
	ret->count = 0;
	bool follows_space = false;
	for (int line = 0; text < end && line < MOST_LINES && ret->count < HW_MOST_TOKENS;) {
		size_t gap = gap_size(text, (size_t)(end - text));
		size_t size = gap ? gap : token_size(text, (size_t)(end - text));
		if (!gap)
			ret->at[ret->count++] = (struct hw_token){
				text, (int)size, line, -1, hw_is_word_byte(*text), follows_space};
		follows_space = gap;
		for (; size; size--)
			line += *text++ == '\n';
	}
	match_brackets(ret);
}

bool hw_token_is(const struct hw_tokens *tokens, int index, const char *choices)
{
	if (index < 0 || index >= tokens->count)
		return false;
	const struct hw_token *token = &tokens->at[index];
	while (*choices) {
		size_t size = strcspn(choices, " ");
		if (size == (size_t)token->size && !memcmp(choices, token->at, size))
			return true;
		choices += size + (choices[size] == ' ');
	}
	return false;
}
