#include "profile/calls/system_functions.h"

#include "base/text/strings.h"
#include "symbols/symbols.h"

/** Templates and inline functions of the standard libraries are compiled into the program. */
static const char *const namespaces[] = {
	"std::", "__gnu_cxx::", "__gthread", "__cxxabiv1::", "core::", "alloc::", "__rust", NULL,
};
static const char *const go_packages[] = {
	"runtime.", "runtime/internal/", "internal/", "syscall.", "os.", "sync.", "time.", NULL};

static bool is_linked_libc(const struct hw_library_names *platform, const char *name)
{
	for (const char *const *known = platform->linked_names; *known; known++)
		if (hw_equal(name, *known))
			return true;
	return hw_starts_with_any(name, platform->linked_prefixes);
}

bool hw_is_system_function(const struct hw_library_names *platform, const struct hw_result *result,
			   const struct hw_function_row *function)
{
	const struct hw_module_row *module = &result->modules.at[function->module];
	if (module->kind == HW_MODULE_RUNTIME || module->kind == HW_MODULE_VDSO ||
	    function->named_by == HW_NAMED_BY_PLT ||
	    hw_is_library_among(hw_base_name(hw_result_text(result, module->path)),
				platform->libraries))
		return true;
	const char *name = hw_result_text(result, function->name);
	if (hw_starts_with_any(name, go_packages))
		return true;
	// Where debug information says where it is from, a program may own a namespace `core`.
	if (function->file != HW_NONE && function->named_by != HW_NAMED_BY_SYMBOL)
		return platform->is_header(hw_result_text(result, function->file)) ||
		       hw_starts_with(name, "std::") || hw_starts_with(name, "__gnu_cxx::");
	return hw_starts_with_any(name + strspn(name, "<&"), namespaces) ||
	       is_linked_libc(platform, name);
}
