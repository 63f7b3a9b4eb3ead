// Debug data describes a folded body as one of its functions. What that one inlines, and its lines,
// say nothing of the others.
#include "base/text/strings.h"
#include "symbols/symbols_private.h"

enum { MOST_IN_NAME = 3, MOST_IN_FULL_NAME = 8 };

/** "a or b or 7 others", beginning with the alias `first`. */
static void join_names(const struct hw_fold *fold, size_t first, bool is_full, hw_buffer *out)
{
	hw_cleanup(hw_interner_deinit) struct hw_interner names = {0};
	for (size_t i = 0; i < fold->aliases.count; i++) {
		const struct hw_alias *alias = &fold->aliases.at[(first + i) % fold->aliases.count];
		hw_intern(&names, is_full ? alias->full_name : alias->name);
	}
	size_t count = names.items.count, most = is_full ? MOST_IN_FULL_NAME : MOST_IN_NAME;
	size_t shown = count > most ? most - 1 : count;
	for (uint32_t id = 0; id < shown; id++)
		hw_buffer_printf(out, "%s%s", id ? " or " : "", hw_interned(&names, id));
	if (shown < count)
		hw_buffer_printf(out, " or %zu others", count - shown);
}

static const struct hw_symbol_function *joint_function(struct hw_symbols *symbols,
						       const struct hw_fold *fold,
						       const struct hw_symbol_function *described)
{
	// The one whose lines are shown goes first.
	size_t number = hw_fold_number(fold, described->name, described->full_name);
	size_t first = number && described->line ? number - 1 : 0;
	hw_cleanup(hw_names_deinit) struct hw_names names = {0};
	join_names(fold, first, false, &names.name);
	join_names(fold, first, true, &names.full_name);
	struct hw_symbol_function draft = *described;
	draft.name = hw_buffer_text(&names.name);
	draft.full_name = hw_buffer_text(&names.full_name);
	return hw_functions_add(&symbols->functions, &draft, "folded %s %u", draft.full_name,
				described->id);
}

/** A function other than the one that DWARF describes may still have rows in a line table. */
static struct hw_symbol_frame frame_of_other(struct hw_symbols *symbols,
					     const struct hw_alias *alias, uint64_t elf_addr)
{
	struct hw_symbol_frame frame = {.function = alias->function, .file = ""};
	if (!alias->function) {
		frame.function = hw_symbols_name_symbol(symbols, alias->symbol);
		return frame;
	}
	struct hw_symbol_frame found = frame;
	size_t sequences = hw_debug_info_folded_line(symbols->debug_info, alias->unit,
						     alias->function, elf_addr, &found);
	// A lone sequence in the described function's unit is that function's.
	bool is_own = sequences > 1 ||
		      alias->unit != hw_debug_info_unit_at(symbols->debug_info, elf_addr);
	bool is_inlined =
		!hw_equal(found.file, alias->function->file) || found.line < alias->function->line;
	return is_own && !is_inlined ? found : frame;
}

void hw_symbols_unfold(struct hw_symbols *symbols, struct hw_fold *fold, uint64_t elf_addr,
		       uint16_t alias, hw_symbol_frames *frames)
{
	const struct hw_symbol_function *described = hw_vec_last(frames)->function;
	if (described->named_by == HW_NAMED_BY_DEBUG_INFO && symbols->debug_info)
		hw_debug_info_folded_line(symbols->debug_info,
					  hw_debug_info_unit_at(symbols->debug_info, elf_addr),
					  described, elf_addr, &frames->at[0]);
	struct hw_symbol_frame frame = *hw_vec_last(frames);
	if (!alias || alias > fold->aliases.count) {
		fold->joint = fold->joint ? fold->joint : joint_function(symbols, fold, described);
		frame.function = fold->joint;
	} else if (alias != hw_fold_number(fold, described->name, described->full_name)) {
		frame = frame_of_other(symbols, &fold->aliases.at[alias - 1], elf_addr);
	} else {
		return;
	}
	frames->at[0] = frame;
	frames->count = 1;
}

void hw_symbols_unfold_procedures(struct hw_symbols *symbols, uint64_t elf_addr,
				  hw_symbol_frames *frames)
{
	HW_AUTO_FREE hw_function_list functions = {0};
	hw_pdb_list_folded(symbols->pdb, elf_addr, &functions);
	struct hw_symbol_frame frame = *hw_vec_last(frames);
	struct hw_fold fold = {0};
	bool is_shared = false;
	for (size_t i = 0; functions.count > 1 && i < functions.count; i++) {
		const struct hw_symbol_function *function = functions.at[i];
		hw_vec_push(&fold.aliases, (struct hw_alias){.name = function->name,
							     .full_name = function->full_name});
		is_shared |= function != frame.function;
	}
	if (is_shared) {
		frame.function = joint_function(symbols, &fold, frame.function);
		frames->at[0] = frame;
		frames->count = 1;
	}
	hw_vec_deinit(&fold.aliases);
}
