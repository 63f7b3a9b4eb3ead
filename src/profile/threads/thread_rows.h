/** @file Sorts a result's rows by thread, which is where every estimator begins. */
#pragma once
#include "base/sort.h"
#include "profile/model/spans.h"
#include "profile/model/stage.h"
#include "profile/threads/thread_history.h"

/** Gives each thread its rows and its ends, but no intervals. It takes `samples`. */
void hw_begin_histories(const struct hw_input *input, hw_samples samples, struct hw_histories *ret);
/** By thread: from the begin to the end of each wait that the runtime saw, and that can block. */
hw_spans *hw_list_known_waits(const struct hw_result *result);

/** Declares `order`, the ids of a table's rows by time. A late record is out of order. */
#define HW_ORDER_BY_TIME(order, rows)                                                 \
	HW_AUTO_FREE hw_keyed_ids order = {0};                                        \
	for (uint32_t id_ = 0; id_ < (rows)->count; id_++)                            \
		hw_vec_push(&order, (struct hw_keyed_id){(rows)->at[id_].time, id_}); \
	hw_sort_by_key(&order)
