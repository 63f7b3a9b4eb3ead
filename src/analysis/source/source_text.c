#include "analysis/source/source_text.h"

#include "base/buffer.h"
#include "base/text/strings.h"
#include "base/text/utf8.h"

#include <ctype.h>

struct splitter {
	struct hw_lexer lexer;
	bool in_directive;
	hw_buffer text, code;
	struct hw_arena *arena;
	hw_text_lines *lines;
};

/** The line without its comments and spaces, and with quotes for each literal. */
static const char *code_of(struct splitter *splitter, const char *text)
{
	splitter->code.count = 0;
	hw_buffer_add(&splitter->code, text, strlen(text) + 1);
	hw_lexer_blank(&splitter->lexer, splitter->code.at);
	splitter->code.count = 0;
	for (const char *at = splitter->code.at; *at; at++)
		if (!isspace((unsigned char)*at))
			splitter->code.at[splitter->code.count++] = *at;
	return hw_buffer_text(&splitter->code);
}

static bool is_structure(const char *code)
{
	static const char *const words[] = {"else",  "do",    "try",	  "loop",    "unsafe",
					    "endif", "enddo", "contains", "default:"};
	code += strspn(code, "{}()[];,");
	for (size_t i = 0; i < HW_COUNT(words); i++) {
		if (strncasecmp(code, words[i], strlen(words[i])) == 0) {
			code += strlen(words[i]);
			break;
		}
	}
	return !code[strspn(code, "{}()[];,")];
}

/** In C and C++, a statement that starts with two names, and neither calls nor assigns. */
static bool only_declares(const char *text, const char *code)
{
	static const char *const verbs[] = {"return", "goto", "delete",	   "throw",    "else",
					    "do",     "case", "co_return", "co_yield", "co_await"};
	static const char letters[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_:";
	if (!hw_ends_with(code, ";") || strpbrk(code, "(){}=+-.") || strstr(code, "<<"))
		return false;
	const char *first = text + strspn(text, " \t");
	size_t size = strspn(first, letters);
	for (size_t i = 0; i < HW_COUNT(verbs); i++)
		if (size == strlen(verbs[i]) && hw_starts_with(first, verbs[i]))
			return false;
	const char *second = first + size + strspn(first + size, " \t*&<");
	return size && first[size - 1] != ':' &&
	       (isalpha((unsigned char)*second) || *second == '_');
}

static void classify_python(const char *code, struct hw_text_line *line)
{
	const char *word = line->text + strspn(line->text, " \t");
	if (!code[strspn(code, "\"rRuU")] && strchr(code, '"'))
		line->content = HW_LINE_DOCSTRING;
	else if (hw_starts_with(word, "global ") || hw_starts_with(word, "nonlocal "))
		line->content = HW_LINE_DECLARATION;
	else if (hw_equal(code, "else:") || hw_equal(code, "finally:") || hw_equal(code, "try:") ||
		 !code[strspn(code, "{}()[],:")])
		line->content = HW_LINE_STRUCTURE;
	else
		line->content = HW_LINE_STATEMENT;
	for (const char *at = code; *at; at++)
		line->depth_change += !!strchr("([{", *at) - !!strchr(")]}", *at);
	line->opens_block = strchr(code, ':');
	line->is_unfinished = strchr(",([{\\", code[strlen(code) - 1]);
}

static struct hw_text_line classify(struct splitter *splitter, const char *text)
{
	struct hw_text_line line = {.text = text};
	const char *code = code_of(splitter, text);
	if (*code == '#' || splitter->in_directive) {
		line.content = HW_LINE_DIRECTIVE;
		splitter->in_directive = hw_ends_with(text, "\\");
		return line;
	}
	if (!*code) {
		line.content = text[strspn(text, " \t\f\v")] ? HW_LINE_COMMENT : HW_LINE_BLANK;
		return line;
	}
	if (splitter->lexer.language == HW_PYTHON) {
		classify_python(code, &line);
		return line;
	}
	line.content = is_structure(code) ? HW_LINE_STRUCTURE : HW_LINE_STATEMENT;
	for (const char *at = code; *at; at++)
		line.depth_change += (*at == '{') - (*at == '}');
	bool is_fortran = hw_is_fortran(splitter->lexer.language);
	line.opens_block = is_fortran || strchr(code, '{');
	line.assigns = strchr(code, '=');
	line.only_declares = splitter->lexer.language == HW_LIKE_C && only_declares(text, code);
	line.is_unfinished =
		strchr(is_fortran ? "&" : ",(+-*/&|=<?.", *hw_vec_last(&splitter->code));
	return line;
}

static bool is_utf8(const char *at, const char *end)
{
	uint32_t code;
	size_t length = 1;
	while (at < end && (length = hw_utf8_decode(at, &code)))
		at += length;
	return length;
}

static void add_line(struct splitter *splitter, uint32_t number, struct hw_bytes bytes)
{
	hw_buffer *text = &splitter->text;
	text->count = 0;
	bool is_latin1 = !is_utf8(bytes.at, bytes.at + bytes.size);
	for (size_t i = 0; i < bytes.size; i++) {
		unsigned char byte = (unsigned char)bytes.at[i];
		if (byte >= 0x80 && is_latin1)
			hw_utf8_add_latin1(text, byte);
		else
			hw_vec_push(text, byte ? bytes.at[i] : ' ');
	}
	hw_vec_push(splitter->lines,
		    classify(splitter, hw_arena_strdup(splitter->arena, hw_buffer_text(text))));
	hw_vec_last(splitter->lines)->number = number;
}

static void splitter_deinit(struct splitter *splitter)
{
	hw_vec_deinit(&splitter->text);
	hw_vec_deinit(&splitter->code);
}

void hw_split_source(struct hw_bytes bytes, enum hw_language language, struct hw_arena *arena,
		     hw_text_lines *ret)
{
	hw_cleanup(splitter_deinit) struct splitter splitter = {
		.lexer.language = language, .arena = arena, .lines = ret};
	bytes = hw_without_byte_order_mark(bytes);
	for (uint32_t number = 1; bytes.size; number++)
		add_line(&splitter, number, hw_take_line(&bytes));
}

void hw_split_excerpts(const hw_excerpts *excerpts, enum hw_language language,
		       struct hw_arena *arena, hw_text_lines *ret)
{
	hw_cleanup(splitter_deinit) struct splitter splitter = {.arena = arena, .lines = ret};
	hw_vec_each(excerpt, excerpts) {
		if (excerpt == excerpts->at || excerpt[-1].line + 1 != excerpt->line) {
			splitter.lexer = (struct hw_lexer){.language = language};
			splitter.in_directive = false;
		}
		add_line(&splitter, excerpt->line, excerpt->text);
	}
}

const struct hw_text_line *hw_text_line_at(const hw_text_lines *lines, uint32_t number)
{
	size_t rank = hw_vec_rank(lines, number, number);
	return rank && lines->at[rank - 1].number == number ? &lines->at[rank - 1] : NULL;
}
