#include "unwind/image/lookup.h"

#include "unwind/image/image_private.h"

enum { MAX_SWEPT_SIZE = 1 << 18 };

void hw_lookups_deinit(struct hw_lookups *lookups)
{
	hw_interner_deinit(&lookups->answers);
	hw_map_deinit(&lookups->cfi_rules);
	hw_map_deinit(&lookups->code_rules);
	hw_map_deinit(&lookups->frame_sizes);
	hw_map_deinit(&lookups->exits);
	hw_vec_deinit(&lookups->functions);
}

struct hw_extent hw_lookup_function(struct hw_image *image, uint64_t elf_addr)
{
	struct hw_lookups *lookups = &image->lookups;
	if (!lookups->has_functions)
		hw_binary_read_extents(image->binary, true, &lookups->functions);
	lookups->has_functions = true;
	const struct hw_address_range *at = lookups->functions.at;
	size_t rank = hw_vec_rank(&lookups->functions, start, elf_addr);
	if (rank > 0 && elf_addr < at[rank - 1].end)
		return (struct hw_extent){at[rank - 1].start, at[rank - 1].end, .has_cfi = true};
	return (struct hw_extent){
		.start = rank > 0 ? at[rank - 1].end : 0,
		.end = rank < lookups->functions.count ? at[rank].start : UINT64_MAX,
	};
}

static void find_cfi_rule(struct hw_image *image, uint64_t elf_addr, bool after_call,
			  struct hw_rule *ret)
{
	image->tables->find_rule(image->tables, elf_addr, after_call, ret);
}

static void find_code_rule(struct hw_image *image, uint64_t elf_addr, bool after_call,
			   struct hw_rule *ret)
{
	struct hw_code code = {.binary = image->binary};
	struct hw_extent function = hw_lookup_function(image, elf_addr - after_call);
	hw_flow_rule(&code, &function, elf_addr, after_call, ret);
}

static inline const struct hw_rule *
cached_rule(struct hw_image *image, struct hw_map *ids, uint64_t elf_addr, bool after_call,
	    void (*find)(struct hw_image *, uint64_t, bool, struct hw_rule *))
{
	uint64_t key = elf_addr << 1 | after_call;
	uint32_t id = hw_map_get(ids, key);
	if (id == HW_NONE) {
		struct hw_rule rule;
		find(image, elf_addr, after_call, &rule);
		id = hw_intern_bytes(&image->lookups.answers, &rule, sizeof(rule));
		*hw_map_at(ids, key) = id;
	}
	return (const void *)hw_interned(&image->lookups.answers, id);
}

const struct hw_rule *hw_lookup_cfi_rule(struct hw_image *image, uint64_t elf_addr, bool after_call)
{
	return cached_rule(image, &image->lookups.cfi_rules, elf_addr, after_call, find_cfi_rule);
}

const struct hw_rule *hw_lookup_code_rule(struct hw_image *image, uint64_t elf_addr,
					  bool after_call)
{
	return cached_rule(image, &image->lookups.code_rules, elf_addr, after_call, find_code_rule);
}

struct hw_frame_size hw_lookup_frame_size(struct hw_image *image, uint64_t entry, uint64_t elf_addr)
{
	// The size, which is under 2 GiB, is kept in place of an id.
	uint32_t *packed = hw_map_at(&image->lookups.frame_sizes,
				     hw_pair((uint32_t)entry, (uint32_t)elf_addr));
	if (*packed == HW_NONE) {
		struct hw_code code = {.binary = image->binary};
		struct hw_extent function = hw_lookup_function(image, entry);
		struct hw_frame_size size = hw_flow_frame_size(&code, &function, entry, elf_addr);
		*packed = size.bytes << 1 | size.exact;
	}
	return (struct hw_frame_size){.bytes = *packed >> 1, .exact = *packed & 1};
}

/** A computed jump with the frame still in place is a switch, not a tail call. */
static bool has_frame(struct hw_image *image, uint64_t elf_addr)
{
	const struct hw_rule *rule = hw_lookup_cfi_rule(image, elf_addr, false);
	return rule->kind == HW_RULE_CALL &&
	       (rule->cfa.base != HW_REG_SP || rule->cfa.offset != HW_WORD_SIZE);
}

static uint32_t find_exits(struct hw_image *image, const struct hw_extent *function)
{
	struct hw_code code = {.binary = image->binary};
	HW_AUTO_VEC(struct hw_target) exits = {0};
	hw_vec_reserve(&exits, 1);
	struct hw_insn insn;
	for (uint64_t at = function->start; hw_extent_holds(function, at); at += insn.size) {
		if (at - function->start > MAX_SWEPT_SIZE || !hw_code_decode(&code, at, &insn)) {
			hw_vec_push(&exits, (struct hw_target){.kind = HW_TARGET_COMPUTED});
			break;
		}
		if (insn.kind != HW_INSN_JUMP && insn.kind != HW_INSN_BRANCH)
			continue;
		if (insn.target.kind == HW_TARGET_DIRECT
			    ? !hw_extent_holds(function, insn.target.elf_addr)
			    : !has_frame(image, at))
			hw_vec_push(&exits, insn.target);
	}
	return hw_intern_bytes(&image->lookups.answers, exits.at, exits.count * sizeof(*exits.at));
}

size_t hw_lookup_exits(struct hw_image *image, const struct hw_extent *function,
		       const struct hw_target **ret)
{
	uint32_t *id = hw_map_at(&image->lookups.exits, function->start);
	if (*id == HW_NONE)
		*id = find_exits(image, function);
	struct hw_bytes bytes = image->lookups.answers.items.at[*id];
	*ret = (const void *)bytes.at;
	return bytes.size / sizeof(**ret);
}
