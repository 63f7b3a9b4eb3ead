#include "symbols/instructions.h"
#include "unit.h"

enum { START = 0x1000, STAYS = -1 };

#define BYTES(text)                                              \
	{                                                        \
		START, (const uint8_t *)(text), sizeof(text) - 1 \
	}

static int create_decoder(void **state)
{
	assert_ok(hw_decoder_create((struct hw_decoder **)state));
	return 0;
}

static int destroy_decoder(void **state)
{
	hw_decoder_destroy(*state);
	return 0;
}

static void each_instruction_has_its_kind_and_size(void **state)
{
	static const struct {
		const char *name;
		struct hw_code_range code;
		enum hw_instruction_kind kind;
	} cases[] = {
		{"mov (%rdx), %rdx", BYTES("\x48\x8b\x12"), HW_INSTRUCTION_LOAD},
		{"addq $1, (%rax)", BYTES("\x48\x83\x00\x01"), HW_INSTRUCTION_LOAD},
		{"cmp %eax, (%rdi)", BYTES("\x39\x07"), HW_INSTRUCTION_LOAD},
		{"movups (%rdi), %xmm0", BYTES("\x0f\x10\x07"), HW_INSTRUCTION_LOAD},
		{"movups %xmm0, (%rdi)", BYTES("\x0f\x11\x07"), HW_INSTRUCTION_STORE},
		{"movl $0, (%rdi)", BYTES("\xc7\x07\0\0\0\0"), HW_INSTRUCTION_STORE},
		{"vmovups %ymm0, (%rdi)", BYTES("\xc5\xfc\x11\x07"), HW_INSTRUCTION_STORE},
		{"vmovups %zmm0, (%rdi){%k1}", BYTES("\x62\xf1\x7c\x49\x11\x07"),
		 HW_INSTRUCTION_STORE},
		{"vmovups (%rdi), %zmm0{%k1}", BYTES("\x62\xf1\x7c\x49\x10\x07"),
		 HW_INSTRUCTION_LOAD},
		{"lea 8(%rdi), %rax", BYTES("\x48\x8d\x47\x08"), HW_INSTRUCTION_OTHER},
		{"popcnt %edi, %eax", BYTES("\xf3\x0f\xb8\xc7"), HW_INSTRUCTION_OTHER},
		{"xchg %rcx, %rdx", BYTES("\x48\x87\xca"), HW_INSTRUCTION_OTHER},
		{"endbr64", BYTES("\xf3\x0f\x1e\xfa"), HW_INSTRUCTION_OTHER},
		{"kmovd %k0, %eax", BYTES("\xc5\xfb\x93\xc0"), HW_INSTRUCTION_OTHER},
		{"vpcmpeqb 32(%rdi), %ymm16, %k0", BYTES("\x62\xf3\x7d\x20\x3f\x47\x01\x00"),
		 HW_INSTRUCTION_LOAD},
		{"imul %rcx, %rax", BYTES("\x48\x0f\xaf\xc1"), HW_INSTRUCTION_MULTIPLICATION},
		{"idivq (%rdi)", BYTES("\x48\xf7\x3f"), HW_INSTRUCTION_DIVISION},
		{"divsd %xmm1, %xmm0", BYTES("\xf2\x0f\x5e\xc1"), HW_INSTRUCTION_DIVISION},
		{"vsqrtpd %ymm0, %ymm0", BYTES("\xc5\xfd\x51\xc0"), HW_INSTRUCTION_SQUARE_ROOT},
		{"lock xadd %eax, (%rdi)", BYTES("\xf0\x0f\xc1\x07"), HW_INSTRUCTION_ATOMIC},
		{"xchg %eax, (%rdi)", BYTES("\x87\x07"), HW_INSTRUCTION_ATOMIC},
		{"mfence", BYTES("\x0f\xae\xf0"), HW_INSTRUCTION_FENCE},
		{"pause", BYTES("\xf3\x90"), HW_INSTRUCTION_PAUSE},
		{"rep movsb", BYTES("\xf3\xa4"), HW_INSTRUCTION_BLOCK},
		{"syscall", BYTES("\x0f\x05"), HW_INSTRUCTION_SYSTEM_CALL},
		{"call *(%rax)", BYTES("\xff\x10"), HW_INSTRUCTION_CALL},
		{"repz ret", BYTES("\xf3\xc3"), HW_INSTRUCTION_RETURN},
		{"jne", BYTES("\x75\x10"), HW_INSTRUCTION_BRANCH},
		{"notrack jmp *%rax", BYTES("\x3e\xff\xe0"), HW_INSTRUCTION_JUMP},
		{"bnd jmp", BYTES("\xf2\xe9\0\0\0\0"), HW_INSTRUCTION_JUMP},
		{"ud2", BYTES("\x0f\x0b"), HW_INSTRUCTION_TRAP},
		{"nopl (%rax)", BYTES("\x0f\x1f\x00"), HW_INSTRUCTION_NOP},
		{"a prefix alone", BYTES("\x62"), HW_INSTRUCTION_UNKNOWN},
	};
	hw_cleanup(hw_listing_deinit) struct hw_listing listing = {0};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		hw_decoder_decode(*state, &cases[i].code, 1, &listing);
		const struct hw_instruction *first = listing.instructions.at;
		if (listing.instructions.count != 1 || first->kind != cases[i].kind)
			fail_msg("%s: read as %s, a %s", cases[i].name, first->text,
				 hw_instruction_kind_name(first->kind));
	}
}

static void instructions_too_new_for_capstone_have_their_size(void **state)
{
	static const struct {
		const char *name;
		struct hw_code_range code;
	} cases[] = {
		{"vaddph 64(%rax,%rcx), %zmm1, %zmm0", BYTES("\x62\xf5\x74\x48\x58\x44\x08\x01")},
		{"vpshldd $1, %zmm2, %zmm1, %zmm0", BYTES("\x62\xf3\x75\x48\x71\xc2\x01")},
		{"kmovd %k0, %eax", BYTES("\xc5\xfb\x93\xc0")},
		{"gf2p8mulb 0(%rip), %xmm0", BYTES("\x66\x0f\x38\xcf\x05\0\0\0\0")},
	};
	hw_cleanup(hw_listing_deinit) struct hw_listing listing = {0};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		hw_decoder_decode(*state, &cases[i].code, 1, &listing);
		if (listing.instructions.count != 1)
			fail_msg("%s", cases[i].name);
	}
}

static void text_and_target_use_the_address(void **state)
{
	static const struct hw_code_range code = BYTES("\x48\x8b\x12\xe8\x08\0\0\0");
	hw_cleanup(hw_listing_deinit) struct hw_listing listing = {0};
	hw_decoder_decode(*state, &code, 1, &listing);
	assert_string_equal(hw_listing_find(&listing, START + 2)->text, "movq (%rdx), %rdx");
	assert_int_equal(hw_listing_find(&listing, START + 3)->target_addr, START + 16);
	assert_null(hw_listing_find(&listing, START - 1));
	assert_null(hw_listing_find(&listing, START + 8));
}

#define LOAD "\x8b\x07"
#define XOR "\x31\xc3"
#define CALL "\xff\xd0"
#define RET "\xf3\xc3"
#define NOP "\x66\x90"
#define REP_MOVSB "\xf3\xa4"
#define JNE "\x75"
#define JMP "\xeb"

static void samples_move_only_along_a_sole_path(void **state)
{
	static const struct {
		const char *name;
		struct hw_code_range code; ///< Each instruction is two bytes long.
		int sampled, blamed;	   ///< Offsets.
	} cases[] = {
		{"straight on", BYTES(LOAD XOR RET), 2, 0},
		{"the entry", BYTES(LOAD XOR RET), 0, STAYS},
		{"the entry as a loop's head", BYTES(LOAD JNE "\xfc" RET), 0, STAYS},
		{"after a call", BYTES(CALL XOR RET), 2, STAYS},
		{"a loop's head", BYTES(XOR LOAD JNE "\xfc" RET), 2, STAYS},
		{"a branch not taken", BYTES(JNE "\x02" XOR RET), 2, 0},
		{"a join", BYTES(JNE "\x02" XOR RET), 4, STAYS},
		{"a branch taken", BYTES(JNE "\x02" RET XOR RET), 4, 0},
		{"a branch over padding", BYTES(JNE "\x06" RET NOP NOP XOR RET), 8, 0},
		{"a jump table's case", BYTES(JMP "\x02" XOR RET), 2, STAYS},
		{"a block copy in progress", BYTES(LOAD REP_MOVSB RET), 2, STAYS},
		{"within an instruction", BYTES(LOAD XOR RET), 3, STAYS},
		{"outside", BYTES(LOAD XOR), 4, STAYS},
	};
	hw_cleanup(hw_listing_deinit) struct hw_listing listing = {0};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		hw_decoder_decode(*state, &cases[i].code, 1, &listing);
		const struct hw_instruction *blamed =
			hw_listing_blame(&listing, START + (uint64_t)cases[i].sampled);
		if ((blamed ? (int)(blamed->elf_addr - START) : STAYS) != cases[i].blamed)
			fail_msg("%s", cases[i].name);
	}
}

static void a_jump_from_a_cold_part_is_a_way_in(void **state)
{
	static const struct hw_code_range parts[] = {
		{START - 16, (const uint8_t *)JMP "\x10", 2},
		BYTES(LOAD XOR RET),
	};
	hw_cleanup(hw_listing_deinit) struct hw_listing listing = {0};
	hw_decoder_decode(*state, parts, HW_COUNT(parts), &listing);
	assert_null(hw_listing_blame(&listing, START));
	assert_null(hw_listing_blame(&listing, START + 2));
	assert_int_equal(hw_listing_blame(&listing, START + 4)->elf_addr, START + 2);
}

static void any_bytes_are_covered_exactly(void **state)
{
	uint64_t seed = 1;
	hw_cleanup(hw_listing_deinit) struct hw_listing listing = {0};
	for (int round = 0; round < 300; round++) {
		size_t size = 1 + random_below(&seed, 200), covered = 0;
		HW_AUTO_FREE uint8_t *bytes = hw_calloc(size, 1);
		for (size_t i = 0; i < size; i++)
			bytes[i] = (uint8_t)random_below(&seed, 256);
		hw_decoder_decode(*state, &(struct hw_code_range){START, bytes, size}, 1, &listing);
		hw_vec_each(instruction, &listing.instructions) {
			assert_int_equal(instruction->elf_addr, START + covered);
			covered += instruction->size;
		}
		assert_int_equal(covered, size);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_instruction_has_its_kind_and_size),
		cmocka_unit_test(instructions_too_new_for_capstone_have_their_size),
		cmocka_unit_test(text_and_target_use_the_address),
		cmocka_unit_test(samples_move_only_along_a_sole_path),
		cmocka_unit_test(a_jump_from_a_cold_part_is_a_way_in),
		cmocka_unit_test(any_bytes_are_covered_exactly),
	};
	return cmocka_run_group_tests(tests, create_decoder, destroy_decoder);
}
