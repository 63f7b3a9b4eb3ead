/** @file Tells by its name whether a function only wraps a lock. */
#pragma once
#include "profile/calls/lock_vocabulary.h"

#include <stdbool.h>

/** What a function's name says, where locks are concerned. */
struct hw_lock_name {
	struct hw_words own;
	unsigned lock_class; ///< The meanings of its class's name, if that is a lock's; else 0.
	bool is_constructor, is_destructor;
	bool is_wrapper; ///< As hw_is_lock_wrapper.
};

struct hw_lock_name hw_lock_name_of(const char *function);

/**
 * Whether a function's name says that it only wraps a lock operation, as `uv_mutex_lock` and
 * `Spin::unlock` do, so that its caller is the one to blame. False when in doubt.
 */
bool hw_is_lock_wrapper(const char *function);
