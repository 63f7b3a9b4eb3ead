#include "record/jit/jit.h"

#include "base/clock.h"

#define SETTLE_EVERY_NS (250 * HW_MS)
/**
 * While a writer holds loads back, any address may have changed hands, so a location serves only
 * for a slice of time. Slices double as locations add up, which keeps a long result small.
 */
#define FIRST_SLICE_NS (4 * HW_MS)
enum { LOCATIONS_PER_DOUBLING = 16384, MOST_DOUBLINGS = 20 };

static struct hw_jit_program *add_program(struct hw_jit *jit, uint32_t pid, uint64_t time)
{
	struct hw_jit_program *program = hw_new(struct hw_jit_program);
	*program = (struct hw_jit_program){.methods = &jit->methods, .pid = pid, .began_at = time};
	program->perf_map_path = jit->perf_map_path ? jit->perf_map_path(pid) : NULL;
	hw_vec_push(&jit->programs, program);
	return program;
}

/** A return address may lie past the end of the calling method. */
static uint64_t code_addr_of(const struct hw_location_row *location)
{
	return location->elf_addr - location->after_call;
}

/** Names the locations whose methods are known by now, and drops those that never will be. */
static void settle(struct hw_jit *jit)
{
	size_t kept = 0;
	hw_vec_each(unnamed, &jit->unnamed) {
		uint64_t runtime_addr =
			code_addr_of(&jit->methods.result->locations.at[unnamed->location]);
		bool lags = hw_jit_program_lags(unnamed->program, unnamed->time);
		uint32_t method = lags ? HW_NONE
				       : hw_jit_program_find(unnamed->program, runtime_addr,
							     unnamed->time, true);
		const struct hw_jit_program *writer = unnamed->program;
		while (writer && (writer->has_ended || !writer->generates_code))
			writer = writer->parent;
		if (method != HW_NONE)
			hw_jit_methods_name(&jit->methods, method, unnamed->location);
		else if (writer)
			jit->unnamed.at[kept++] = *unnamed;
	}
	jit->unnamed.count = kept;
}

struct hw_jit_program *hw_jit_fork(struct hw_jit *jit, struct hw_jit_program *parent, uint32_t pid,
				   uint64_t time)
{
	struct hw_jit_program *program = add_program(jit, pid, time);
	program->parent = parent && parent->generates_code ? parent : NULL;
	hw_jit_program_begin(program, NULL);
	return program;
}

struct hw_jit_program *hw_jit_exec(struct hw_jit *jit, struct hw_jit_program *before, uint64_t time)
{
	struct hw_jit_program *program = add_program(jit, before->pid, time);
	hw_jit_program_begin(program, before);
	if (before->generates_code)
		settle(jit);
	return program;
}

void hw_jit_exit(struct hw_jit *jit, struct hw_jit_program *program)
{
	if (program->has_ended)
		return;
	hw_jit_program_end(program);
	if (program->generates_code)
		settle(jit);
}

void hw_jit_finish(struct hw_jit *jit)
{
	hw_vec_each(program, &jit->programs)
		if (!(*program)->has_ended)
			hw_jit_program_end(*program);
	settle(jit);
}

static uint32_t add_location(struct hw_jit *jit, struct hw_location_row row)
{
	hw_vec_push(&jit->methods.result->locations, row);
	return (uint32_t)jit->methods.result->locations.count - 1;
}

static uint32_t named_location(struct hw_jit *jit, uint32_t method, struct hw_location_row wanted)
{
	uint32_t offset = (uint32_t)(wanted.elf_addr - jit->methods.all.at[method].runtime_addr);
	uint32_t *id = hw_map_at(&jit->locations, hw_pair(method, offset << 1 | wanted.after_call));
	if (*id == HW_NONE) {
		*id = add_location(jit, wanted);
		hw_jit_methods_name(&jit->methods, method, *id);
	}
	return *id;
}

uint32_t hw_jit_location(struct hw_jit *jit, struct hw_jit_program *program, uint64_t time,
			 struct hw_location_row wanted)
{
	hw_jit_program_catch_up(program, time);
	if (time > jit->settled_at + SETTLE_EVERY_NS) {
		jit->settled_at = time;
		settle(jit);
	}
	bool lags = hw_jit_program_lags(program, time);
	uint32_t method =
		lags ? HW_NONE : hw_jit_program_find(program, code_addr_of(&wanted), time, false);
	if (method != HW_NONE)
		return named_location(jit, method, wanted);

	size_t doublings = HW_MIN(jit->sliced_count / LOCATIONS_PER_DOUBLING, MOST_DOUBLINGS);
	if (lags && time > program->locations_since + (FIRST_SLICE_NS << doublings)) {
		program->locations_since = time;
		hw_map_deinit(&program->locations);
	}
	uint32_t *id = hw_map_at(&program->locations, wanted.elf_addr << 1 | wanted.after_call);
	if (*id == HW_NONE) {
		*id = add_location(jit, wanted);
		jit->sliced_count += lags;
		hw_vec_push(&jit->unnamed, (struct hw_jit_unnamed){program, time, *id});
	}
	return *id;
}

void hw_jit_deinit(struct hw_jit *jit)
{
	hw_vec_each(program, &jit->programs) {
		hw_jit_program_deinit(*program);
		free(*program);
	}
	hw_vec_deinit(&jit->programs);
	hw_vec_deinit(&jit->unnamed);
	hw_map_deinit(&jit->locations);
	hw_jit_methods_deinit(&jit->methods);
}
