#include "analysis/table/suggest.h"

#include "base/text/phrases.h"
#include "base/text/strings.h"

char *hw_function_selector(const struct hw_selection *selection, uint32_t id)
{
	const struct hw_calls *calls = &selection->profile->calls;
	const struct hw_function *function = &calls->functions.at[id];
	const char *name = selection->names[id];
	for (uint32_t other = 0; other < calls->functions.count; other++) {
		if (selection->shown_as[other] == id || !hw_equal(selection->names[other], name))
			continue;
		if (!hw_equal(calls->functions.at[other].full_name, function->full_name))
			return hw_strdup(function->full_name);
		return hw_format("%s:%s",
				 *function->file ? hw_base_name(function->file)
						 : calls->modules.at[function->module].name,
				 name);
	}
	return hw_strdup(name);
}

const char *hw_suggest(const struct hw_query *query, const char *view_and_options,
		       uint32_t function, struct hw_arena *arena)
{
	HW_AUTO_FREE hw_buffer text = {0};
	hw_buffer_printf(&text, "hotwait report %s", view_and_options);
	if (function != HW_NONE) {
		HW_AUTO_FREE char *name = hw_function_selector(query->selection, function);
		hw_buffer_add_text(&text, " --function ");
		hw_buffer_add_shell_word(&text, name);
	} else {
		hw_vec_each(name, &query->selection->filters->functions) {
			hw_buffer_add_text(&text, " --function ");
			hw_buffer_add_shell_word(&text, *name);
		}
	}
	hw_buffer_add_text(&text, query->repeated_arguments);
	return hw_arena_strdup(arena, hw_buffer_text(&text));
}
