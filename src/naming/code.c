/** @file Stores the machine code of each function that was seen, and the line of each part of it.
 */
#include "base/progress.h"
#include "base/sort.h"
#include "naming/binary.h"

struct coder {
	struct hw_binary *binary;
	struct hw_decoder *decoder; ///< NULL if it could not be started.
	struct hw_function_code code;
	struct hw_listing listing;
	struct hw_interner place_keys;
	hw_ids places;		 ///< The result's, by key.
	struct hw_map locations; ///< Of instructions, by address.
};

static uint32_t store_place(struct coder *coder)
{
	struct hw_binary *binary = coder->binary;
	uint32_t place = HW_NONE;
	for (size_t i = binary->frames.count; i-- > 0;) {
		const struct hw_symbol_frame *frame = &binary->frames.at[i];
		struct hw_place_row row = {.caller = place, .line = frame->line};
		row.function = hw_binary_store_function(binary, frame->function);
		row.file = hw_binary_store_text(binary, frame->file);
		uint32_t key = hw_intern_bytes(&coder->place_keys, &row, sizeof(row));
		if (key == coder->places.count) {
			hw_vec_push(&coder->places, (uint32_t)binary->result->places.count);
			hw_vec_push(&binary->result->places, row);
		}
		place = coder->places.at[key];
	}
	return place;
}

static void store_body(struct coder *coder)
{
	struct hw_binary *binary = coder->binary;
	struct hw_result *result = binary->result;
	struct hw_function_code *code = &coder->code;
	// Its rows must be consecutive, so the lock is held throughout; its unit is read by now.
	pthread_mutex_lock(binary->result_lock);
	uint32_t body = (uint32_t)result->bodies.count, previous = HW_NONE;
	hw_vec_push(&result->bodies, (struct hw_body_row){code->entry_addr, binary->module});
	hw_vec_each(range, &code->ranges)
		hw_vec_push(&result->ranges,
			    (struct hw_range_row){
				    range->elf_addr, body,
				    hw_intern_bytes(&result->strings, range->bytes, range->size)});
	for (size_t i = 0; i < HW_MAX(code->boundaries.count, 1); i++) {
		uint64_t elf_addr = code->boundaries.count ? code->boundaries.at[i]
							   : code->ranges.at[0].elf_addr;
		hw_symbols_resolve(binary->symbols, elf_addr, &binary->frames);
		uint32_t place = store_place(coder);
		if (place != previous)
			hw_vec_push(&result->stretches,
				    (struct hw_stretch_row){elf_addr, body, place});
		previous = place;
	}
	pthread_mutex_unlock(binary->result_lock);
	hw_vec_each(folded, &code->folded)
		hw_vec_push(&binary->marks,
			    (struct hw_pending_mark){
				    folded->file, folded->line,
				    folded->into_file == folded->file ? folded->into_line : 0,
				    HW_MARK_FOLDED});
	hw_vec_each(variable, &code->variables)
		hw_vec_push(&binary->marks, (struct hw_pending_mark){variable->file, variable->line,
								     0, HW_MARK_VARIABLE});
}

static void store_instruction(struct hw_binary *binary, uint32_t location, uint32_t blamed,
			      const char *kind, const char *import)
{
	pthread_mutex_lock(binary->result_lock);
	struct hw_instruction_row row = {.location = location, .blamed = blamed};
	row.kind = hw_binary_store_text(binary, kind);
	row.import = hw_binary_store_text(binary, import);
	hw_vec_push(&binary->result->instructions, row);
	pthread_mutex_unlock(binary->result_lock);
}

/** Makes one for an instruction on which no sample fell. */
static uint32_t location_of(struct coder *coder, const struct hw_instruction *instruction)
{
	struct hw_binary *binary = coder->binary;
	uint32_t *known = hw_map_at(&coder->locations, instruction->elf_addr);
	if (*known != HW_NONE)
		return *known;
	pthread_mutex_lock(binary->result_lock);
	*known = (uint32_t)binary->result->locations.count;
	hw_vec_push(&binary->result->locations,
		    (struct hw_location_row){instruction->elf_addr, binary->module, false});
	pthread_mutex_unlock(binary->result_lock);
	hw_binary_name(binary, *known, instruction->elf_addr);
	store_instruction(binary, *known, HW_NONE, hw_instruction_kind_name(instruction->kind),
			  NULL);
	return *known;
}

/** Without lines, a sample cannot move to another line or function, so this is not needed. */
static void store_skid(struct coder *coder, const struct hw_binary_address *address)
{
	if (!coder->listing.instructions.count)
		hw_decoder_decode(coder->decoder, coder->code.ranges.at, coder->code.ranges.count,
				  &coder->listing);
	const struct hw_instruction *hit = hw_listing_find(&coder->listing, address->elf_addr);
	const struct hw_instruction *blamed = hw_listing_blame(&coder->listing, address->elf_addr);
	if (hit)
		store_instruction(coder->binary, address->location,
				  blamed ? location_of(coder, blamed) : HW_NONE,
				  hw_instruction_kind_name(hit->kind), NULL);
}

static void store_function(struct coder *coder, const struct hw_keyed_id *first,
			   const struct hw_keyed_id *end)
{
	struct hw_binary *binary = coder->binary;
	if (!first->key || !hw_symbols_code(binary->symbols,
					    binary->addresses.at[first->id].elf_addr, &coder->code))
		return;
	store_body(coder);
	coder->listing.instructions.count = 0;
	for (; first < end && coder->decoder && coder->code.boundaries.count; first++)
		if (!binary->addresses.at[first->id].after_call)
			store_skid(coder, &binary->addresses.at[first->id]);
}

void hw_store_code(struct hw_binary *binary)
{
	struct coder coder = {.binary = binary};
	hw_error_destroy(hw_decoder_create(&coder.decoder));
	HW_AUTO_FREE hw_keyed_ids by_entry = {0};
	for (uint32_t i = 0; i < binary->addresses.count; i++) {
		const struct hw_binary_address *address = &binary->addresses.at[i];
		hw_vec_push(&by_entry,
			    (struct hw_keyed_id){
				    hw_symbols_entry(binary->symbols, address->elf_addr), i});
		const char *import =
			address->after_call
				? hw_symbols_imported_callee(binary->symbols, address->elf_addr + 1)
				: NULL;
		if (import)
			store_instruction(binary, address->location, HW_NONE, NULL, import);
		if (!address->after_call)
			*hw_map_at(&coder.locations, address->elf_addr) = address->location;
	}
	hw_sort_by_key(&by_entry);
	for (size_t first = 0, end; first < by_entry.count; first = end) {
		end = hw_vec_rank(&by_entry, key, by_entry.at[first].key);
		store_function(&coder, by_entry.at + first, by_entry.at + end);
		hw_progress_add(end - first);
	}
	hw_decoder_destroy(coder.decoder);
	hw_function_code_deinit(&coder.code);
	hw_listing_deinit(&coder.listing);
	hw_interner_deinit(&coder.place_keys);
	hw_vec_deinit(&coder.places);
	hw_map_deinit(&coder.locations);
}
