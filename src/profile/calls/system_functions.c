#include "profile/calls/system_functions.h"

#include "base/text/strings.h"
#include "symbols/symbols.h"

static const char *const libraries[] = {
	"libc.so",    "libc-2.",      "ld-linux",     "ld-2.",	      "ld-musl",   "libpthread",
	"libdl.so",   "librt.so",     "libm.so",      "libstdc++.so", "libc++.so", "libc++abi.so",
	"libgcc_s",   "libgfortran.", "libgomp",      "libomp",	      "libiomp",   "libstd-",
	"libasan.so", "libtsan.so",   "libatomic.so", NULL,
};

/** Templates and inline functions of the standard libraries are compiled into the program. */
static const char *const namespaces[] = {
	"std::", "__gnu_cxx::", "__gthread", "__cxxabiv1::", "core::", "alloc::", "__rust", NULL,
};
static const char *const go_packages[] = {
	"runtime.", "runtime/internal/", "internal/", "syscall.", "os.", "sync.", "time.", NULL};
static const char *const headers[] = {"/usr/include/c++/", "/usr/include/x86_64-linux-gnu/",
				      "/rustc/", "/usr/src/rustc-", NULL};

/** What a statically linked glibc blocks in, or starts a thread from. */
static const char *const linked_prefixes[] = {
	"__libc_", "__pthread_", "pthread_", "__futex_", "__lll_",
	"_IO_",	   "__new_sem_", "__GI_",    NULL,
};
static const char *const linked_names[] = {
	"start_thread", "clone",  "clone3",  "syscall",	   "poll",
	"ppoll",	"select", "pselect", "epoll_wait", "read",
	"write",	"sleep",  "usleep",  "nanosleep",  "clock_nanosleep",
	"pause",	"wait",	  "waitpid", "wait4",	   "sem_wait",
	"accept",	"recv",	  "send",    "fsync",	   NULL,
};

static bool is_linked_libc(const char *name)
{
	for (const char *const *known = linked_names; *known; known++)
		if (hw_equal(name, *known))
			return true;
	return hw_starts_with_any(name, linked_prefixes);
}

bool hw_is_system_function(const struct hw_result *result, const struct hw_function_row *function)
{
	const struct hw_module_row *module = &result->modules.at[function->module];
	if (module->kind == HW_MODULE_RUNTIME || module->kind == HW_MODULE_VDSO ||
	    function->named_by == HW_NAMED_BY_PLT ||
	    hw_starts_with_any(hw_base_name(hw_result_text(result, module->path)), libraries))
		return true;
	const char *name = hw_result_text(result, function->name);
	if (hw_starts_with_any(name, go_packages))
		return true;
	// Where debug information says where it is from, a program may own a namespace `core`.
	if (function->file != HW_NONE && function->named_by != HW_NAMED_BY_SYMBOL)
		return hw_starts_with_any(hw_result_text(result, function->file), headers) ||
		       hw_starts_with(name, "std::") || hw_starts_with(name, "__gnu_cxx::");
	return hw_starts_with_any(name + strspn(name, "<&"), namespaces) || is_linked_libc(name);
}

bool hw_is_openmp_runtime(const char *module_name)
{
	static const char *const runtimes[] = {"libgomp", "libomp", "libiomp", NULL};
	return hw_starts_with_any(module_name, runtimes);
}
