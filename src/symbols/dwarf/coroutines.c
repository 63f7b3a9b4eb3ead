#include "symbols/dwarf/coroutines.h"

#include "base/text/strings.h"
#include "symbols/dwarf/scopes.h"

#define FRAME_SUFFIX ".Frame"

/** A part takes a pointer to the type `SYMBOL.Frame`. Returns that name; NULL if it is no part. */
static const char *frame_type_of(const struct hw_declaration *function)
{
	if (function->linkage_name || !hw_die_has(&function->first, HW_AT_ARTIFICIAL))
		return NULL;
	struct hw_die_walk walk;
	hw_die_walk_init(&walk, function->first.unit, function->first.offset);
	while (hw_die_walk_next(&walk)) {
		if (walk.depth != 1 || walk.die.tag != DW_TAG_formal_parameter)
			continue;
		struct hw_die type;
		bool has_type = hw_die_follow(&walk.die, HW_AT_TYPE, &type) &&
				hw_die_follow(&type, HW_AT_TYPE, &type);
		const char *name = has_type ? hw_die_text(&type, HW_AT_NAME) : NULL;
		return name && hw_ends_with(name, FRAME_SUFFIX) ? name : NULL;
	}
	return NULL;
}

static uint64_t container_of(const struct hw_declaration *function, const hw_address_ranges *code)
{
	struct hw_die container;
	return hw_die_container(&function->first, code, &container) ? container.offset : 0;
}

static bool is_coroutine_of(const struct hw_declaration *candidate,
			    const struct hw_declaration *part, const char *frame_type,
			    const hw_address_ranges *code)
{
	if (candidate->linkage_name)
		return hw_starts_with(frame_type, candidate->linkage_name) &&
		       hw_equal(frame_type + strlen(candidate->linkage_name), FRAME_SUFFIX);
	// Static functions and lambdas have no linkage name.
	return candidate->name && hw_equal(candidate->name, part->name) &&
	       container_of(candidate, code) == container_of(part, code) &&
	       !frame_type_of(candidate);
}

void hw_declaration_find_coroutine(struct hw_declaration *function, const hw_address_ranges *code)
{
	const char *frame_type = function->name ? frame_type_of(function) : NULL;
	if (!frame_type)
		return;
	struct hw_unit *unit = function->first.unit;
	const struct hw_code_scopes *scopes = hw_unit_scopes(unit, code);
	// A coroutine's entry follows those of its parts, so this finds the right overload, and
	// soon.
	size_t count = scopes->containers.count,
	       next = hw_vec_rank(&scopes->containers, offset, function->first.offset);
	for (size_t i = 0; i < count; i++) {
		struct hw_die die;
		if (!hw_die_at(unit, scopes->containers.at[(next + i) % count].offset, &die) ||
		    die.tag != DW_TAG_subprogram)
			continue;
		struct hw_declaration candidate;
		hw_declaration_read(&die, &candidate);
		if (is_coroutine_of(&candidate, function, frame_type, code)) {
			*function = candidate;
			return;
		}
	}
}
