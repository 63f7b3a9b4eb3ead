#include "analysis/source/machine_code.h"

#include "profile/model/profile.h"

static void index_bodies(struct hw_machine_code *self)
{
	const struct hw_profile *profile = self->profile;
	self->bodies = hw_new_array(struct hw_body, hw_stored_bodies(profile)->count);
	self->ranges_by_module = hw_new_array(hw_keyed_ids, hw_stored_modules(profile)->count);
	hw_vec_each(range, hw_stored_ranges(profile)) {
		struct hw_body *body = &self->bodies[range->body];
		const struct hw_code_range *last =
			body->ranges.count ? hw_vec_last(&body->ranges) : NULL;
		struct hw_bytes bytes = hw_profile_bytes(profile, range->bytes);
		if (last && range->elf_addr < last->elf_addr + last->size)
			continue;
		body->module = hw_stored_bodies(profile)->at[range->body].module;
		hw_vec_push(&body->ranges,
			    (struct hw_code_range){range->elf_addr, (const uint8_t *)bytes.at,
						   bytes.size});
		hw_vec_push(&self->ranges_by_module[body->module],
			    (struct hw_keyed_id){range->elf_addr, range->body});
	}
	hw_vec_each(stretch, hw_stored_stretches(profile)) {
		struct hw_body *body = &self->bodies[stretch->body];
		if (!body->stretches.count)
			body->stretches.at = stretch;
		body->stretches.count += body->stretches.at + body->stretches.count == stretch;
	}
	hw_vec_each(callee, hw_stored_callees(profile)) {
		struct hw_body *body = &self->bodies[callee->body];
		if (!body->callees.count)
			body->callees.at = callee;
		body->callees.count += body->callees.at + body->callees.count == callee;
	}
	for (size_t module = 0; module < hw_stored_modules(profile)->count; module++)
		hw_sort_by_key(&self->ranges_by_module[module]);
}

struct hw_error *hw_machine_code_init(struct hw_machine_code *self,
				      const struct hw_profile *profile)
{
	*self = (struct hw_machine_code){.profile = profile};
	struct hw_platform platform = hw_profile_platform(profile);
	if (platform.cpu != HW_CPU_X86_64)
		return hw_error_new("the code is for %s, and only x86_64's can be decoded",
				    platform.cpu_name);
	struct hw_error *err = hw_decoder_create(&self->decoder);
	if (!err)
		index_bodies(self);
	return err;
}

void hw_machine_code_deinit(struct hw_machine_code *self)
{
	for (size_t body = 0; body < hw_stored_bodies(self->profile)->count; body++) {
		hw_vec_deinit(&self->bodies[body].ranges);
		hw_listing_deinit(&self->bodies[body].listing);
	}
	for (size_t module = 0; module < hw_stored_modules(self->profile)->count; module++)
		hw_vec_deinit(&self->ranges_by_module[module]);
	free(self->bodies);
	free(self->ranges_by_module);
	hw_decoder_destroy(self->decoder);
}

const struct hw_listing *hw_body_listing(struct hw_machine_code *self, uint32_t id)
{
	struct hw_body *body = &self->bodies[id];
	if (!body->listing.instructions.count)
		hw_decoder_decode(self->decoder, body->ranges.at, body->ranges.count,
				  &body->listing);
	return &body->listing;
}

uint32_t hw_body_place(const struct hw_body *body, uint64_t elf_addr)
{
	size_t rank = hw_vec_rank(&body->stretches, elf_addr, elf_addr);
	return rank ? body->stretches.at[rank - 1].place : HW_NONE;
}

const char *hw_body_callee(const struct hw_machine_code *self, uint32_t id, uint64_t elf_addr)
{
	const struct hw_body *body = &self->bodies[id];
	size_t rank = hw_vec_rank(&body->callees, elf_addr, elf_addr);
	return rank && body->callees.at[rank - 1].elf_addr == elf_addr
		       ? hw_profile_text(self->profile, body->callees.at[rank - 1].name)
		       : NULL;
}

static uint64_t address_of(const struct hw_location_row *location)
{
	return location->elf_addr - !!location->after_call;
}

uint32_t hw_body_at(const struct hw_machine_code *self, uint32_t location_id)
{
	const struct hw_location_row *location =
		&hw_stored_locations(self->profile)->at[location_id];
	const hw_keyed_ids *ranges = &self->ranges_by_module[location->module];
	size_t rank = hw_vec_rank(ranges, key, address_of(location));
	// Code that functions share has a body for each of them.
	for (size_t i = rank; i-- > 0 && ranges->at[i].key == ranges->at[rank - 1].key;)
		if (hw_stored_bodies(self->profile)->at[ranges->at[i].id].alias == location->alias)
			return ranges->at[i].id;
	return HW_NONE;
}

struct hw_code_spot hw_instruction_at(struct hw_machine_code *self, uint32_t location_id,
				      bool corrects_skid)
{
	static const struct hw_code_spot nowhere = {HW_NONE, HW_NONE};
	uint32_t body = hw_body_at(self, location_id);
	if (body == HW_NONE)
		return nowhere;
	uint64_t elf_addr = address_of(&hw_stored_locations(self->profile)->at[location_id]);
	const struct hw_listing *listing = hw_body_listing(self, body);
	uint32_t row = self->profile->calls.instruction_of_location[location_id];
	bool is_case = row != HW_NONE && hw_stored_instructions(self->profile)->at[row].is_case;
	const struct hw_instruction *blamed =
		corrects_skid && !is_case ? hw_listing_blame(listing, elf_addr) : NULL;
	const struct hw_instruction *instruction =
		blamed ? blamed : hw_listing_find(listing, elf_addr);
	return instruction
		       ? (struct hw_code_spot){body,
					       (uint32_t)(instruction - listing->instructions.at)}
		       : nowhere;
}
