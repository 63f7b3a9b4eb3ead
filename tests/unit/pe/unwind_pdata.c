/* Whole walks by `.pdata`, over stacks built by hand for a small DLL built by hand. */
#include "pe_program.h"

#include "unwind/unwind.h"

enum { LOADED = 0x10000000, NOWHERE = 0x900000, STACK = 0x7000000 };
#define AT(function, offset) (LOADED + PE_RVA(function) + (offset))
#define SLOT(index) (STACK + 8 * (index))
/* The address that each function's call returns to. */
enum {
	IN_START = AT(START, 6),
	IN_PLAIN = AT(PLAIN, 7),
	IN_FRAMED = AT(FRAMED, 15),
	LEAF = AT(SYSTEM_CALL, 4)
};

/** Slots that hold IN_PLAIN but are not among the callers are stale, to mislead a wrong rule. */
static const struct scene {
	const char *name;
	uint64_t pc, rdi, rbp; ///< A register that is 0 is not known.
	uint64_t stack[24];
	uint64_t callers[4];
} scenes[] = {
	{"a new thread", AT(START, 0), .callers = {0}},
	{"a system call", LEAF, .stack = {IN_PLAIN, [4] = IN_START},
	 .callers = {IN_PLAIN, IN_START}},
	{"before a prologue", AT(PLAIN, 0), .stack = {IN_START, [3] = IN_PLAIN},
	 .callers = {IN_START}},
	{"in a prologue", AT(PLAIN, 1), .stack = {IN_PLAIN, IN_START}, .callers = {IN_START}},
	{"as an epilogue begins", AT(PLAIN, 7), .stack = {IN_PLAIN, [3] = IN_START},
	 .callers = {IN_START}},
	{"in an epilogue", AT(PLAIN, 11), .stack = {[1] = IN_START, [3] = IN_PLAIN},
	 .callers = {IN_START}},
	{"after the last pop", AT(PLAIN, 12), .stack = {IN_START, [3] = IN_PLAIN},
	 .callers = {IN_START}},
	{"a caller in its prologue", LEAF, .stack = {AT(LARGE, 4), [2] = IN_START},
	 .callers = {AT(LARGE, 4), IN_START}},
	{"a large frame", LEAF, .stack = {AT(LARGE, 9), [2] = IN_PLAIN, [20] = IN_START},
	 .callers = {AT(LARGE, 9), IN_START}},
	{"a frame pointer", LEAF, .rdi = SLOT(7),
	 .stack = {IN_FRAMED, [4] = IN_PLAIN, [8] = IN_START}, .callers = {IN_FRAMED, IN_START}},
	{"a frame pointer that is not known", LEAF, .stack = {IN_FRAMED, [8] = IN_START},
	 .callers = {IN_FRAMED, IN_START}},
	{"a register saved along a chain", LEAF, .rdi = 1,
	 .stack = {AT(PLAIN_FAR, 2), [2] = SLOT(9), [4] = IN_FRAMED, [10] = IN_START},
	 .callers = {AT(PLAIN_FAR, 2), IN_FRAMED, IN_START}},
	{"a register not yet saved", AT(PLAIN_NEXT, 0), .rdi = SLOT(9),
	 .stack = {1, 1, [3] = IN_FRAMED, [10] = IN_START}, .callers = {IN_FRAMED, IN_START}},
	{"assembly that pushes", AT(BARE, 1), .stack = {IN_PLAIN, IN_START}, .callers = {IN_START}},
	{"assembly with no codes", AT(NO_CODES, 7),
	 .stack = {AT(CALLS_NO_CODES, 14), [3] = AT(CALLS_NO_CODES, 9), [6] = IN_START,
		   [9] = IN_START},
	 .callers = {AT(CALLS_NO_CODES, 9), IN_START}},
	{"assembly that saved its SP", AT(KEEPS_SP, 0),
	 .stack = {IN_START, SLOT(4), [4] = IN_PLAIN, [8] = IN_START},
	 .callers = {IN_PLAIN, IN_START}},
	{"a machine frame", LEAF,
	 .stack = {AT(INTERRUPT, 2), [3] = AT(PLAIN, 1), [6] = SLOT(10), [11] = IN_START},
	 .callers = {AT(INTERRUPT, 2), AT(PLAIN, 1), IN_START}},
	{"Wine's dispatcher", LEAF, .rbp = SLOT(4),
	 .stack = {AT(DISPATCHER, 3), [5] = AT(PLAIN, 11), [7] = IN_START, [9] = IN_PLAIN},
	 .callers = {AT(DISPATCHER, 3), AT(PLAIN, 11), IN_START}},
	{"a jump that takes the frame", AT(JUMPS, 1), .stack = {IN_PLAIN, IN_START},
	 .callers = {IN_START}},
	{"a tail call", AT(JUMPS, 6), .stack = {IN_START, IN_PLAIN}, .callers = {IN_START}},
	{"a switch", AT(JUMPS, 11), .stack = {IN_PLAIN, IN_START}, .callers = {IN_START}},
	{"a tail call by a pointer", AT(JUMPS, 13), .stack = {IN_START, IN_PLAIN},
	 .callers = {IN_START}},
	{"version 2", LEAF, .stack = {AT(VERSION_2, 3), IN_PLAIN, IN_START},
	 .callers = {AT(VERSION_2, 3), IN_START}},
	{"a thunk", AT(THUNK, 0), .stack = {IN_START}, .callers = {IN_START}},
	{"code in no module", NOWHERE, .stack = {IN_PLAIN, [4] = IN_START},
	 .callers = {IN_PLAIN, IN_START}},
};

struct program {
	int fd;
	struct hw_image *image;
	struct hw_space space;
	struct hw_walk walk;
};

static int set_up(void **state)
{
	static struct program program;
	HW_AUTO_FREE hw_buffer file = build_pe_program(false);
	program = (struct program){.fd = file_holding(file.at, file.count)};
	assert_ok(hw_image_create(program.fd, &program.image));
	struct hw_mapping mapping = {LOADED, LOADED + file.count, .image = program.image};
	assert_true(hw_image_bias(program.image, LOADED, file.count, 0, &mapping.bias));
	hw_space_map(&program.space, &mapping);
	*state = &program;
	return 0;
}

static int tear_down(void **state)
{
	struct program *program = *state;
	hw_vec_deinit(&program->walk.frames);
	hw_space_deinit(&program->space);
	hw_image_destroy(program->image);
	return close(program->fd);
}

static void walk_scene(struct program *program, const struct scene *scene)
{
	struct hw_regs regs = {0};
	hw_regs_set(&regs, HW_REG_PC, scene->pc);
	hw_regs_set(&regs, HW_REG_SP, STACK);
	if (scene->rdi)
		hw_regs_set(&regs, HW_REG_RDI, scene->rdi);
	if (scene->rbp)
		hw_regs_set(&regs, HW_REG_FP, scene->rbp);
	struct hw_stack_copy stack = {STACK, (const uint8_t *)scene->stack,
				      .size = sizeof(scene->stack)};
	hw_unwind(&program->space, &regs, &stack, &program->walk);
}

static void scenes_unwind_as_expected(void **state)
{
	struct program *program = *state;
	const struct hw_walk *walk = &program->walk;
	for (const struct scene *scene = scenes; scene < scenes + HW_COUNT(scenes); scene++) {
		walk_scene(program, scene);
		for (size_t i = 0; i < HW_COUNT(scene->callers); i++)
			if (scene->callers[i] !=
			    (i + 1 < walk->frames.count ? walk->frames.at[i + 1].runtime_addr : 0))
				fail_msg("%s: caller %zu", scene->name, i);
		if (walk->end != HW_UNWIND_COMPLETE)
			fail_msg("%s: is cut", scene->name);
	}
	assert_false(hw_image_has_damaged_table(program->image));
}

static void damaged_codes_are_told_of(void **state)
{
	struct program *program = *state;
	walk_scene(program, &(struct scene){.pc = LEAF, .stack = {AT(DAMAGED, 2)}});
	assert_int_equal(program->walk.frames.count, 2);
	assert_int_equal(program->walk.end, HW_UNWIND_NO_RULE);
	assert_true(hw_image_has_damaged_table(program->image));
}

static void a_system_call_goes_by_its_nt_name(void **state)
{
	struct hw_image *image = ((struct program *)*state)->image;
	assert_string_equal(hw_image_export_at(image, PE_BASE + PE_RVA(SYSTEM_CALL) + 4), "NtWait");
	assert_string_equal(hw_image_export_at(image, PE_BASE + PE_RVA(PLAIN)), "plain");
	assert_null(hw_image_export_at(image, PE_BASE + PE_TEXT - 1));
}

#define WITH_PROGRAM(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_PROGRAM(scenes_unwind_as_expected),
		WITH_PROGRAM(damaged_codes_are_told_of),
		WITH_PROGRAM(a_system_call_goes_by_its_nt_name),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
