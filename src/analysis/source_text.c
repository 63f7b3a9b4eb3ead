#include "analysis/source_text.h"

#include "base/buffer.h"
#include "base/text.h"
#include "base/utf8.h"

#include <ctype.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct lexer {
	bool is_fortran, is_fixed_form;
	bool in_comment, in_directive;
	hw_buffer code; ///< The line without its comments, and with "" for each literal.
};

static const char *skip_literal(const char *at)
{
	const char *end = at + 1;
	while (*end && *end != *at)
		end += end[0] == '\\' && end[1] ? 2 : 1;
	// An apostrophe may also begin a Rust lifetime, or group digits.
	if (*at == '\'' && (!*end || (end - at > 2 && at[1] != '\\')))
		return at + 1;
	return *end ? end + 1 : end;
}

static void strip_comments(struct lexer *lexer, const char *at)
{
	lexer->code.count = 0;
	if (lexer->is_fixed_form && *at && strchr("cC*", *at))
		return;
	while (*at) {
		if (lexer->in_comment) {
			lexer->in_comment = !hw_starts_with(at, "*/");
			at += lexer->in_comment ? 1 : 2;
		} else if (hw_starts_with(at, lexer->is_fortran ? "!" : "//")) {
			return;
		} else if (!lexer->is_fortran && hw_starts_with(at, "/*")) {
			lexer->in_comment = true;
			at += 2;
		} else if (*at == '"' || *at == '\'') {
			hw_buffer_add_text(&lexer->code, "\"\"");
			at = skip_literal(at);
		} else {
			if (!isspace((unsigned char)*at))
				hw_vec_push(&lexer->code, *at);
			at++;
		}
	}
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

static struct hw_text_line classify(struct lexer *lexer, const char *text)
{
	struct hw_text_line line = {.text = text};
	strip_comments(lexer, text);
	const char *code = hw_buffer_text(&lexer->code);
	if (*code == '#' || lexer->in_directive) {
		line.content = HW_LINE_DIRECTIVE;
		lexer->in_directive = hw_ends_with(text, "\\");
		return line;
	}
	if (!*code) {
		line.content = text[strspn(text, " \t\f\v")] ? HW_LINE_COMMENT : HW_LINE_BLANK;
		return line;
	}
	line.content = is_structure(code) ? HW_LINE_STRUCTURE : HW_LINE_STATEMENT;
	for (const char *at = code; *at; at++)
		line.depth_change += (*at == '{') - (*at == '}');
	line.opens_block = lexer->is_fortran || strchr(code, '{');
	line.assigns = strchr(code, '=');
	line.is_unfinished =
		strchr(lexer->is_fortran ? "&" : ",(+-*/&|=<?.", *hw_vec_last(&lexer->code));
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

void hw_split_source(struct hw_bytes bytes, const char *file, struct hw_arena *arena,
		     hw_text_lines *ret)
{
	const char *ending = strrchr(file, '.') ? strrchr(file, '.') : "";
	struct lexer lexer = {.is_fixed_form =
				      !strcasecmp(ending, ".f") || !strcasecmp(ending, ".for")};
	lexer.is_fortran = lexer.is_fixed_form ||
			   (strlen(ending) == 4 && tolower(ending[1]) == 'f' && isdigit(ending[2]));
	const char *at = bytes.at, *end = at + bytes.size;
	at += hw_starts_with(at, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
	HW_AUTO_FREE hw_buffer text = {0};
	while (at < end) {
		text.count = 0;
		// As compilers do, take any of LF, CR LF and CR as a line's end.
		const char *line_end = at;
		while (line_end < end && *line_end != '\n' && *line_end != '\r')
			line_end++;
		bool is_latin1 = !is_utf8(at, line_end);
		for (; at < line_end; at++) {
			unsigned char byte = (unsigned char)*at;
			if (byte >= 0x80 && is_latin1)
				hw_utf8_add_latin1(&text, byte);
			else
				hw_vec_push(&text, byte ? *at : ' ');
		}
		at += hw_starts_with(at, "\r\n") ? 2 : 1;
		hw_vec_push(ret, classify(&lexer, hw_arena_strdup(arena, hw_buffer_text(&text))));
	}
	hw_vec_deinit(&lexer.code);
}
