/**
 * @file Recognizes a binary's code in memory that has no file. To get huge pages, a program copies
 * its code and moves the copy over the original, so that no address and no byte changes.
 */
#pragma once
#include "record/observe/target.h"
#include "unwind/space.h"

/**
 * `guess` says which binary a range of the process would be, and where. Cuts it to that binary's
 * code, and returns whether the memory there holds that code.
 */
bool hw_is_moved_code(const struct hw_record_target *target, uint32_t pid,
		      struct hw_mapping *guess);
