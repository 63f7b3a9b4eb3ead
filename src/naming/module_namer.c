#include "naming/module_namer.h"

void hw_namer_deinit(struct hw_module_namer *namer)
{
	hw_symbols_destroy(namer->symbols);
	hw_vec_deinit(&namer->addresses);
	hw_vec_deinit(&namer->objects);
	hw_vec_deinit(&namer->calls);
	hw_vec_deinit(&namer->calls_out);
	hw_vec_deinit(&namer->frames);
	hw_vec_deinit(&namer->functions);
	hw_map_deinit(&namer->strings);
	hw_vec_deinit(&namer->files);
	hw_map_deinit(&namer->file_numbers);
	hw_vec_deinit(&namer->line_facts);
}

uint32_t hw_namer_store_text(struct hw_module_namer *namer, const char *text)
{
	if (!text || !*text)
		return HW_NONE;
	uint32_t *stored = hw_map_at(&namer->strings, (uintptr_t)text);
	if (*stored == HW_NONE)
		*stored = hw_result_add_text(namer->result, text);
	return *stored;
}

uint32_t hw_namer_store_function(struct hw_module_namer *namer,
				 const struct hw_symbol_function *function)
{
	struct hw_result *result = namer->result;
	hw_vec_extend(&namer->functions, (size_t)function->id + 1, 0xff);
	uint32_t *stored = &namer->functions.at[function->id];
	if (*stored == HW_NONE) {
		*stored = (uint32_t)result->functions.count;
		struct hw_function_row row = {.module = namer->module,
					      .line = function->line,
					      .named_by = (uint8_t)function->named_by};
		row.name = hw_result_add_text(result, function->name);
		row.full_name = hw_result_add_text(result, function->full_name);
		row.file = hw_result_add_text(result, function->file);
		if (result->modules.at[namer->module].kind == HW_MODULE_RUNTIME && namer->symbols &&
		    !hw_symbols_exports(namer->symbols, function->name)) {
			row.name = row.full_name =
				hw_result_add_text(result, HW_INNER_FUNCTION_NAME);
			row.named_by = HW_NAMED_BY_NOTHING;
		}
		hw_vec_push(&result->functions, row);
	}
	return *stored;
}

static void note_file(struct hw_module_namer *namer, const char *file)
{
	uint32_t string = hw_namer_store_text(namer, file);
	if (string != HW_NONE && hw_map_number(&namer->file_numbers, string) == namer->files.count)
		hw_vec_push(&namer->files, file);
}

void hw_namer_store_frame(struct hw_module_namer *namer, uint32_t location,
			  const struct hw_symbol_frame *frame)
{
	struct hw_frame_row row = {.location = location, .line = frame->line};
	row.function = hw_namer_store_function(namer, frame->function);
	row.file = hw_namer_store_text(namer, frame->file);
	hw_vec_push(&namer->result->frames, row);
	note_file(namer, frame->file);
	if (frame->function->line)
		note_file(namer, frame->function->file);
}

void hw_namer_name(struct hw_module_namer *namer, uint32_t location, uint64_t elf_addr,
		   uint16_t alias)
{
	hw_symbols_resolve_alias(namer->symbols, elf_addr, alias, &namer->frames);
	hw_mutex_lock(namer->result_lock);
	hw_vec_each(frame, &namer->frames)
		hw_namer_store_frame(namer, location, frame);
	hw_mutex_unlock(namer->result_lock);
}

void hw_namer_name_objects(struct hw_module_namer *namer)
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
