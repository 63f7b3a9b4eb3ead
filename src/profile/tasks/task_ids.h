/** @file Finds the task that an id meant at some time. Programs destroy ids, and use them again. */
#pragma once
#include "base/sort.h"

/** What an id can stand for besides a task. */
#define HW_NO_SUCH_ID HW_NONE
#define HW_ID_OF_REGION (HW_NONE - 1)

struct hw_id_use {
	uint64_t key, time;
	uint32_t target;
};

/** Starts zeroed. */
struct hw_task_ids {
	HW_VEC(struct hw_id_use) uses;
	hw_keyed_ids sorted; ///< By key, then by time.
};

/** A target of HW_NO_SUCH_ID says that the id was created or destroyed then. */
void hw_task_ids_add(struct hw_task_ids *ids, uint64_t key, uint64_t time, uint32_t target);
/** Call it once, between adding and finding. */
void hw_task_ids_sort(struct hw_task_ids *ids);
/** The last to take the id by `time`, or else the next to, within that lifetime of the id. */
uint32_t hw_task_ids_find(const struct hw_task_ids *ids, uint64_t key, uint64_t time);
void hw_task_ids_deinit(struct hw_task_ids *ids);
