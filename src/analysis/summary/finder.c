#include "analysis/summary/finder.h"

#include "analysis/table/suggest.h"
#include "base/text/names.h"
#include "base/text/phrases.h"
#include "base/text/strings.h"

enum { LONGEST = 48 };

const char *hw_brief_name(struct hw_finder *finder, const char *name)
{
	if (strlen(name) <= LONGEST || finder->selection->filters->full_names)
		return name;
	HW_AUTO_FREE hw_buffer brief = {0};
	hw_add_brief_name(&brief, name, LONGEST);
	return hw_arena_strdup(&finder->summary->arena, hw_buffer_text(&brief));
}

/** Its name, with what tells it from other costly functions that are defined in the same place. */
static const char *distinct_name(struct hw_finder *finder, uint32_t id)
{
	const struct hw_function *all = finder->profile->calls.functions.at;
	HW_AUTO_FREE hw_ids functions = {0};
	hw_vec_push(&functions, id);
	hw_vec_each(row, &finder->summary->functions.rows)
		if (row->total.wall_ns >= finder->wall_ns / 100 &&
		    all[row->key].line == all[id].line &&
		    hw_equal(hw_base_name(all[row->key].file), hw_base_name(all[id].file)))
			hw_vec_push(&functions, row->key);
	HW_AUTO_FREE hw_listed_names names =
		hw_list_functions(finder->selection, &functions, LONGEST, &finder->summary->arena);
	return names.count ? names.at[0].shown : "";
}

static const char *place(struct hw_finder *finder, uint32_t function, const char *file,
			 uint32_t line)
{
	const char *name = distinct_name(finder, function);
	if (!*file || !line)
		return name;
	return hw_arena_format(&finder->summary->arena, "%s (%s:%u)", name, hw_base_name(file),
			       line);
}

struct hw_finding *hw_add_finding(struct hw_finder *finder, const char *kind, uint32_t function,
				  double ns, struct hw_evidence evidence, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	HW_AUTO_FREE char *text = hw_vformat(format, args);
	va_end(args);
	struct hw_summary *summary = finder->summary;
	hw_vec_push(
		&summary->findings,
		(struct hw_finding){
			.kind = kind,
			.name = function == HW_NONE ? kind : finder->selection->names[function],
			.text = hw_arena_strdup(&summary->arena, text),
			.command = hw_evidence_command(summary->query, &evidence, &summary->arena),
			.evidence = evidence,
			.ns = ns,
			.function = function,
			.subject = HW_NONE,
			.holder = HW_NONE});
	return hw_vec_last(&summary->findings);
}

const char *hw_finder_definition(struct hw_finder *finder, uint32_t id)
{
	const struct hw_function *function = &finder->profile->calls.functions.at[id];
	return place(finder, id, function->file, function->line);
}

const char *hw_finder_place_of(struct hw_finder *finder, uint32_t node)
{
	const struct hw_node *at = &finder->profile->calls.nodes.at[node];
	return place(finder, hw_selection_function(finder->selection, node),
		     hw_profile_text(finder->profile, at->file), at->line);
}
