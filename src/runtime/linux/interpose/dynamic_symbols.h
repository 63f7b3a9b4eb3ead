/**
 * @file Reads the dynamic symbols of loaded modules. dlsym would not do: it cannot see a library
 * that was loaded privately, it clears dlerror, and it waits for a dlopen whose constructor may be
 * waiting for this thread at a barrier.
 */
#pragma once
#include "runtime/events/linkage.h"

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/** Valid while the module is loaded. */
struct hw_loaded_module {
	uintptr_t start, end, bias;
	const ElfW(Dyn) * dynamic;
	const char *path; ///< As the loader was given it.
};

/** The first module, in the order of loading, that `matches`. Ours is left out. */
bool hw_module_find(bool (*matches)(const struct hw_loaded_module *module, void *context),
		    void *context, struct hw_loaded_module *ret);
bool hw_module_at(const void *address, struct hw_loaded_module *ret);

bool hw_own_module(struct hw_loaded_module *ret);

static inline bool hw_module_holds(const struct hw_loaded_module *module, const void *address)
{
	return (uintptr_t)address >= module->start && (uintptr_t)address < module->end;
}

static inline bool hw_is_own_code(const void *address)
{
	// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's names.
	extern const char __ehdr_start[] HW_HIDDEN, __etext[] HW_HIDDEN;
	return (const char *)address >= __ehdr_start && (const char *)address < __etext;
}

/** The default version of a function that it defines, or NULL. */
void *hw_module_function(const struct hw_loaded_module *module, const char *name);
/** Likewise, of a function or a variable. */
void *hw_module_export(const struct hw_loaded_module *module, const char *name);
/** Its entry for that version of a function, or NULL. */
const ElfW(Sym) * hw_module_symbol(const struct hw_loaded_module *module, const char *name,
				   const char *version);
/**
 * What a reference to that version would be bound to if we did not define it, or NULL. With no
 * version, the default one.
 */
void *hw_next_function(const char *name, const char *version);
/** glibc's own, in libc or libpthread, whatever library comes before them; or NULL. */
void *hw_libc_function(const char *name);
bool hw_is_libcs(const void *function);
/** Whether it was linked against that library. */
bool hw_module_needs(const struct hw_loaded_module *module, const struct hw_loaded_module *library);
/** Whether the loader has bound one of its calls, of a name that `matches`, to that library. */
bool hw_module_binds(const struct hw_loaded_module *module, const struct hw_loaded_module *library,
		     bool (*matches)(const char *name, const void *context), const void *context);
/** Likewise, of a name with that prefix. */
bool hw_module_calls(const struct hw_loaded_module *module, const char *prefix,
		     const struct hw_loaded_module *library);

static inline bool hw_module_is_libomp(const struct hw_loaded_module *module)
{
	return hw_module_function(module, "__kmpc_fork_call");
}
