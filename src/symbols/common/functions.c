#include "symbols/common/functions.h"

const struct hw_symbol_function *hw_functions_add(struct hw_functions *functions,
						  const struct hw_symbol_function *draft,
						  const char *key_format, ...)
{
	va_list args;
	va_start(args, key_format);
	HW_AUTO_FREE char *key = hw_vformat(key_format, args);
	va_end(args);
	uint32_t id = hw_intern(&functions->keys, key);
	if (id < functions->items.count)
		return functions->items.at[id];
	struct hw_arena *arena = &functions->arena;
	struct hw_symbol_function *function = hw_arena_alloc(arena, sizeof(*function));
	*function = *draft;
	function->id = id;
	function->name = hw_arena_strdup(arena, draft->name);
	function->full_name = hw_arena_strdup(arena, draft->full_name);
	function->file = hw_arena_strdup(arena, draft->file);
	hw_vec_push(&functions->items, function);
	return function;
}

void hw_functions_deinit(struct hw_functions *functions)
{
	hw_vec_deinit(&functions->items);
	hw_interner_deinit(&functions->keys);
	hw_arena_deinit(&functions->arena);
}
