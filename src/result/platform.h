/** @file The system and the CPU that a result was recorded on, which need not be the reader's. */
#pragma once
#include "result/result.h"

enum hw_system { HW_SYSTEM_UNKNOWN, HW_SYSTEM_LINUX, HW_SYSTEM_WINDOWS };
enum hw_cpu { HW_CPU_UNKNOWN, HW_CPU_X86_64 };

struct hw_platform {
	enum hw_system system; ///< What its signals' numbers and its libraries' names mean.
	enum hw_cpu cpu;       ///< What its machine code means.
	/** As stored, known or not. They last until the result gains a string. */
	const char *system_name, *cpu_name;
};

/** A result that does not say is from Linux on x86-64. */
struct hw_platform hw_result_platform(const struct hw_result *result);
