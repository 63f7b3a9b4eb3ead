#include "naming/cutter.h"

#include "base/text/strings.h"
#include "naming/extents.h"
#include "naming/python_source.h"
#include "naming/sources.h"
#include "result/platform.h"

/** Where a function's extent is unknown, no other code is kept further than this from its own. */
enum { NEARBY_LINES = 5 };

struct cutting {
	const struct hw_result *result;
	uint32_t file;
	bool is_stale;
	bool seeks_headers;
	hw_keyed_ids *headers; ///< Or NULL.
	struct hw_outline outline;
	struct hw_python_scopes scopes;
	bool *is_kept; ///< By byte of the outline's code.
	struct hw_source_extent
		foreign; ///< Text on the present function's first line that is not its own.
};

/** The lines of such a function are the definitions of globals, with all that they are set to. */
static bool initializes_globals(const struct hw_result *result, uint32_t function)
{
	static const char *const prefixes[] = {"__static_initialization_and_destruction_",
					       "_GLOBAL__", "__cxx_global_", "__tls_init", NULL};
	return hw_starts_with_any(hw_result_text(result, result->functions.at[function].name),
				  prefixes);
}

/** V8 names that by the place where it starts. Its extent is the whole file. */
static bool is_top_of_script(const struct hw_result *result, uint32_t function)
{
	return hw_ends_with(hw_result_text(result, result->functions.at[function].name), ":1:1");
}

static bool is_python(const struct hw_result *result, uint32_t function)
{
	return result->modules.at[result->functions.at[function].module].kind == HW_MODULE_PYTHON;
}

static void add_line(struct hw_cutter *cutter, uint32_t file, uint32_t function, uint32_t line)
{
	if (file != HW_NONE)
		hw_vec_push(&cutter->lines, (struct hw_keyed_id){hw_pair(file, function), line});
}

void hw_cutter_init(struct hw_cutter *cutter, const struct hw_result *result)
{
	*cutter = (struct hw_cutter){.result = result};
	// Code that is inlined into a function that ran may itself never have run.
	HW_AUTO_FREE bool *is_wanted = hw_new_array(bool, result->functions.count);
	hw_vec_each(frame, &result->frames) {
		if (initializes_globals(result, frame->function))
			continue;
		is_wanted[frame->function] = !is_top_of_script(result, frame->function);
		add_line(cutter, frame->file, frame->function, frame->line);
	}
	hw_vec_each(place, &result->places)
		if (is_wanted[place->function] && !is_python(result, place->function))
			add_line(cutter, place->file, place->function, place->line);
	for (uint32_t id = 0; id < result->functions.count; id++)
		if (is_wanted[id])
			add_line(cutter, result->functions.at[id].file, id, 0);
	hw_sort_by_key(&cutter->lines);
	for (uint32_t id = 0; id < result->variables.count; id++)
		hw_vec_push(&cutter->variables,
			    (struct hw_keyed_id){result->variables.at[id].file, id});
	hw_sort_by_key(&cutter->variables);
}

void hw_cutter_deinit(struct hw_cutter *cutter)
{
	hw_vec_deinit(&cutter->lines);
	hw_vec_deinit(&cutter->variables);
}

/** False if the extent is empty, or cannot be trusted in a stale file. */
static bool keep(struct cutting *cutting, struct hw_source_extent extent)
{
	if (extent.start >= extent.end || (cutting->is_stale && !extent.has_name))
		return false;
	for (const char *at = extent.start; at < extent.end; at++)
		cutting->is_kept[at - cutting->outline.code.at] |=
			at < cutting->foreign.start || at >= cutting->foreign.end;
	return true;
}

static bool has_line(const struct cutting *cutting, uint32_t line)
{
	return line && line <= cutting->outline.lines.count;
}

/** Keeps a line with the rest of any call that it begins, as a lock may be named from that. */
static void keep_statement(struct cutting *cutting, uint32_t first)
{
	int depth = 0;
	for (uint32_t line = first; line <= first + NEARBY_LINES && has_line(cutting, line);
	     line++) {
		struct hw_source_extent extent = hw_line_extent(&cutting->outline, line);
		if (!extent.start ||
		    (line > first && depth <= 0 && extent.start[strspn(extent.start, " ")] != '.'))
			return;
		keep(cutting, extent);
		for (const char *at = extent.start; at < extent.end; at++)
			depth += (*at == '(') - (*at == ')');
	}
}

/** Between two lines of one function's code: a short gap, or one of only comments. */
static bool is_gap_its_own(const struct hw_outline *outline, uint32_t above, uint32_t below)
{
	if (below - above <= NEARBY_LINES + 1)
		return true;
	const char *at = hw_outline_end(outline, above), *end = hw_outline_start(outline, below);
	while (at < end && (unsigned char)*at <= ' ')
		at++;
	return at == end;
}

/** For code outside any known extent, such as in a file that a function includes. */
static void keep_strays(struct cutting *cutting, const hw_ids *lines, uint32_t first, uint32_t last,
			bool fills_gaps)
{
	uint32_t previous = 0;
	hw_vec_each(line, lines) {
		if (*line >= first && *line <= last) {
			previous = 0;
			continue;
		}
		keep_statement(cutting, *line);
		if (fills_gaps && previous && is_gap_its_own(&cutting->outline, previous, *line))
			while (++previous < *line)
				keep(cutting, hw_line_extent(&cutting->outline, previous));
		previous = *line;
	}
}

static int ascending(const void *a, const void *b)
{
	return HW_COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

/** 0 if it begins in another file. Under gcc's -flto, one file can have two spellings. */
static uint32_t first_line(const struct cutting *cutting, const struct hw_function_row *function)
{
	return has_line(cutting, function->line) &&
			       hw_equal(
				       hw_base_name(
					       hw_result_text(cutting->result, function->file)),
				       hw_base_name(hw_result_text(cutting->result, cutting->file)))
		       ? function->line
		       : 0;
}

/** A PDB gives a function's opening brace, or its first statement, for the line of its header. */
static uint32_t move_to_header(struct cutting *cutting, uint32_t id, uint32_t first)
{
	const char *name = hw_result_text(cutting->result, cutting->result->functions.at[id].name);
	uint32_t header = hw_header_line(&cutting->outline, name, first);
	if (cutting->headers && header != first)
		hw_vec_push(cutting->headers, (struct hw_keyed_id){header, id});
	return header;
}

static void keep_lines(struct cutting *cutting, uint32_t first, uint32_t last, bool has_name)
{
	keep(cutting,
	     (struct hw_source_extent){hw_outline_start(&cutting->outline, first),
				       hw_outline_end(&cutting->outline, last) + 1, has_name});
}

/** The code of a module or a class spans all of its definitions, so only what ran of it is kept. */
static void keep_python(struct cutting *cutting, const struct hw_function_row *function,
			const hw_ids *lines)
{
	const struct hw_python_scope *scope = hw_python_scope_at(
		&cutting->scopes, function->line, hw_result_text(cutting->result, function->name));
	if (scope && !scope->is_class) {
		keep_lines(cutting, scope->first, scope->last, true);
		return;
	}
	hw_vec_each(line, lines)
		keep_lines(cutting, *line, *line, false);
}

static void keep_function(struct cutting *cutting, uint32_t id, hw_ids *lines)
{
	const struct hw_outline *outline = &cutting->outline;
	const struct hw_function_row *function = &cutting->result->functions.at[id];
	hw_vec_sort(lines, ascending);
	if (outline->language == HW_PYTHON) {
		keep_python(cutting, function, lines);
		return;
	}
	if (is_top_of_script(cutting->result, id)) {
		keep_strays(cutting, lines, 0, 0, false);
		return;
	}
	uint32_t first = first_line(cutting, function);
	if (first && cutting->seeks_headers)
		first = move_to_header(cutting, id, first);
	struct hw_source_extent extent =
		first || !function->line
			? hw_function_extent(outline,
					     hw_result_text(cutting->result, function->name), first,
					     lines)
			: (struct hw_source_extent){0};
	if (first && !extent.has_name)
		cutting->foreign = hw_data_before_lambda(outline, first);
	if (keep(cutting, extent)) {
		keep_strays(cutting, lines, hw_outline_line_at(outline, extent.start),
			    hw_outline_line_at(outline, extent.end - 1), true);
		return;
	}
	if (first)
		hw_vec_push(lines, first);
	hw_vec_sort(lines, ascending);
	// Between the lines of a constructor that the compiler wrote are the class's other members.
	keep_strays(cutting, lines, 0, 0, !first || !hw_line_starts_type(outline, first));
}

static void keep_functions(struct cutting *cutting, const hw_keyed_ids *all)
{
	HW_AUTO_FREE hw_ids lines = {0};
	size_t end = hw_vec_rank(all, key, hw_pair(cutting->file, UINT32_MAX));
	for (size_t i = cutting->file ? hw_vec_rank(all, key, hw_pair(cutting->file, 0) - 1) : 0;
	     i < end; i++) {
		if (has_line(cutting, all->at[i].id))
			hw_vec_push(&lines, all->at[i].id);
		if (i + 1 < end && all->at[i + 1].key == all->at[i].key)
			continue;
		keep_function(cutting, (uint32_t)all->at[i].key, &lines);
		cutting->foreign = (struct hw_source_extent){0};
		lines.count = 0;
	}
}

static void keep_variables(struct cutting *cutting, const hw_keyed_ids *all)
{
	for (size_t i = hw_vec_rank(all, key, cutting->file);
	     i-- > 0 && all->at[i].key == cutting->file;) {
		const struct hw_variable_row *variable =
			&cutting->result->variables.at[all->at[i].id];
		if (has_line(cutting, variable->line))
			keep(cutting,
			     hw_variable_extent(&cutting->outline,
						hw_result_text(cutting->result, variable->name),
						variable->line));
	}
}

/** Mere punctuation and comments beside what is kept are kept too. */
static void add_kept_parts(const struct cutting *cutting, const struct hw_outline_line *line,
			   hw_buffer *to)
{
	const bool *is_kept = cutting->is_kept + line->offset;
	const char *code = cutting->outline.code.at + line->offset;
	for (size_t start = 0, end; start < line->text.size; start = end) {
		bool is_cut = false;
		for (end = start; end < line->text.size && is_kept[end] == is_kept[start]; end++)
			is_cut |= !is_kept[end] && (code[end] == '"' || hw_is_word_byte(code[end]));
		if (is_cut)
			hw_buffer_add_text(to, start ? " " HW_CUT_MARK : HW_CUT_MARK);
		else
			hw_buffer_add(to, line->text.at + start, end - start);
	}
}

void hw_cut_source(const struct hw_cutter *cutter, const struct hw_source_row *source,
		   struct hw_bytes text, bool is_stale, struct hw_arena *arena, hw_excerpts *ret,
		   hw_keyed_ids *ret_headers)
{
	struct cutting cutting = {cutter->result, source->file, .is_stale = is_stale,
				  .headers = ret_headers};
	cutting.seeks_headers =
		!is_stale && hw_result_platform(cutter->result).system == HW_SYSTEM_WINDOWS;
	hw_outline_init(&cutting.outline, text, hw_source_language(cutter->result, source));
	if (cutting.outline.language == HW_PYTHON)
		hw_python_scopes_of(&cutting.outline, &cutting.scopes);
	HW_AUTO_FREE bool *is_kept = cutting.is_kept =
		hw_new_array(bool, cutting.outline.code.count);
	keep_functions(&cutting, &cutter->lines);
	keep_variables(&cutting, &cutter->variables);
	HW_AUTO_FREE hw_buffer kept = {0};
	hw_vec_each(line, &cutting.outline.lines) {
		if (!memchr(is_kept + line->offset, true, line->text.size + 1))
			continue;
		kept.count = 0;
		add_kept_parts(&cutting, line, &kept);
		hw_vec_push(ret, (struct hw_excerpt){
					 (uint32_t)(line - cutting.outline.lines.at) + 1,
					 {hw_arena_copy(arena, hw_buffer_text(&kept), kept.count),
					  kept.count}});
	}
	hw_python_scopes_deinit(&cutting.scopes);
	hw_outline_deinit(&cutting.outline);
}
