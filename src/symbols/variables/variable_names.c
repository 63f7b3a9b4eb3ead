#include "symbols/variables/variable_names.h"

#include "base/text/strings.h"
#include "symbols/dwarf/scopes.h"
#include "symbols/variables/member_path.h"
#include "symbols/variables/types.h"

static const char critical_prefix[] = ".gomp_critical_user_";

/** A symbol that some query falls in. */
struct variable {
	const struct hw_symbol *symbol;
	const char *linkage_name, *name, *file;
	uint32_t line;
	struct hw_type *type; ///< NULL until DWARF has described it.
	bool is_defined;      ///< DWARF has no more to say.
};

struct namer {
	struct hw_arena arena;
	struct hw_catalog catalog;
	struct hw_types types;
	HW_VEC(struct variable *) variables;
	struct hw_map variable_by_symbol;
};

/** C's statics in functions are `lock.0` for gcc, and `get.lock` or `get.lock.1` for clang. */
static void add_c_name(hw_buffer *out, const char *symbol)
{
	for (const char *part = symbol;
	     *part && (part == symbol || !strchr("0123456789", *part));) {
		size_t size = 1 + strcspn(part + 1, ".");
		hw_buffer_printf(out, "%s%.*s", part == symbol ? "" : "::", (int)size, part);
		part += size + (part[size] == '.');
	}
}

/** Rust's `lazy_static!` keeps `app::X` in `<app::X as ...Deref>::deref::__stability::LAZY`. */
static const char *without_lazy_static(struct hw_arena *arena, const char *name)
{
	const char *trait = strstr(name, " as ");
	if (name[0] == '<' && trait && hw_ends_with(name, "::__stability::LAZY"))
		return hw_arena_copy(arena, name + 1, (size_t)(trait - name - 1));
	return hw_arena_strdup(arena, name);
}

static const char *source_name(struct hw_arena *arena, const char *symbol)
{
	if (hw_starts_with(symbol, critical_prefix))
		return hw_arena_copy(arena, symbol, 1 + strcspn(symbol + 1, "."));
	hw_cleanup(hw_names_deinit) struct hw_names names = {0};
	if (hw_demangle(symbol, &names) == HW_MANGLED_NOT) {
		names.name.count = 0;
		add_c_name(&names.name, hw_buffer_text(&names.full_name));
	}
	return without_lazy_static(arena, hw_buffer_text(&names.name));
}

/** OpenMP's locks, and the guards of C++ statics, have no entries: a search would read all units.
 */
static bool is_compiler_made(const char *symbol)
{
	return symbol[0] == '.' || hw_starts_with(symbol, "_ZGV");
}

static struct variable *variable_of(struct namer *n, const struct hw_symbol *symbol)
{
	uint32_t id = hw_map_number(&n->variable_by_symbol, (uintptr_t)symbol);
	if (id < n->variables.count)
		return n->variables.at[id];
	const char *linkage_name =
		hw_arena_copy(&n->arena, symbol->name, hw_symbol_unversioned_size(symbol->name));
	struct variable *variable = hw_arena_alloc(&n->arena, sizeof(*variable));
	*variable = (struct variable){
		.symbol = symbol,
		.linkage_name = linkage_name,
		.name = source_name(&n->arena, linkage_name),
		.file = "",
		.is_defined = !n->catalog.info || is_compiler_made(linkage_name),
	};
	hw_vec_push(&n->variables, variable);
	return variable;
}

/** gcc's symbol for a static in a C function leaves out the function. */
static void add_function_name(struct namer *n, struct variable *variable,
			      const struct hw_declaration *declaration)
{
	struct hw_die container;
	if (!strchr(variable->linkage_name, '.') || strstr(variable->name, "::") ||
	    !hw_die_container(&declaration->first, n->catalog.code, &container))
		return;
	struct hw_declaration function;
	hw_declaration_read(&container, &function);
	if (function.name)
		variable->name =
			hw_arena_format(&n->arena, "%s::%s", function.name, variable->name);
}

static void describe(struct namer *n, struct variable *variable, const struct hw_die *die)
{
	struct hw_declaration declaration;
	hw_declaration_read(die, &declaration);
	variable->type = hw_types_of_variable(&n->types, die);
	variable->file = hw_debug_info_file(n->catalog.info, &declaration);
	variable->line = declaration.line;
	add_function_name(n, variable, &declaration);
}

/** An `extern` may have an incomplete type, or mean another variable of that name. */
static bool describes(struct namer *n, const struct hw_die *declared,
		      const struct hw_symbol *symbol)
{
	const struct hw_type *type = hw_types_of_variable(&n->types, declared);
	if (type->has_size)
		return type->size == symbol->end - symbol->start;
	return type->kind == HW_TYPE_ARRAY && type->element->has_size;
}

/** Uses the units read so far. Returns whether more of them could not improve the name. */
static bool look_up(struct namer *n, struct variable *variable)
{
	const struct hw_symbol *symbol = variable->symbol;
	struct hw_die die;
	if (!variable->is_defined && hw_catalog_variable(&n->catalog, symbol->start, &die)) {
		variable->is_defined = true;
		describe(n, variable, &die);
	}
	if (variable->is_defined || variable->type)
		return true;
	if (symbol->file == HW_NONE &&
	    hw_catalog_extern(&n->catalog, variable->linkage_name, &die) &&
	    describes(n, &die, symbol))
		describe(n, variable, &die);
	return variable->type;
}

static void open_type(void *types, struct hw_type *type)
{
	hw_types_open(types, type);
}

static void answer(struct namer *n, struct variable *variable, struct hw_arena *names,
		   struct hw_variable_query *query)
{
	look_up(n, variable);
	HW_AUTO_FREE hw_buffer name = {0};
	hw_buffer_add_text(&name, variable->name);
	if (!hw_starts_with(variable->name, critical_prefix))
		hw_add_member_path(&name, (struct hw_type_opener){open_type, &n->types},
				   variable->type ? variable->type : &n->types.unknown,
				   query->elf_addr - variable->symbol->start);
	query->name = hw_arena_strdup(names, hw_buffer_text(&name));
	query->file = variable->file;
	query->line = variable->line;
}

void hw_name_variables(struct hw_binary *binary, const struct hw_symtab *symtab,
		       struct hw_debug_info *info, struct hw_variable_query *queries, size_t count)
{
	struct namer n = {.catalog = {.info = info, .code = &binary->code}};
	n.types.catalog = &n.catalog;
	HW_AUTO_FREE struct variable **variables = hw_new_array(struct variable *, count);
	for (size_t i = 0; i < count; i++) {
		struct hw_variable_query *query = &queries[i];
		*query = (struct hw_variable_query){query->elf_addr, query->hint_addr, .file = ""};
		const struct hw_symbol *symbol = hw_symtab_find(symtab, query->elf_addr);
		if (!symbol)
			continue;
		variables[i] = variable_of(&n, symbol);
		if (!look_up(&n, variables[i]) && query->hint_addr)
			hw_catalog_read_unit_at(&n.catalog, query->hint_addr);
	}
	for (size_t i = 0; i < count; i++) {
		if (!variables[i])
			continue;
		while (!look_up(&n, variables[i]) && hw_catalog_read_more(&n.catalog))
			continue;
		answer(&n, variables[i], &binary->arena, &queries[i]);
	}
	hw_types_deinit(&n.types);
	hw_catalog_deinit(&n.catalog);
	hw_vec_deinit(&n.variables);
	hw_map_deinit(&n.variable_by_symbol);
	hw_arena_deinit(&n.arena);
}
