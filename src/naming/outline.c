#include "naming/outline.h"

#include "base/text/strings.h"

static void blank_directive(char *at)
{
	const char *word = at + strspn(at, "# ");
	char filler = *at != '#'		      ? ' '
		      : hw_starts_with(word, "if")    ? HW_IF_BYTE
		      : hw_starts_with(word, "el")    ? HW_ELSE_BYTE
		      : hw_starts_with(word, "endif") ? HW_ENDIF_BYTE
						      : ' ';
	memset(at, ' ', strlen(at));
	if (*at)
		*at = filler;
}

void hw_outline_init(struct hw_outline *outline, struct hw_bytes text, enum hw_language language)
{
	struct hw_lexer lexer = {.language = language};
	*outline = (struct hw_outline){.language = lexer.language};
	text = hw_without_byte_order_mark(text);
	hw_vec_reserve(&outline->code, text.size + 2);
	char *code = outline->code.at;
	for (bool in_directive = false; text.size;) {
		struct hw_bytes line = hw_take_line(&text);
		hw_vec_push(&outline->lines,
			    (struct hw_outline_line){line, (size_t)(code - outline->code.at),
						     *lexer.closer});
		for (size_t i = 0; i < line.size; i++)
			code[i] = (unsigned char)line.at[i] < ' ' ? ' ' : line.at[i];
		code[line.size] = '\0';
		hw_lexer_blank(&lexer, code);
		char *first = code + strspn(code, " ");
		if (in_directive || (*first == '#' && lexer.language != HW_RUST)) {
			blank_directive(first);
			in_directive = line.size && line.at[line.size - 1] == '\\';
		}
		code += line.size;
		*code++ = '\n';
	}
	*code = '\0';
	outline->code.count = (size_t)(code - outline->code.at);
}

void hw_outline_deinit(struct hw_outline *outline)
{
	hw_vec_deinit(&outline->code);
	hw_vec_deinit(&outline->lines);
}
