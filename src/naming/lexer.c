#include "naming/lexer.h"

#include <ctype.h>
#include <stdio.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum hw_language hw_language_of(const char *file)
{
	static const struct {
		const char *ending;
		enum hw_language language;
	} known[] = {{".f", HW_FIXED_FORTRAN}, {".for", HW_FIXED_FORTRAN}, {".rs", HW_RUST},
		     {".go", HW_SCRIPT},       {".js", HW_SCRIPT},	   {".mjs", HW_SCRIPT},
		     {".cjs", HW_SCRIPT},      {".ts", HW_SCRIPT},	   {".py", HW_PYTHON}};
	const char *ending = strrchr(file, '.') ? strrchr(file, '.') : "";
	for (size_t i = 0; i < HW_COUNT(known); i++)
		if (strcasecmp(ending, known[i].ending) == 0)
			return known[i].language;
	return strlen(ending) == 4 && tolower((unsigned char)ending[1]) == 'f' &&
			       isdigit((unsigned char)ending[2])
		       ? HW_FORTRAN
		       : HW_LIKE_C;
}

bool hw_is_word_byte(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_' || byte == '$' || byte & 0x80;
}

struct hw_bytes hw_without_byte_order_mark(struct hw_bytes text)
{
	size_t size = strlen(BYTE_ORDER_MARK);
	return text.size >= size && memcmp(text.at, BYTE_ORDER_MARK, size) == 0
		       ? (struct hw_bytes){text.at + size, text.size - size}
		       : text;
}

struct hw_bytes hw_take_line(struct hw_bytes *text)
{
	struct hw_bytes line = {text->at, 0};
	while (line.size < text->size && line.at[line.size] != '\n' && line.at[line.size] != '\r')
		line.size++;
	size_t left = text->size - line.size;
	size_t taken =
		line.size +
		(left >= 2 && memcmp(line.at + line.size, "\r\n", 2) == 0 ? 2 : HW_MIN(left, 1));
	*text = (struct hw_bytes){text->at + taken, text->size - taken};
	return line;
}

static size_t literal_size(const struct hw_lexer *lexer, const char *at)
{
	// An apostrophe may also begin a Rust lifetime, or group digits.
	bool is_character = *at == '\'' && lexer->language <= HW_RUST;
	if (is_character && at[1] != '\\')
		return at[1] && at[2] == '\'' ? 3 : 1;
	size_t size = 1;
	while (at[size] && at[size] != *at)
		size += at[size] == '\\' && at[size + 1] ? 2 : 1;
	return at[size] ? size + 1 : is_character ? 1 : size;
}

/** Returns the size of what opens one at `at`, or 0. A raw string may run over many lines. */
static size_t open_raw_string(struct hw_lexer *lexer, const char *at)
{
	enum { LONGEST_DELIMITER = 16 };
	if (lexer->language == HW_SCRIPT && *at == '`')
		return (size_t)snprintf(lexer->closer, sizeof(lexer->closer), "`");
	bool is_rust = lexer->language == HW_RUST && at[0] == 'r' && at[1] == '#';
	if (!is_rust && !(lexer->language == HW_LIKE_C && at[0] == 'R' && at[1] == '"'))
		return 0;
	const char *delimiter = at + (is_rust ? 1 : 2);
	size_t size = is_rust ? strspn(delimiter, "#") : strcspn(delimiter, "() \\\"");
	if (size > LONGEST_DELIMITER || delimiter[size] != (is_rust ? '"' : '('))
		return 0;
	snprintf(lexer->closer, sizeof(lexer->closer), is_rust ? "\"%.*s" : ")%.*s\"", (int)size,
		 delimiter);
	return (size_t)(delimiter - at) + size + 1;
}

static char *fill(char *at, char with, size_t size)
{
	return (char *)memset(at, with, size) + size;
}

static void blank_python(struct hw_lexer *lexer, char *at)
{
	while (*at) {
		if (*lexer->closer) {
			bool ends = strncmp(at, lexer->closer, 3) == 0;
			at = fill(at, '"', ends ? 3 : *at == '\\' && at[1] ? 2 : 1);
			*lexer->closer = ends ? '\0' : *lexer->closer;
		} else if (*at == '#') {
			at = fill(at, ' ', strlen(at));
		} else if (*at != '"' && *at != '\'') {
			at++;
		} else if (at[1] == *at && at[2] == *at) {
			snprintf(lexer->closer, sizeof(lexer->closer), "%.3s", at);
			at = fill(at, '"', 3);
		} else {
			at = fill(at, '"', literal_size(lexer, at));
		}
	}
}

void hw_lexer_blank(struct hw_lexer *lexer, char *line)
{
	if (lexer->language == HW_PYTHON) {
		blank_python(lexer, line);
		return;
	}
	bool is_fortran = hw_is_fortran(lexer->language);
	if (lexer->language == HW_FIXED_FORTRAN && *line && strchr("cC*", *line))
		fill(line, ' ', strlen(line));
	for (char *at = line; *at;) {
		size_t size;
		if (lexer->in_comment || *lexer->closer) {
			const char *closer = lexer->in_comment ? "*/" : lexer->closer;
			const char *end = strstr(at, closer);
			at = fill(at, lexer->in_comment ? ' ' : '"',
				  end ? (size_t)(end - at) + strlen(closer) : strlen(at));
			if (end)
				*lexer = (struct hw_lexer){.language = lexer->language};
		} else if (is_fortran ? at[0] == '!' : at[0] == '/' && at[1] == '/') {
			at = fill(at, ' ', strlen(at));
		} else if (!is_fortran && at[0] == '/' && at[1] == '*') {
			lexer->in_comment = true;
			at = fill(at, ' ', 2);
		} else if (*at == '"' || *at == '\'') {
			at = fill(at, '"', literal_size(lexer, at));
		} else if ((size = open_raw_string(lexer, at))) {
			at = fill(at, '"', size);
		} else {
			at += 1 + strcspn(at + 1, "!/\"'`rR");
		}
	}
}
