/** @file The asm view: every instruction of a function, or of each copy of an inlined one. */
#include "analysis/source/line_costs.h"
#include "analysis/source/listing.h"
#include "analysis/source/machine_code.h"

#include <inttypes.h>

struct disassembler {
	const struct hw_selection *selection;
	const struct hw_profile *profile;
	struct hw_machine_code code;
	struct hw_map keys;    ///< By body and instruction.
	struct hw_map callees; ///< By key: a function that the instruction called.
	struct hw_tally tally;
};

/** HW_NONE if no stored code holds the location. */
static uint32_t key_at(struct disassembler *self, uint32_t location, bool corrects_skid)
{
	struct hw_code_spot spot = hw_instruction_at(&self->code, location, corrects_skid);
	return spot.body == HW_NONE ? HW_NONE
				    : hw_map_number(&self->keys, hw_pair(spot.body, spot.index));
}

static bool instruction_of(void *context, const struct hw_bucket *bucket, hw_ids *keys)
{
	struct disassembler *self = context;
	const struct hw_node *nodes = self->profile->calls.nodes.at;
	uint32_t leaf = hw_listed_leaf(self->selection, bucket), node = leaf, called = HW_NONE;
	for (; node != HW_NONE && !self->selection->is_asked_for[nodes[node].function];
	     node = nodes[node].parent)
		called = nodes[node].inlined ? called : node;
	if (node == HW_NONE || nodes[node].location == HW_NONE)
		return false;
	// Where there are no lines, the nodes were left uncorrected.
	bool corrects_skid = nodes[node].location == nodes[bucket->innermost].location &&
			     called == HW_NONE && !bucket->in_system &&
			     !self->selection->filters->no_skid_correction &&
			     nodes[bucket->innermost].fell_at == HW_NONE;
	uint32_t key = key_at(self, nodes[node].location, corrects_skid);
	if (key == HW_NONE)
		return false;
	hw_vec_push(keys, key);
	if (called != HW_NONE) {
		uint32_t *callee = hw_map_at(&self->callees, key),
			 function = hw_selection_function(self->selection, called);
		*callee =
			*callee == HW_NONE || *callee == function ? function : HW_PSEUDO_CUT_STACK;
	}
	return called == HW_NONE;
}

static bool is_within(const struct disassembler *self, uint32_t place, uint32_t function)
{
	const struct hw_place_row *places = hw_stored_places(self->profile)->at;
	for (; place != HW_NONE; place = places[place].caller)
		if (self->selection->shown_as[HW_PSEUDO_COUNT + places[place].function] == function)
			return true;
	return false;
}

static const char *note_on(const struct disassembler *self,
			   const struct hw_instruction *instruction, uint32_t key,
			   const struct hw_tally_row *row, struct hw_table *table)
{
	uint32_t callee = hw_map_get(&self->callees, key);
	if (callee != HW_NONE)
		return callee == HW_PSEUDO_CUT_STACK
			       ? "calls several functions"
			       : hw_arena_format(&table->arena, "calls %s",
						 self->selection->names[callee]);
	const char *via = hw_row_via(&self->tally, row);
	if (via)
		return hw_arena_format(&table->arena, "in %s", via);
	return self->selection->filters->no_skid_correction
		       ? NULL
		       : hw_instruction_kind_name(instruction->kind);
}

static void add_instruction(struct disassembler *self, uint32_t body, uint32_t index,
			    uint32_t group, struct hw_table *table)
{
	const struct hw_body *code = &self->code.bodies[body];
	const struct hw_instruction *instruction = &code->listing.instructions.at[index];
	const struct hw_place_row *place =
		&hw_stored_places(self->profile)->at[hw_body_place(code, instruction->elf_addr)];
	uint32_t key = hw_map_get(&self->keys, hw_pair(body, index));
	const struct hw_tally_row *row =
		key == HW_NONE ? NULL : hw_tally_find(&self->tally, key, group);
	if (!row && self->tally.query.group_by)
		return;
	hw_tally_emit(&self->tally, row, HW_NONE, table);
	hw_table_set_text(table, HW_COLUMN_ADDRESS,
			  hw_arena_format(&table->arena, "0x%" PRIx64, instruction->elf_addr));
	hw_table_copy_text(table, HW_COLUMN_INSTRUCTION, instruction->text);
	hw_table_set_text(table, HW_COLUMN_FUNCTION,
			  self->selection->names[HW_PSEUDO_COUNT + place->function]);
	hw_table_set_text(table, HW_COLUMN_MODULE,
			  self->profile->calls.modules.at[HW_PSEUDO_COUNT + code->module].name);
	hw_table_set_place(table, place->line ? hw_profile_text(self->profile, place->file) : NULL,
			   place->line);
	const char *callee = hw_body_callee(&self->code, body, instruction->elf_addr);
	if (row)
		hw_table_set_text(table, HW_COLUMN_NOTE,
				  note_on(self, instruction, key, row, table));
	else if (callee)
		hw_table_set_text(table, HW_COLUMN_NOTE,
				  hw_arena_format(&table->arena, "calls %s", callee));
}

static bool holds(const struct disassembler *self, const struct hw_body *body, uint32_t function)
{
	hw_vec_each(stretch, &body->stretches)
		if (is_within(self, stretch->place, function))
			return true;
	return false;
}

/** `listed` keeps an instruction from being listed for an inlined function and its caller too. */
static void list_function(struct disassembler *self, uint32_t function, struct hw_map *listed,
			  struct hw_table *table)
{
	for (uint32_t body = 0; body < hw_stored_bodies(self->profile)->count; body++) {
		if (!holds(self, &self->code.bodies[body], function))
			continue;
		const struct hw_listing *listing = hw_body_listing(&self->code, body);
		for (uint32_t i = 0; i < listing->instructions.count; i++) {
			size_t count = listed->count;
			uint32_t place = hw_body_place(&self->code.bodies[body],
						       listing->instructions.at[i].elf_addr);
			if (!is_within(self, place, function) ||
			    hw_map_number(listed, hw_pair(body, i)) < count)
				continue;
			for (uint32_t group = 0; group < HW_MAX(self->tally.groups.items.count, 1);
			     group++)
				add_instruction(self, body, i, group, table);
		}
	}
}

static void list_functions(struct disassembler *self, const struct hw_query *query,
			   struct hw_table *table)
{
	struct hw_query whole = *query;
	whole.group_by = 0;
	hw_cleanup(hw_listed_functions_deinit) struct hw_listed_functions listed;
	hw_listed_functions_init(&listed, &whole);
	hw_cleanup(hw_map_deinit) struct hw_map taken = {0};
	hw_vec_each(function, &listed.functions) {
		size_t first_row = table->rows.count;
		list_function(self, *function, &taken, table);
		if (table->rows.count > first_row)
			table->rows.at[first_row].heading =
				hw_listed_heading(&listed, *function, table);
	}
	if (!table->rows.count && listed.functions.count)
		hw_table_warn(table, "The result holds no machine code for %s: %s.",
			      self->selection->names[listed.functions.at[0]],
			      self->profile->calls.functions.at[listed.functions.at[0]].is_python
				      ? "it is Python. Its lines are in `hotwait report lines`"
				      : "nothing tells where it begins and ends");
}

static void fill(const struct hw_query *query, struct hw_table *table)
{
	struct disassembler self = {.selection = query->selection,
				    .profile = query->selection->profile};
	hw_cleanup(hw_error_destroyp) struct hw_error *err =
		hw_machine_code_init(&self.code, self.profile);
	if (err) {
		hw_table_warn(table, "There are no instructions to show: %s.", err->message);
		return;
	}
	hw_tally_init(&self.tally, query, instruction_of, &self);
	table->is_listing = !query->group_by;
	list_functions(&self, query, table);
	hw_map_deinit(&self.keys);
	hw_map_deinit(&self.callees);
	hw_tally_deinit(&self.tally);
	hw_machine_code_deinit(&self.code);
}

const struct hw_view hw_asm_view = {
	.name = "asm",
	.row_meaning = "an instruction of --function, or of code inlined into it",
	.example = "--function solve",
	.columns = HW_COLUMN_LIST(HW_COLUMN_ADDRESS, HW_COLUMN_INSTRUCTION, HW_COLUMN_FUNCTION,
				  HW_COLUMN_MODULE, HW_COLUMN_FILE, HW_COLUMN_LINE, HW_COLUMN_NOTE,
				  HW_COLUMN_WALL, HW_COLUMN_WALL_SELF, HW_COLUMN_CPU,
				  HW_COLUMN_CPU_SELF, HW_COLUMN_WAIT, HW_COLUMN_SAMPLES),
	.text_columns =
		HW_COLUMN_LIST(HW_COLUMN_WALL_SELF, HW_COLUMN_INSTRUCTION, HW_COLUMN_ADDRESS,
			       HW_COLUMN_FILE, HW_COLUMN_LINE, HW_COLUMN_NOTE),
	.sort = HW_COLUMN_WALL_SELF,
	.tie_breaker = HW_COLUMN_WALL,
	.own_keys = 1U << HW_BY_FUNCTION | 1U << HW_BY_MODULE,
	.needs_function = true,
	.fill = fill,
};
