/** @file One function's code and call frame instructions, with their expressions, as it is left. */
// So that an allocation that would stall libdw fails the test.
#define MORE_ASAN_OPTIONS ":max_allocation_size_mb=32"
#include "fuzz.h"

#include "base/os/file.h"
#include "unwind/unwind.h"
#include "unwind_elf.h"

enum { CODE_SIZE = 16, STACK_ADDR = 0x8000, STACK_WORDS = 16 };

/** As a sample has them, and then as a blocked thread does. */
static void walk_from(const struct hw_space *space, uint64_t pc, const struct hw_stack_copy *stack)
{
	struct hw_regs regs = {0};
	for (enum hw_reg reg = 0; reg < HW_REG_PC; reg++)
		hw_regs_set(&regs, reg, STACK_ADDR + (reg == HW_REG_SP ? 0 : 8 * reg));
	hw_regs_set(&regs, HW_REG_PC, pc);
	struct hw_walk walk = {0};
	for (int i = 0; i < 2; i++, regs.known = 1U << HW_REG_PC | 1U << HW_REG_SP) {
		hw_unwind(space, &regs, stack, &walk);
		assert(walk.frames.count > 0 && walk.frames.count <= HW_MAX_FRAMES);
	}
	hw_vec_deinit(&walk.frames);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size < CODE_SIZE)
		return 0;
	const struct hw_bytes code = {(const char *)data, CODE_SIZE},
			      cfi = {code.at + CODE_SIZE, size - CODE_SIZE};
	const struct test_function functions[] = {
		{code, cfi, false}, {code, cfi, true}, {code, {0}, false}};
	HW_AUTO_FREE hw_buffer file = build_elf(functions, HW_COUNT(functions));
	hw_cleanup(hw_closep) int fd = file_holding(file.at, file.count);
	struct hw_mapping mapping = {.start = TEXT_ADDR,
				     .end = TEXT_ADDR + HW_COUNT(functions) * FUNCTION_SIZE};
	assert_ok(hw_image_create(fd, &mapping.image));
	hw_cleanup(hw_space_deinit) struct hw_space space = {0};
	hw_space_map(&space, &mapping);

	uint64_t words[STACK_WORDS];
	for (size_t i = 0; i < STACK_WORDS; i++)
		words[i] = i % 2 ? STACK_ADDR + 8 * i + 16
				 : TEXT_ADDR + i % HW_COUNT(functions) * FUNCTION_SIZE + 9;
	const struct hw_stack_copy stack = {
		.runtime_addr = STACK_ADDR, .bytes = (const uint8_t *)words, .size = sizeof(words)};
	for (uint64_t pc = mapping.start + 4; pc < mapping.end; pc += FUNCTION_SIZE)
		walk_from(&space, pc, &stack);
	hw_image_destroy(mapping.image);
	return 0;
}

static void add_seeds(void)
{
	static const struct hw_bytes rules[] = {
		// A frame pointer.
		BYTES("\x41\x0e\x10\x86\x02\x43\x0d\x06"),
		// A PLT: the CFA is SP + 8 + ((PC & 15) >= 11) << 3.
		BYTES("\x0f\x0b\x77\x08\x80\x00\x3f\x1a\x3b\x2a\x33\x24\x22"),
		// A realigned frame: the CFA is at FP - 8, and FP is saved where it points.
		BYTES("\x0f\x03\x76\x78\x06\x10\x06\x02\x76\x00"),
		// The value of rbx, by a loop that counts down from 3.
		BYTES("\x16\x03\x08\x33\x31\x1c\x12\x28\xfa\xff\x16"),
	};
	// push rbp, mov rbp rsp, call itself, sub rsp, leave, ret
	static const char code[CODE_SIZE] =
		"\x55\x48\x89\xe5\xe8\xf7\xff\xff\xff\x48\x83\xec\x10\xc9\xc3";
	for (size_t i = 0; i < HW_COUNT(rules); i++) {
		HW_AUTO_FREE hw_buffer seed = {0};
		hw_buffer_add(&seed, code, sizeof(code));
		hw_buffer_add(&seed, rules[i].at, rules[i].size);
		add_seed(&seed);
	}
}
