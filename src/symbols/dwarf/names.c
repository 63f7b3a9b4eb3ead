#include "symbols/dwarf/names.h"

#include "base/text/strings.h"
#include "symbols/dwarf/scopes.h"

enum {
	MAX_CHAIN = 16,
	MAX_STEPS = 256, ///< For one name. Damaged references may form a cycle.
};

struct writer {
	hw_buffer *out;
	const hw_address_ranges *code;
	unsigned steps;
};

/** Rejects what damage makes of a string table: nothing, control characters, or not UTF-8. */
static const char *checked_name(const struct hw_die *die, enum hw_attribute attribute)
{
	const char *name = hw_die_text(die, attribute);
	for (const char *at = name; at && *at; at++) {
		if ((uint8_t)*at < ' ' || (uint8_t)*at >= 0xf8) {
			die->unit->file->damaged = true;
			return NULL;
		}
	}
	return name && name[0] ? name : NULL;
}

void hw_declaration_read(const struct hw_die *die, struct hw_declaration *ret)
{
	*ret = (struct hw_declaration){.first = *die};
	struct hw_die *at = &ret->first;
	for (unsigned step = 0; step < MAX_CHAIN; step++) {
		if (!ret->name)
			ret->name = checked_name(at, HW_AT_NAME);
		if (!ret->linkage_name)
			ret->linkage_name = checked_name(at, HW_AT_LINKAGE_NAME);
		if (!ret->file_unit && hw_die_has(at, HW_AT_DECL_FILE)) {
			ret->file_unit = at->unit;
			ret->file = hw_die_number(at, HW_AT_DECL_FILE);
		}
		if (!ret->line)
			ret->line = (uint32_t)hw_die_number(at, HW_AT_DECL_LINE);
		if (!ret->column)
			ret->column = (uint32_t)hw_die_number(at, HW_AT_DECL_COLUMN);
		// An LTO unit mixes languages, and a dwz unit states none.
		if (hw_die_has(&at->unit->root, HW_AT_LANGUAGE))
			ret->language = hw_die_number(&at->unit->root, HW_AT_LANGUAGE);
		ret->is_external |= hw_die_number(at, HW_AT_EXTERNAL) != 0;
		struct hw_die origin;
		if (!hw_die_follow(at, HW_AT_ORIGIN, &origin))
			break;
		*at = origin;
	}
}

static bool is_call_operator(const char *name)
{
	return hw_starts_with(name, "operator()");
}

void hw_declaration_place(struct hw_declaration *function, const hw_address_ranges *code)
{
	struct hw_die type;
	if (function->line || !function->name || !is_call_operator(function->name) ||
	    !hw_die_container(&function->first, code, &type))
		return;
	struct hw_declaration closure;
	hw_declaration_read(&type, &closure);
	function->file_unit = closure.file_unit;
	function->file = closure.file;
	function->line = closure.line;
	function->column = closure.column;
}

bool hw_is_cxx(uint64_t language)
{
	enum { CXX_17 = 0x2a, CXX_20 = 0x2b };
	return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
	       language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14 ||
	       language == CXX_17 || language == CXX_20;
}

bool hw_is_fortran(uint64_t language)
{
	return language == DW_LANG_Fortran90 || language == DW_LANG_Fortran95 ||
	       language == DW_LANG_Fortran03 || language == DW_LANG_Fortran08;
}

static bool has_namespaces(uint64_t language)
{
	return hw_is_cxx(language) || language == DW_LANG_Rust || hw_is_fortran(language);
}

/** A lambda's type has no name, but a call operator. */
static void write_unnamed_type(struct writer *w, const struct hw_die *type)
{
	uint64_t line = hw_die_number(type, HW_AT_DECL_LINE);
	struct hw_die_walk walk;
	hw_die_walk_init(&walk, type->unit, type->offset);
	while (hw_die_walk_next(&walk)) {
		if (walk.depth != 1 || walk.die.tag != DW_TAG_subprogram)
			continue;
		const char *name = hw_die_text(&walk.die, HW_AT_NAME);
		if (name && is_call_operator(name)) {
			line = line ? line : hw_die_number(&walk.die, HW_AT_DECL_LINE);
			if (line)
				hw_buffer_printf(w->out, "{lambda:%u}", (unsigned)line);
			else
				hw_buffer_add_text(w->out, "{lambda}");
			return;
		}
	}
	hw_buffer_add_text(w->out, "{unnamed type}");
}

// NOLINTBEGIN(misc-no-recursion): MAX_STEPS bounds it.
static void write_qualified(struct writer *w, const struct hw_declaration *declaration)
{
	struct hw_die container;
	if (++w->steps < MAX_STEPS && hw_die_container(&declaration->first, w->code, &container)) {
		struct hw_declaration outer;
		hw_declaration_read(&container, &outer);
		write_qualified(w, &outer);
		hw_buffer_add_text(w->out, "::");
	}
	if (declaration->name)
		hw_buffer_add_text(w->out, declaration->name);
	else if (declaration->first.tag == DW_TAG_namespace)
		hw_buffer_add_text(w->out, "(anonymous namespace)");
	else
		write_unnamed_type(w, &declaration->first);
}

static void write_parameters(struct writer *w, const struct hw_die *function);

static const char *type_suffix(uint32_t tag)
{
	switch (tag) {
	case DW_TAG_pointer_type:
		return "*";
	case DW_TAG_reference_type:
		return "&";
	case DW_TAG_rvalue_reference_type:
		return "&&";
	case DW_TAG_const_type:
		return " const";
	case DW_TAG_volatile_type:
		return " volatile";
	case DW_TAG_array_type:
		return "[]";
	case DW_TAG_ptr_to_member_type:
		return " ::*";
	case DW_TAG_restrict_type:
	case DW_TAG_subroutine_type:
		return "";
	default:
		return NULL;
	}
}

static void write_type_of(struct writer *w, const struct hw_die *die)
{
	struct hw_die type;
	if (++w->steps >= MAX_STEPS) {
		hw_buffer_add_text(w->out, "...");
	} else if (!hw_die_follow(die, HW_AT_TYPE, &type)) {
		hw_buffer_add_text(w->out, hw_die_has(die, HW_AT_TYPE) ? "?" : "void");
	} else if (type_suffix(type.tag)) {
		write_type_of(w, &type);
		hw_buffer_add_text(w->out, type_suffix(type.tag));
		if (type.tag == DW_TAG_subroutine_type)
			write_parameters(w, &type);
	} else {
		struct hw_declaration declaration;
		hw_declaration_read(&type, &declaration);
		write_qualified(w, &declaration);
	}
}

static void write_parameters(struct writer *w, const struct hw_die *function)
{
	const char *separator = "";
	uint32_t depth = 1;
	hw_buffer_add_text(w->out, "(");
	struct hw_die_walk walk;
	hw_die_walk_init(&walk, function->unit, function->offset);
	while (hw_die_walk_next(&walk)) {
		if (walk.depth == 1)
			depth = walk.die.tag == DW_TAG_GNU_formal_parameter_pack ? 2 : 1;
		if (walk.depth != depth || walk.die.tag != DW_TAG_formal_parameter ||
		    hw_die_has(&walk.die, HW_AT_ARTIFICIAL))
			continue;
		hw_buffer_add_text(w->out, separator);
		write_type_of(w, &walk.die);
		separator = ", ";
	}
	hw_buffer_add_text(w->out, ")");
}
// NOLINTEND(misc-no-recursion)

void hw_add_qualified_name(hw_buffer *out, const struct hw_declaration *declaration,
			   const hw_address_ranges *code)
{
	write_qualified(&(struct writer){.out = out, .code = code}, declaration);
}

enum hw_mangling hw_declaration_names(const struct hw_declaration *function,
				      const hw_address_ranges *code, struct hw_names *ret)
{
	const char *name = function->name, *linkage_name = function->linkage_name;
	enum hw_mangling mangling = hw_demangle(linkage_name ? linkage_name : "", ret);
	if (mangling != HW_MANGLED_NOT || !name)
		return mangling;
	ret->name.count = ret->full_name.count = 0;
	if (!has_namespaces(function->language)) {
		hw_buffer_add_text(&ret->name, name);
		hw_buffer_add_text(&ret->full_name, name);
		return HW_MANGLED_NOT;
	}
	// The compiler names what it outlines, such as a parallel region, like a symbol.
	if (hw_die_has(&function->first, HW_AT_ARTIFICIAL) && strchr(name, '.')) {
		hw_demangle(name, ret);
		return HW_MANGLED_NOT;
	}
	struct writer w = {.out = &ret->full_name, .code = code};
	write_qualified(&w, function);
	hw_add_short_name(&ret->name, hw_buffer_text(&ret->full_name));
	bool has_c_linkage = function->is_external && ret->full_name.count == strlen(name);
	if (hw_is_cxx(function->language) && !has_c_linkage &&
	    hw_unit_scopes(function->first.unit, code)->has_types)
		write_parameters(&w, &function->first);
	return HW_MANGLED_NOT;
}
