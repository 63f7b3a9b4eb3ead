#include "symbols/pdb/statics.h"

#include "symbols/common/demangle.h"
#include "symbols/pdb/layouts.h"
#include "symbols/variables/member_path.h"

struct namer {
	struct hw_pdb *pdb;
	struct hw_pdb_layouts layouts;
	hw_pdb_symbols globals, publics; ///< By address.
	HW_VEC(hw_pdb_symbols) statics;	 ///< Each has one module's, by address.
	struct hw_map by_module;
};

static int by_address(const void *a, const void *b)
{
	const struct hw_pdb_symbol *left = a, *right = b;
	int order = HW_COMPARE(left->elf_addr, right->elf_addr);
	return order ? order : strcmp(left->name, right->name);
}

/** MSVC leaves the function out of its static's name. `inlinees` has the calls around it. */
static void add_function_name(struct hw_pdb *pdb, const char *procedure, const hw_ids *inlinees,
			      struct hw_pdb_symbol *variable)
{
	HW_AUTO_FREE hw_buffer function = {0};
	if (inlinees->count)
		hw_pdb_add_function_name(&function, &pdb->streams, *hw_vec_last(inlinees));
	else
		hw_buffer_add_text(&function, procedure ? procedure : "");
	if (function.count && !strstr(variable->name, "::"))
		variable->name = hw_arena_format(&pdb->file->msf.arena, "%s::%s",
						 hw_buffer_text(&function), variable->name);
}

static void read_statics(struct hw_pdb *pdb, const struct hw_pdb_module *module,
			 hw_pdb_symbols *ret)
{
	const struct hw_pdb_body *bodies = module->bodies.at;
	size_t next = 0; // The first body that has not ended.
	HW_AUTO_FREE hw_ids inlinees = {0};
	struct hw_cursor c = hw_pdb_from(module->symbols, sizeof(uint32_t));
	for (struct hw_pdb_record record; hw_pdb_next_record(&c, &record);) {
		size_t count = ret->count, offset = (size_t)(c.pos - module->symbols.pos);
		while (next < module->bodies.count && bodies[next].scope_end < offset)
			next++;
		bool is_inside = next < module->bodies.count && bodies[next].scope_start < offset;
		hw_pdb_add_symbol(pdb->file, record, ret);
		if (ret->count > count)
			add_function_name(pdb, is_inside ? bodies[next].name : NULL, &inlinees,
					  &ret->at[count]);
		else if (hw_pdb_is_site(record))
			hw_vec_push(&inlinees, hw_pdb_read_inlinee(&record));
		else if (record.kind == HW_S_INLINESITE_END && inlinees.count)
			inlinees.count--;
	}
	hw_vec_sort(ret, by_address);
}

/** NULL unless one of the variables holds the address. */
static const struct hw_pdb_symbol *find_in(struct namer *n, const hw_pdb_symbols *variables,
					   uint64_t elf_addr)
{
	size_t rank = hw_vec_rank(variables, elf_addr, elf_addr);
	if (!rank)
		return NULL;
	const struct hw_pdb_symbol *variable = &variables->at[rank - 1];
	uint64_t offset = elf_addr - variable->elf_addr;
	return !offset || offset < hw_pdb_layout(&n->layouts, variable->type)->size ? variable
										    : NULL;
}

/** Among those of the module that has `module_addr`. */
static const struct hw_pdb_symbol *find_static(struct namer *n, uint64_t module_addr,
					       uint64_t elf_addr)
{
	const struct hw_pdb_module *module = hw_pdb_module_at(n->pdb, module_addr);
	if (!module)
		return NULL;
	uint32_t id = hw_map_number(&n->by_module, (uintptr_t)module);
	if (id == n->statics.count) {
		hw_vec_extend(&n->statics, id + 1, 0);
		read_statics(n->pdb, module, &n->statics.at[id]);
	}
	return find_in(n, &n->statics.at[id], elf_addr);
}

static void answer(struct namer *n, struct hw_variable_query *query)
{
	uint64_t elf_addr = query->elf_addr;
	const struct hw_pdb_symbol *variable = find_static(n, elf_addr, elf_addr);
	variable = variable ? variable : find_static(n, query->hint_addr, elf_addr);
	variable = variable ? variable : find_in(n, &n->globals, elf_addr);
	const struct hw_pdb_symbol *public = find_in(n, &n->publics, elf_addr);
	hw_cleanup(hw_names_deinit) struct hw_names names = {0};
	if (variable) {
		hw_names_from_msvc(variable->name, "", &names);
		hw_add_member_path(&names.name, hw_pdb_type_opener(&n->layouts),
				   hw_pdb_layout(&n->layouts, variable->type),
				   elf_addr - variable->elf_addr);
	} else if (public && !query->name) {
		hw_demangle(public->name, &names);
	} else {
		return;
	}
	query->name = hw_arena_strdup(&n->pdb->file->msf.arena, hw_buffer_text(&names.name));
	query->file = "";
	query->line = 0;
}

void hw_pdb_name_variables(struct hw_pdb *pdb, struct hw_variable_query *queries, size_t count)
{
	if (!count)
		return;
	struct namer n = {.pdb = pdb, .layouts.types = &pdb->streams.types};
	hw_pdb_read_globals(pdb->file, &n.globals);
	hw_vec_sort(&n.globals, by_address);
	hw_pdb_read_publics(pdb->file, &n.publics);
	hw_vec_sort(&n.publics, by_address);
	for (size_t i = 0; i < count; i++)
		answer(&n, &queries[i]);
	hw_vec_each(statics, &n.statics)
		hw_vec_deinit(statics);
	hw_vec_deinit(&n.statics);
	hw_map_deinit(&n.by_module);
	hw_vec_deinit(&n.globals);
	hw_vec_deinit(&n.publics);
	hw_pdb_layouts_deinit(&n.layouts);
	hw_pdb_report_damage(pdb);
}
