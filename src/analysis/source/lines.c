/** @file The lines view: every line of a function or a file, or else the hottest lines. */
#include "analysis/source/line_reasons.h"
#include "analysis/source/listing.h"
#include "analysis/table/suggest.h"
#include "base/sort.h"
#include "base/text/phrases.h"
#include "base/text/strings.h"

enum {
	/** How far past its last code to look for a function's closing brace. */
	LONGEST_TAIL = 200,
	/** Code further than this from the rest, as after #line, is listed apart from it. */
	LONGEST_GAP = 5000,
	/** A longer name, as of a standard container's method, makes a command that none can read.
	 */
	LONGEST_SUGGESTED = 120,
};

struct lister {
	const struct hw_query *query;
	const struct hw_selection *selection;
	struct hw_table *table;
	struct hw_line_costs costs;
	struct hw_sources sources;
	struct hw_sampling sampling;
};

static const struct hw_source_file *source_of(struct lister *lister, struct hw_line line)
{
	return hw_sources_file(&lister->sources, line.function, line.file, HW_WARN_NEVER);
}

static void add_line(struct lister *lister, struct hw_line_evidence evidence, uint32_t group)
{
	struct hw_table *table = lister->table;
	const struct hw_profile *profile = lister->selection->profile;
	struct hw_line *line = &evidence.line;
	uint32_t key = hw_line_key(&lister->costs, *line);
	evidence.costs = &lister->costs;
	evidence.sampling = lister->sampling;
	evidence.row = hw_tally_find(&lister->costs.tally, key, group);
	evidence.parts = hw_line_parts_of(&lister->costs, key, group);
	evidence.facts = hw_sources_facts(&lister->sources, line->file, line->line);
	if (line->function == HW_NONE) { // A file's line is listed for whichever function has it.
		line->function = evidence.facts.owner;
		evidence.has_own_code = line->function != HW_NONE;
	}
	if (!evidence.text && line->function != HW_NONE) {
		// A warning for each system header that an update has touched would bury the rest.
		bool matters = evidence.row &&
			       evidence.row->self.wall_ns >= lister->costs.tally.wall_ns / 100;
		const struct hw_source_file *source =
			hw_sources_file(&lister->sources, line->function, line->file,
					matters ? HW_WARN_IF_STALE : HW_WARN_NEVER);
		evidence.text = hw_text_line_at(&source->lines, line->line);
	}
	evidence.is_stale = evidence.text && source_of(lister, *line)->state != HW_SOURCE_CURRENT;
	evidence.is_python |=
		line->function != HW_NONE && profile->calls.functions.at[line->function].is_python;
	hw_tally_emit(&lister->costs.tally, evidence.row, HW_NONE, table);
	hw_vec_last(&table->rows)->is_stale = evidence.is_stale;
	bool has_function = line->function != HW_NONE;
	hw_table_set_text(table, HW_COLUMN_FUNCTION, NULL);
	if (has_function)
		hw_emit_function(lister->selection, HW_COLUMN_FUNCTION, line->function, table);
	hw_table_set_text(table, HW_COLUMN_MODULE,
			  has_function ? hw_module_of(profile, line->function)->name : NULL);
	hw_table_set_text(table, HW_COLUMN_LANGUAGE,
			  evidence.is_python		     ? "python"
			  : line->function < HW_PSEUDO_COUNT ? NULL
							     : "native");
	hw_table_set_place(table, hw_profile_text(profile, line->file), line->line);
	if (evidence.text)
		hw_table_set_source(table, evidence.text->text);
	hw_explain_line(&evidence, table);
}

static void add_timed_lines(struct lister *lister)
{
	hw_vec_each(row, &lister->costs.tally.rows) {
		add_line(
			lister,
			(struct hw_line_evidence){.line = hw_line_of_key(&lister->costs, row->key)},
			row->group);
		hw_vec_last(&lister->table->rows)->is_scaffolding =
			!lister->selection->filters->locks.count || hw_thread_ns(&row->self) <= 0;
	}
}

static struct hw_line_evidence in_text(struct hw_line line, const hw_text_lines *text)
{
	return (struct hw_line_evidence){.line = line,
					 .text = hw_text_line_at(text, line.line),
					 .previous = hw_text_line_at(text, line.line - 1)};
}

/** Each line at which the function has code or time, as a file and a line, in order. */
static void find_own_lines(const struct lister *lister, uint32_t function, hw_keyed_ids *ret)
{
	hw_vec_each(place, hw_stored_places(lister->selection->profile))
		if (lister->selection->shown_as[HW_PSEUDO_COUNT + place->function] == function &&
		    place->line && place->file != HW_NONE)
			hw_vec_push(ret,
				    (struct hw_keyed_id){hw_pair(place->file, place->line), 0});
	for (uint32_t key = 0; key < lister->costs.lines.items.count; key++) {
		struct hw_line line = hw_line_of_key(&lister->costs, key);
		if (line.function == function)
			hw_vec_push(ret, (struct hw_keyed_id){hw_pair(line.file, line.line), 0});
	}
	hw_sort_by_key(ret);
}

static bool is_among(const hw_keyed_ids *own, uint32_t file, uint32_t line)
{
	size_t rank = hw_vec_rank(own, key, hw_pair(file, line));
	return rank && own->at[rank - 1].key == hw_pair(file, line);
}

static uint32_t find_last_line(const hw_keyed_ids *own, struct hw_line first,
			       const hw_text_lines *text)
{
	uint32_t last = first.line;
	hw_vec_each(item, own)
		if (item->key > hw_pair(first.file, last) &&
		    item->key <= hw_pair(first.file, last) + LONGEST_GAP)
			last = (uint32_t)item->key;
	int depth = 0;
	for (size_t i = hw_vec_rank(text, number, first.line - 1); i < text->count; i++) {
		uint32_t line = text->at[i].number;
		if (line > last && (line - last > LONGEST_TAIL || !hw_text_line_at(text, line - 1)))
			break;
		depth += text->at[i].depth_change;
		if (line >= last && depth <= 0)
			return line;
	}
	return last;
}

/** Returns the last line that it added. */
static uint32_t add_body(struct lister *lister, const hw_keyed_ids *own, struct hw_line line)
{
	struct hw_sources *sources = &lister->sources;
	// One that was inlined but never seen running is not stored.
	if (!hw_text_line_at(&source_of(lister, line)->lines, line.line))
		hw_sources_seek_rest(sources, line.function, line.file);
	struct hw_source_file source =
		*hw_sources_file(sources, line.function, line.file, HW_WARN_IF_MISSING_TOO);
	bool is_partial = source.lines.count && !source.is_whole;
	uint32_t last = find_last_line(own, line, &source.lines);
	for (bool is_header = true; line.line && line.line <= last; line.line++) {
		struct hw_line_evidence evidence = in_text(line, &source.lines);
		evidence.has_own_code = is_among(own, line.file, line.line);
		evidence.is_header = is_header;
		is_header = is_header && evidence.text && !evidence.text->opens_block;
		if (evidence.text || evidence.has_own_code || !is_partial)
			add_line(lister, evidence, 0);
	}
	return last;
}

/**
 * gcc's -flto can spell one file in two ways: -ffile-prefix-map changes the path in a function's
 * declaration, but not the one in its line table.
 */
static uint32_t file_with_code(const struct hw_profile *profile, const hw_keyed_ids *own,
			       struct hw_line first)
{
	uint32_t namesake = first.file;
	hw_vec_each(item, own) {
		uint32_t file = (uint32_t)(item->key >> 32);
		if (file == first.file || first.file == HW_NONE)
			return first.file;
		if (file != HW_NONE && (uint32_t)item->key >= first.line &&
		    hw_equal(hw_base_name(hw_profile_text(profile, file)),
			     hw_base_name(hw_profile_text(profile, first.file))))
			namesake = file;
	}
	return namesake;
}

static const char *way_to_lines(const struct hw_profile *profile)
{
	return hw_is_from_windows(profile) ? "/Zi or -g, or put its PDB beside it"
					   : "-g, or install its debug symbols";
}

static void list_function(struct lister *lister, const struct hw_listed_functions *listed,
			  uint32_t id)
{
	const struct hw_profile *profile = lister->selection->profile;
	const struct hw_function *function = &profile->calls.functions.at[id];
	struct hw_table *table = lister->table;
	HW_AUTO_FREE hw_keyed_ids own = {0};
	find_own_lines(lister, id, &own);
	size_t first_row = table->rows.count;
	struct hw_line first = {
		id,
		id < HW_PSEUDO_COUNT ? HW_NONE
				     : hw_stored_functions(profile)->at[id - HW_PSEUDO_COUNT].file,
		function->line};
	first.file = file_with_code(profile, &own, first);
	// Line tables alone do not say where it begins.
	if (!first.line && own.count && (uint32_t)own.at[0].key)
		first = (struct hw_line){id, (uint32_t)(own.at[0].key >> 32),
					 (uint32_t)own.at[0].key};
	uint32_t last = first.line && first.file != HW_NONE ? add_body(lister, &own, first) : 0;
	hw_vec_each(item, &own) {
		struct hw_line line = {id, (uint32_t)(item->key >> 32), (uint32_t)item->key};
		bool is_listed = last && line.file == first.file && line.line >= first.line &&
				 line.line <= last;
		if (!is_listed && (item == own.at || item[-1].key != item->key))
			add_line(lister,
				 (struct hw_line_evidence){.line = line, .has_own_code = true}, 0);
	}
	if (table->rows.count > first_row) {
		table->rows.at[first_row].heading = hw_listed_heading(listed, id, table);
		table->rows.at[first_row].subject = id;
	}
	const struct hw_profile_module *module = hw_module_of(profile, id);
	if (!last && id >= HW_PSEUDO_COUNT && !*module->path)
		hw_table_warn(table,
			      "%s has no lines: it is in no file, and whatever made it gave none.",
			      lister->selection->names[id]);
	else if (!last && id >= HW_PSEUDO_COUNT)
		hw_table_warn(
			table,
			"%s has no debug information, so it has no lines. Build %s with %s, and "
			"record again. Its instructions: %s",
			lister->selection->names[id], module->name, way_to_lines(profile),
			hw_suggest(lister->query, "asm", id, &table->arena));
}

static void suggest_next(struct lister *lister, uint32_t function)
{
	struct hw_table *table = lister->table;
	if (!lister->selection->profile->calls.functions.at[function].is_python)
		hw_vec_push(&table->next_commands,
			    hw_suggest(lister->query, "asm", function, &table->arena));
	const struct hw_line_part *costliest = NULL;
	hw_vec_each(parts, &lister->costs.parts)
		hw_vec_each(part, parts)
			if (part->kind <= HW_PART_INLINED_CALLEE &&
			    part->wall_ns > lister->costs.tally.wall_ns / 20 &&
			    lister->selection->profile->calls.functions.at[part->id].line &&
			    (!costliest || part->wall_ns > costliest->wall_ns))
				costliest = part;
	if (costliest && strlen(lister->selection->names[costliest->id]) <= LONGEST_SUGGESTED)
		hw_vec_push(&table->next_commands,
			    hw_suggest(lister->query, "lines", costliest->id, &table->arena));
}

static void list_functions(struct lister *lister)
{
	hw_cleanup(hw_listed_functions_deinit) struct hw_listed_functions listed;
	hw_listed_functions_init(&listed, lister->query);
	hw_vec_each(function, &listed.functions)
		list_function(lister, &listed, *function);
	if (listed.functions.count && listed.functions.at[0] >= HW_PSEUDO_COUNT)
		suggest_next(lister, listed.functions.at[0]);
}

/** Any function that was seen in the file, or HW_NONE. */
static uint32_t function_in(const struct hw_selection *selection, uint32_t file)
{
	hw_vec_each(frame, hw_stored_frames(selection->profile))
		if (frame->file == file)
			return HW_PSEUDO_COUNT + frame->function;
	return HW_NONE;
}

/** The file's lines of which anything is known, in order. */
static void find_known_lines(const struct hw_profile *profile, uint32_t file, hw_keyed_ids *ret)
{
	hw_vec_each(fact, hw_stored_line_facts(profile))
		if (hw_stored_sources(profile)->at[fact->source].file == file)
			hw_vec_push(ret, (struct hw_keyed_id){fact->line, 0});
	hw_vec_each(place, hw_stored_places(profile))
		if (place->file == file)
			hw_vec_push(ret, (struct hw_keyed_id){place->line, 0});
	hw_vec_each(frame, hw_stored_frames(profile))
		if (frame->file == file)
			hw_vec_push(ret, (struct hw_keyed_id){frame->line, 0});
	hw_sort_by_key(ret);
}

/** 0 after the last. Where there is no text, a gap is left out if it is over `longest_gap`. */
static uint32_t line_after(uint32_t line, const hw_text_lines *text, const hw_keyed_ids *known,
			   uint32_t longest_gap)
{
	size_t rank = hw_vec_rank(known, key, line);
	uint32_t next = rank < known->count ? (uint32_t)known->at[rank].key : 0;
	rank = hw_vec_rank(text, number, line);
	if (rank < text->count && (!next || text->at[rank].number < next))
		next = text->at[rank].number;
	return next && next - line <= longest_gap ? line + 1 : next;
}

static void list_file(struct lister *lister, uint32_t file)
{
	struct hw_table *table = lister->table;
	const struct hw_profile *profile = lister->selection->profile;
	uint32_t function = function_in(lister->selection, file);
	hw_sources_seek_rest(&lister->sources, function, file);
	struct hw_source_file source =
		*hw_sources_file(&lister->sources, function, file, HW_WARN_IF_MISSING_TOO);
	uint32_t longest_gap = source.lines.count && !source.is_whole ? 0 : LONGEST_GAP;
	size_t first_row = table->rows.count;
	HW_AUTO_FREE hw_keyed_ids known = {0};
	find_known_lines(profile, file, &known);
	for (uint32_t line = 0; (line = line_after(line, &source.lines, &known, longest_gap));) {
		struct hw_line_evidence evidence =
			in_text((struct hw_line){HW_NONE, file, line}, &source.lines);
		evidence.is_python = source.language == HW_PYTHON;
		add_line(lister, evidence, 0);
	}
	if (table->rows.count > first_row) {
		table->rows.at[first_row].heading = hw_profile_text(profile, file);
		table->rows.at[first_row].subject = file;
	}
}

static void list_files(struct lister *lister)
{
	const struct hw_selection *selection = lister->selection;
	// A file with no code is often a second spelling of one that has some.
	HW_AUTO_FREE hw_ids with_code = {0}, without = {0};
	for (uint32_t file = 0; file < hw_profile_string_count(selection->profile); file++)
		if (selection->is_asked_file[file]) {
			hw_ids *kind =
				function_in(selection, file) == HW_NONE ? &without : &with_code;
			hw_vec_push(kind, file);
		}
	const hw_ids *files = with_code.count ? &with_code : &without;
	hw_vec_each(file, files)
		list_file(lister, *file);
	struct hw_line unnumbered = {HW_NONE, HW_NONE, 0};
	if (hw_tally_find(&lister->costs.tally, hw_line_key(&lister->costs, unnumbered), 0))
		add_line(lister, (struct hw_line_evidence){.line = unnumbered}, 0);
}

static void warn_of_missing_lines(struct lister *lister)
{
	const struct hw_calls *calls = &lister->selection->profile->calls;
	const struct hw_tally_row *worst = NULL;
	double lineless_ns = 0;
	hw_vec_each(row, &lister->costs.tally.rows) {
		struct hw_line line = hw_line_of_key(&lister->costs, row->key);
		if (line.line || line.function == HW_NONE || line.function < HW_PSEUDO_COUNT ||
		    calls->functions.at[line.function].line)
			continue;
		lineless_ns += row->self.wall_ns;
		worst = !worst || row->self.wall_ns > worst->self.wall_ns ? row : worst;
	}
	if (!worst || lineless_ns <= lister->costs.tally.wall_ns / 10)
		return;
	uint32_t function = hw_line_of_key(&lister->costs, worst->key).function;
	hw_table_warn(lister->table,
		      "%s of the time is in code with no debug information. Build %s with %s, and "
		      "record again. Without that: %s",
		      hw_percent(lineless_ns, lister->costs.tally.wall_ns).text,
		      hw_module_of(lister->selection->profile, function)->name,
		      way_to_lines(lister->selection->profile),
		      hw_suggest(lister->query, "asm", function, &lister->table->arena));
}

/** Says why the source column is empty, if it is for most of the time. */
static void warn_of_missing_text(struct lister *lister)
{
	const struct hw_tally_row *worst = NULL;
	double textless_ns = 0;
	hw_vec_each(row, &lister->costs.tally.rows) {
		struct hw_line line = hw_line_of_key(&lister->costs, row->key);
		if (!line.line || line.function == HW_NONE || source_of(lister, line)->lines.count)
			continue;
		textless_ns += row->self.wall_ns;
		worst = !worst || row->self.wall_ns > worst->self.wall_ns ? row : worst;
	}
	if (!worst || textless_ns <= lister->costs.tally.wall_ns / 2)
		return;
	struct hw_line line = hw_line_of_key(&lister->costs, worst->key);
	hw_sources_file(&lister->sources, line.function, line.file, HW_WARN_IF_MISSING_TOO);
}

/** A margin or a bound would otherwise promise too much for a line that enters the kernel. */
static void warn_of_kernel_time(struct lister *lister)
{
	const struct hw_sampling *sampling = &lister->sampling;
	if (!hw_profile_number(lister->selection->profile, HW_FACT_SAMPLES_KERNEL) &&
	    sampling->kernel_ns > HW_MAX(sampling->cpu_ns / 20, hw_at_most_ns(*sampling)))
		hw_table_warn(
			lister->table,
			"%s of CPU time in the kernel is on no line, so a line that makes system "
			"calls or touches new memory may cost more than it shows. To place that "
			"time, record as root or with kernel.perf_event_paranoid=1.",
			hw_duration_ns(sampling->kernel_ns).text);
}

static void fill(const struct hw_query *query, struct hw_table *table)
{
	const struct hw_filters *filters = query->selection->filters;
	struct lister lister = {.query = query,
				.selection = query->selection,
				.table = table,
				.sampling = hw_sampling_of(query->selection)};
	hw_line_costs_init(&lister.costs, query);
	hw_sources_init(&lister.sources, query, table);
	table->is_listing = !query->group_by && (filters->functions.count || filters->files.count);
	if (!table->is_listing) {
		add_timed_lines(&lister);
		warn_of_missing_lines(&lister);
		warn_of_missing_text(&lister);
	} else if (filters->functions.count) {
		list_functions(&lister);
	} else {
		list_files(&lister);
	}
	if (table->is_listing)
		warn_of_kernel_time(&lister);
	hw_sources_deinit(&lister.sources);
	hw_line_costs_deinit(&lister.costs);
}

const struct hw_view hw_lines_view = {
	.name = "lines",
	.row_meaning = "a source line: each of --function or --file, or else each that has time",
	.example = "--function solve",
	.columns = HW_COLUMN_LIST(
		HW_COLUMN_FUNCTION, HW_COLUMN_MODULE, HW_COLUMN_FILE, HW_COLUMN_LINE,
		HW_COLUMN_SOURCE, HW_COLUMN_STATUS, HW_COLUMN_WHY, HW_COLUMN_NOTE, HW_COLUMN_WALL,
		HW_COLUMN_WALL_SELF, HW_COLUMN_CPU, HW_COLUMN_CPU_SELF, HW_COLUMN_CPU_KERNEL,
		HW_COLUMN_READY, HW_COLUMN_WAIT, HW_COLUMN_SAMPLES, HW_COLUMN_MARGIN,
		HW_COLUMN_AT_MOST, HW_COLUMN_MOVED_TO, HW_COLUMN_CALLEES, HW_COLUMN_LANGUAGE),
	.text_columns = HW_COLUMN_LIST(HW_COLUMN_WALL_SELF, HW_COLUMN_FILE, HW_COLUMN_LINE,
				       HW_COLUMN_SOURCE, HW_COLUMN_FUNCTION, HW_COLUMN_NOTE),
	.sort = HW_COLUMN_WALL_SELF,
	.tie_breaker = HW_COLUMN_WALL,
	.own_keys = 1U << HW_BY_FUNCTION | 1U << HW_BY_MODULE,
	.fill = fill,
};
