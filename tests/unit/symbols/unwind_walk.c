/* Whole walks, over stacks built by hand for a small program built by hand. */
#include "unwind_elf.h"

#include "unwind/unwind.h"

enum {
	START,
	PLAIN,
	FRAMED,
	ALLOCA,
	CALLER,
	SAVES_FP,
	ON_RBX,
	TRAMPOLINE,
	BARE,
	STUCK,
	CLONE,
	CONTEXT
};

#define FRAME_POINTER_CFI "\x41\x0e\x10\x86\x02\x43\x0d\x06"

static const struct test_function functions[] = {
	// call *%rax. The return address is undefined.
	[START] = {.code = BYTES("\xff\xd0"), .cfi = BYTES("\x07\x10")},
	// push %rax; call *%rax; pop %rax; ret
	[PLAIN] = {.code = BYTES("\x50\xff\xd0\x58\xc3"), .cfi = BYTES("\x41\x0e\x10\x43\x0e\x08")},
	// push %rbp; mov %rsp, %rbp; sub $16, %rsp; call *%rax; leave; ret
	[FRAMED] = {.code = BYTES("\x55\x48\x89\xe5\x48\x83\xec\x10\xff\xd0\xc9\xc3"),
		    .cfi = BYTES(FRAME_POINTER_CFI "\x47\x0c\x07\x08")},
	// push %rbp; mov %rsp, %rbp; sub %rdi, %rsp; call *%rax; leave; ret
	[ALLOCA] = {.code = BYTES("\x55\x48\x89\xe5\x48\x29\xfc\xff\xd0\xc9\xc3"),
		    .cfi = BYTES(FRAME_POINTER_CFI)},
	// push %rax; call ALLOCA; call PLAIN
	[CALLER] = {.code = BYTES("\x50\xe8\xba\xff\xff\xff\xe8\x35\xff\xff\xff"),
		    .cfi = BYTES("\x41\x0e\x10")},
	// push %rbp; call *%rax
	[SAVES_FP] = {.code = BYTES("\x55\xff\xd0"), .cfi = BYTES("\x41\x0e\x10\x86\x02")},
	// call *%rax, with CFA = rbx + 8.
	[ON_RBX] = {.code = BYTES("\xff\xd0"), .cfi = BYTES("\x0d\x03")},
	// nop; syscall, with CFA = *SP and the PC at SP + 8.
	[TRAMPOLINE] = {.code = BYTES("\x90\x0f\x05"),
			.cfi = BYTES("\x0f\x03\x77\0\x06\x10\x10\x02\x77\x08"),
			.is_signal = true},
	// push %rbp; sub $16, %rsp; call *%rax; add $16, %rsp; pop %rbp; ret
	[BARE] = {.code = BYTES("\x55\x48\x83\xec\x10\xff\xd0\x48\x83\xc4\x10\x5d\xc3")},
	// call *%rax, with CFA = SP.
	[STUCK] = {.code = BYTES("\xff\xd0"), .cfi = BYTES("\x0e\0")},
	// mov $SYS_clone, %eax; syscall; test %rax, %rax; ret
	[CLONE] = {.code = BYTES("\xb8\x38\0\0\0\x0f\x05\x48\x85\xc0\xc3")},
	// mov %rbx, %rsp; mov (%rsp), %rdi; test %rdi, %rdi
	[CONTEXT] = {.code = BYTES("\x48\x89\xdc\x48\x8b\x3c\x24\x48\x85\xff")},
};

enum { BIAS = 0x400000, GENERATED = 0x900000, STACK = 0x7000000, JUNK = 5 };
#define AT(function, offset) (BIAS + TEXT_ADDR + (function)*FUNCTION_SIZE + (offset))
#define SLOT(index) (STACK + 8 * (index))
/* The address that each function's call returns to. */
enum {
	IN_START = AT(START, 2),
	IN_PLAIN = AT(PLAIN, 3),
	IN_FRAMED = AT(FRAMED, 10),
	IN_ALLOCA = AT(ALLOCA, 9),
	CALLED_ALLOCA = AT(CALLER, 6),
	CALLED_PLAIN = AT(CALLER, 11),
	IN_BARE = AT(BARE, 7),
	LEAF = AT(PLAIN, 0),
};

struct program {
	int fd;
	struct hw_image *image;
	struct hw_space space;
	struct hw_walk walk;
};

static bool load(struct program *program, const hw_buffer *file)
{
	*program = (struct program){.fd = file_holding(file->at, file->count)};
	hw_error_destroy(hw_image_create(program->fd, &program->image));
	hw_space_map(&program->space, &(struct hw_mapping){AT(0, 0), AT(HW_COUNT(functions), 0),
							   BIAS, program->image, 0});
	hw_space_map(&program->space,
		     &(struct hw_mapping){.start = GENERATED, .end = GENERATED + 0x100});
	return program->image;
}

static void unload(struct program *program)
{
	hw_vec_deinit(&program->walk.frames);
	hw_space_deinit(&program->space);
	hw_image_destroy(program->image);
	close(program->fd);
}

static int set_up(void **state)
{
	static struct program program;
	HW_AUTO_FREE hw_buffer file = build_elf(functions, HW_COUNT(functions));
	*state = &program;
	return load(&program, &file) ? 0 : -1;
}

static int tear_down(void **state)
{
	unload(*state);
	return 0;
}

static struct hw_regs regs_at(uint64_t pc)
{
	struct hw_regs regs = {0};
	hw_regs_set(&regs, HW_REG_PC, pc);
	hw_regs_set(&regs, HW_REG_SP, STACK);
	return regs;
}

static void walk_words(struct program *program, struct hw_regs regs, const uint64_t *words,
		       size_t count)
{
	struct hw_stack_copy stack = {STACK, (const uint8_t *)words, count * 8, NULL, NULL};
	hw_unwind(&program->space, &regs, &stack, &program->walk);
}

// clang-format off
static const struct scene {
	const char *name;
	uint64_t frames[6]; ///< The first is the PC.
	uint64_t stack[10];
	enum hw_unwind_end end;
	enum hw_reg reg; ///< The one other register that is known, if `value` is not 0.
	uint64_t value;
} scenes[] = {
	{"outermost", {AT(START, 0)}, .stack = {IN_PLAIN}},
	{"plain calls", {LEAF, IN_PLAIN, IN_START}, .stack = {IN_PLAIN, JUNK, IN_START}},
	{"a rule changes after a push", {AT(PLAIN, 1), IN_START}, .stack = {IN_PLAIN, IN_START}},
	{"rbx with no rule is unchanged", {LEAF, AT(ON_RBX, 2), IN_START},
	 {AT(ON_RBX, 2), IN_PLAIN, JUNK, IN_START}, .reg = HW_REG_RBX, .value = SLOT(3)},
	{"a frame pointer that was popped", {AT(FRAMED, 11), IN_ALLOCA, IN_START},
	 {IN_ALLOCA, IN_START, JUNK, JUNK, IN_PLAIN, JUNK, IN_START}, .reg = HW_REG_FP,
	 .value = SLOT(5)},
	{"a frame pointer that a callee saved", {AT(SAVES_FP, 1), IN_ALLOCA, IN_START},
	 .stack = {SLOT(5), IN_ALLOCA, JUNK, IN_PLAIN, JUNK, JUNK, IN_START}},
	{"blocked: the prologue passes over a stale address", {LEAF, IN_FRAMED, IN_START},
	 .stack = {IN_FRAMED, JUNK, IN_PLAIN, JUNK, IN_START}},
	{"blocked: a scan passes over a call to elsewhere", {LEAF, IN_ALLOCA, IN_START},
	 .stack = {IN_ALLOCA, JUNK, CALLED_PLAIN, JUNK, IN_START}},
	{"blocked: a scan passes over a function pointer", {LEAF, IN_ALLOCA, IN_START},
	 .stack = {IN_ALLOCA, JUNK, AT(PLAIN, 2), JUNK, IN_START}},
	{"blocked: a scan passes over a chain that breaks", {IN_ALLOCA, IN_START},
	 .stack = {JUNK, CALLED_ALLOCA, JUNK, JUNK, JUNK, IN_START}},
	{"blocked: a scan passes over a chain that disagrees", {IN_ALLOCA, CALLED_ALLOCA, IN_START},
	 .stack = {JUNK, IN_PLAIN, JUNK, CALLED_ALLOCA, JUNK, IN_START}},
	{"blocked: recursion through a pointer is in doubt", {IN_ALLOCA},
	 {SLOT(2), IN_ALLOCA, JUNK, IN_START}, .end = HW_UNWIND_NO_RULE},
	{"blocked: nothing to find", {IN_ALLOCA}, {JUNK}, .end = HW_UNWIND_NO_RULE},
	{"no CFI, in the prologue", {AT(BARE, 1), IN_START}, .stack = {IN_PLAIN, IN_START}},
	{"no CFI, with the frame pointer saved", {LEAF, IN_BARE, IN_ALLOCA, IN_START},
	 .stack = {IN_BARE, IN_START, JUNK, SLOT(7), IN_ALLOCA, JUNK, IN_PLAIN, JUNK, IN_START}},
	{"a signal", {LEAF, AT(TRAMPOLINE, 1), LEAF, IN_START},
	 .stack = {AT(TRAMPOLINE, 1), SLOT(4), LEAF, JUNK, IN_START}},
	{"the parent of clone", {AT(CLONE, 7), IN_START}, {IN_START}, .reg = HW_REG_RAX, .value = 9},
	{"a coroutine", {LEAF, IN_PLAIN}, .stack = {IN_PLAIN, JUNK, AT(CONTEXT, 0)}},
	{"generated code", {GENERATED, GENERATED + 9, IN_START},
	 {JUNK, SLOT(4), GENERATED + 9, JUNK, JUNK, IN_START}, .reg = HW_REG_FP, .value = SLOT(1)},
	{"generated code with no frame", {GENERATED, IN_START}, .stack = {IN_START}},
	{"generated code with a wild frame pointer", {GENERATED}, {JUNK}, HW_UNWIND_NO_RULE,
	 HW_REG_FP, JUNK},
	{"a return to no code", {LEAF}, {JUNK}, .end = HW_UNWIND_BAD_FRAME},
	{"a return to 0", {LEAF, IN_PLAIN}, {IN_PLAIN}, .end = HW_UNWIND_BAD_FRAME},
	{"no progress", {LEAF, AT(STUCK, 2)}, {AT(STUCK, 2)}, .end = HW_UNWIND_BAD_FRAME},
	{"a frame pointer past the copy", {IN_FRAMED}, {JUNK}, HW_UNWIND_NO_MEMORY, HW_REG_FP,
	 SLOT(99)},
};
// clang-format on

static void walk_scene(struct program *program, const struct scene *scene)
{
	struct hw_regs regs = regs_at(scene->frames[0]);
	if (scene->value)
		hw_regs_set(&regs, scene->reg, scene->value);
	walk_words(program, regs, scene->stack, HW_COUNT(scene->stack));
}

static void scenes_unwind_as_expected(void **state)
{
	struct program *program = *state;
	const struct hw_walk *walk = &program->walk;
	for (size_t i = 0; i < 2 * HW_COUNT(scenes); i++) { // The second time, from the caches.
		const struct scene *scene = &scenes[i % HW_COUNT(scenes)];
		walk_scene(program, scene);
		for (size_t n = 0; n < HW_COUNT(scene->frames); n++)
			if (scene->frames[n] !=
			    (n < walk->frames.count ? walk->frames.at[n].runtime_addr : 0))
				fail_msg("%s: frame %zu", scene->name, n);
		if (walk->end != scene->end)
			fail_msg("%s: ends with %d", scene->name, walk->end);
	}
}

static void an_interrupted_frame_is_not_after_a_call(void **state)
{
	struct program *program = *state;
	uint64_t words[] = {AT(TRAMPOLINE, 1), SLOT(4), LEAF, JUNK, IN_START};
	walk_words(program, regs_at(LEAF), words, HW_COUNT(words));
	assert_int_equal(program->walk.frames.count, 4);
	static const uint64_t slots[] = {0, SLOT(0), SLOT(2), SLOT(4)};
	for (size_t i = 0; i < 4; i++) {
		const struct hw_unwound_frame *frame = &program->walk.frames.at[i];
		assert_int_equal(frame->after_call, i == 1 || i == 3);
		assert_int_equal(frame->slot, slots[i]);
	}
}

static void the_child_of_clone_has_no_caller(void **state)
{
	struct program *program = *state;
	struct hw_regs regs = regs_at(AT(CLONE, 7));
	hw_regs_set(&regs, HW_REG_RAX, 0);
	walk_words(program, regs, (uint64_t[]){IN_START}, 1);
	assert_int_equal(program->walk.frames.count, 1);
	assert_int_equal(program->walk.end, HW_UNWIND_COMPLETE);
}

/** Plays a stack of PLAIN frames, as many as `context` says. */
static bool read_recursion(void *context, const struct hw_walk *walk, uint64_t runtime_addr,
			   uint64_t *ret)
{
	assert_int_equal(runtime_addr, SLOT(2 * (walk->frames.count - 1)));
	*ret = walk->frames.count < *(size_t *)context ? IN_PLAIN : IN_START;
	return true;
}

static void words_beyond_the_copy_are_asked_for(void **state)
{
	struct program *program = *state;
	struct hw_regs regs = regs_at(LEAF);
	size_t depth = HW_MAX_FRAMES - 1;
	uint64_t word = IN_PLAIN;
	struct hw_stack_copy stack = {STACK, (uint8_t *)&word, 8, read_recursion, &depth};
	hw_unwind(&program->space, &regs, &stack, &program->walk);
	assert_int_equal(program->walk.end, HW_UNWIND_COMPLETE);
	assert_int_equal(program->walk.frames.count, HW_MAX_FRAMES);
	depth++;
	hw_unwind(&program->space, &regs, &stack, &program->walk);
	assert_int_equal(program->walk.end, HW_UNWIND_TOO_DEEP);
	assert_int_equal(program->walk.frames.count, HW_MAX_FRAMES);
}

static bool read_endless_guesses(void *context, const struct hw_walk *walk, uint64_t runtime_addr,
				 uint64_t *ret)
{
	++*(size_t *)context;
	*ret = AT(ON_RBX, 2);
	return true;
}

static void guesses_within_guesses_come_to_an_end(void **state)
{
	struct program *program = *state;
	struct hw_regs regs = regs_at(IN_ALLOCA);
	size_t reads = 0;
	struct hw_stack_copy stack = {.read_beyond = read_endless_guesses, .context = &reads};
	hw_unwind(&program->space, &regs, &stack, &program->walk);
	assert_int_equal(program->walk.end, HW_UNWIND_NO_RULE);
	assert_int_equal(program->walk.frames.count, 1);
	assert_in_range(reads, 1, 1 << 18);
}

static void a_truncated_file_keeps_its_rules(void **state)
{
	struct program *program = *state;
	assert_int_equal(ftruncate(program->fd, 0), 0);
	uint64_t words[] = {IN_PLAIN, JUNK, IN_START};
	walk_words(program, regs_at(LEAF), words, HW_COUNT(words));
	assert_int_equal(program->walk.end, HW_UNWIND_COMPLETE);
	assert_int_equal(program->walk.frames.count, 3);
}

static void assert_well_formed(const struct program *program)
{
	assert_in_range(program->walk.frames.count, 1, HW_MAX_FRAMES);
	for (size_t i = 1; i < program->walk.frames.count; i++) {
		const struct hw_unwound_frame *frame = &program->walk.frames.at[i];
		assert_non_null(frame->mapping);
		assert_ptr_equal(
			frame->mapping,
			hw_space_find(&program->space, frame->runtime_addr - frame->after_call));
	}
}

static uint64_t random_word(uint64_t *seed)
{
	switch (random_below(seed, 6)) {
	case 0:
		return random_below(seed, UINT64_MAX);
	case 1:
		return SLOT(random_below(seed, 40));
	case 2:
		return GENERATED + random_below(seed, 2);
	default:
		return AT(random_below(seed, HW_COUNT(functions)), random_below(seed, 12));
	}
}

static void garbage_stacks_give_well_formed_walks(void **state)
{
	uint64_t seed = 1;
	for (int round = 0; round < 20000; round++) {
		uint64_t words[32];
		for (size_t i = 0; i < HW_COUNT(words); i++)
			words[i] = random_word(&seed);
		struct hw_regs regs = regs_at(random_word(&seed));
		for (int i = 0; i < 8; i++)
			hw_regs_set(&regs, (enum hw_reg)random_below(&seed, HW_REG_COUNT),
				    random_word(&seed));
		walk_words(*state, regs, words, random_below(&seed, HW_COUNT(words)));
		assert_well_formed(*state);
	}
}

static void damaged_files_give_well_formed_walks(void **state)
{
	enum { HEADERS_SIZE = sizeof(Elf64_Ehdr) + sizeof(Elf64_Phdr), ROUNDS = 2000 };
	uint64_t seed = 2;
	int loaded = 0;
	for (int round = 0; round < ROUNDS; round++) {
		HW_AUTO_FREE hw_buffer file = build_elf(functions, HW_COUNT(functions));
		for (uint64_t left = 1 + random_below(&seed, 16); left > 0; left--) {
			size_t at = random_below(&seed, HEADERS_SIZE + file.count - TEXT_ADDR);
			at += at < HEADERS_SIZE ? 0 : TEXT_ADDR - HEADERS_SIZE;
			file.at[at] = (char)random_below(&seed, 256);
		}
		if (round % 16 == 0)
			file.count = random_below(&seed, file.count);
		struct program program;
		loaded += load(&program, &file);
		for (size_t i = 0; i < HW_COUNT(scenes); i++) {
			walk_scene(&program, &scenes[i]);
			assert_well_formed(&program);
		}
		unload(&program);
	}
	assert_in_range(loaded, ROUNDS / 2, ROUNDS - 1);
}

#define WITH_PROGRAM(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_PROGRAM(scenes_unwind_as_expected),
		WITH_PROGRAM(an_interrupted_frame_is_not_after_a_call),
		WITH_PROGRAM(the_child_of_clone_has_no_caller),
		WITH_PROGRAM(words_beyond_the_copy_are_asked_for),
		WITH_PROGRAM(guesses_within_guesses_come_to_an_end),
		WITH_PROGRAM(a_truncated_file_keeps_its_rules),
		WITH_PROGRAM(garbage_stacks_give_well_formed_walks),
		cmocka_unit_test(damaged_files_give_well_formed_walks),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
