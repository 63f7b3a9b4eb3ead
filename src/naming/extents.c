#include "naming/extents.h"

#include <ctype.h>

enum { MOST_HEADER_LINES = 60, LONGEST_PLAIN_LINE = 500 };

static const char *skip_space(const char *at)
{
	while (*at && (unsigned char)*at <= ' ')
		at++;
	return at;
}

static bool is_word_at(const char *at, struct hw_bytes word)
{
	return word.size && strncasecmp(at, word.at, word.size) == 0 &&
	       !hw_is_word_byte(at[word.size]);
}

/** Spaces separate `words`. */
static bool is_any_word_at(const char *at, const char *words)
{
	for (size_t size; (size = strcspn(words, " ")); words += size + (words[size] == ' '))
		if (is_word_at(at, (struct hw_bytes){words, size}))
			return true;
	return false;
}

/** `push` in `ns::Queue<int>::push`. It looks no further than any of `stops`. */
static struct hw_bytes last_word(const char *name, const char *stops)
{
	struct hw_bytes word = {0};
	for (int depth = 0; *name && (depth || !strchr(stops, *name));) {
		size_t size = 0;
		while (hw_is_word_byte(name[size]))
			size++;
		if (size && !depth && !isdigit((unsigned char)*name))
			word = (struct hw_bytes){name, size};
		depth += !!strchr("<([", *name) - !!strchr(">)]", *name);
		name += HW_MAX(size, 1);
	}
	return word;
}

/** Between `at` and the line's end, or NULL. A newline or no word's byte comes before `at`. */
static const char *find_word(const char *at, struct hw_bytes word)
{
	for (bool follows_word = false; *at != '\n'; follows_word = hw_is_word_byte(*at++))
		if (!follows_word && is_word_at(at, word))
			return at;
	return NULL;
}

static const char *statement_start(const char *line_start, const char *at)
{
	while (at > line_start && !strchr(";{}", at[-1]))
		at--;
	return at;
}

/** The branches of a conditional may each open the same brace, so only the first is read. */
static const char *next_byte(const char *at)
{
	if (*at++ != HW_ELSE_BYTE)
		return at;
	for (int depth = 1; *at && depth; at++)
		depth += (*at == HW_IF_BYTE) - (*at == HW_ENDIF_BYTE);
	return at;
}

/** The brace that opens a function's body, or NULL if no function's header starts at `at`. */
static const char *find_opening(const char *at, bool is_type)
{
	bool has_parameters = false, has_semicolon = false;
	char last = '\0';
	for (int depth = 0, lines = 0; *at != '{'; at = next_byte(at)) {
		lines += *at == '\n';
		depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
		if (!*at || *at == '}' || depth < 0 || lines > MOST_HEADER_LINES)
			return NULL;
		has_parameters |= *at == '(' || *at == '[' || *at == '|';
		has_semicolon |= *at == ';' && !depth;
		last = (unsigned char)*at > ' ' ? *at : last;
	}
	if (has_semicolon) // Only C's oldest style has one, after each parameter's type.
		return last == ';' && has_parameters ? at : NULL;
	// What a compiler adds to a class, such as a constructor, is on the class's first line.
	return !last || (has_parameters && (!is_type || last == ')')) ? at : NULL;
}

static bool starts_type(const char *at)
{
	return is_any_word_at(skip_space(at), "struct class union enum impl trait");
}

/** The brace that closes the one at `opening`, or NULL. */
static const char *find_closing(const char *opening)
{
	int depth = 0;
	for (const char *at = opening; *at; at = next_byte(at))
		if (!(depth += (*at == '{') - (*at == '}')))
			return at;
	return NULL;
}

/** Braces may come before a body, as in `f(T t = {}) {` and `T() : a{1} {`. Or NULL. */
static const char *find_next_opening(const char *closing)
{
	const char *at = skip_space(closing + 1);
	if (!(*at && strchr(",){", *at)) && !is_any_word_at(at, "catch"))
		return NULL;
	at += strcspn(at, "{};");
	return *at == '{' ? at : NULL;
}

/** The last of `lines` from `first` to `last`, or 0. */
static uint32_t last_between(const hw_ids *lines, uint32_t first, uint32_t last)
{
	for (size_t i = lines->count; i-- > 0;)
		if (lines->at[i] <= last)
			return lines->at[i] >= first ? lines->at[i] : 0;
	return 0;
}

static size_t indent_of(const struct hw_outline *outline, uint32_t line)
{
	enum { TAB_WIDTH = 8 };
	const char *text = outline->lines.at[line - 1].text.at;
	size_t column = 0;
	for (size_t i = 0, size = strspn(hw_outline_start(outline, line), " "); i < size; i++)
		column += text[i] == '\t' ? TAB_WIDTH - column % TAB_WIDTH : 1;
	return column;
}

/** Whether it starts with what may stand at any indent: no code, a literal or a label. */
static bool has_free_indent(const char *at)
{
	if ((unsigned char)*at < ' ' || *at == '"')
		return true;
	while (hw_is_word_byte(*at))
		at++;
	return at[0] == ':' && at[1] != ':';
}

/**
 * A macro or a conditional can hide a brace, and the match is then too far down. So past its last
 * code, a function also ends where the text is indented no deeper than its first line.
 */
static const char *end_by_indent(const struct hw_outline *outline, uint32_t first,
				 uint32_t last_code, const char *closing)
{
	size_t indent = indent_of(outline, first);
	uint32_t last =
		closing ? hw_outline_line_at(outline, closing) : (uint32_t)outline->lines.count;
	for (uint32_t line = last_code; line <= last; line++) {
		const char *start = hw_outline_start(outline, line),
			   *at = start + strspn(start, " ");
		if (indent_of(outline, line) > indent || has_free_indent(at) ||
		    (line == last_code && (*at != '}' || line == first)))
			continue;
		if (*at != '}')
			return start;
		return closing && line == last ? closing + 1 : at + 1;
	}
	return closing ? closing + 1 : NULL;
}

/** NULL if the end is in doubt. With no name to go by, only the function's code can settle it. */
static const char *find_end(const struct hw_outline *outline, uint32_t first, const char *opening,
			    const hw_ids *code_lines, bool has_name)
{
	const char *end = NULL;
	for (const char *closing; opening; opening = find_next_opening(closing), has_name = false) {
		closing = find_closing(opening);
		uint32_t line = hw_outline_line_at(outline, opening);
		uint32_t last_code = last_between(
			code_lines, line, closing ? hw_outline_line_at(outline, closing) : line);
		if (last_code || has_name)
			end = end_by_indent(outline, first, HW_MAX(last_code, line), closing);
		if (!closing)
			break;
	}
	return end;
}

static bool ends_procedure(const char *at)
{
	at += strspn(at, " 0123456789"); // A label.
	if (strncasecmp(at, "end", strlen("end")) != 0)
		return is_any_word_at(at, "contains");
	at += strlen("end");
	at += strspn(at, " ");
	return *at == '\n' || is_any_word_at(at, "subroutine function program procedure");
}

static struct hw_source_extent fortran_extent(const struct hw_outline *outline,
					      struct hw_bytes name, uint32_t first,
					      const hw_ids *code_lines)
{
	const char *start = hw_outline_start(outline, first);
	uint32_t last_code = last_between(code_lines, first, UINT32_MAX);
	bool in_interface = false;
	for (uint32_t line = first; last_code && line <= outline->lines.count; line++) {
		const char *at = hw_outline_start(outline, line);
		if (find_word(at, (struct hw_bytes){"interface", strlen("interface")}))
			in_interface = !is_any_word_at(skip_space(at), "end");
		else if (!in_interface && ends_procedure(at))
			return (struct hw_source_extent){start, hw_outline_end(outline, line),
							 find_word(start, name)};
	}
	return (struct hw_source_extent){0};
}

static struct hw_source_extent named_extent(const struct hw_outline *outline, struct hw_bytes name,
					    uint32_t line, const hw_ids *code_lines)
{
	const char *line_start = hw_outline_start(outline, line);
	for (const char *at = line_start; (at = find_word(at, name)); at += name.size) {
		if (memcmp(at, name.at, name.size) != 0)
			continue;
		const char *start = statement_start(line_start, at);
		const char *end = find_end(outline, line, find_opening(at, starts_type(start)),
					   code_lines, true);
		if (end)
			return (struct hw_source_extent){start, end, true};
	}
	return (struct hw_source_extent){0};
}

/** For a function whose first line is unknown: with line tables alone, or if Go inlined it. */
static struct hw_source_extent extent_around(const struct hw_outline *outline, struct hw_bytes name,
					     const hw_ids *code_lines)
{
	uint32_t first_code = code_lines->at[0];
	for (uint32_t line = first_code; line && first_code - line < MOST_HEADER_LINES; line--) {
		struct hw_source_extent extent = named_extent(outline, name, line, code_lines);
		if (extent.end && extent.end > hw_outline_start(outline, first_code))
			return extent;
	}
	return (struct hw_source_extent){0};
}

struct hw_source_extent hw_function_extent(const struct hw_outline *outline, const char *name,
					   uint32_t line, const hw_ids *code_lines)
{
	if (!line && !code_lines->count)
		return (struct hw_source_extent){0};
	struct hw_bytes word = last_word(name, "");
	if (hw_is_fortran(outline->language))
		return fortran_extent(outline, word, line ? line : code_lines->at[0], code_lines);
	struct hw_source_extent extent = line ? named_extent(outline, word, line, code_lines)
					      : extent_around(outline, word, code_lines);
	line = line ? line : code_lines->at[0];
	const char *start = hw_line_extent(outline, line).start;
	if (extent.end || !start)
		return extent;
	// It is a lambda, an OpenMP region, or named by a macro.
	const char *end =
		find_end(outline, line, find_opening(start, starts_type(start)), code_lines, false);
	return (struct hw_source_extent){end ? start : NULL, end, false};
}

uint32_t hw_header_line(const struct hw_outline *outline, const char *name, uint32_t line)
{
	struct hw_source_extent extent =
		extent_around(outline, last_word(name, ""), &(hw_ids){.at = &line, .count = 1});
	return extent.end ? hw_outline_line_at(outline, extent.start) : line;
}

bool hw_line_starts_type(const struct hw_outline *outline, uint32_t line)
{
	return starts_type(hw_outline_start(outline, line));
}

struct hw_source_extent hw_data_before_lambda(const struct hw_outline *outline, uint32_t line)
{
	const char *start = hw_outline_start(outline, line);
	bool has_data = false;
	for (const char *at = start; *at != '\n'; at++) {
		const char *before = at;
		while (*at == '[' && before > start && before[-1] == ' ')
			before--;
		if (*at == '[' && before > start && strchr("=,({", before[-1]))
			return has_data ? (struct hw_source_extent){start, at, false}
					: (struct hw_source_extent){0};
		has_data |= *at == '"' || *at == '{';
	}
	return (struct hw_source_extent){0};
}

struct hw_source_extent hw_variable_extent(const struct hw_outline *outline, const char *name,
					   uint32_t line)
{
	const char *line_start = hw_outline_start(outline, line);
	const char *at = find_word(line_start, last_word(name, ".[+"));
	if (!at)
		return hw_line_extent(outline, line);
	// A lock's own initializer holds no data, but that of a structure around the lock may.
	size_t size = strcspn(at, ";\n");
	if (memchr(at, '"', size) || strpbrk(name, ".+"))
		size = strcspn(at, "={(\"");
	return (struct hw_source_extent){statement_start(line_start, at), at + size, true};
}

struct hw_source_extent hw_line_extent(const struct hw_outline *outline, uint32_t line)
{
	const char *start = hw_outline_start(outline, line), *end = hw_outline_end(outline, line);
	bool has_block = false, has_ended = false, has_another = false;
	int depth = 0;
	for (const char *at = start; at < end && end - start <= LONGEST_PLAIN_LINE; at++) {
		has_block |= *at == '{';
		has_another |= has_ended && hw_is_word_byte(*at);
		depth += (*at == '{' || *at == '(') - (*at == '}' || *at == ')');
		if (depth < 0) // It closes a block, so it is within a definition.
			break;
		has_ended |= !depth && (*at == ';' || *at == '}');
	}
	has_another &= !is_any_word_at(start + strspn(start, " "), "if for switch"); // As in Go.
	return end - start > LONGEST_PLAIN_LINE || (has_block && has_another)
		       ? (struct hw_source_extent){0}
		       : (struct hw_source_extent){start, end + 1, false};
}
