#include "naming/python_source.h"

#include "base/text/strings.h"
#include "naming/sources.h"

struct reader {
	struct hw_python_scopes *scopes;
	uint32_t open;	    ///< The innermost scope, or HW_NONE.
	uint32_t decorated; ///< The first of the decorators just above, or 0.
};

static const char *after_word(const char *at, const char *word)
{
	size_t size = strlen(word);
	return strncmp(at, word, size) == 0 && at[size] == ' ' ? at + size + strspn(at + size, " ")
							       : NULL;
}

static void begin_statement(struct reader *reader, uint32_t line, const char *code, uint32_t indent)
{
	struct hw_python_scopes *scopes = reader->scopes;
	while (reader->open != HW_NONE && scopes->all.at[reader->open].indent >= indent)
		reader->open = scopes->all.at[reader->open].parent;
	uint32_t first = reader->decorated ? reader->decorated : line;
	reader->decorated = *code == '@' ? first : 0;
	const char *class_name = after_word(code, "class"), *rest = after_word(code, "async");
	const char *name = class_name ? class_name : after_word(rest ? rest : code, "def");
	if (!name)
		return;
	int size = 0;
	while (hw_is_word_byte(name[size]))
		size++;
	hw_vec_push(&scopes->all,
		    (struct hw_python_scope){first, line, line, reader->open, indent, class_name,
					     hw_format("%.*s", size, name)});
	reader->open = (uint32_t)scopes->all.count - 1;
}

void hw_python_scopes_of(const struct hw_outline *outline, struct hw_python_scopes *ret)
{
	*ret = (struct hw_python_scopes){0};
	struct reader reader = {ret, HW_NONE, 0};
	int depth = 0;
	bool goes_on = false;
	for (uint32_t line = 1; line <= outline->lines.count; line++) {
		const char *start = hw_outline_start(outline, line),
			   *end = hw_outline_end(outline, line), *code = start + strspn(start, " ");
		if (code == end)
			continue;
		if (!goes_on && depth <= 0 && !outline->lines.at[line - 1].begins_in_literal)
			begin_statement(&reader, line, code, (uint32_t)(code - start));
		for (const char *at = code; at < end; at++)
			depth += !!strchr("([{", *at) - !!strchr(")]}", *at);
		goes_on = end[-1] == '\\';
		for (uint32_t id = reader.open; id != HW_NONE; id = ret->all.at[id].parent)
			ret->all.at[id].last = line;
	}
}

void hw_python_scopes_init(struct hw_python_scopes *scopes, const char *path)
{
	hw_cleanup(hw_found_source_deinit) struct hw_found_source found = {0};
	if (*path != '<')
		hw_source_find(&(struct hw_wanted_source){path, .binary_path = path},
			       &(struct hw_naming_options){0}, &found);
	struct hw_outline outline;
	hw_outline_init(&outline, (struct hw_bytes){hw_buffer_text(&found.text), found.text.count},
			HW_PYTHON);
	hw_python_scopes_of(&outline, scopes);
	hw_outline_deinit(&outline);
}

void hw_python_scopes_deinit(struct hw_python_scopes *scopes)
{
	hw_vec_each(scope, &scopes->all)
		free(scope->name);
	hw_vec_deinit(&scopes->all);
}

const struct hw_python_scope *hw_python_scope_at(const struct hw_python_scopes *scopes,
						 uint32_t line, const char *name)
{
	size_t rank = hw_vec_rank(&scopes->all, first, line);
	const struct hw_python_scope *scope = rank ? &scopes->all.at[rank - 1] : NULL;
	const char *dot = strrchr(name, '.');
	return scope && line <= scope->header && hw_equal(scope->name, dot ? dot + 1 : name) ? scope
											     : NULL;
}

/** For a lambda or a comprehension. */
static uint32_t scope_around(const struct hw_python_scopes *scopes, uint32_t line)
{
	uint32_t id = (uint32_t)hw_vec_rank(&scopes->all, header, line) - 1;
	while (id != HW_NONE && scopes->all.at[id].last < line)
		id = scopes->all.at[id].parent;
	return id;
}

char *hw_python_qualified_name(const struct hw_python_scopes *scopes, uint32_t line,
			       const char *name)
{
	const struct hw_python_scope *own = hw_python_scope_at(scopes, line, name);
	bool is_anonymous = *name == '<' && !hw_equal(name, "<module>");
	char *whole = hw_strdup(name);
	for (uint32_t id = own		  ? own->parent
			   : is_anonymous ? scope_around(scopes, line)
					  : HW_NONE;
	     id != HW_NONE; id = scopes->all.at[id].parent) {
		HW_AUTO_FREE char *inner = whole;
		whole = hw_format("%s%s.%s", scopes->all.at[id].name,
				  scopes->all.at[id].is_class ? "" : ".<locals>", inner);
	}
	return whole;
}
