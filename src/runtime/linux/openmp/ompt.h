/** @file Hears LLVM's OpenMP runtime as its OMPT tool, unless the program brings its own. */
#pragma once
#include <stdbool.h>

/** Whether the module at that address is a runtime that reports to us. */
bool hw_ompt_hears(const void *address);
/** Whether we have left a runtime to another tool, which must see the program's calls unchanged. */
bool hw_ompt_stood_aside(void);
bool hw_ompt_is_in_region(void);

/** The outlined function of the region that the thread is about to open. */
void hw_ompt_expect_region(const void *function);
/** An address in the function that names the tasks which the thread is about to create. */
void hw_ompt_expect_tasks(const void *code);
