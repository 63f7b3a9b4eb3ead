#include "naming/variable_rows.h"

#include "symbols/variables.h"

void hw_store_variables(struct hw_module_namer *namer)
{
	struct hw_result *result = namer->result;
	HW_AUTO_VEC(struct hw_variable_query) queries = {0};
	hw_mutex_lock(namer->result_lock);
	hw_vec_each(id, &namer->objects) {
		const struct hw_object_row *object = &result->objects.at[*id];
		hw_vec_push(
			&queries,
			(struct hw_variable_query){
				.elf_addr = object->elf_addr,
				.hint_addr =
					object->site == HW_NONE
						? 0
						: result->locations.at[object->site].elf_addr - 1});
	}
	hw_mutex_unlock(namer->result_lock);
	if (namer->symbols && queries.count)
		hw_symbols_name_variables(namer->symbols, queries.at, queries.count);
	hw_mutex_lock(namer->result_lock);
	for (size_t i = 0; i < queries.count; i++) {
		struct hw_variable_row row = {.object = namer->objects.at[i],
					      .line = queries.at[i].line};
		row.name = hw_result_add_text(result, queries.at[i].name);
		row.file = hw_namer_store_text(namer, queries.at[i].file);
		hw_vec_push(&result->variables, row);
	}
	hw_mutex_unlock(namer->result_lock);
}
