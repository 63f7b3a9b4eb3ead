#include "unwind/cfi/cfi.h"

#include "binary/elf/elf_file.h"
#include "binary/elf/elf_tables.h"
#include "unwind/cfi/cfi_check.h"
#include "unwind/x86_64/conventions.h"
#include "unwind/x86_64/stubs.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

struct hw_cfi {
	struct hw_unwind_tables tables;
	Dwarf_CFI *eh_frame;
	bool eh_frame_unchecked;
	bool debug_frame_unread; ///< Opening it reads all debug data, so that waits for a need.
	Dwarf *dwarf;
	struct hw_go_table go; ///< It knows where Go's stacks end, and outlasts stripping.
};

/** Only errno, which the caller has cleared, tells why libelf or libdw gave nothing. */
static void note_unusable(struct hw_cfi *cfi, bool may_be_damaged)
{
	cfi->tables.lacked_memory |= errno == ENOMEM;
	cfi->tables.is_damaged |= may_be_damaged && !cfi->tables.lacked_memory;
}

static Dwarf_CFI *eh_frame(struct hw_cfi *cfi)
{
	if (!cfi->eh_frame_unchecked)
		return cfi->eh_frame;
	cfi->eh_frame_unchecked = false;
	struct hw_eh_frame found;
	errno = 0;
	bool is_there = hw_elf_eh_frame(cfi->tables.binary, &found);
	if (!cfi->eh_frame) { // libdw itself refuses a table whose index it cannot read.
		note_unusable(cfi, found.table.size > 0);
	} else if (!is_there || !hw_cfi_is_safe(&found.table, &found.header, found.is_unbounded)) {
		note_unusable(cfi, true);
		dwarf_cfi_end(hw_move(cfi->eh_frame));
	}
	return cfi->eh_frame;
}

static Dwarf_CFI *debug_frame(struct hw_cfi *cfi)
{
	if (cfi->debug_frame_unread) {
		cfi->debug_frame_unread = false;
		errno = 0;
		struct hw_frame_table table = hw_elf_debug_frame(cfi->tables.binary);
		bool is_safe = hw_cfi_is_safe(&table, &(struct hw_frame_table){0}, false);
		// libdw might read a table that we could not, and so have not checked.
		if (is_safe && (table.size || errno != ENOMEM))
			cfi->dwarf = dwarf_begin_elf(hw_elf_handle(cfi->tables.binary),
						     DWARF_C_READ, NULL);
		if (cfi->dwarf) // Its own handler would call exit.
			dwarf_new_oom_handler(cfi->dwarf, hw_out_of_memory);
		else
			note_unusable(cfi, !is_safe);
	}
	return cfi->dwarf ? dwarf_getcfi(cfi->dwarf) : NULL;
}

/** The index of the operation that a branch leads to; `count` for the end. */
static size_t branch_target(const Dwarf_Op *ops, size_t count, const Dwarf_Op *branch)
{
	enum { BRANCH_SIZE = 3 };
	uint64_t offset = branch->offset + BRANCH_SIZE + (uint64_t)(int16_t)branch->number;
	for (size_t i = 0; i < count; i++)
		if (ops[i].offset == offset && ops[i].atom != DW_OP_call_frame_cfa)
			return i;
	return count;
}

static struct hw_operation translate_operation(const Dwarf_Op *ops, size_t count, size_t index)
{
	const Dwarf_Op *op = &ops[index];
	uint32_t code = op->atom;
	uint32_t named_reg = (uint32_t)HW_MIN(op->number, HW_REG_COUNT);
	if (code >= DW_OP_lit0 && code <= DW_OP_lit31)
		return (struct hw_operation){DW_OP_constu, 0, code - DW_OP_lit0};
	if (code >= DW_OP_const1u && code <= DW_OP_consts)
		return (struct hw_operation){DW_OP_constu, 0, op->number};
	if (code >= DW_OP_breg0 && code <= DW_OP_breg31)
		return (struct hw_operation){DW_OP_bregx, code - DW_OP_breg0, op->number};
	if (code == DW_OP_bregx)
		return (struct hw_operation){DW_OP_bregx, named_reg, op->number2};
	if (code == DW_OP_skip || code == DW_OP_bra)
		return (struct hw_operation){code, 0, branch_target(ops, count, op)};
	return (struct hw_operation){code, 0, op->number};
}

static bool fits_offset(uint64_t value)
{
	return (int64_t)value == (int32_t)value;
}

/** `is_value`: the operations give the value itself, not its address. */
static bool translate_formula(struct hw_cfi *cfi, const Dwarf_Op *ops, size_t count, bool is_value,
			      struct hw_formula *formula)
{
	if (count == 0 || count > HW_MAX_OPERATIONS)
		return false;
	struct hw_operation own[HW_MAX_OPERATIONS];
	for (size_t i = 0; i < count; i++)
		own[i] = translate_operation(ops, count, i);

	uint64_t offset = count == 2 ? own[1].operand : 0;
	if (own[0].code == DW_OP_call_frame_cfa && fits_offset(offset) &&
	    (count == 1 || (count == 2 && own[1].code == DW_OP_plus_uconst))) {
		formula->kind = is_value ? HW_FORMULA_CFA : HW_FORMULA_AT_CFA;
		formula->offset = (int32_t)offset;
	} else if (count == 1 && own[0].code == DW_OP_regx && own[0].operand < HW_REG_COUNT) {
		formula->kind = HW_FORMULA_REG;
		formula->base = (uint8_t)own[0].operand;
	} else if (count == 1 && is_value && own[0].code == DW_OP_bregx &&
		   own[0].reg < HW_REG_COUNT && fits_offset(own[0].operand)) {
		formula->kind = HW_FORMULA_REG;
		formula->base = (uint8_t)own[0].reg;
		formula->offset = (int32_t)own[0].operand;
	} else {
		formula->kind = is_value ? HW_FORMULA_EXPRESSION : HW_FORMULA_AT_EXPRESSION;
		formula->offset = (int32_t)hw_intern_bytes(&cfi->tables.expressions, own,
							   count * sizeof(own[0]));
	}
	return true;
}

/** Adds what the frame says about one register. False if the register is left without a formula. */
static bool translate_reg(struct hw_cfi *cfi, Dwarf_Frame *frame, int column, uint8_t reg,
			  struct hw_rule *rule)
{
	Dwarf_Op storage[3];
	Dwarf_Op *ops;
	size_t count;
	if (!hw_given_memory(dwarf_frame_register(frame, column, storage, &ops, &count) == 0))
		return false;
	if (count == 0) {
		if (reg == HW_REG_PC && ops)
			rule->kind = HW_RULE_OUTERMOST;
		// Not libdw's "same value": its x86-64 defaults mistake rax for rbx.
		rule->unchanged |= HW_CALLEE_SAVED & 1U << reg;
		return false;
	}
	bool is_value = ops[count - 1].atom == DW_OP_stack_value;
	struct hw_formula formula = {.reg = reg};
	if (!translate_formula(cfi, ops, count - is_value, is_value, &formula))
		return false;
	if (reg != HW_REG_SP || formula.kind != HW_FORMULA_CFA || formula.offset != 0)
		hw_rule_add(rule, formula);
	return true;
}

static void translate_frame(struct hw_cfi *cfi, Dwarf_Frame *frame, struct hw_rule *rule)
{
	bool is_signal = false;
	int return_column = dwarf_frame_info(frame, NULL, NULL, &is_signal);
	Dwarf_Op *ops;
	size_t count;
	if (return_column < 0 || !translate_reg(cfi, frame, return_column, HW_REG_PC, rule) ||
	    !hw_given_memory(dwarf_frame_cfa(frame, &ops, &count) == 0) ||
	    !translate_formula(cfi, ops, count, true, &rule->cfa))
		return;
	for (int reg = 0; reg < HW_REG_PC; reg++)
		translate_reg(cfi, frame, reg, (uint8_t)reg, rule);
	rule->kind = is_signal ? HW_RULE_SIGNAL : HW_RULE_CALL;
}

static bool find_go_rule(const struct hw_go_table *table, uint64_t elf_addr, struct hw_rule *ret)
{
	struct hw_go_function function;
	int32_t size;
	if (!hw_go_table_find(table, elf_addr, &function))
		return false;
	if (function.is_outermost) {
		ret->kind = HW_RULE_OUTERMOST;
	} else if (hw_go_frame_size(table, &function, elf_addr, &size)) {
		*ret = hw_entry_rule;
		ret->cfa.offset += size;
		ret->unchanged = 0;
	}
	// Go's runtime makes up return addresses, to start a goroutine or to preempt one.
	return ret->follows_call = ret->kind != HW_RULE_NONE;
}

static bool find_frame(Dwarf_CFI *table, uint64_t elf_addr, Dwarf_Frame **ret)
{
	return hw_given_memory(dwarf_cfi_addrframe(table, elf_addr, ret) == 0);
}

static void look_up(struct hw_cfi *cfi, uint64_t elf_addr, struct hw_rule *ret)
{
	*ret = (struct hw_rule){0};
	if (find_go_rule(&cfi->go, elf_addr, ret))
		return;
	Dwarf_Frame *frame = NULL;
	if (!find_frame(eh_frame(cfi), elf_addr, &frame) &&
	    !find_frame(debug_frame(cfi), elf_addr, &frame))
		return;
	translate_frame(cfi, frame, ret);
	free(frame);
}

static void find_rule(struct hw_unwind_tables *tables, uint64_t elf_addr, bool after_call,
		      struct hw_rule *ret)
{
	// A call may be the last instruction of its function, so look inside the call.
	look_up((struct hw_cfi *)tables, elf_addr - after_call, ret);

	struct hw_code code = {.binary = tables->binary};
	ret->follows_call |= after_call && hw_may_follow_call(&code, elf_addr);
	if (hw_stub_is_context_end(&code, elf_addr))
		ret->kind =
			after_call && !ret->follows_call ? HW_RULE_CONTEXT_END : HW_RULE_OUTERMOST;
	else if (ret->kind == HW_RULE_NONE &&
		 hw_stub_is_process_start(&code, tables->binary->entry_addr, elf_addr))
		ret->kind = HW_RULE_OUTERMOST;
	ret->follows_clone = !after_call && hw_stub_follows_clone(&code, elf_addr);
}

static void destroy(struct hw_unwind_tables *tables)
{
	struct hw_cfi *cfi = (struct hw_cfi *)tables;
	if (cfi->eh_frame)
		dwarf_cfi_end(cfi->eh_frame);
	dwarf_end(cfi->dwarf);
	hw_interner_deinit(&tables->expressions);
	free(cfi);
}

struct hw_unwind_tables *hw_cfi_create(const struct hw_binary *binary)
{
	struct hw_cfi *cfi = hw_new(struct hw_cfi);
	errno = 0;
	*cfi = (struct hw_cfi){
		.tables = {find_rule, destroy, .binary = binary},
		.eh_frame = dwarf_getcfi_elf(hw_elf_handle(binary)),
		.eh_frame_unchecked = true,
		.debug_frame_unread = hw_elf_has_debug_frame(binary),
	};
	hw_elf_go_table(binary, &cfi->go);
	cfi->tables.lacked_memory = errno == ENOMEM;
	return &cfi->tables;
}
