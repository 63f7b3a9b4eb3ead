/** @file Gives up the timer's samples of a loop that keeps step with the tick. */
#pragma once
#include "profile/linux/tick_step.h"

/** Sets `share_in_step` and `in_step_ns`, once the thread has its intervals. */
void hw_judge_step(const struct hw_input *input, struct hw_trace *trace);
/** Makes [unsampled] stand-ins of the points that cannot be trusted with their weights. */
void hw_unplace_paced_samples(const struct hw_sampled_thread *thread, hw_sample_points *points);
