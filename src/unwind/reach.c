#include "unwind/reach.h"

#include "unwind/frame.h"
#include "unwind/image/image_private.h"
#include "unwind/x86_64/stubs.h"

enum { MAX_ENTRIES = 48 };

/** A breadth-first search of the addresses that one call can lead to. */
struct search {
	const struct hw_space *space;
	struct entry {
		struct hw_image *image;
		uint64_t elf_addr;
	} entries[MAX_ENTRIES];
	size_t count;
	bool partial; ///< Some jump could not be followed.
};

static void add_entry(struct search *search, struct hw_image *image, uint64_t elf_addr)
{
	for (size_t i = 0; i < search->count; i++)
		if (search->entries[i].image == image && search->entries[i].elf_addr == elf_addr)
			return;
	if (search->count == MAX_ENTRIES)
		search->partial = true;
	else
		search->entries[search->count++] = (struct entry){image, elf_addr};
}

/** Adds every definition, since which one the dynamic linker chose is not known. */
static void add_definitions(struct search *search, const char *name)
{
	bool found = false;
	for (size_t i = 0; i < search->space->mappings.count; i++) {
		struct hw_image *image = search->space->mappings.at[i].image;
		if (!image)
			continue;
		hw_binary_read_exports(image->binary, &image->exports);
		for (uint32_t next = hw_exports_find(&image->exports, name); next != HW_NONE;) {
			const struct hw_exported_symbol *export = &image->exports.items.at[next];
			if (export->is_resolver)
				search->partial = true;
			else
				add_entry(search, image, export->elf_addr);
			found = true;
			next = export->next;
		}
	}
	search->partial |= !found;
}

/** The function that the dynamic linker puts in the pointer at `elf_addr`, or NULL. */
static const char *imported_name(struct hw_image *image, uint64_t elf_addr)
{
	hw_binary_read_imports(image->binary, &image->imports);
	uint32_t id = hw_map_get(&image->imports.by_slot, elf_addr);
	return id == HW_NONE ? NULL : image->imports.items.at[id].name;
}

static void add_target(struct search *search, struct hw_image *image, struct hw_target target)
{
	const char *name =
		target.kind == HW_TARGET_POINTER ? imported_name(image, target.elf_addr) : NULL;
	// On Windows anything may have put a hook in the slot, as our runtime does.
	search->partial |= name && hw_binary_is_pe(image->binary);
	if (name)
		add_definitions(search, name);
	else if (target.kind == HW_TARGET_DIRECT)
		add_entry(search, image, target.elf_addr);
	else
		search->partial = true;
}

/** Whether the code from an address goes straight on, past the end of what is not in the tables. */
static bool runs_on(struct hw_code *code, uint64_t elf_addr, const struct hw_extent *gap)
{
	enum { LONGEST_LEAD_IN = 32 };
	struct hw_insn insn;
	while (gap->end - elf_addr - 1 < LONGEST_LEAD_IN && hw_code_decode(code, elf_addr, &insn) &&
	       (insn.kind == HW_INSN_MOVE || insn.kind == HW_INSN_STORE ||
		insn.kind == HW_INSN_OTHER))
		elf_addr += insn.size;
	return elf_addr == gap->end;
}

/** True if the entry is to the callee's function. If not, adds the addresses that it goes on to. */
static bool visit(struct search *search, struct entry entry, const struct hw_unwound_frame *callee)
{
	struct hw_extent function = hw_lookup_function(entry.image, entry.elf_addr);
	uint64_t goal = hw_frame_elf_addr(callee);
	bool holds_goal = entry.image == hw_frame_image(callee) &&
			  hw_extent_holds(&function, goal - callee->after_call);
	if (holds_goal && function.has_cfi)
		return true;

	struct hw_code code = {.binary = entry.image->binary};
	struct hw_target pointer;
	if (hw_stub_is_plt_entry(&code, entry.elf_addr, &pointer)) {
		add_target(search, entry.image, pointer);
	} else if (holds_goal) {
		// Without CFI, only the flow of control tells one function from the next.
		struct hw_frame_size size = hw_lookup_frame_size(entry.image, entry.elf_addr, goal);
		if (size.exact)
			return true;
		search->partial |= size.bytes > 0;
	} else if (function.has_cfi) {
		const struct hw_target *exits;
		size_t count = hw_lookup_exits(entry.image, &function, &exits);
		for (size_t i = 0; i < count; i++)
			add_target(search, entry.image, exits[i]);
	} else if (runs_on(&code, entry.elf_addr, &function)) {
		// OpenSSL's entries in a PE file's table begin some instructions late.
		add_entry(search, entry.image, function.end);
	} else {
		search->partial = true;
	}
	return false;
}

enum hw_reach hw_call_reaches(const struct hw_space *space, const struct hw_unwound_frame *caller,
			      const struct hw_unwound_frame *callee)
{
	struct hw_image *image = hw_frame_image(caller);
	if (!image || !caller->after_call)
		return HW_REACH_MAYBE;
	uint64_t elf_addr = hw_frame_elf_addr(caller);
	const struct hw_rule *rule = hw_lookup_cfi_rule(image, elf_addr, true);
	if (rule->kind == HW_RULE_SIGNAL || rule->kind == HW_RULE_CONTEXT_END)
		return HW_REACH_MAYBE;
	struct hw_code code = {.binary = image->binary};
	struct hw_target target;
	if (!rule->follows_call || !hw_code_call_before(&code, elf_addr, &target))
		return HW_REACH_NO;
	if (!hw_frame_image(callee))
		return HW_REACH_MAYBE;

	struct search search = {.space = space};
	add_target(&search, image, target);
	for (size_t i = 0; i < search.count; i++)
		if (visit(&search, search.entries[i], callee))
			return HW_REACH_YES;
	return search.partial ? HW_REACH_MAYBE : HW_REACH_NO;
}

uint64_t hw_call_own_target(const struct hw_unwound_frame *caller)
{
	const struct hw_image *image = hw_frame_image(caller);
	struct hw_code code = {.binary = image ? image->binary : NULL};
	struct hw_target target, pointer;
	bool is_own = image && hw_code_call_before(&code, hw_frame_elf_addr(caller), &target) &&
		      target.kind == HW_TARGET_DIRECT &&
		      !hw_stub_is_plt_entry(&code, target.elf_addr, &pointer);
	return is_own ? target.elf_addr + caller->mapping->bias : 0;
}
