/** @file A PE file's table of functions, its unwind codes and its code, as stacks are walked. */
#include "fuzz.h"

#include "pe_program.h"
#include "unwind/unwind.h"

enum { STACK_ADDR = 0x8000, STACK_WORDS = 16 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	hw_cleanup(hw_closep) int fd = file_holding(data, size);
	struct hw_mapping mapping = {.start = PE_BASE, .end = PE_BASE + size};
	hw_error_destroy(hw_image_create(fd, &mapping.image));
	if (!mapping.image)
		return 0;
	hw_image_bias(mapping.image, PE_BASE, size, 0, &mapping.bias);
	hw_cleanup(hw_space_deinit) struct hw_space space = {0};
	hw_space_map(&space, &mapping);

	uint64_t words[STACK_WORDS];
	for (size_t i = 0; i < STACK_WORDS; i++)
		words[i] = i % 2 ? PE_BASE + PE_RVA(i) + 7 : STACK_ADDR + 8 * i + 16;
	const struct hw_stack_copy stack = {STACK_ADDR, (const uint8_t *)words,
					    .size = sizeof(words)};
	struct hw_regs regs = {0};
	hw_regs_set(&regs, HW_REG_SP, STACK_ADDR);
	hw_regs_set(&regs, HW_REG_FP, STACK_ADDR + 32);
	struct hw_walk walk = {0};
	for (uint64_t i = 0; i < HW_COUNT(pe_functions); i++) {
		hw_regs_set(&regs, HW_REG_PC, PE_BASE + PE_RVA(i) + i % 2 * 11);
		hw_unwind(&space, &regs, &stack, &walk);
		assert(walk.frames.count > 0 && walk.frames.count <= HW_MAX_FRAMES);
	}
	hw_image_export_at(mapping.image, PE_BASE + PE_RVA(BARE));
	hw_vec_deinit(&walk.frames);
	hw_image_destroy(mapping.image);
	return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
	return mutate_in_place(data, size, max_size, seed);
}

static void add_seeds(void)
{
	HW_AUTO_FREE hw_buffer seed = build_pe_program(false);
	add_seed(&seed);
}
