#include "result/platform.h"

#include "base/text/strings.h"

static const char *name_or(const struct hw_result *result, enum hw_fact_key key, const char *usual)
{
	return hw_result_fact(result, key) ? hw_result_fact_text(result, key) : usual;
}

struct hw_platform hw_result_platform(const struct hw_result *result)
{
	const char *system = name_or(result, HW_FACT_SYSTEM, "linux");
	const char *cpu = name_or(result, HW_FACT_CPU_KIND, "x86_64");
	return (struct hw_platform){hw_equal(system, "linux")	  ? HW_SYSTEM_LINUX
				    : hw_equal(system, "windows") ? HW_SYSTEM_WINDOWS
								  : HW_SYSTEM_UNKNOWN,
				    hw_equal(cpu, "x86_64") ? HW_CPU_X86_64 : HW_CPU_UNKNOWN,
				    system, cpu};
}
