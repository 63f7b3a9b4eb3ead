#include "symbols/pdb/layouts.h"

#include "base/text/strings.h"

enum { MAX_CHAIN = 32 }; ///< Damaged references may form a cycle.

/** What the use of a type says of its size. */
struct room {
	uint32_t size;	  ///< The most that it can take; 0 if that is unknown.
	bool is_multiple; ///< It fills the room, as an array's elements do.
};

struct field {
	const char *name; ///< NULL for a base class.
	uint32_t type;
	uint64_t offset;
};

typedef HW_VEC(struct field) field_list;

void hw_pdb_layouts_deinit(struct hw_pdb_layouts *layouts)
{
	hw_vec_each(type, &layouts->items)
		hw_type_destroy(*type);
	hw_vec_deinit(&layouts->items);
	hw_map_deinit(&layouts->by_use);
	hw_vec_deinit(&layouts->definitions);
	hw_interner_deinit(&layouts->names);
	hw_vec_deinit(&layouts->last_by_name);
}

/** Reads one entry of a list of fields. Returns the list in which that goes on, or 0. */
static uint32_t read_field(struct hw_cursor *c, field_list *ret)
{
	enum { INTRODUCES_VIRTUAL = 4, INTRODUCES_PURE_VIRTUAL = 6 };
	uint16_t kind = hw_pdb_u16(c), method = hw_pdb_u16(c) >> 2 & 7;
	struct field field = {.type = hw_cursor_u32(c)};
	switch (kind) {
	case HW_LF_BCLASS:
	case HW_LF_MEMBER:
		field.offset = hw_pdb_number(c);
		field.name = kind == HW_LF_MEMBER ? hw_pdb_name(c) : NULL;
		if (!c->overrun)
			hw_vec_push(ret, field);
		break;
	case HW_LF_VBCLASS: // Only the running program knows where a virtual base is.
	case HW_LF_IVBCLASS:
		hw_cursor_u32(c);
		hw_pdb_number(c);
		hw_pdb_number(c);
		break;
	case HW_LF_ONEMETHOD:
		if (method == INTRODUCES_VIRTUAL || method == INTRODUCES_PURE_VIRTUAL)
			hw_cursor_u32(c);
		hw_cursor_text(c);
		break;
	case HW_LF_STMEMBER:
	case HW_LF_METHOD:
	case HW_LF_NESTTYPE:
		hw_cursor_text(c);
		break;
	case HW_LF_INDEX:
		return field.type;
	default:
		c->overrun |= kind != HW_LF_VFUNCTAB;
	}
	return 0;
}

static void read_fields(struct hw_type_stream *types, uint32_t list, field_list *ret)
{
	enum { FIRST_PADDING = 0xf0 };
	for (unsigned step = 0; list && step < MAX_CHAIN; step++) {
		struct hw_pdb_record record = hw_type_record(types, list);
		struct hw_cursor *c = &record.fields;
		list = 0;
		while (record.kind == HW_LF_FIELDLIST && !c->overrun && hw_cursor_left(c)) {
			if (*c->pos >= FIRST_PADDING)
				hw_cursor_u8(c);
			else
				list = read_field(c, ret);
		}
	}
}

static uint32_t *last_named(struct hw_pdb_layouts *layouts, const char *name)
{
	uint32_t id = hw_intern(&layouts->names, name);
	hw_vec_extend(&layouts->last_by_name, id + 1, 0xff);
	return &layouts->last_by_name.at[id];
}

static void list_definitions(struct hw_pdb_layouts *layouts)
{
	layouts->has_definitions = true;
	struct hw_pdb_record record;
	for (uint32_t index = HW_PDB_FIRST_TYPE;
	     (record = hw_type_record(layouts->types, index)).kind; index++) {
		struct hw_pdb_class class;
		if (!hw_pdb_read_class(record, &class) || class.is_declaration ||
		    record.kind == HW_LF_ENUM)
			continue;
		uint32_t *last = last_named(layouts, class.unique_name);
		hw_vec_push(&layouts->definitions, (struct hw_class_definition){index, *last});
		*last = (uint32_t)layouts->definitions.count - 1;
	}
}

static bool are_alike(struct hw_type_stream *types, const struct hw_pdb_class *a,
		      const struct hw_pdb_class *b)
{
	HW_AUTO_FREE field_list left = {0}, right = {0};
	read_fields(types, a->fields, &left);
	read_fields(types, b->fields, &right);
	bool is_same = a->size == b->size && left.count == right.count;
	for (size_t i = 0; is_same && i < left.count; i++)
		is_same = left.at[i].offset == right.at[i].offset &&
			  hw_equal(left.at[i].name ? left.at[i].name : "",
				   right.at[i].name ? right.at[i].name : "");
	return is_same;
}

/**
 * Members refer to a class by its name alone, and in C two files may each have their own struct of
 * one name. It stays a declaration unless all the definitions that fit the room agree.
 */
static void find_definition(struct hw_pdb_layouts *layouts, struct room room,
			    struct hw_pdb_class *class)
{
	if (!layouts->has_definitions)
		list_definitions(layouts);
	struct hw_pdb_class found = *class, other;
	for (uint32_t id = *last_named(layouts, class->unique_name); id != HW_NONE;
	     id = layouts->definitions.at[id].namesake) {
		uint32_t index = layouts->definitions.at[id].index;
		if (!hw_pdb_read_class(hw_type_record(layouts->types, index), &other) ||
		    (room.size && other.size > room.size) ||
		    (room.is_multiple && other.size && room.size % other.size))
			continue;
		if (!found.is_declaration && !are_alike(layouts->types, &found, &other))
			return;
		found = other;
	}
	*class = found;
}

static void set_size(struct hw_type *type, enum hw_type_kind kind, uint64_t size)
{
	type->kind = kind;
	type->size = size;
	type->has_size = size != 0;
}

static void read_class(struct hw_pdb_layouts *layouts, struct hw_pdb_class class, struct room room,
		       struct hw_type *type)
{
	if (class.is_declaration)
		find_definition(layouts, room, &class);
	set_size(type, class.is_declaration ? HW_TYPE_DECLARED : HW_TYPE_CLASS, class.size);
	type->known = hw_know_type(class.name);
	type->offset = class.fields;
}

// NOLINTBEGIN(misc-no-recursion): `depth` bounds it.
static struct hw_type *type_of(struct hw_pdb_layouts *layouts, uint32_t index, struct room room,
			       unsigned depth);

static void read_array(struct hw_pdb_layouts *layouts, struct hw_cursor fields, unsigned depth,
		       struct hw_type *type)
{
	uint32_t element = hw_cursor_u32(&fields);
	hw_cursor_u32(&fields);
	uint64_t size = hw_pdb_number(&fields);
	struct room room = {size > UINT32_MAX ? 0 : (uint32_t)size, .is_multiple = true};
	type->element = type_of(layouts, element, room, depth + 1);
	uint64_t count = type->element->size ? size / type->element->size : 0;
	hw_vec_push(&type->dimensions, (struct hw_dimension){.count = count});
	set_size(type, HW_TYPE_ARRAY, size);
}

static struct hw_type *type_of(struct hw_pdb_layouts *layouts, uint32_t index, struct room room,
			       unsigned depth)
{
	struct hw_pdb_record record = hw_type_record(layouts->types, index);
	struct hw_pdb_class class;
	bool is_class = hw_pdb_read_class(record, &class);
	if (depth < MAX_CHAIN && record.kind == HW_LF_MODIFIER)
		return type_of(layouts, hw_cursor_u32(&record.fields), room, depth + 1);
	if (depth < MAX_CHAIN && is_class && record.kind == HW_LF_ENUM)
		return type_of(layouts, class.fields, room, depth + 1);
	uint32_t use = is_class && class.is_declaration ? room.size << 1 | room.is_multiple : 0;
	uint32_t id = hw_map_number(&layouts->by_use, hw_pair(index, use));
	if (id < layouts->items.count)
		return layouts->items.at[id];
	struct hw_type *type = hw_new(struct hw_type);
	hw_vec_push(&layouts->items, type);
	if (index < HW_PDB_FIRST_TYPE)
		set_size(type, HW_TYPE_SCALAR, hw_builtin_type(index).size);
	else if (record.kind == HW_LF_POINTER) // Its size is among its attributes.
		set_size(type, HW_TYPE_SCALAR, hw_cursor_u64(&record.fields) >> 45 & 0x3f);
	else if (record.kind == HW_LF_ARRAY && depth < MAX_CHAIN)
		read_array(layouts, record.fields, depth, type);
	else if (is_class && record.kind != HW_LF_ENUM)
		read_class(layouts, class, room, type);
	return type;
}
// NOLINTEND(misc-no-recursion)

struct hw_type *hw_pdb_layout(struct hw_pdb_layouts *layouts, uint32_t index)
{
	return type_of(layouts, index, (struct room){0}, 0);
}

/** MSVC's `std::tuple` holds its first element, and derives from a tuple of the rest. */
static void open_tuple(struct hw_pdb_layouts *layouts, struct hw_type *tuple, field_list *fields)
{
	tuple->known.role = HW_TYPE_PLAIN;
	uint64_t offset = 0;
	for (unsigned n = 0; n < MAX_CHAIN && fields->count == 2; n++) {
		struct field rest = fields->at[0], first = fields->at[1];
		hw_vec_push(&tuple->members,
			    (struct hw_member){hw_arena_format(&layouts->names.arena, "%u", n),
					       offset + first.offset,
					       hw_pdb_layout(layouts, first.type)});
		offset += rest.offset;
		fields->count = 0;
		read_fields(layouts->types, (uint32_t)hw_pdb_layout(layouts, rest.type)->offset,
			    fields);
	}
}

static void open_type(void *reader, struct hw_type *type)
{
	struct hw_pdb_layouts *layouts = reader;
	if (type->is_open || type->kind != HW_TYPE_CLASS)
		return;
	type->is_open = true;
	HW_AUTO_FREE field_list fields = {0};
	read_fields(layouts->types, (uint32_t)type->offset, &fields);
	if (type->known.role == HW_TYPE_WRAPPER && fields.count == 2 && fields.at[1].name &&
	    hw_equal(fields.at[1].name, "_Myfirst")) {
		open_tuple(layouts, type, &fields);
		return;
	}
	hw_vec_each(field, &fields) {
		if (hw_type_record(layouts->types, field->type).kind == HW_LF_BITFIELD)
			continue;
		// The members of an anonymous union are listed among the rest, and overlap them.
		struct room room = {(uint32_t)HW_MIN(type->size - field->offset, UINT32_MAX >> 1),
				    .is_multiple = false};
		hw_vec_push(&type->members,
			    (struct hw_member){field->name && *field->name ? field->name : NULL,
					       field->offset,
					       type_of(layouts, field->type, room, 0)});
	}
}

struct hw_type_opener hw_pdb_type_opener(struct hw_pdb_layouts *layouts)
{
	return (struct hw_type_opener){open_type, layouts};
}
