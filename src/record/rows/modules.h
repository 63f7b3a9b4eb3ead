/**
 * @file The binaries that the program maps. Each is opened when first mapped and kept open, so
 * that deleting or replacing it later costs nothing.
 */
#pragma once
#include "record/observe/observation.h"
#include "result/result.h"
#include "unwind/space.h"

struct hw_open_module {
	int fd;			 ///< -1 if the file could not be had.
	struct hw_image *image;	 ///< NULL likewise.
	struct hw_map locations; ///< The result's, by address.
	bool is_jit_buffer;	 ///< It stands for all executable memory that has no file.
};

struct hw_modules {
	struct hw_result *result;	    ///< Borrowed.
	const char *runtime_path;	    ///< Borrowed; may be NULL.
	HW_VEC(struct hw_open_module) open; ///< By the result's module ids.
	struct hw_interner identities;	    ///< Likewise.
	struct hw_interner files; ///< Those that came without a build id, by inode and date.
	hw_ids build_ids;	  ///< Of the files, as texts in the result.
};

/** Adds what a process has mapped to its address space. Returns whether it is a JIT buffer. */
bool hw_modules_map(struct hw_modules *modules, uint32_t pid, const struct hw_seen_mapping *seen,
		    struct hw_space *space);
/** The result's location for an address in `mapping`, which may be NULL. */
uint32_t hw_modules_location(struct hw_modules *modules, const struct hw_mapping *mapping,
			     uint64_t runtime_addr, bool after_call);

/** Likewise, in whichever mapping of `space` has the address. */
static inline uint32_t hw_modules_locate(struct hw_modules *modules, const struct hw_space *space,
					 uint64_t runtime_addr, bool after_call)
{
	return hw_modules_location(modules, hw_space_find(space, runtime_addr), runtime_addr,
				   after_call);
}

void hw_modules_deinit(struct hw_modules *modules);
