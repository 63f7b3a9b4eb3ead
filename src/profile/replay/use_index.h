/** @file The result's uses of locks and queues, by the object that they are of. */
#pragma once
#include "profile/model/profile.h"

struct hw_used_object {
	hw_ids uses;	///< The result's rows, in time order.
	uint32_t lock;	///< The profile's, if a thread ever waited for it; else HW_NONE.
	uint32_t guard; ///< For a condition, the object that is its mutex; else HW_NONE.
	hw_ids waiters; ///< The threads that waited there for work, each once.
};

struct hw_use_index {
	const struct hw_profile *profile;
	HW_VEC(struct hw_used_object) objects;
	uint32_t *object_of_lock; ///< By the profile's lock, or HW_NONE.
	hw_ids *chunks;		  ///< By thread: its requests for more of a loop, in time order.
};

void hw_use_index_init(struct hw_use_index *index, const struct hw_profile *profile);
void hw_use_index_deinit(struct hw_use_index *index);

static inline const struct hw_use_row *hw_use_at(const struct hw_use_index *index, uint32_t row)
{
	return &index->profile->result.uses.at[row];
}

/** Some items that a thread put into a queue or took out of it. */
struct hw_movement {
	uint64_t time;
	uint32_t thread, amount;
};

typedef HW_VEC(struct hw_movement) hw_movements;

/** Appends the object's uses of one kind, in time order. */
void hw_list_uses(const struct hw_use_index *index, uint32_t object, enum hw_use_kind kind,
		  hw_movements *ret);
/**
 * Appends, in time order, when threads took an item from the queue that a semaphore or a condition
 * stands for. For a condition, that is when the pools that wait there took its mutex, at the places
 * where they would have waited had the queue been empty.
 */
void hw_list_takes(const struct hw_use_index *index, uint32_t object, hw_movements *ret);
