#include "profile/contention/scene.h"

void hw_sight_thread(const struct hw_scene *scene, uint32_t thread, uint64_t begin, uint64_t end,
		     hw_sightings *ret)
{
	ret->count = 0;
	if (begin >= end)
		return;
	const hw_samples *samples = &scene->histories->of[thread].samples;
	for (size_t i = hw_vec_rank(samples, time, begin);
	     i < samples->count && samples->at[i].time < end; i++)
		if (samples->at[i].stack != HW_NONE)
			hw_vec_push(ret, (struct hw_sighting){
						 scene->calls->node_of_stack[samples->at[i].stack],
						 samples->at[i].period_ns});
	const struct hw_activity *activity = &scene->activities[thread];
	if (!activity->wait_count)
		return;
	struct {
		const struct hw_wait *at;
		size_t count;
	} own = {&scene->waits->at[activity->first_wait], activity->wait_count};
	for (size_t i = hw_vec_rank(&own, end, begin); i < own.count && own.at[i].begin < end; i++)
		if (!own.at[i].polls && !own.at[i].is_estimated)
			hw_vec_push(ret,
				    (struct hw_sighting){own.at[i].node,
							 HW_MIN(own.at[i].end, end) -
								 HW_MAX(own.at[i].begin, begin)});
}
