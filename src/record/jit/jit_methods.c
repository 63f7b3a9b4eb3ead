#include "record/jit/jit_methods.h"

#include "symbols/symbols.h"

enum {
	LONGEST_TEXT = 4096,
	/** A runtime can announce without end, so what we hold for it has limits. */
	MOST_BYTES = 512 << 20,
	MOST_CODE_BYTES = 256 << 20,
	BYTES_PER_METHOD = 512, ///< With its share of a map.
};

static const char *keep_text(struct hw_jit_methods *methods, const char *text, size_t size)
{
	size_t count = methods->texts.items.count, kept = strnlen(text, HW_MIN(size, LONGEST_TEXT));
	uint32_t id = hw_intern_bytes(&methods->texts, text, kept);
	methods->bytes_held += id == count ? kept : 0;
	return hw_interned(&methods->texts, id);
}

uint32_t hw_jit_methods_add(struct hw_jit_methods *methods, const struct hw_jit_load *load)
{
	if (methods->bytes_held > MOST_BYTES) {
		hw_result_warn(methods->result,
			       "The program generated more methods than can be kept, so the later "
			       "ones are under [generated code].");
		return HW_NONE;
	}
	methods->bytes_held += BYTES_PER_METHOD;
	uint32_t id = (uint32_t)methods->all.count;
	hw_vec_push(&methods->all,
		    (struct hw_jit_method){
			    .runtime_addr = load->runtime_addr,
			    .size = load->size,
			    .function = HW_NONE,
			    .name = keep_text(methods, load->name.at, load->name.size),
			    .file = load->file ? keep_text(methods, load->file, SIZE_MAX) : NULL,
		    });
	for (size_t i = 0; i < load->line_count; i++)
		hw_jit_methods_add_line(methods, id, load->lines[i]);
	if (load->code)
		hw_jit_methods_add_code(methods, id, load->code, load->size);
	return id;
}

uint32_t hw_jit_methods_move(struct hw_jit_methods *methods, uint32_t id, uint64_t runtime_addr,
			     uint32_t size)
{
	// The code is left out: what was relative to its address has been patched.
	const struct hw_jit_method *old = &methods->all.at[id];
	return hw_jit_methods_add(methods, &(struct hw_jit_load){
						   .runtime_addr = runtime_addr,
						   .size = size,
						   .name = {old->name, strlen(old->name)},
						   .lines = old->lines.at,
						   .line_count = old->lines.count,
					   });
}

void hw_jit_methods_add_line(struct hw_jit_methods *methods, uint32_t id, struct hw_jit_line line)
{
	struct hw_jit_method *method = &methods->all.at[id];
	if (line.offset >= method->size || methods->bytes_held > MOST_BYTES ||
	    (method->lines.count && line.offset < hw_vec_last(&method->lines)->offset))
		return;
	line.file = keep_text(methods, line.file, SIZE_MAX);
	method->file = method->file ? method->file : line.file;
	methods->bytes_held += sizeof(line);
	hw_vec_push(&method->lines, line);
}

void hw_jit_methods_add_code(struct hw_jit_methods *methods, uint32_t id, const void *code,
			     size_t size)
{
	struct hw_jit_method *method = &methods->all.at[id];
	if (size > method->size - method->code.count ||
	    methods->code_bytes_held + size > MOST_CODE_BYTES)
		return;
	methods->code_bytes_held += size;
	hw_buffer_add(&method->code, code, size);
}

/** Compilations of one name and file are one function, as the clones of a compiled one are. */
static uint32_t store_function(struct hw_jit_methods *methods, const struct hw_jit_method *method,
			       uint32_t module)
{
	struct hw_result *result = methods->result;
	struct hw_function_row row = {.module = module, .named_by = HW_NAMED_BY_SYMBOL};
	row.name = row.full_name = hw_result_add_text(result, method->name);
	row.file = hw_result_add_text(result, method->file);
	hw_vec_each(line, &method->lines)
		if (!row.line && line->file == method->file)
			row.line = line->line;
	if (row.line)
		row.named_by = HW_NAMED_BY_DEBUG_INFO;
	uint32_t *id = hw_map_at(&methods->functions, hw_pair(row.name, row.file));
	if (*id == HW_NONE) {
		*id = (uint32_t)result->functions.count;
		hw_vec_push(&result->functions, row);
	}
	return *id;
}

static struct hw_place_row place_at(struct hw_result *result, const struct hw_jit_method *method,
				    uint64_t offset)
{
	size_t rank = hw_vec_rank(&method->lines, offset, offset);
	const struct hw_jit_line *line = rank ? &method->lines.at[rank - 1] : NULL;
	if (!line || !line->line)
		return (struct hw_place_row){HW_NONE, method->function, HW_NONE, 0};
	return (struct hw_place_row){HW_NONE, method->function,
				     hw_result_add_text(result, line->file), line->line};
}

static void store_stretch(struct hw_result *result, const struct hw_jit_method *method,
			  uint32_t offset)
{
	struct hw_place_row place = place_at(result, method, offset);
	if (offset && memcmp(&place, hw_vec_last(&result->places), sizeof(place)) == 0)
		return;
	hw_vec_push(&result->stretches, (struct hw_stretch_row){method->runtime_addr + offset,
								(uint32_t)result->bodies.count - 1,
								(uint32_t)result->places.count});
	hw_vec_push(&result->places, place);
}

/** A reader finds a body by its module and address alone, so bodies must not overlap. */
static void store_body(struct hw_jit_methods *methods, const struct hw_jit_method *method,
		       uint32_t module)
{
	struct hw_result *result = methods->result;
	struct hw_mapping range = {.start = method->runtime_addr,
				   .end = method->runtime_addr + method->size};
	if (hw_vec_rank(&methods->bodies.mappings, end, range.start) <
	    hw_vec_rank(&methods->bodies.mappings, start, range.end - 1))
		return;
	hw_space_map(&methods->bodies, &range);
	hw_vec_push(&result->ranges,
		    (struct hw_range_row){
			    range.start, (uint32_t)result->bodies.count,
			    hw_intern_bytes(&result->strings, method->code.at, method->size)});
	hw_vec_push(&result->bodies, (struct hw_body_row){range.start, module, 0});
	store_stretch(result, method, 0);
	hw_vec_each(line, &method->lines)
		if (line->offset)
			store_stretch(result, method, line->offset);
}

void hw_jit_methods_name(struct hw_jit_methods *methods, uint32_t id, uint32_t location)
{
	struct hw_result *result = methods->result;
	struct hw_jit_method *method = &methods->all.at[id];
	const struct hw_location_row *at = &result->locations.at[location];
	if (method->function == HW_NONE) {
		method->function = store_function(methods, method, at->module);
		if (method->code.count == method->size)
			store_body(methods, method, at->module);
		methods->code_bytes_held -= method->code.count;
		hw_vec_deinit(&method->code);
	}
	struct hw_place_row place =
		place_at(result, method, at->elf_addr - at->after_call - method->runtime_addr);
	hw_vec_push(&result->frames,
		    (struct hw_frame_row){location, method->function, place.file, place.line});
}

void hw_jit_methods_deinit(struct hw_jit_methods *methods)
{
	hw_vec_each(method, &methods->all) {
		hw_vec_deinit(&method->lines);
		hw_vec_deinit(&method->code);
	}
	hw_vec_deinit(&methods->all);
	hw_interner_deinit(&methods->texts);
	hw_map_deinit(&methods->functions);
	hw_space_deinit(&methods->bodies);
}
