#include "symbols/dwarf/scopes.h"

#include "symbols/dwarf/ranges.h"

enum { MAX_PADDING = 16 };

/** What is open at one depth of the walk. */
struct level {
	uint32_t scope, container;
};

static bool is_container(uint32_t tag)
{
	return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_structure_type ||
	       tag == DW_TAG_class_type || tag == DW_TAG_union_type ||
	       tag == DW_TAG_enumeration_type || tag == DW_TAG_subprogram;
}

/** Returns the scope that the entry's children are in. */
static uint32_t add_scope(struct hw_code_scopes *scopes, const struct hw_die *die,
			  const hw_address_ranges *code, uint32_t caller)
{
	uint32_t id = (uint32_t)scopes->items.count, first_range = (uint32_t)scopes->ranges.count;
	hw_die_ranges(die, code, id, &scopes->ranges);
	bool is_inlined = caller != HW_NONE;
	// An inlined call with no code of its own may still have calls with code inlined into it.
	if (first_range == scopes->ranges.count && !(is_inlined && die->has_children))
		return HW_NONE;
	struct hw_code_scope scope = {
		.offset = die->offset,
		.caller = caller,
		.outermost = is_inlined ? scopes->items.at[caller].outermost : id,
		.call_file = (uint32_t)hw_die_number(die, HW_AT_CALL_FILE),
		.call_line = (uint32_t)hw_die_number(die, HW_AT_CALL_LINE),
		.first_range = first_range,
		.inlined = HW_NONE,
		.function = HW_NONE,
	};
	hw_vec_push(&scopes->items, scope);
	scopes->items.at[scope.outermost].end_range = (uint32_t)scopes->ranges.count;
	for (size_t i = first_range; !is_inlined && i < scopes->ranges.count; i++)
		hw_vec_push(&scopes->functions, scopes->ranges.at[i]);
	return id;
}

static bool walk_unit(struct hw_code_scopes *scopes, struct hw_unit *unit,
		      const hw_address_ranges *code)
{
	HW_AUTO_VEC(struct level) levels = {0};
	hw_vec_push(&levels, (struct level){HW_NONE, HW_NONE});
	struct hw_die_walk walk;
	hw_die_walk_init(&walk, unit, unit->root.offset);
	while (hw_die_walk_next(&walk)) {
		const struct hw_die *die = &walk.die;
		for (; levels.count > walk.depth; levels.count--) {
			uint32_t closed = hw_vec_last(&levels)->container;
			if (closed != hw_vec_last(&levels)[-1].container)
				scopes->containers.at[closed].end = die->offset;
		}
		scopes->has_types |= hw_die_has(die, HW_AT_TYPE);
		struct level level = *hw_vec_last(&levels);
		if (die->tag == DW_TAG_subprogram)
			level.scope = add_scope(scopes, die, code, HW_NONE);
		else if (die->tag == DW_TAG_inlined_subroutine && level.scope != HW_NONE)
			level.scope = add_scope(scopes, die, code, level.scope);
		if (!die->has_children)
			continue;
		if (is_container(die->tag)) {
			hw_vec_push(&scopes->containers,
				    (struct hw_container){die->offset, unit->end, level.container});
			level.container = (uint32_t)scopes->containers.count - 1;
		}
		hw_vec_push(&levels, level);
	}
	return !walk.damaged && hw_cursor_left(&walk.cursor) <= MAX_PADDING;
}

struct hw_code_scopes *hw_unit_scopes(struct hw_unit *unit, const hw_address_ranges *code)
{
	if (unit->scopes)
		return unit->scopes;
	struct hw_code_scopes *scopes = unit->scopes = hw_new(struct hw_code_scopes);
	if (!walk_unit(scopes, unit, code)) {
		// Damage is noticed only some way past its start, so trust nothing.
		unit->file->damaged = true;
		scopes->functions.count = scopes->containers.count = 0;
	}
	hw_ranges_sort(&scopes->functions);
	return scopes;
}

void hw_code_scopes_destroy(struct hw_code_scopes *scopes)
{
	if (!scopes)
		return;
	hw_vec_deinit(&scopes->items);
	hw_vec_deinit(&scopes->ranges);
	hw_vec_deinit(&scopes->functions);
	hw_vec_each(calls, &scopes->inlined)
		hw_vec_deinit(calls);
	hw_vec_deinit(&scopes->inlined);
	hw_vec_deinit(&scopes->containers);
	free(scopes);
}

static const hw_address_ranges *calls_inlined_into(struct hw_code_scopes *scopes, uint32_t id)
{
	struct hw_code_scope *function = &scopes->items.at[id];
	if (function->inlined == HW_NONE) {
		hw_address_ranges calls = {0};
		for (size_t i = function->first_range; i < function->end_range; i++) {
			const struct hw_address_range *range = &scopes->ranges.at[i];
			if (range->id != id && scopes->items.at[range->id].outermost == id)
				hw_vec_push(&calls, *range);
		}
		hw_ranges_sort(&calls);
		function->inlined = (uint32_t)scopes->inlined.count;
		hw_vec_push(&scopes->inlined, calls);
	}
	return &scopes->inlined.at[function->inlined];
}

uint32_t hw_code_scopes_find(struct hw_code_scopes *scopes, uint64_t elf_addr)
{
	const struct hw_address_range *function = hw_ranges_find(&scopes->functions, elf_addr);
	if (!function)
		return HW_NONE;
	// Not a descent, as gcc lets a callee's ranges stray outside its caller's.
	const hw_address_ranges *calls = calls_inlined_into(scopes, function->id);
	uint32_t innermost = function->id;
	for (size_t i = hw_vec_rank(calls, start, elf_addr);
	     i-- > 0 && calls->at[i].reach > elf_addr;)
		if (elf_addr < calls->at[i].end)
			innermost = HW_MAX(innermost, calls->at[i].id);
	return innermost;
}

bool hw_die_container(const struct hw_die *die, const hw_address_ranges *code, struct hw_die *ret)
{
	const struct hw_code_scopes *scopes = hw_unit_scopes(die->unit, code);
	size_t rank = hw_vec_rank(&scopes->containers, offset, die->offset - 1);
	uint32_t id = rank ? (uint32_t)rank - 1 : HW_NONE;
	while (id != HW_NONE && scopes->containers.at[id].end <= die->offset)
		id = scopes->containers.at[id].parent;
	return id != HW_NONE && hw_die_at(die->unit, scopes->containers.at[id].offset, ret);
}
