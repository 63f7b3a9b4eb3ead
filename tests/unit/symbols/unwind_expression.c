#include "unit.h"

#include "unwind/rules/expression.h"

#include <dwarf.h>

#define OP(name)                   \
	{                          \
		DW_OP_##name, 0, 0 \
	}
#define WITH(name, operand)                          \
	{                                            \
		DW_OP_##name, 0, (uint64_t)(operand) \
	}
#define N(value) WITH(constu, value)

enum { FAILS = 0xbad, CFA = 0x500, KNOWN_REG = 7, REG_VALUE = 0x100 };

static bool read_reg(void *context, uint32_t reg, uint64_t *ret)
{
	*ret = REG_VALUE;
	return reg == KNOWN_REG;
}

static bool read_word(void *context, uint64_t runtime_addr, uint64_t *ret)
{
	*ret = 0x1122334455667788;
	return runtime_addr == CFA;
}

static void expressions_give_their_values(void **state)
{
	static const struct {
		const char *name;
		int64_t value;
		struct hw_operation operations[8];
	} cases[] = {
		{"register", REG_VALUE - 8, {{DW_OP_bregx, KNOWN_REG, (uint64_t)-8}}},
		{"unknown register", FAILS, {{DW_OP_bregx, 3, 0}}},
		{"word", 0x1122334455667788, {OP(call_frame_cfa), OP(deref)}},
		{"part of a word", 0x7788, {N(CFA - 1), WITH(plus_uconst, 1), WITH(deref_size, 2)}},
		{"more than a word", FAILS, {N(CFA), WITH(deref_size, 9)}},
		{"missing word", FAILS, {N(1), OP(deref)}},
		{"as in a PLT", 8, {N(0x2b), N(15), OP(and), N(11), OP(ge), N(3), OP(shl)}},
		{"order of operands", 3, {N(5), N(2), OP(minus)}},
		{"comparison is signed", 1, {N(-1), N(0), OP(lt)}},
		{"division is signed", -3, {N(-7), N(2), OP(div)}},
		{"division by zero", FAILS, {N(1), N(0), OP(div)}},
		{"remainder by zero", FAILS, {N(1), N(0), OP(mod)}},
		{"division that overflows", INT64_MIN, {N(INT64_MIN), N(-1), OP(div)}},
		{"long shift", 0, {N(1), N(64), OP(shl)}},
		{"long signed shift", -1, {N(-5), N(99), OP(shra)}},
		{"unary", 5, {N(4), OP(not ), OP(abs)}},
		{"swap", -3, {N(5), N(2), OP(swap), OP(minus)}},
		{"rotate", 3, {N(1), N(2), N(3), OP(rot), OP(drop), OP(drop)}},
		{"pick", 1, {N(1), N(2), N(3), WITH(pick, 2)}},
		{"pick too deep", FAILS, {N(1), WITH(pick, 1)}},
		{"branch taken", 1, {N(1), N(1), WITH(bra, 4), N(2)}},
		{"branch not taken", 2, {N(1), N(0), WITH(bra, 4), N(2)}},
		{"branch past the end", FAILS, {N(1), WITH(skip, 3)}},
		{"endless loop", FAILS, {N(1), WITH(skip, 1)}},
		{"overflow", FAILS, {N(1), WITH(skip, 0)}},
		{"underflow", FAILS, {N(1), OP(plus)}},
		{"no result", FAILS, {OP(nop)}},
		{"not for CFI", FAILS, {N(1), N(1), OP(fbreg)}},
	};
	struct hw_expression_input input = {read_reg, read_word, NULL, CFA};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		size_t count = 0;
		while (cases[i].operations[count].code)
			count++;
		uint64_t value;
		if (!hw_expression_evaluate(cases[i].operations, count, &input, &value))
			value = FAILS;
		if (value != (uint64_t)cases[i].value)
			fail_msg("%s", cases[i].name);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(expressions_give_their_values)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
