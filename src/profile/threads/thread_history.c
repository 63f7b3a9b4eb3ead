#include "profile/threads/thread_history.h"

struct hw_activity *hw_take_intervals(struct hw_histories *histories)
{
	struct hw_activity *taken = hw_new_array(struct hw_activity, histories->count);
	for (size_t id = 0; id < histories->count; id++) {
		taken[id].intervals = histories->of[id].intervals;
		taken[id].exited_at = histories->of[id].exited_at;
		histories->of[id].intervals = (hw_intervals){0};
	}
	return taken;
}

hw_samples *hw_take_samples(struct hw_histories *histories)
{
	hw_samples *taken = hw_new_array(hw_samples, histories->count);
	for (size_t id = 0; id < histories->count; id++) {
		taken[id] = histories->of[id].samples;
		histories->of[id].samples = (hw_samples){0};
	}
	return taken;
}

void hw_histories_deinit(struct hw_histories *histories)
{
	for (size_t id = 0; id < histories->count; id++) {
		hw_vec_deinit(&histories->of[id].catches);
		hw_vec_deinit(&histories->of[id].readings);
		hw_vec_deinit(&histories->of[id].joins);
		hw_vec_deinit(&histories->of[id].steals);
		hw_vec_deinit(&histories->of[id].breaks);
	}
	free(histories->of);
	free(histories->traces);
}
