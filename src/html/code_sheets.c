#include "html/code_sheets.h"

#include "analysis/source/machine_code.h"
#include "analysis/table/suggest.h"

enum { MOST_INSTRUCTIONS = 150000 };

struct disassembly {
	struct hw_machine_code code;
	uint32_t *first_rows; ///< By body; HW_NONE if it is left out. NULL if there is no decoder.
};

static void add_functions(struct hw_builder *builder)
{
	const struct hw_selection *selection = builder->selection;
	const struct hw_calls *calls = &builder->profile->calls;
	// Finding a selector takes a pass over all functions, which only namesakes need.
	HW_AUTO_FREE hw_ids namesakes = {0};
	HW_AUTO_FREE uint32_t *names = hw_new_ids(calls->functions.count);
	for (uint32_t id = 0; id < calls->functions.count; id++) {
		names[id] = (uint32_t)hw_text(builder, selection->names[id]);
		hw_vec_extend(&namesakes, (size_t)names[id] + 1, 0);
		namesakes.at[names[id]] += selection->shown_as[id] == id;
	}
	struct hw_sheet sheet =
		hw_sheet_of("functions",
			    HW_FIELDS({"name", HW_TEXT}, {"selector", HW_TEXT}, {"module", HW_TEXT},
				      {"file", HW_TEXT}, {"line", HW_KEY}, {"isSystem", HW_KEY},
				      {"isPseudo", HW_KEY}, {"fullName", HW_TEXT}));
	for (uint32_t id = 0; id < calls->functions.count; id++) {
		const struct hw_function *function = &calls->functions.at[id];
		HW_AUTO_FREE char *selector =
			namesakes.at[names[id]] > 1 ? hw_function_selector(selection, id) : NULL;
		hw_sheet_add(&sheet, names[id], selector ? hw_text(builder, selector) : names[id],
			     hw_text(builder, calls->modules.at[function->module].name),
			     hw_text(builder, function->file), function->line, function->is_system,
			     id < HW_PSEUDO_COUNT, hw_text(builder, function->full_name));
	}
	hw_book_take(&builder->book, &sheet);
}

/** The costliest first. */
static void rank_bodies(const struct hw_builder *builder, const struct hw_machine_code *code,
			hw_keyed_ids *ret)
{
	const struct hw_profile *profile = builder->profile;
	HW_AUTO_FREE double *body_ns = hw_new_array(double, hw_stored_bodies(profile)->count);
	hw_vec_each(node, &profile->calls.nodes) {
		uint32_t body = node->location == HW_NONE || node->inlined
					? HW_NONE
					: hw_body_at(code, node->location);
		if (body != HW_NONE)
			body_ns[body] += builder->node_ns[node - profile->calls.nodes.at];
	}
	for (uint32_t body = 0; body < hw_stored_bodies(profile)->count; body++)
		if (body_ns[body] > 0)
			hw_vec_push(ret, (struct hw_keyed_id){~(uint64_t)body_ns[body], body});
	hw_sort_by_key(ret);
}

/** Cuts the ranking down to the bodies that fit. `rows` gets each instruction's, by its address. */
static void number_instructions(struct disassembly *disassembly, hw_keyed_ids *ranking,
				struct hw_map *rows)
{
	size_t kept = 0;
	for (uint32_t row = 0; kept < ranking->count && row < MOST_INSTRUCTIONS; kept++) {
		uint32_t body = ranking->at[kept].id,
			 module = disassembly->code.bodies[body].module;
		disassembly->first_rows[body] = row;
		hw_vec_each(instruction, &hw_body_listing(&disassembly->code, body)->instructions)
			*hw_map_at(rows, hw_id_key(module, instruction->elf_addr)) = row++;
	}
	ranking->count = kept;
}

/** Functions may share their code, so a jump within a body is looked up in that one. */
static double row_of_target(const struct disassembly *disassembly, const struct hw_map *rows,
			    uint32_t id, const struct hw_instruction *instruction)
{
	if (!instruction->target_addr)
		return -1;
	const struct hw_body *body = &disassembly->code.bodies[id];
	const struct hw_instruction *own =
		hw_listing_find(&body->listing, instruction->target_addr);
	if (own && own->elf_addr == instruction->target_addr)
		return disassembly->first_rows[id] + (double)(own - body->listing.instructions.at);
	return hw_id(hw_map_get(rows, hw_id_key(body->module, instruction->target_addr)));
}

static void add_instructions(struct hw_builder *builder, struct disassembly *disassembly)
{
	struct hw_machine_code *code = &disassembly->code;
	HW_AUTO_FREE hw_keyed_ids ranking = {0};
	if (disassembly->first_rows)
		rank_bodies(builder, code, &ranking);
	struct hw_sheet sheet =
		hw_sheet_of("instructions",
			    HW_FIELDS({"addressHigh", HW_KEY}, {"addressLow", HW_KEY},
				      {"place", HW_KEY}, {"text", HW_TEXT}, {"kind", HW_TEXT},
				      {"isCall", HW_KEY}, {"target", HW_KEY}, {"callee", HW_TEXT}));
	struct hw_map place_rows = {0};
	HW_AUTO_FREE hw_ids places = {0};
	const struct hw_profile *profile = builder->profile;
	hw_cleanup(hw_map_deinit) struct hw_map rows = {0};
	number_instructions(disassembly, &ranking, &rows);
	hw_vec_each(item, &ranking) {
		uint32_t body = item->id;
		hw_vec_each(instruction, &hw_body_listing(code, body)->instructions) {
			uint32_t place = hw_body_place(&code->bodies[body], instruction->elf_addr);
			for (uint32_t at = place;
			     at != HW_NONE && hw_map_number(&place_rows, at) == places.count;
			     at = hw_stored_places(profile)->at[at].caller)
				hw_vec_push(&places, at);
			hw_sheet_add(&sheet, (double)(instruction->elf_addr >> 32),
				     (uint32_t)instruction->elf_addr,
				     hw_id(hw_map_get(&place_rows, place)),
				     hw_text(builder, instruction->text),
				     hw_text(builder,
					     builder->selection->filters->no_skid_correction
						     ? NULL
						     : hw_instruction_kind_name(instruction->kind)),
				     instruction->kind == HW_INSTRUCTION_CALL,
				     row_of_target(disassembly, &rows, body, instruction),
				     hw_text(builder,
					     hw_body_callee(code, body, instruction->elf_addr)));
		}
	}
	hw_book_take(&builder->book, &sheet);
	sheet = hw_sheet_of("places", HW_FIELDS({"caller", HW_KEY}, {"function", HW_KEY},
						{"file", HW_TEXT}, {"line", HW_KEY}));
	hw_vec_each(id, &places) {
		const struct hw_place_row *place = &hw_stored_places(profile)->at[*id];
		hw_sheet_add(&sheet, hw_id(hw_map_get(&place_rows, place->caller)),
			     builder->selection->shown_as[HW_PSEUDO_COUNT + place->function],
			     hw_stored_string(builder, place->file), place->line);
	}
	hw_book_take(&builder->book, &sheet);
	hw_map_deinit(&place_rows);
}

static double instruction_row(struct disassembly *disassembly, uint32_t location,
			      bool corrects_skid)
{
	uint32_t body = !disassembly->first_rows || location == HW_NONE
				? HW_NONE
				: hw_body_at(&disassembly->code, location);
	if (body == HW_NONE || disassembly->first_rows[body] == HW_NONE)
		return -1;
	struct hw_code_spot spot = hw_instruction_at(&disassembly->code, location, corrects_skid);
	return hw_id(spot.body == HW_NONE ? HW_NONE : disassembly->first_rows[body] + spot.index);
}

static void add_nodes(struct hw_builder *builder, struct disassembly *disassembly)
{
	const struct hw_selection *selection = builder->selection;
	const struct hw_calls *calls = &builder->profile->calls;
	struct hw_sheet sheet = hw_sheet_of(
		"nodes", HW_FIELDS({"caller", HW_KEY}, {"function", HW_KEY}, {"file", HW_TEXT},
				   {"line", HW_KEY}, {"inlined", HW_KEY}, {"instruction", HW_KEY},
				   {"blamed", HW_KEY}));
	for (uint32_t id = 0; id < calls->nodes.count; id++) {
		const struct hw_node *node = &calls->nodes.at[id];
		bool corrects_skid =
			!selection->filters->no_skid_correction && node->fell_at == HW_NONE;
		hw_sheet_add(&sheet, hw_id(hw_selection_caller(selection, id)),
			     hw_selection_function(selection, id),
			     hw_stored_string(builder, node->line ? node->file : HW_NONE),
			     node->file == HW_NONE ? 0 : node->line, node->inlined,
			     instruction_row(disassembly, node->location, false),
			     instruction_row(disassembly, node->location, corrects_skid));
	}
	hw_book_take(&builder->book, &sheet);
}

void hw_add_code_sheets(struct hw_builder *builder)
{
	const struct hw_profile *profile = builder->profile;
	struct disassembly disassembly;
	// The page says of each function that it has no instructions, and which command tells why.
	hw_cleanup(hw_error_destroyp) struct hw_error *err =
		hw_machine_code_init(&disassembly.code, profile);
	disassembly.first_rows = err ? NULL : hw_new_ids(hw_stored_bodies(profile)->count);
	add_functions(builder);
	add_instructions(builder, &disassembly);
	add_nodes(builder, &disassembly);
	if (!err)
		hw_machine_code_deinit(&disassembly.code);
	free(disassembly.first_rows);
}
