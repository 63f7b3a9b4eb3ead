/** @file Names the locks that are in a binary's own data. */
#include "symbols/variables.h"

#include "naming/binary.h"

void hw_store_variables(struct hw_binary *binary)
{
	struct hw_result *result = binary->result;
	HW_AUTO_VEC(struct hw_variable_query) queries = {0};
	pthread_mutex_lock(binary->result_lock);
	hw_vec_each(id, &binary->objects) {
		const struct hw_object_row *object = &result->objects.at[*id];
		hw_vec_push(
			&queries,
			(struct hw_variable_query){
				.elf_addr = object->elf_addr,
				.hint_addr =
					object->site == HW_NONE
						? 0
						: result->locations.at[object->site].elf_addr - 1,
				.is_urgent = true});
	}
	pthread_mutex_unlock(binary->result_lock);
	if (binary->symbols && queries.count)
		hw_symbols_name_variables(binary->symbols, queries.at, queries.count);
	pthread_mutex_lock(binary->result_lock);
	for (size_t i = 0; i < queries.count; i++) {
		struct hw_variable_row row = {.object = binary->objects.at[i],
					      .line = queries.at[i].line};
		row.name = hw_result_add_text(result, queries.at[i].name);
		row.file = hw_binary_store_text(binary, queries.at[i].file);
		hw_vec_push(&result->variables, row);
	}
	pthread_mutex_unlock(binary->result_lock);
}
