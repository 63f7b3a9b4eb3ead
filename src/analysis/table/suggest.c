#include "analysis/table/suggest.h"

#include "base/text/phrases.h"
#include "base/text/strings.h"

static bool is_called(const struct hw_selection *selection, uint32_t id, const char *name)
{
	const struct hw_function *function = &selection->profile->calls.functions.at[id];
	return hw_equal(selection->names[id], name) || hw_equal(function->name, name) ||
	       hw_equal(function->full_name, name);
}

/** Whether `place:name`, or with a NULL place the name alone, is one of those functions'. */
static bool picks_any(const struct hw_selection *selection, const hw_ids *functions,
		      const char *place, const char *name)
{
	bool any = false;
	hw_vec_each(id, functions) {
		if (!is_called(selection, *id, name))
			continue;
		HW_AUTO_FREE hw_texts places = {0};
		hw_function_places(&selection->profile->calls, *id, &places);
		hw_vec_each(own, &places)
			any |= !place || hw_equal(*own, place);
	}
	return any;
}

char *hw_function_selector(const struct hw_selection *selection, uint32_t id)
{
	const struct hw_calls *calls = &selection->profile->calls;
	const char *name = selection->names[id], *full_name = calls->functions.at[id].full_name;
	HW_AUTO_FREE hw_ids others = {0};
	for (uint32_t other = 0; other < calls->functions.count; other++)
		if (selection->shown_as[other] != id && is_called(selection, other, name))
			hw_vec_push(&others, other);
	if (!others.count)
		return hw_strdup(name);
	// The full name would pick only one of the templates that share the row.
	full_name = hw_equal(name, calls->functions.at[id].name) ? full_name : name;
	if (!picks_any(selection, &others, NULL, full_name))
		return hw_strdup(full_name);
	HW_AUTO_FREE hw_texts places = {0};
	hw_function_places(calls, id, &places);
	const char *const names[] = {name, full_name};
	hw_vec_each(place, &places)
		for (size_t i = 0; i < HW_COUNT(names); i++)
			if (!strchr(*place, ':') &&
			    !picks_any(selection, &others, *place, names[i]))
				return hw_format("%s:%s", *place, names[i]);
	return hw_strdup(name);
}

void hw_name_apart(const struct hw_selection *selection, const hw_ids *functions,
		   struct hw_arena *arena, hw_texts *ret)
{
	hw_cleanup(hw_interner_deinit) struct hw_interner names = {0};
	hw_cleanup(hw_map_deinit) struct hw_map first_by_name = {0};
	HW_AUTO_FREE bool *is_shared = hw_new_array(bool, functions->count);
	hw_vec_each(id, functions) {
		uint32_t name = hw_intern(&names, selection->names[*id]);
		uint32_t *first = hw_map_at(&first_by_name, name);
		*first = *first == HW_NONE ? *id : *first;
		is_shared[name] |= *first != *id;
	}
	hw_vec_each(id, functions) {
		const char *name = selection->names[*id];
		// To a user, our wrapper is the function that the program called.
		if (is_shared[hw_intern(&names, name)] &&
		    !selection->profile->calls.functions.at[*id].is_ours) {
			HW_AUTO_FREE char *selector = hw_function_selector(selection, *id);
			name = hw_arena_strdup(arena, selector);
		}
		hw_vec_push(ret, name);
	}
}

hw_listed_names hw_list_functions(const struct hw_selection *selection, const hw_ids *functions,
				  size_t width, struct hw_arena *arena)
{
	HW_AUTO_FREE hw_texts whole = {0};
	hw_name_apart(selection, functions, arena, &whole);
	hw_listed_names names = {0};
	hw_vec_each(name, &whole)
		hw_vec_push(&names,
			    (struct hw_listed_name){*name, .width = selection->filters->full_names
									    ? SIZE_MAX
									    : width});
	hw_shorten_names(&names, false, arena);
	return names;
}

void hw_add_function_options(hw_buffer *to, const struct hw_filters *filters)
{
	hw_vec_each(name, &filters->functions) {
		hw_buffer_add_text(to, " --function ");
		hw_buffer_add_typed_word(to, *name);
	}
}

const char *hw_suggest(const struct hw_query *query, const char *view_and_options,
		       uint32_t function, struct hw_arena *arena)
{
	HW_AUTO_FREE hw_buffer text = {0};
	hw_buffer_printf(&text, "hotwait report %s", view_and_options);
	if (function != HW_NONE) {
		HW_AUTO_FREE char *name = hw_function_selector(query->selection, function);
		hw_buffer_add_text(&text, " --function ");
		hw_buffer_add_typed_word(&text, name);
	} else {
		hw_add_function_options(&text, query->selection->filters);
	}
	hw_buffer_add_text(&text, query->repeated_arguments);
	return hw_arena_strdup(arena, hw_buffer_text(&text));
}

const char *hw_region_selector(const struct hw_profile *profile, const struct hw_region *region,
			       struct hw_arena *arena)
{
	hw_vec_each(other, &profile->annotations.regions)
		if (other != region && region->line && hw_equal(other->name, region->name))
			return hw_arena_format(arena, "%s:%u", region->name, region->line);
	return region->name;
}
