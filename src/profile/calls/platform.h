/** @file The names by which one operating system's libraries are known on a stack. */
#pragma once
#include <stdbool.h>
#include <string.h>

/** Each list ends with NULL, and but for `linked_names` holds the beginnings of names. */
struct hw_library_names {
	const char *const *libraries; ///< The language and threading runtimes.
	const char *const *openmp_libraries;
	const char *const *mpi_libraries;
	bool (*is_header)(const char *path); ///< Whether the source file is a runtime's.
	/** What a statically linked C library blocks in, or starts a thread from. */
	const char *const *linked_prefixes, *const *linked_names;
	const char *polling_thread; ///< How the kernel's name for one of its own begins, or NULL.
	bool (*is_file)(const char *module_path); ///< And not a name such as "[vdso]".
};

extern const struct hw_library_names hw_linux_platform, hw_windows_platform;

/** Whether a module's name is in one of those lists. Windows spells its own in either case. */
static inline bool hw_is_library_among(const char *name, const char *const *libraries)
{
	while (*libraries && strncasecmp(name, *libraries, strlen(*libraries)) != 0)
		libraries++;
	return *libraries;
}
