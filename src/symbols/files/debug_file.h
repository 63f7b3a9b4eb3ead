/** @file Finds the files that hold a binary's debug data, and refuses those of other builds. */
#pragma once
#include "binary/binary.h"
#include "symbols/common/warnings.h"

/** All borrowed. */
struct hw_debug_search {
	const struct hw_binary *binary;
	hw_texts dirs;
	struct hw_warnings *warnings;
};

bool hw_has_dwarf(const struct hw_binary *elf);

/** The file that the binary's debug data was stripped into, else the one within it; or NULL. */
struct hw_binary *hw_find_debug_file(const struct hw_debug_search *search);
/** The file into which dwz moved what `debug` shares with others; NULL if none or not found. */
struct hw_binary *hw_find_shared_debug_file(const struct hw_debug_search *search,
					    struct hw_binary *debug);

/** Paths where a file may be. The list owns them. */
typedef HW_VEC(char *) hw_candidates;
void hw_candidates_deinit(hw_candidates *paths);

/** Appends the paths to try for a `.dwo` file, given as the compiler recorded it. */
void hw_list_dwo_paths(const struct hw_debug_search *search, const char *compile_dir,
		       const char *name, hw_candidates *ret);
/** Appends the paths to try for the binary's `.dwp` file. */
void hw_list_dwp_paths(const struct hw_debug_search *search, const struct hw_binary *debug,
		       hw_candidates *ret);
/** NULL if the file is not there, or with a warning if it cannot be read. */
struct hw_binary *hw_open_debug_file(const struct hw_debug_search *search, const char *path);
