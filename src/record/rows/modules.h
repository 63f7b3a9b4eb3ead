/**
 * @file The binaries that the program maps. Each is opened when first mapped and kept open, so
 * that deleting or replacing it later costs nothing.
 */
#pragma once
#include "record/observe/target.h"
#include "result/result.h"
#include "unwind/space.h"

struct hw_open_module {
	int fd;			 ///< -1 if the file could not be had.
	struct hw_image *image;	 ///< NULL if it is no binary that we can read.
	struct hw_map locations; ///< The result's, by address.
	bool is_jit_buffer;	 ///< It stands for all executable memory that has no file.
	bool is_rebuilt;	 ///< From memory, which the user has yet to be told.
};

struct hw_modules {
	struct hw_result *result; ///< Borrowed.
	const struct hw_record_target *target;
	const char *runtime_path;	    ///< Borrowed; may be NULL.
	HW_VEC(struct hw_open_module) open; ///< By the result's module ids.
	struct hw_interner identities; ///< What tells one module from another, by the same ids.
	struct hw_interner files;      ///< Those that came without a build id, by inode and date.
	hw_ids build_ids;	       ///< Of the files, as texts in the result.
	struct hw_interner causes; ///< Why files were unreadable, as far as the user has been told.
};

/** Adds what a process has mapped to its address space. Returns whether it is a JIT buffer. */
bool hw_modules_map(struct hw_modules *modules, uint32_t pid, const struct hw_seen_mapping *seen,
		    struct hw_space *space);
/** The module for a file of Python source. */
uint32_t hw_modules_python_file(struct hw_modules *modules, const char *path);
/** The result's location for an address in `mapping`, which may be NULL. */
uint32_t hw_modules_location(struct hw_modules *modules, const struct hw_mapping *mapping,
			     uint64_t runtime_addr, bool after_call);

/** The result's location for an address, in whichever mapping of `space` has it. */
static inline uint32_t hw_modules_locate(struct hw_modules *modules, const struct hw_space *space,
					 uint64_t runtime_addr, bool after_call)
{
	return hw_modules_location(modules, hw_space_find(space, runtime_addr), runtime_addr,
				   after_call);
}

void hw_modules_deinit(struct hw_modules *modules);
