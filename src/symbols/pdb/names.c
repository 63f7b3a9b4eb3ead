#include "symbols/pdb/names.h"

enum { MAX_STEPS = 256 }; ///< For one name. Damaged references may form a cycle.
enum { IS_CONST = 1, IS_VOLATILE = 2 };

struct writer {
	hw_buffer *out;
	struct hw_type_stream *types;
	unsigned steps;
};

// NOLINTBEGIN(misc-no-recursion): MAX_STEPS bounds it.
static void write_type(struct writer *w, uint32_t index);

/** Whether `this` points to a constant. */
static bool is_const_method(struct hw_type_stream *types, uint32_t this_type)
{
	struct hw_pdb_record pointer = hw_type_record(types, this_type);
	struct hw_pdb_record target = hw_type_record(types, hw_cursor_u32(&pointer.fields));
	hw_cursor_u32(&target.fields);
	return pointer.kind == HW_LF_POINTER && target.kind == HW_LF_MODIFIER &&
	       hw_pdb_u16(&target.fields) & IS_CONST;
}

static void write_parameters(struct writer *w, struct hw_pdb_record function)
{
	bool is_method = function.kind == HW_LF_MFUNCTION;
	if (!is_method && function.kind != HW_LF_PROCEDURE)
		return;
	hw_cursor_take(&function.fields, is_method ? 8 : 4); // What it returns, and its class.
	uint32_t this_type = is_method ? hw_cursor_u32(&function.fields) : 0;
	hw_cursor_u32(&function.fields);
	struct hw_pdb_record list = hw_type_record(w->types, hw_cursor_u32(&function.fields));
	uint32_t count = list.kind == HW_LF_ARGLIST ? hw_cursor_u32(&list.fields) : 0;
	hw_buffer_add_text(w->out, "(");
	for (uint32_t i = 0; i < count && !list.fields.overrun && w->steps < MAX_STEPS; i++) {
		hw_buffer_add_text(w->out, i ? ", " : "");
		write_type(w, hw_cursor_u32(&list.fields));
	}
	hw_buffer_add_text(w->out, is_const_method(w->types, this_type) ? ") const" : ")");
}

static void write_pointer(struct writer *w, struct hw_cursor fields)
{
	enum { REFERENCE = 1, DATA_MEMBER, METHOD, RVALUE_REFERENCE };
	uint32_t target = hw_cursor_u32(&fields), mode = hw_cursor_u32(&fields) >> 5 & 7;
	struct hw_pdb_record function = hw_type_record(w->types, target);
	bool to_function = function.kind == HW_LF_PROCEDURE || function.kind == HW_LF_MFUNCTION;
	struct hw_cursor returned = function.fields;
	write_type(w, to_function ? hw_cursor_u32(&returned) : target);
	bool to_member = mode == DATA_MEMBER || mode == METHOD;
	hw_buffer_add_text(w->out, to_function ? " (" : to_member ? " " : "");
	if (to_member) {
		write_type(w, hw_cursor_u32(&fields));
		hw_buffer_add_text(w->out, "::");
	}
	hw_buffer_add_text(w->out, mode == REFERENCE ? "&" : mode == RVALUE_REFERENCE ? "&&" : "*");
	if (to_function) {
		hw_buffer_add_text(w->out, ")");
		write_parameters(w, function);
	}
}

static void write_type(struct writer *w, uint32_t index)
{
	struct hw_pdb_record record = hw_type_record(w->types, index);
	struct hw_pdb_class named;
	if (++w->steps >= MAX_STEPS || !index) { // No type stands for further arguments.
		hw_buffer_add_text(w->out, "...");
	} else if (index < HW_PDB_FIRST_TYPE) {
		struct hw_builtin_type type = hw_builtin_type(index);
		hw_buffer_add_text(w->out, type.name ? type.name : "?");
		hw_buffer_add_text(w->out, type.is_pointer ? "*" : "");
	} else if (record.kind == HW_LF_POINTER) {
		write_pointer(w, record.fields);
	} else if (record.kind == HW_LF_MODIFIER) {
		write_type(w, hw_cursor_u32(&record.fields));
		uint16_t qualifiers = hw_pdb_u16(&record.fields);
		hw_buffer_add_text(w->out, qualifiers & IS_CONST ? " const" : "");
		hw_buffer_add_text(w->out, qualifiers & IS_VOLATILE ? " volatile" : "");
	} else if (record.kind == HW_LF_ARRAY) {
		write_type(w, hw_cursor_u32(&record.fields));
		hw_buffer_add_text(w->out, "[]");
	} else {
		hw_buffer_add_text(w->out, hw_pdb_read_class(record, &named) ? named.name : "?");
	}
}
// NOLINTEND(misc-no-recursion)

void hw_pdb_add_parameters(hw_buffer *out, struct hw_type_stream *types, uint32_t type)
{
	write_parameters(&(struct writer){.out = out, .types = types}, hw_type_record(types, type));
}

/** A long string is its listed parts, and then its own text. */
static void add_string(hw_buffer *out, struct hw_type_stream *ids, uint32_t id)
{
	struct hw_pdb_record string = hw_type_record(ids, id);
	if (string.kind != HW_LF_STRING_ID)
		return;
	struct hw_pdb_record list = hw_type_record(ids, hw_cursor_u32(&string.fields));
	uint32_t count = list.kind == HW_LF_SUBSTR_LIST ? hw_cursor_u32(&list.fields) : 0;
	for (uint32_t i = 0; i < HW_MIN(count, MAX_STEPS); i++) {
		struct hw_pdb_record part = hw_type_record(ids, hw_cursor_u32(&list.fields));
		hw_cursor_u32(&part.fields);
		hw_buffer_add_text(out, hw_pdb_name(&part.fields));
	}
	hw_buffer_add_text(out, hw_pdb_name(&string.fields));
}

uint32_t hw_pdb_add_function_name(hw_buffer *out, struct hw_pdb_types *streams, uint32_t id)
{
	struct hw_pdb_record function = hw_type_record(&streams->ids, id);
	uint32_t scope = hw_cursor_u32(&function.fields), type = hw_cursor_u32(&function.fields);
	const char *name = hw_pdb_name(&function.fields);
	if (!*name || (function.kind != HW_LF_FUNC_ID && function.kind != HW_LF_MFUNC_ID))
		return 0;
	size_t start = out->count;
	struct hw_pdb_class owner;
	if (function.kind == HW_LF_FUNC_ID)
		add_string(out, &streams->ids, scope);
	else if (hw_pdb_read_class(hw_type_record(&streams->types, scope), &owner))
		hw_buffer_add_text(out, owner.name);
	hw_buffer_add_text(out, out->count > start ? "::" : "");
	hw_buffer_add_text(out, name);
	return type;
}
