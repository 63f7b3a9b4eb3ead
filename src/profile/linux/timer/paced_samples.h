/** @file Gives up the timer's samples of a loop that keeps step with the tick. */
#pragma once
#include "profile/linux/tick_step.h"

/** Sets what each trace says of keeping step, once the threads' running times are known. */
void hw_judge_steps(const struct hw_tracing *tracing);
/** Makes [unsampled] stand-ins of the points that cannot be trusted with their weights. */
void hw_unplace_paced_samples(const struct hw_sampled_thread *thread, hw_sample_points *points);
