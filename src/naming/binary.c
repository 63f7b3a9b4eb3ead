#include "naming/binary.h"

void hw_binary_deinit(struct hw_binary *binary)
{
	hw_symbols_destroy(binary->symbols);
	hw_vec_deinit(&binary->addresses);
	hw_vec_deinit(&binary->objects);
	hw_vec_deinit(&binary->frames);
	hw_vec_deinit(&binary->functions);
	hw_map_deinit(&binary->strings);
	hw_vec_deinit(&binary->files);
	hw_map_deinit(&binary->file_numbers);
	hw_vec_deinit(&binary->line_facts);
}

uint32_t hw_binary_store_text(struct hw_binary *binary, const char *text)
{
	if (!text || !*text)
		return HW_NONE;
	uint32_t *stored = hw_map_at(&binary->strings, (uintptr_t)text);
	if (*stored == HW_NONE)
		*stored = hw_result_add_text(binary->result, text);
	return *stored;
}

uint32_t hw_binary_store_function(struct hw_binary *binary,
				  const struct hw_symbol_function *function)
{
	struct hw_result *result = binary->result;
	hw_vec_extend(&binary->functions, (size_t)function->id + 1, 0xff);
	uint32_t *stored = &binary->functions.at[function->id];
	if (*stored == HW_NONE) {
		*stored = (uint32_t)result->functions.count;
		struct hw_function_row row = {.module = binary->module,
					      .line = function->line,
					      .named_by = (uint8_t)function->named_by};
		row.name = hw_result_add_text(result, function->name);
		row.full_name = hw_result_add_text(result, function->full_name);
		row.file = hw_result_add_text(result, function->file);
		hw_vec_push(&result->functions, row);
	}
	return *stored;
}

static void note_file(struct hw_binary *binary, const char *file)
{
	uint32_t string = hw_binary_store_text(binary, file);
	if (string != HW_NONE &&
	    hw_map_number(&binary->file_numbers, string) == binary->files.count)
		hw_vec_push(&binary->files, file);
}

void hw_binary_store_frame(struct hw_binary *binary, uint32_t location,
			   const struct hw_symbol_frame *frame)
{
	struct hw_frame_row row = {.location = location, .line = frame->line};
	row.function = hw_binary_store_function(binary, frame->function);
	row.file = hw_binary_store_text(binary, frame->file);
	hw_vec_push(&binary->result->frames, row);
	note_file(binary, frame->file);
	if (frame->function->line)
		note_file(binary, frame->function->file);
}

void hw_binary_name(struct hw_binary *binary, uint32_t location, uint64_t elf_addr)
{
	hw_symbols_resolve(binary->symbols, elf_addr, &binary->frames);
	pthread_mutex_lock(binary->result_lock);
	hw_vec_each(frame, &binary->frames)
		hw_binary_store_frame(binary, location, frame);
	pthread_mutex_unlock(binary->result_lock);
}
