/** @file Our own process, and the programs and libraries that it calls on. */
#pragma once
#include <stdint.h>

/** What main was given, in UTF-8. */
char **hw_own_arguments(char **given);
uint32_t hw_own_pid(void);
uint32_t hw_parent_pid(void);
/** As hw_file_status.owner gives users. */
uint32_t hw_own_user(void);
/** Every descriptor is below this. */
int64_t hw_descriptor_limit(void);
void hw_set_variable(const char *name, const char *value);

/**
 * Starts a program from PATH with no streams, and leaves it to itself, so that it may outlive the
 * terminal. `words` ends with NULL. Returns 0 or an errno.
 */
int hw_start_detached(char *const *words);

/** NULL if it cannot be loaded. It is never unloaded. */
void *hw_library_load(const char *name);
void *hw_library_function(void *library, const char *name);
