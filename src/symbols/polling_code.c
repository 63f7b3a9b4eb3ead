#include "symbols/polling_code.h"

#include "symbols/x86_64/machine_code.h"

enum { LONGEST_LOOP = 24 };

bool hw_code_may_pause(const hw_code_ranges *ranges)
{
	hw_vec_each(range, ranges)
		if (memmem(range->bytes, range->size, HW_ARCH_PAUSE, strlen(HW_ARCH_PAUSE)))
			return true;
	return false;
}

/** NULL for an address inside an instruction, which shows that the decoding went astray. */
static const struct hw_instruction *starting_at(const struct hw_listing *listing, uint64_t elf_addr)
{
	const struct hw_instruction *found = hw_listing_find(listing, elf_addr);
	return found && found->elf_addr == elf_addr ? found : NULL;
}

bool hw_is_at_pause(const struct hw_listing *listing, uint64_t elf_addr)
{
	const struct hw_instruction *at = starting_at(listing, elf_addr);
	if (!at || at->kind == HW_INSTRUCTION_PAUSE)
		return at;
	// A sample falls after the slow instruction. If other paths lead there too, it may be
	// theirs.
	return at > listing->instructions.at && at[-1].kind == HW_INSTRUCTION_PAUSE &&
	       (at->blamed != HW_NONE || hw_is_in_pause_loop(listing, elf_addr));
}

static bool may_be_in_loop(enum hw_instruction_kind kind)
{
	switch (kind) {
	case HW_INSTRUCTION_STORE:
	case HW_INSTRUCTION_BLOCK:
	case HW_INSTRUCTION_SYSTEM_CALL:
	case HW_INSTRUCTION_CALL:
	case HW_INSTRUCTION_RETURN:
	case HW_INSTRUCTION_TRAP:
	case HW_INSTRUCTION_UNKNOWN:
		return false;
	default:
		return true;
	}
}

/** Where control can get to, and whether it has paused on the way. */
struct reach {
	const struct hw_instruction *at;
	unsigned steps;
	bool has_paused;
};

typedef HW_VEC(struct reach) reaches;

static void add_reach(reaches *all, struct reach next)
{
	hw_vec_each(known, all)
		if (known->at == next.at && known->has_paused == next.has_paused)
			return;
	if (next.at)
		hw_vec_push(all, next);
}

bool hw_is_in_pause_loop(const struct hw_listing *listing, uint64_t elf_addr)
{
	HW_AUTO_FREE reaches all = {0};
	add_reach(&all, (struct reach){.at = starting_at(listing, elf_addr)});
	for (size_t i = 0; i < all.count; i++) { // Breadth first, so each is by its shortest way.
		struct reach from = all.at[i];
		if (from.has_paused && from.at->elf_addr == elf_addr)
			return true;
		if (from.steps == LONGEST_LOOP || !may_be_in_loop(from.at->kind))
			continue;
		struct reach next = {starting_at(listing, from.at->elf_addr + from.at->size),
				     from.steps + 1,
				     from.has_paused || from.at->kind == HW_INSTRUCTION_PAUSE};
		if (from.at->kind != HW_INSTRUCTION_JUMP)
			add_reach(&all, next);
		next.at = from.at->target_addr ? starting_at(listing, from.at->target_addr) : NULL;
		add_reach(&all, next);
	}
	return false;
}

bool hw_is_after_yield(const hw_code_ranges *ranges, uint64_t elf_addr)
{
	size_t size = sizeof(HW_ARCH_YIELD) - 1;
	hw_vec_each(range, ranges) {
		uint64_t offset = elf_addr - range->elf_addr;
		if (offset >= size && offset <= range->size)
			return memcmp(range->bytes + offset - size, HW_ARCH_YIELD, size) == 0;
	}
	return false;
}
