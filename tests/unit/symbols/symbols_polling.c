#include "symbols/polling_code.h"
#include "unit.h"

enum { START = 0x1000 };

#define BYTES(text)                                              \
	{                                                        \
		START, (const uint8_t *)(text), sizeof(text) - 1 \
	}
#define PAUSE "\xf3\x90"
#define LOAD "\x8b\x07"
#define STORE "\x89\x07"
#define TEST "\x85\xc0"
#define CALL "\xff\xd0"
#define RETURN "\xc3"
#define IF_ZERO "\x74"
#define IF_NOT_ZERO "\x75"
#define JUMP "\xeb"
#define TEN_TESTS TEST TEST TEST TEST TEST TEST TEST TEST TEST TEST

static void addresses_around_a_pause_are_told_apart(void **state)
{
	static const struct {
		const char *name;
		struct hw_code_range code;
		const char *want; ///< For each instruction: at the Pause, on its Loop, or neither.
	} cases[] = {
		{"a plain loop", BYTES(TEST PAUSE LOAD TEST IF_ZERO "\xf8" RETURN), ".PPLL."},
		{"entered in the middle", BYTES(JUMP "\x02" PAUSE LOAD TEST IF_ZERO "\xf8" RETURN),
		 ".PPLL."},
		{"with a store", BYTES(PAUSE LOAD STORE TEST IF_ZERO "\xf6" RETURN), "PP...."},
		{"with a call", BYTES(PAUSE LOAD CALL TEST IF_ZERO "\xf6" RETURN), "PP...."},
		{"work that skips the pause", BYTES(IF_NOT_ZERO "\x02" PAUSE STORE RETURN), ".P.."},
		{"a loop after a pause", BYTES(PAUSE LOAD TEST IF_ZERO "\xfa" RETURN), "P...."},
		{"too long", BYTES(PAUSE TEN_TESTS TEN_TESTS TEST TEST TEST IF_ZERO "\xce"),
		 "PP......................."},
	};
	struct hw_decoder *decoder;
	assert_ok(hw_decoder_create(&decoder));
	hw_cleanup(hw_listing_deinit) struct hw_listing listing = {0};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		hw_decoder_decode(decoder, &cases[i].code, 1, &listing);
		char got[32] = "", *next = got;
		hw_vec_each(instruction, &listing.instructions)
			*next++ = *(hw_is_at_pause(&listing, instruction->elf_addr)	   ? "P"
				    : hw_is_in_pause_loop(&listing, instruction->elf_addr) ? "L"
											   : ".");
		if (strcmp(got, cases[i].want) != 0)
			fail_msg("%s: %s, not %s", cases[i].name, got, cases[i].want);
	}
	hw_decoder_destroy(decoder);
}

static void only_the_system_call_that_yields_counts(void **state)
{
	struct hw_code_range code = BYTES("\xb8\x18\0\0\0\x0f\x05\xb8\x27\0\0\0\x0f\x05" RETURN);
	hw_code_ranges ranges = {&code, 1, 1};
	for (uint64_t address = START - 1; address < START + 2 * code.size; address++)
		assert_int_equal(hw_is_after_yield(&ranges, address), address == START + 7);
	assert_false(hw_code_may_pause(&ranges));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(addresses_around_a_pause_are_told_apart),
		cmocka_unit_test(only_the_system_call_that_yields_counts),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
