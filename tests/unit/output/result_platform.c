/** @file What a result says of the system and the CPU that it is from. */
#include "result/platform.h"
#include "unit.h"

static void only_known_names_are_taken_for_ours(void **state)
{
	static const struct {
		const char *system, *cpu; ///< NULL for no such fact.
		enum hw_system want_system;
		enum hw_cpu want_cpu;
	} cases[] = {
		{NULL, NULL, HW_SYSTEM_LINUX, HW_CPU_X86_64},
		{"linux", "x86_64", HW_SYSTEM_LINUX, HW_CPU_X86_64},
		{"linux", "vax", HW_SYSTEM_LINUX, HW_CPU_UNKNOWN},
		{"plan9", NULL, HW_SYSTEM_UNKNOWN, HW_CPU_X86_64},
		{"", "", HW_SYSTEM_UNKNOWN, HW_CPU_UNKNOWN},
	};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		hw_cleanup(hw_result_deinit) struct hw_result result = {0};
		if (cases[i].system)
			hw_result_set_text(&result, HW_FACT_SYSTEM, cases[i].system);
		if (cases[i].cpu)
			hw_result_set_text(&result, HW_FACT_CPU_KIND, cases[i].cpu);
		struct hw_platform platform = hw_result_platform(&result);
		assert_int_equal(platform.system, cases[i].want_system);
		assert_int_equal(platform.cpu, cases[i].want_cpu);
		assert_string_equal(platform.system_name,
				    cases[i].system ? cases[i].system : "linux");
		assert_string_equal(platform.cpu_name, cases[i].cpu ? cases[i].cpu : "x86_64");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(only_known_names_are_taken_for_ours)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
