#include "unwind/rules/expression.h"

#include "binary/tables/dwarf_numbers.h"

enum { MAX_DEPTH = 16, MAX_STEPS = 256 };

struct machine {
	uint64_t stack[MAX_DEPTH];
	size_t depth;
	bool failed; ///< Sticky.
};

static void push(struct machine *m, uint64_t value)
{
	m->failed |= m->depth == MAX_DEPTH;
	if (!m->failed)
		m->stack[m->depth++] = value;
}

static uint64_t peek(struct machine *m, uint64_t below_top)
{
	m->failed |= below_top >= m->depth;
	return m->failed ? 0 : m->stack[m->depth - 1 - below_top];
}

static uint64_t pop(struct machine *m)
{
	m->failed |= m->depth == 0;
	return m->failed ? 0 : m->stack[--m->depth];
}

/** Moves the top entry down, so that it is the last of the top `count`. */
static void rotate(struct machine *m, size_t count)
{
	uint64_t top = peek(m, 0);
	m->failed |= count > m->depth;
	if (m->failed)
		return;
	for (size_t i = 1; i < count; i++)
		m->stack[m->depth - i] = m->stack[m->depth - i - 1];
	m->stack[m->depth - count] = top;
}

static uint64_t combine(struct machine *m, uint32_t code)
{
	uint64_t b = pop(m);
	uint64_t a = pop(m);
	switch (code) {
	case DW_OP_and:
		return a & b;
	case DW_OP_or:
		return a | b;
	case DW_OP_xor:
		return a ^ b;
	case DW_OP_plus:
		return a + b;
	case DW_OP_minus:
		return a - b;
	case DW_OP_mul:
		return a * b;
	case DW_OP_div:
		if (b == 0)
			break;
		return b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
	case DW_OP_mod:
		if (b == 0)
			break;
		return a % b;
	case DW_OP_shl:
		return b < 64 ? a << b : 0;
	case DW_OP_shr:
		return b < 64 ? a >> b : 0;
	case DW_OP_shra:
		return (uint64_t)((int64_t)a >> HW_MIN(b, 63));
	case DW_OP_eq:
		return a == b;
	case DW_OP_ne:
		return a != b;
	case DW_OP_lt:
		return (int64_t)a < (int64_t)b;
	case DW_OP_le:
		return (int64_t)a <= (int64_t)b;
	case DW_OP_gt:
		return (int64_t)a > (int64_t)b;
	case DW_OP_ge:
		return (int64_t)a >= (int64_t)b;
	default:
		break;
	}
	m->failed = true;
	return 0;
}

static void load(struct machine *m, const struct hw_expression_input *input, uint64_t size)
{
	uint64_t runtime_addr = pop(m);
	uint64_t word = 0;
	if (m->failed || size == 0 || size > sizeof(word) ||
	    !input->read_word(input->context, runtime_addr, &word))
		m->failed = true;
	else
		push(m, word & UINT64_MAX >> (64 - 8 * size));
}

/** Any operation but a branch. */
static void execute(struct machine *m, const struct hw_operation *op,
		    const struct hw_expression_input *input)
{
	uint64_t value = 0;
	switch (op->code) {
	case DW_OP_nop:
		break;
	case DW_OP_constu:
		push(m, op->operand);
		break;
	case DW_OP_call_frame_cfa:
		push(m, input->cfa);
		break;
	case DW_OP_bregx:
		m->failed |= !input->read_reg(input->context, op->reg, &value);
		push(m, value + op->operand);
		break;
	case DW_OP_deref:
		load(m, input, sizeof(uint64_t));
		break;
	case DW_OP_deref_size:
		load(m, input, op->operand);
		break;
	case DW_OP_dup:
		push(m, peek(m, 0));
		break;
	case DW_OP_over:
		push(m, peek(m, 1));
		break;
	case DW_OP_pick:
		push(m, peek(m, op->operand));
		break;
	case DW_OP_drop:
		pop(m);
		break;
	case DW_OP_swap:
		rotate(m, 2);
		break;
	case DW_OP_rot:
		rotate(m, 3);
		break;
	case DW_OP_plus_uconst:
		push(m, pop(m) + op->operand);
		break;
	case DW_OP_neg:
		push(m, -pop(m));
		break;
	case DW_OP_not:
		push(m, ~pop(m));
		break;
	case DW_OP_abs:
		value = pop(m);
		push(m, (int64_t)value < 0 ? -value : value);
		break;
	default:
		push(m, combine(m, op->code));
	}
}

bool hw_expression_evaluate(const struct hw_operation *operations, size_t count,
			    const struct hw_expression_input *input, uint64_t *ret)
{
	struct machine m = {0};
	uint64_t next = 0;
	for (int steps = 0; next < count && !m.failed && steps < MAX_STEPS; steps++) {
		const struct hw_operation *op = &operations[next++];
		if (op->code != DW_OP_skip && op->code != DW_OP_bra)
			execute(&m, op, input);
		else if (op->code == DW_OP_skip || pop(&m) != 0)
			next = op->operand;
	}
	*ret = pop(&m);
	return !m.failed && next == count;
}
