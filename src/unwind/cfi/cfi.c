#include "unwind/cfi/cfi.h"

#include "binary/elf/elf_file.h"
#include "binary/elf/elf_tables.h"
#include "unwind/cfi/cfi_check.h"
#include "unwind/x86_64/conventions.h"

#include <dwarf.h>

void hw_cfi_init(struct hw_cfi *cfi, const struct hw_binary *binary)
{
	errno = 0;
	*cfi = (struct hw_cfi){
		.binary = binary,
		.eh_frame = dwarf_getcfi_elf(hw_elf_handle(binary)),
		.eh_frame_unchecked = true,
		.debug_frame_unread = hw_elf_has_debug_frame(binary),
	};
	hw_elf_go_table(binary, &cfi->go);
	cfi->lacked_memory = errno == ENOMEM;
}

void hw_cfi_deinit(struct hw_cfi *cfi)
{
	if (cfi->eh_frame)
		dwarf_cfi_end(cfi->eh_frame);
	dwarf_end(cfi->dwarf);
	hw_interner_deinit(&cfi->expressions);
}

/** Only errno, which the caller has cleared, tells why libelf or libdw gave nothing. */
static void note_unusable(struct hw_cfi *cfi, bool may_be_damaged)
{
	cfi->lacked_memory |= errno == ENOMEM;
	cfi->is_damaged |= may_be_damaged && !cfi->lacked_memory;
}

static Dwarf_CFI *eh_frame(struct hw_cfi *cfi)
{
	if (!cfi->eh_frame_unchecked)
		return cfi->eh_frame;
	cfi->eh_frame_unchecked = false;
	struct hw_eh_frame found;
	errno = 0;
	bool is_there = hw_elf_eh_frame(cfi->binary, &found);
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
		struct hw_frame_table table = hw_elf_debug_frame(cfi->binary);
		bool is_safe = hw_cfi_is_safe(&table, &(struct hw_frame_table){0}, false);
		// libdw might read a table that we could not, and so have not checked.
		if (is_safe && (table.size || errno != ENOMEM))
			cfi->dwarf =
				dwarf_begin_elf(hw_elf_handle(cfi->binary), DWARF_C_READ, NULL);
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
		formula->offset =
			(int32_t)hw_intern_bytes(&cfi->expressions, own, count * sizeof(own[0]));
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

void hw_cfi_rule(struct hw_cfi *cfi, uint64_t elf_addr, struct hw_rule *ret)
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
