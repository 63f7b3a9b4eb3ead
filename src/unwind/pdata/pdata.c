#include "unwind/pdata/pdata.h"

#include "unwind/pdata/epilogue.h"
#include "unwind/pdata/unwind_codes.h"
#include "unwind/x86_64/conventions.h"
#include "unwind/x86_64/flow.h"

/** The functions of ntdll that the kernel enters, and no call does. */
static const struct {
	const char *name;
	enum hw_rule_kind kind;
} entrances[] = {
	{"RtlUserThreadStart", HW_RULE_OUTERMOST}, {"RtlUserFiberStart", HW_RULE_OUTERMOST},
	{"LdrInitializeThunk", HW_RULE_OUTERMOST}, {"KiUserExceptionDispatcher", HW_RULE_SIGNAL},
	{"KiUserApcDispatcher", HW_RULE_SIGNAL},
};

struct pdata {
	struct hw_unwind_tables tables;
	bool has_entrances;			      ///< They have been looked for.
	uint64_t entrance_addrs[HW_COUNT(entrances)]; ///< 0 for one that it does not export.
};

static void find_entrances(struct pdata *pdata)
{
	hw_cleanup(hw_exports_deinit) struct hw_exports exports = {0};
	hw_binary_read_exports(pdata->tables.binary, &exports);
	for (size_t i = 0; i < HW_COUNT(entrances); i++) {
		uint32_t id = hw_exports_find(&exports, entrances[i].name);
		pdata->entrance_addrs[i] = id == HW_NONE ? 0 : exports.items.at[id].elf_addr;
	}
	pdata->has_entrances = true;
}

/** How the function that starts there is entered: HW_RULE_CALL, for all but those above. */
static enum hw_rule_kind kind_of_entry(struct pdata *pdata, uint64_t elf_addr)
{
	if (!pdata->has_entrances)
		find_entrances(pdata);
	for (size_t i = 0; i < HW_COUNT(entrances); i++)
		if (pdata->entrance_addrs[i] && pdata->entrance_addrs[i] == elf_addr)
			return entrances[i].kind;
	return HW_RULE_CALL;
}

/**
 * Code that the table says nothing of ought to be a leaf, with the return address on top. Assembly
 * often pushes registers all the same, so the code has the first word.
 */
static void find_leaf_rule(struct hw_code *code, const struct hw_extent *function,
			   uint64_t elf_addr, struct hw_rule *ret)
{
	hw_flow_rule(code, function, elf_addr, false, ret);
	if (ret->kind != HW_RULE_NONE)
		return;
	*ret = hw_entry_rule;
	ret->unchanged = HW_CALLEE_SAVED_ON_WINDOWS;
}

static void find_rule_in(struct pdata *pdata, struct hw_code *code,
			 const struct hw_pe_function *part, uint64_t elf_addr, bool after_call,
			 struct hw_rule *ret)
{
	const struct hw_binary *binary = pdata->tables.binary;
	uint64_t base = hw_pe_of(binary)->image_base;
	struct hw_pe_unwind_info info;
	if (!hw_pe_read_unwind_info(binary, part, &info) ||
	    !hw_unwind_codes_rule(binary, part, elf_addr - base - part->start, ret)) {
		pdata->tables.is_damaged = true;
		return;
	}
	if (info.is_chained || hw_cursor_left(&info.codes)) {
		if (ret->kind == HW_RULE_CALL && !after_call)
			hw_epilogue_rule(code, elf_addr, ret);
		return;
	}
	// With no codes, a function that calls or has a handler has a frame that it does not
	// describe. OpenSSL's assembly leaves its unwinding to such handlers.
	if (after_call || info.has_handler)
		*ret = (struct hw_rule){0};
	else
		find_leaf_rule(code,
			       &(struct hw_extent){base + part->start, base + part->end, true},
			       elf_addr, ret);
}

static void find_rule(struct hw_unwind_tables *tables, uint64_t elf_addr, bool after_call,
		      struct hw_rule *ret)
{
	struct pdata *pdata = (struct pdata *)tables;
	const struct hw_binary *binary = tables->binary;
	uint64_t base = hw_pe_of(binary)->image_base;
	struct hw_code code = {.binary = binary};
	*ret = (struct hw_rule){0};

	// A call may be the last instruction of its function, so look inside the call.
	struct hw_pe_function part;
	bool is_listed = hw_pe_find_function(binary, elf_addr - after_call - base, &part);
	struct hw_extent gap = {base + part.start, base + part.end, .has_cfi = false};
	if (is_listed)
		find_rule_in(pdata, &code, &part, elf_addr, after_call, ret);
	else if (!after_call && hw_ranges_find(&binary->code, elf_addr))
		find_leaf_rule(&code, &gap, elf_addr, ret);

	enum hw_rule_kind entry = kind_of_entry(
		pdata, is_listed ? base + hw_pe_function_entry(binary, part) : elf_addr);
	if (entry == HW_RULE_OUTERMOST)
		*ret = (struct hw_rule){.kind = HW_RULE_OUTERMOST};
	// Windows' dispatchers have machine frames. Wine's make up the frame of a call, from the
	// instruction that was interrupted, and it is there only once they have a frame pointer.
	else if (entry == HW_RULE_SIGNAL && ret->kind == HW_RULE_CALL)
		ret->kind = ret->cfa.base == HW_REG_SP ? HW_RULE_NONE : HW_RULE_SIGNAL;
	ret->follows_call = after_call && hw_may_follow_call(&code, elf_addr);
}

static void destroy(struct hw_unwind_tables *tables)
{
	free(tables);
}

struct hw_unwind_tables *hw_pdata_create(const struct hw_binary *binary)
{
	struct pdata *pdata = hw_new(struct pdata);
	pdata->tables = (struct hw_unwind_tables){find_rule, destroy, .binary = binary};
	return &pdata->tables;
}
