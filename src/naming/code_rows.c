#include "naming/code_rows.h"

#include "base/progress.h"
#include "base/sort.h"
#include "base/workers.h"
#include "symbols/polling_code.h"

/** A compiled function in which addresses lie. */
struct body {
	struct hw_function_code code;
	const struct hw_keyed_id *first, *end; ///< Its addresses.
	struct hw_error *error;		       ///< Why it could not be decoded, or NULL. Owned.
};

/** What decoding tells of a sampled address. A kind is NULL if there is no such instruction. */
struct skid {
	const char *kind, *blamed_kind;
	uint64_t blamed_addr;
	enum hw_polling polling;
	bool is_case;
};

struct coder {
	struct hw_module_namer *namer;
	HW_VEC(struct body) bodies;
	struct skid *skids; ///< One for each of the binary's addresses.
	struct hw_interner place_keys;
	hw_ids places;		 ///< The result's ids, by key.
	struct hw_map locations; ///< Of instructions, by address.
};

static uint32_t store_place(struct coder *coder)
{
	struct hw_module_namer *namer = coder->namer;
	uint32_t place = HW_NONE;
	for (size_t i = namer->frames.count; i-- > 0;) {
		const struct hw_symbol_frame *frame = &namer->frames.at[i];
		struct hw_place_row row = {.caller = place, .line = frame->line};
		row.function = hw_namer_store_function(namer, frame->function);
		row.file = hw_namer_store_text(namer, frame->file);
		uint32_t key = hw_intern_bytes(&coder->place_keys, &row, sizeof(row));
		if (key == coder->places.count) {
			hw_vec_push(&coder->places, (uint32_t)namer->result->places.count);
			hw_vec_push(&namer->result->places, row);
		}
		place = coder->places.at[key];
	}
	return place;
}

static void store_body(struct coder *coder, const struct hw_function_code *code, uint16_t alias)
{
	struct hw_module_namer *namer = coder->namer;
	struct hw_result *result = namer->result;
	HW_AUTO_FREE hw_named_calls calls = {0};
	hw_symbols_name_calls(namer->symbols, code, &calls);
	// Its rows must be consecutive, so the lock is held throughout; its unit is read by now.
	hw_mutex_lock(namer->result_lock);
	uint32_t body = (uint32_t)result->bodies.count, previous = HW_NONE;
	hw_vec_push(&result->bodies, (struct hw_body_row){code->entry_addr, namer->module, alias});
	hw_vec_each(range, &code->ranges)
		hw_vec_push(&result->ranges,
			    (struct hw_range_row){
				    range->elf_addr, body,
				    hw_intern_bytes(&result->strings, range->bytes, range->size)});
	hw_vec_each(call, &calls)
		hw_vec_push(&result->callees,
			    (struct hw_callee_row){call->elf_addr, body,
						   hw_namer_store_text(namer, call->name)});
	for (size_t i = 0; i < HW_MAX(code->boundaries.count, 1); i++) {
		uint64_t elf_addr = code->boundaries.count ? code->boundaries.at[i]
							   : code->ranges.at[0].elf_addr;
		hw_symbols_resolve_alias(namer->symbols, elf_addr, alias, &namer->frames);
		uint32_t place = store_place(coder);
		if (place != previous)
			hw_vec_push(&result->stretches,
				    (struct hw_stretch_row){elf_addr, body, place});
		previous = place;
	}
	hw_mutex_unlock(namer->result_lock);
	hw_vec_each(folded, &code->folded)
		hw_vec_push(&namer->line_facts,
			    (struct hw_pending_line_fact){
				    folded->file, folded->line,
				    folded->into_file == folded->file ? folded->into_line : 0,
				    HW_LINE_IS_FOLDED});
	hw_vec_each(variable, &code->variables)
		hw_vec_push(&namer->line_facts,
			    (struct hw_pending_line_fact){variable->file, variable->line, 0,
							  HW_LINE_DECLARES});
}

static void store_instruction(struct hw_module_namer *namer, struct hw_instruction_row row,
			      const char *kind, const char *import)
{
	hw_mutex_lock(namer->result_lock);
	row.kind = hw_namer_store_text(namer, kind);
	row.import = hw_namer_store_text(namer, import);
	hw_vec_push(&namer->result->instructions, row);
	hw_mutex_unlock(namer->result_lock);
}

/** The location of an instruction. One is made if no sample fell on it. */
static uint32_t location_of(struct coder *coder, uint64_t elf_addr, uint16_t alias,
			    const char *kind)
{
	struct hw_module_namer *namer = coder->namer;
	uint32_t *known = hw_map_at(&coder->locations, hw_alias_key(elf_addr, alias));
	if (*known != HW_NONE)
		return *known;
	hw_mutex_lock(namer->result_lock);
	*known = (uint32_t)namer->result->locations.count;
	hw_vec_push(&namer->result->locations,
		    (struct hw_location_row){elf_addr, namer->module, false, alias});
	hw_mutex_unlock(namer->result_lock);
	hw_namer_name(namer, *known, elf_addr, alias);
	store_instruction(namer, (struct hw_instruction_row){*known, .blamed = HW_NONE}, kind,
			  NULL);
	return *known;
}

static void store_skid(struct coder *coder, uint32_t address)
{
	const struct skid *skid = &coder->skids[address];
	if (!skid->kind && !skid->polling && !skid->is_case)
		return;
	const struct hw_unnamed_address *sampled = &coder->namer->addresses.at[address];
	struct hw_instruction_row row = {sampled->location, HW_NONE,
					 .polling = (uint8_t)skid->polling,
					 .is_case = skid->is_case};
	if (skid->blamed_kind && !skid->is_case)
		row.blamed =
			location_of(coder, skid->blamed_addr, sampled->alias, skid->blamed_kind);
	store_instruction(coder->namer, row, skid->kind, NULL);
}

static struct hw_error *decode(const hw_code_ranges *ranges, struct hw_listing *ret)
{
	struct hw_decoder *decoder = NULL;
	struct hw_error *err = hw_decoder_create(&decoder);
	if (!err)
		hw_decoder_decode(decoder, ranges->at, ranges->count, ret);
	hw_decoder_destroy(decoder);
	return err;
}

static void read_instructions(struct coder *coder, struct body *body)
{
	// Without lines, a sample cannot move to another line or function.
	bool has_lines = body->code.has_lines, may_pause = hw_code_may_pause(&body->code.ranges);
	hw_cleanup(hw_listing_deinit) struct hw_listing listing = {0};
	for (const struct hw_keyed_id *item = body->first; item < body->end; item++) {
		const struct hw_unnamed_address *address = &coder->namer->addresses.at[item->id];
		struct skid *skid = &coder->skids[item->id];
		if (address->after_call)
			continue;
		if ((has_lines || may_pause) && !listing.instructions.count &&
		    (body->error = decode(&body->code.ranges, &listing)))
			return;
		if (hw_is_after_yield(&body->code.ranges, address->elf_addr))
			skid->polling = HW_POLLS_AT_YIELD;
		else if (may_pause && hw_is_at_pause(&listing, address->elf_addr))
			skid->polling = HW_POLLS_AT_PAUSE;
		else if (may_pause && hw_is_in_pause_loop(&listing, address->elf_addr))
			skid->polling = HW_POLLS_IN_LOOP;
		if (!has_lines)
			continue;
		const struct hw_instruction *hit = hw_listing_find(&listing, address->elf_addr);
		const struct hw_instruction *blamed = hw_listing_blame(&listing, address->elf_addr);
		skid->kind = hit ? hw_instruction_kind_name(hit->kind) : NULL;
		skid->blamed_kind = blamed ? hw_instruction_kind_name(blamed->kind) : NULL;
		skid->blamed_addr = blamed ? blamed->elf_addr : 0;
	}
}

static void mark_cases(struct coder *coder, const struct body *body)
{
	const struct hw_unnamed_address *addresses = coder->namer->addresses.at;
	bool is_sampled = false;
	for (const struct hw_keyed_id *item = body->first; item < body->end; item++)
		is_sampled |= !addresses[item->id].after_call;
	if (!is_sampled)
		return;
	hw_cleanup(hw_map_deinit) struct hw_map cases = {0};
	hw_symbols_find_cases(coder->namer->symbols, &body->code, &cases);
	for (const struct hw_keyed_id *item = body->first; item < body->end; item++)
		coder->skids[item->id].is_case =
			!addresses[item->id].after_call &&
			hw_map_get(&cases, addresses[item->id].elf_addr) != HW_NONE;
}

/** The symbols serve one thread, so all that needs them is one step. Decoding needs only bytes. */
static void store_or_read_bodies(void *context, size_t step)
{
	struct coder *coder = context;
	if (step) {
		read_instructions(coder, &coder->bodies.at[step - 1]);
		return;
	}
	hw_vec_each(body, &coder->bodies) {
		hw_symbols_explain(coder->namer->symbols, &body->code);
		store_body(coder, &body->code, coder->namer->addresses.at[body->first->id].alias);
		mark_cases(coder, body);
		hw_progress_add((size_t)(body->end - body->first));
	}
}

static void add_body(struct coder *coder, const struct hw_keyed_id *first,
		     const struct hw_keyed_id *end)
{
	struct hw_module_namer *namer = coder->namer;
	struct body body = {.first = first, .end = end};
	if (first->key &&
	    hw_symbols_code(namer->symbols, namer->addresses.at[first->id].elf_addr, &body.code)) {
		hw_vec_push(&coder->bodies, body);
	} else {
		hw_function_code_deinit(&body.code);
		hw_progress_add((size_t)(end - first));
	}
}

struct hw_error *hw_store_code(struct hw_module_namer *namer)
{
	struct coder coder = {.namer = namer,
			      .skids = hw_new_array(struct skid, namer->addresses.count)};
	HW_AUTO_FREE hw_keyed_ids by_entry = {0};
	for (uint32_t i = 0; i < namer->addresses.count; i++) {
		const struct hw_unnamed_address *address = &namer->addresses.at[i];
		hw_vec_push(&by_entry,
			    (struct hw_keyed_id){hw_alias_key(hw_symbols_entry(namer->symbols,
									       address->elf_addr),
							      address->alias),
						 i});
		const char *import =
			address->after_call
				? hw_symbols_imported_callee(namer->symbols, address->elf_addr + 1)
				: NULL;
		if (import)
			store_instruction(
				namer,
				(struct hw_instruction_row){address->location, .blamed = HW_NONE},
				NULL, import);
		if (!address->after_call)
			*hw_map_at(&coder.locations,
				   hw_alias_key(address->elf_addr, address->alias)) =
				address->location;
	}
	hw_sort_by_key(&by_entry);
	for (size_t first = 0, end; first < by_entry.count; first = end) {
		end = hw_vec_rank(&by_entry, key, by_entry.at[first].key);
		add_body(&coder, by_entry.at + first, by_entry.at + end);
	}
	hw_work_on_each(1 + coder.bodies.count, store_or_read_bodies, &coder);
	hw_vec_each(item, &by_entry)
		store_skid(&coder, item->id);
	struct hw_error *err = NULL;
	hw_vec_each(body, &coder.bodies) {
		err = err ? err : hw_move(body->error);
		hw_error_destroy(body->error);
		hw_function_code_deinit(&body->code);
	}
	hw_vec_deinit(&coder.bodies);
	free(coder.skids);
	hw_interner_deinit(&coder.place_keys);
	hw_vec_deinit(&coder.places);
	hw_map_deinit(&coder.locations);
	return err;
}
