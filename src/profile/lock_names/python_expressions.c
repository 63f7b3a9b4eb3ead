#include "profile/lock_names/python_expressions.h"

#include "base/text/strings.h"
#include "naming/lexer.h"

enum { LONGEST_EXPRESSION = 60 };

/** Goes back over names, dots and brackets. */
static const char *start_of(const char *line, const char *end)
{
	const char *at = end;
	for (int depth = 0; at > line; at--) {
		depth += (at[-1] == ')' || at[-1] == ']') - (at[-1] == '(' || at[-1] == '[');
		if (depth < 0 || (!depth && !hw_is_word_byte(at[-1]) && !strchr(".([", at[-1])))
			break;
	}
	return at;
}

/** From the blanked line, so that no literal gets into a name. */
static char *text_between(const char *start, const char *end)
{
	return end > start && end - start <= LONGEST_EXPRESSION && hw_is_word_byte(*start) &&
			       !memchr(start, '"', (size_t)(end - start))
		       ? hw_format("%.*s", (int)(end - start), start)
		       : NULL;
}

struct hw_python_awaited hw_python_awaited_in(const char *text)
{
	static const char *const methods[] = {".acquire(", ".wait(",   ".wait_for(",  ".join(",
					      ".put(",	   ".result(", ".exception(", ".get("};
	HW_AUTO_FREE char *line = hw_format("%.*s", (int)strcspn(text, "\n"), text);
	hw_lexer_blank(&(struct hw_lexer){.language = HW_PYTHON}, line);
	const char *code = line + strspn(line, " \t"), *call = NULL;
	size_t calls = 0;
	for (size_t i = 0; i < HW_COUNT(methods); i++) {
		for (const char *at = code; (at = strstr(at, methods[i])); at++) {
			bool is_of_literal = at > code && at[-1] == '"';
			call = is_of_literal ? call : at;
			calls += !is_of_literal;
		}
	}
	if (hw_starts_with(code, "with ") && strchr(code, ':')) {
		const char *start = code + strlen("with "), *end = strchr(start, ':');
		bool is_single = start_of(start, end) == start && !calls;
		return (struct hw_python_awaited){is_single ? text_between(start, end) : NULL,
						  false};
	}
	if (calls != 1) // Nothing says which of several it was.
		return (struct hw_python_awaited){0};
	return (struct hw_python_awaited){text_between(start_of(code, call), call),
					  hw_starts_with(call, ".get(")};
}
