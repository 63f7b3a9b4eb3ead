/**
 * @file Leads a program's calls of the system to our wrappers, by changing tables and never code.
 * A loaded module's import slots are rewritten. So are the system's export tables, for later
 * modules, delay loads and GetProcAddress. The runtime's own calls go straight to the system.
 */
#pragma once
#include "runtime/windows/connection.h"

enum { HW_EXPORTER_COUNT = 3 };

struct hw_hook {
	char name[HW_CALL_NAME_SIZE + 8];
	void *wrapper;
	void *real;			   ///< Set before any call can reach the wrapper.
	void *exported[HW_EXPORTER_COUNT]; ///< What each exporter gave for it, or NULL.
};

// clang-format off
/** Starts the definition of a wrapper. It is exported, which gives its frames the call's name. */
#define HW_WRAPPER(type, name, parameters)                                                 \
	type WINAPI hw_wrap_##name parameters;                                             \
	static struct hw_hook hook_##name = {#name, .wrapper = (void *)hw_wrap_##name};    \
	__attribute__((section(".hooks$m"), used))                                         \
	static struct hw_hook *const listed_##name = &hook_##name;                         \
	HW_EXPORT_AS(name, hw_wrap_##name)                                                 \
	type WINAPI hw_wrap_##name parameters
// clang-format on

#define HW_REAL(name) ((__typeof__(&hw_wrap_##name))hook_##name.real)
#define HW_NAME(function) hook_##function.name

#define HW_PASS_ON_IF(condition, real) \
	if (condition)                 \
	return real
#define HW_PASS_ON_IF_ASIDE(real) HW_PASS_ON_IF(hw_is_aside(), real)

/** Call these under the loader's lock: the first once, and the second for each module. */
void hw_hook_system(void);
void hw_hook_module(HMODULE module, const wchar_t *file_name);
