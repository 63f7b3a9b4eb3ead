#include "analysis/summary/evidence.h"

#include "analysis/table/suggest.h"
#include "base/text/phrases.h"

static void add_option(hw_buffer *to, const char *name, const char *value)
{
	if (!value)
		return;
	hw_buffer_printf(to, " --%s ", name);
	hw_buffer_add_typed_word(to, value);
}

const char *hw_evidence_command(const struct hw_query *query, const struct hw_evidence *evidence,
				struct hw_arena *arena)
{
	HW_AUTO_FREE hw_buffer words = {0};
	hw_buffer_add_text(&words, evidence->view);
	add_option(&words, "group-by", evidence->group_by);
	add_option(&words, "sort", evidence->sort);
	if (evidence->instance)
		hw_buffer_printf(&words, " --instance %u", evidence->instance);
	add_option(&words, "region", evidence->region);
	add_option(&words, "lock", evidence->lock);
	add_option(&words, "rank", evidence->rank);
	hw_buffer_printf(&words, "%s%s%s", evidence->alone ? " --working 1" : "",
			 evidence->serial ? " --serial" : "", evidence->stacks ? " --stacks" : "");
	if (!evidence->function)
		return hw_suggest(query, hw_buffer_text(&words), HW_NONE, arena);
	add_option(&words, "function", evidence->function);
	return hw_arena_format(arena, "hotwait report %s%s", hw_buffer_text(&words),
			       query->repeated_arguments);
}

static void narrow(hw_texts *names, const char **only)
{
	if (*only)
		*names = (hw_texts){only, 1, 0};
}

struct hw_filters hw_evidence_filters(const struct hw_query *query, struct hw_evidence *evidence)
{
	struct hw_filters filters = *query->selection->filters;
	narrow(&filters.functions, &evidence->function);
	narrow(&filters.locks, &evidence->lock);
	narrow(&filters.regions, &evidence->region);
	narrow(&filters.ranks, &evidence->rank);
	filters.instance = evidence->instance ? evidence->instance : filters.instance;
	filters.only_serial |= evidence->serial;
	if (evidence->alone) {
		filters.by_working = true;
		filters.working = filters.working_up_to = 1;
	}
	return filters;
}
