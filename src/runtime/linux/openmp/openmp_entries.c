#include "runtime/linux/openmp/openmp_entries.h"

#include "runtime/events/uses.h"
#include "runtime/linux/interpose/dynamic_symbols.h"
#include "runtime/linux/interpose/next.h"
#include "runtime/linux/libc.h"
#include "runtime/linux/openmp/ompt.h"
#include "runtime/linux/openmp/openmp_locks.h"
#include "runtime/x86_64/entries.h"

#include <errno.h>

HW_THREAD_LOCAL void *const *hw_omp_real;
HW_THREAD_LOCAL const void *hw_omp_body;

#define NAME(name, version, shape) #name,
static const char *const names[] = {HW_OMP_ENTRIES(NAME)};

/** LLVM's runtime has GCC's entry points too, and gives all of its own the version "VERSION". */
#define EXPORT_AS(symbol, name, version)                     \
	HW_DEFINE_ENTRY("hw_entry_" symbol, "hw_tag_" #name) \
	__asm__(".symver hw_entry_" symbol ", " #name "@" version);
#define EXPORT(name, version, shape)                                                           \
	__attribute__((used)) HW_HIDDEN const enum hw_omp_entry hw_tag_##name = HW_OMP_##name; \
	EXPORT_AS(#name, name, version)
#define EXPORT_FOR_LLVM(name, version, shape) EXPORT_AS("llvm_" #name, name, version)
HW_OMP_ENTRIES(EXPORT)
HW_OMP_LOCKS(EXPORT_FOR_LLVM, "VERSION")
HW_DEFINE_SWITCH("hw_entry_switch", hw_omp_route)

struct runtime {
	void *real[HW_OMP_ENTRY_COUNT];
	bool is_libomp;
};

static bool is_llvm_only(enum hw_omp_entry entry)
{
	return entry >= HW_OMP___kmpc_critical;
}

/** Any runtime that could serve the entry defines this. */
static const char *anchor_of(bool llvm_only)
{
	return llvm_only ? "__kmpc_fork_call" : "GOMP_barrier";
}

/** What was in the global scope at the start. It stays, and comes first for every caller. */
static struct runtime linked;

static void *look_up_global(const char *name)
{
	if (!dlsym)
		return NULL;
	int saved_errno = errno;
	void *function = dlsym(RTLD_NEXT, name);
	if (!function)
		dlerror();
	errno = saved_errno;
	return function;
}

__attribute__((constructor)) static void find_linked(void)
{
	struct hw_loaded_module module;
	void *anchor = hw_channel() ? look_up_global(anchor_of(false)) : NULL;
	if (!anchor || !hw_module_at(anchor, &module))
		return;
	linked.is_libomp = hw_module_is_libomp(&module);
	// An earlier constructor may have started threads.
	for (size_t entry = HW_OMP_ENTRY_COUNT; entry--;)
		__atomic_store_n(&linked.real[entry], look_up_global(names[entry]),
				 __ATOMIC_RELEASE);
}

static _Atomic uint64_t unloads_begun, unloads_ended;

void hw_omp_unloading(void)
{
	unloads_begun++;
}

void hw_omp_unloaded(void)
{
	unloads_ended++;
}

enum { CALLER_COUNT = 4 };

/** What a thread has learnt of the runtimes that came by dlopen. */
static HW_THREAD_LOCAL struct {
	uint64_t unloads; ///< It holds until another begins.
	struct caller {
		struct hw_loaded_module module;
		const void *anchor; ///< In its runtime; NULL if it has none.
		bool llvm_only;
	} callers[CALLER_COUNT];
	uint32_t caller_count;
	const void *anchor; ///< In the latest runtime.
	struct runtime latest;
} known;

struct question {
	const struct hw_loaded_module *caller;
	const char *name;
	size_t count;
};

static bool defines(const struct hw_loaded_module *module, void *context)
{
	return hw_module_function(module, ((struct question *)context)->name);
}

static bool is_second(const struct hw_loaded_module *module, void *context)
{
	return defines(module, context) && ++((struct question *)context)->count == 2;
}

static bool is_called(const struct hw_loaded_module *module, void *context)
{
	const struct hw_loaded_module *caller = ((struct question *)context)->caller;
	return defines(module, context) && (hw_module_calls(caller, "GOMP_", module) ||
					    hw_module_calls(caller, "omp_", module) ||
					    hw_module_calls(caller, "__kmpc_", module));
}

static bool is_needed(const struct hw_loaded_module *module, void *context)
{
	const struct hw_loaded_module *caller = ((struct question *)context)->caller;
	return defines(module, context) && hw_module_needs(caller, module);
}

/** Where the loader would have bound the module's calls; NULL if it seems to make none. */
static const void *find_runtime_of(const struct hw_loaded_module *caller, bool llvm_only)
{
	struct question question = {caller, anchor_of(llvm_only), 0};
	struct hw_loaded_module runtime;
	const void *own_anchor = hw_module_function(caller, question.name);
	if (own_anchor) // The runtime that began a critical section must end it.
		return own_anchor;
	if (!hw_module_find(is_second, &question, &runtime))
		return hw_module_find(defines, &question, &runtime)
			       ? hw_module_function(&runtime, question.name)
			       : NULL;
	if (hw_module_find(is_called, &question, &runtime))
		return hw_module_function(&runtime, question.name);
	if (!hw_module_find(is_needed, &question, &runtime))
		return NULL;
	// In a region, another thread may hold the loader's lock and be waiting for this one.
	static const void *_Atomic global[2];
	if (!hw_omp_body && !hw_ompt_is_in_region())
		global[llvm_only] = look_up_global(question.name);
	const void *anchor = global[llvm_only];
	struct hw_loaded_module module;
	return hw_module_at(anchor, &module) && hw_module_function(&module, question.name) == anchor
		       ? anchor
		       : hw_module_function(&runtime, question.name);
}

static const void *runtime_of(const void *code, bool llvm_only)
{
	for (size_t i = 0; i < CALLER_COUNT && i < known.caller_count; i++)
		if (hw_module_holds(&known.callers[i].module, code) &&
		    known.callers[i].llvm_only == llvm_only)
			return known.callers[i].anchor;
	struct caller caller = {.llvm_only = llvm_only};
	if (!code || hw_is_own_code(code) || !hw_module_at(code, &caller.module))
		return NULL;
	caller.anchor = find_runtime_of(&caller.module, llvm_only);
	known.callers[known.caller_count++ % CALLER_COUNT] = caller;
	return caller.anchor;
}

static void adopt(const struct hw_loaded_module *module, const void *anchor)
{
	for (size_t entry = 0; entry < HW_OMP_ENTRY_COUNT; entry++)
		known.latest.real[entry] = hw_module_function(module, names[entry]);
	known.latest.is_libomp = hw_module_is_libomp(module);
	known.anchor = anchor;
}

static const struct runtime *find_loaded(enum hw_omp_entry entry, const void *caller)
{
	if (known.unloads != unloads_begun) {
		known.unloads = unloads_ended;
		known.caller_count = 0;
		known.anchor = NULL;
	}
	const void *anchor = runtime_of(caller, is_llvm_only(entry));
	// After a tail call, the return address may be in a module that knows nothing of OpenMP.
	anchor = anchor ? anchor : runtime_of(hw_omp_body, is_llvm_only(entry));
	struct hw_loaded_module module;
	if (anchor && anchor != known.anchor && hw_module_at(anchor, &module))
		adopt(&module, anchor);
	if (known.anchor && known.latest.real[entry])
		return &known.latest;
	if (!hw_module_find(defines, &(struct question){.name = names[entry]}, &module))
		__builtin_trap(); // The loader lets no caller in without its runtime.
	adopt(&module, hw_module_function(&module, names[entry]));
	return &known.latest;
}

/** The outlined function that a call is given, or NULL. */
static const void *function_in(enum hw_omp_entry entry, void *const *arguments)
{
	return entry <= HW_OMP_GOMP_taskloop_ull       ? arguments[0]
	       : entry == HW_OMP___kmpc_fork_call      ? arguments[2]
	       : entry == HW_OMP___kmpc_omp_task_alloc ? arguments[5]
						       : NULL;
}

static bool ends_critical(enum hw_omp_entry entry)
{
	return entry == HW_OMP_GOMP_critical_end || entry == HW_OMP_GOMP_critical_name_end;
}

static bool asks_for_chunk(enum hw_omp_entry entry)
{
	return (entry >= HW_OMP_GOMP_loop_dynamic_next && entry < HW_OMP_omp_init_lock) ||
	       entry >= HW_OMP___kmpc_dispatch_next_4;
}

__attribute__((used)) HW_HIDDEN void *hw_omp_route(const enum hw_omp_entry *tag,
						   void *const *arguments, const void *site)
{
	enum hw_omp_entry entry = *tag;
	const void *function = function_in(entry, arguments);
	const struct runtime *runtime = &linked;
	if (!__atomic_load_n(&linked.real[entry], __ATOMIC_ACQUIRE))
		runtime = find_loaded(entry, function		    ? function
					     : ends_critical(entry) ? hw_omp_critical_runtime(site)
								    : site);
	HW_PASS_ON_IF_ASIDE(runtime->real[entry]);
	if (asks_for_chunk(entry)) {
		HW_COUNT_USE(HW_USED_CHUNK, NULL, false);
		return runtime->real[entry];
	}
	hw_omp_real = runtime->real;
	bool is_libomp = runtime->is_libomp || is_llvm_only(entry);
	if (entry >= HW_OMP_omp_init_lock && entry < HW_OMP___kmpc_fork_call)
		return is_libomp && hw_ompt_stood_aside() ? runtime->real[entry]
							  : hw_omp_lock_wrappers[entry];
	if (!is_libomp)
		return hw_gomp_wrappers[entry];
	if (entry == HW_OMP___kmpc_omp_task_alloc) // Clang gives all task functions one name.
		hw_ompt_expect_tasks((const char *)site - 1);
	else if (function && entry >= HW_OMP_GOMP_task && entry <= HW_OMP_GOMP_taskloop_ull)
		hw_ompt_expect_tasks(function);
	else if (function)
		hw_ompt_expect_region(function);
	return runtime->real[entry];
}
