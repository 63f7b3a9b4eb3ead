/** @file What a line of Python waits on: `self.lock` in `with self.lock:`, or `jobs` in
 * `jobs.get()`. */
#pragma once
#include <stdbool.h>

struct hw_python_awaited {
	char *expression; ///< Or NULL. The caller frees it.
	bool takes_item;  ///< It calls `get`, as on a queue.
};

/** `text` begins with that line. */
struct hw_python_awaited hw_python_awaited_in(const char *text);
