#include "symbols/variables/types.h"

#include "base/text/strings.h"

enum { MAX_CHAIN = 32 }; ///< Damaged references may form a cycle.

void hw_types_deinit(struct hw_types *types)
{
	hw_vec_each(type, &types->items)
		hw_type_destroy(*type);
	hw_vec_deinit(&types->items);
	hw_map_deinit(&types->by_entry);
}

/** False for a value that is absent, or computed at run time. */
static bool read_constant(const struct hw_die *die, enum hw_attribute attribute, uint64_t *ret)
{
	if (!hw_die_has(die, attribute))
		return false;
	switch (die->values[attribute].form) {
	case DW_FORM_data1:
	case DW_FORM_data2:
	case DW_FORM_data4:
	case DW_FORM_data8:
	case DW_FORM_udata:
	case DW_FORM_sdata:
	case DW_FORM_implicit_const:
		*ret = die->values[attribute].number;
		return true;
	default:
		return false;
	}
}

static bool is_alias_tag(uint32_t tag)
{
	return tag == DW_TAG_typedef || tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
	       tag == DW_TAG_restrict_type || tag == DW_TAG_atomic_type;
}

/** Moves past typedefs, qualifiers and stand-ins for type units, and notes a lock among them. */
static bool skip_aliases(struct hw_types *types, struct hw_die *die, bool *is_lock)
{
	for (unsigned step = 0; step < MAX_CHAIN; step++) {
		bool stands_in = hw_die_has(die, HW_AT_SIGNATURE);
		if (!stands_in && !is_alias_tag(die->tag))
			return true;
		const char *name = hw_die_text(die, HW_AT_NAME);
		*is_lock |= die->tag == DW_TAG_atomic_type ||
			    (name && hw_know_type(name).role == HW_TYPE_LOCK);
		if (!hw_debug_info_follow(types->catalog->info, die,
					  stands_in ? HW_AT_SIGNATURE : HW_AT_TYPE, die))
			break;
	}
	return false;
}

static void read_class(struct hw_types *types, const struct hw_die *die, struct hw_type *type)
{
	type->kind = hw_die_has(die, HW_AT_DECLARATION) ? HW_TYPE_DECLARED : HW_TYPE_CLASS;
	type->unit = die->unit;
	type->offset = die->offset;
	type->has_size = read_constant(die, HW_AT_BYTE_SIZE, &type->size);
	struct hw_declaration declaration;
	hw_declaration_read(die, &declaration);
	HW_AUTO_FREE hw_buffer name = {0};
	hw_add_qualified_name(&name, &declaration, types->catalog->code);
	type->known = hw_know_type(hw_buffer_text(&name));
	if (!type->has_size && type->known.size) {
		type->size = type->known.size;
		type->has_size = true;
	}
}

static void read_dimensions(const struct hw_die *array, struct hw_type *type)
{
	struct hw_die_walk walk;
	hw_die_walk_init(&walk, array->unit, array->offset);
	while (hw_die_walk_next(&walk) && type->dimensions.count < MAX_CHAIN) {
		if (walk.die.tag != DW_TAG_subrange_type)
			continue;
		uint64_t count = 0, first = type->is_fortran, last;
		read_constant(&walk.die, HW_AT_LOWER_BOUND, &first);
		if (!read_constant(&walk.die, HW_AT_COUNT, &count) &&
		    read_constant(&walk.die, HW_AT_UPPER_BOUND, &last))
			count = last - first + 1;
		hw_vec_push(&type->dimensions, (struct hw_dimension){count, (int64_t)first});
	}
}

static void measure_array(struct hw_type *type)
{
	type->size = type->element->size;
	type->has_size = type->element->has_size;
	hw_vec_each(dimension, &type->dimensions)
		if (!dimension->count ||
		    __builtin_mul_overflow(type->size, dimension->count, &type->size))
			type->has_size = false;
}

static void read_scalar(const struct hw_die *die, struct hw_type *type)
{
	type->kind = HW_TYPE_SCALAR;
	type->has_size = true;
	if (!read_constant(die, HW_AT_BYTE_SIZE, &type->size))
		type->size = die->unit->format.address_size;
}

// NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it.
static struct hw_type *type_of(struct hw_types *types, const struct hw_die *owner, unsigned depth)
{
	struct hw_die die;
	if (depth > MAX_CHAIN ||
	    !hw_debug_info_follow(types->catalog->info, owner, HW_AT_TYPE, &die))
		return &types->unknown;
	uint32_t id = hw_map_number(&types->by_entry,
				    (uintptr_t)hw_unit_cursor(die.unit, die.offset).pos);
	if (id < types->items.count)
		return types->items.at[id];
	struct hw_type *type = hw_new(struct hw_type);
	hw_vec_push(&types->items, type);
	bool is_lock = false;
	if (skip_aliases(types, &die, &is_lock)) {
		type->is_fortran = hw_is_fortran(hw_die_number(&die.unit->root, HW_AT_LANGUAGE));
		if (hw_is_class_tag(die.tag)) {
			read_class(types, &die, type);
		} else if (die.tag == DW_TAG_array_type) {
			type->element = type_of(types, &die, depth + 1);
			read_dimensions(&die, type);
			measure_array(type);
			type->kind = type->dimensions.count ? HW_TYPE_ARRAY : HW_TYPE_UNKNOWN;
		} else {
			read_scalar(&die, type);
		}
	}
	if (is_lock)
		type->known.role = HW_TYPE_LOCK;
	return type;
}

struct hw_type *hw_types_of_variable(struct hw_types *types, const struct hw_die *variable)
{
	struct hw_die die = *variable;
	for (unsigned step = 0; step < MAX_CHAIN && !hw_die_has(&die, HW_AT_TYPE); step++)
		if (!hw_die_follow(&die, HW_AT_ORIGIN, &die))
			return &types->unknown;
	return type_of(types, &die, 0);
}

/** False for what has no fixed bytes of its own: a static, a bit field or a virtual base. */
static bool read_member_offset(const struct hw_die *member, uint64_t *ret)
{
	*ret = 0;
	if (hw_die_has(member, HW_AT_DECLARATION) || hw_die_has(member, HW_AT_BIT_SIZE))
		return false;
	if (!hw_die_has(member, HW_AT_MEMBER_LOCATION) ||
	    read_constant(member, HW_AT_MEMBER_LOCATION, ret))
		return true;
	struct hw_cursor c = hw_dwarf_block(&member->values[HW_AT_MEMBER_LOCATION]);
	bool adds = hw_cursor_u8(&c) == DW_OP_plus_uconst; // As DWARF 2 has it.
	*ret = hw_cursor_varint(&c);
	return adds && !c.overrun;
}

/** A template's argument loses the typedef that names glibc's unions, such as pthread_mutex_t. */
static bool is_glibc_lock(const struct hw_type *type)
{
	unsigned found = 0;
	hw_vec_each(member, &type->members)
		found += !member->offset && member->name &&
			 (hw_equal(member->name, "__size") || hw_equal(member->name, "__align"));
	return found == 2;
}

static void read_members(struct hw_types *types, struct hw_type *type)
{
	uint32_t depth = 1; // Of the entries that are this type's own. Rust's enums nest theirs.
	struct hw_die_walk walk;
	hw_die_walk_init(&walk, type->unit, type->offset);
	while (hw_die_walk_next(&walk)) {
		const struct hw_die *die = &walk.die;
		if (walk.depth > depth)
			continue;
		depth = walk.depth +
			(die->tag == DW_TAG_variant_part || die->tag == DW_TAG_variant);
		uint64_t offset;
		if ((die->tag != DW_TAG_member && die->tag != DW_TAG_inheritance) ||
		    !read_member_offset(die, &offset))
			continue;
		struct hw_declaration member;
		hw_declaration_read(die, &member);
		hw_vec_push(&type->members,
			    (struct hw_member){member.name, offset, type_of(types, die, 0)});
	}
	if (is_glibc_lock(type))
		type->known.role = HW_TYPE_LOCK;
}

static void find_definition(struct hw_types *types, struct hw_type *type)
{
	struct hw_die declared, defined;
	if (!type->was_searched && hw_die_at(type->unit, type->offset, &declared) &&
	    hw_catalog_class(types->catalog, &declared, &defined))
		read_class(types, &defined, type);
	type->was_searched = true;
}

// NOLINTNEXTLINE(misc-no-recursion): `is_open` ends a cycle.
void hw_types_open(struct hw_types *types, struct hw_type *type)
{
	if (type->is_open || (type->known.role == HW_TYPE_LOCK && type->has_size))
		return;
	if (type->kind == HW_TYPE_DECLARED)
		find_definition(types, type);
	if (type->kind == HW_TYPE_CLASS) {
		type->is_open = true;
		read_members(types, type);
	} else if (type->kind == HW_TYPE_ARRAY && !type->has_size) {
		type->is_open = true;
		hw_types_open(types, type->element);
		measure_array(type);
		type->is_open = false;
	}
}
