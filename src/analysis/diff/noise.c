#include "analysis/diff/noise.h"

#include "base/memory.h"

#include <math.h>

/** Fewer instances say too little about their own scatter. */
enum { FEWEST_INSTANCES = 5 };

void hw_evidence_add(struct hw_evidence *sum, const struct hw_evidence *part)
{
	sum->value += part->value;
	sum->sampled += part->sampled;
	sum->queued += part->queued;
	sum->weight = HW_MAX(sum->weight, part->weight);
	sum->count += part->count;
	sum->squares += part->squares;
}

struct hw_evidence hw_evidence_over(struct hw_evidence sum, size_t runs)
{
	double count = (double)runs;
	return (struct hw_evidence){sum.value / count, sum.sampled / count, sum.queued / count,
				    sum.weight,	       sum.count / count,   sum.squares / count};
}

/** For whole degrees of freedom, the distribution is a finite series in the angle. */
static double chance_beyond(double t, unsigned degrees)
{
	if (!degrees)
		return erfc(t / M_SQRT2);
	double angle = atan(t / sqrt(degrees)), cosine = cos(angle), sum = 0;
	double term = degrees % 2 ? cosine : 1;
	for (unsigned power = degrees % 2; power + 2 <= degrees; power += 2) {
		sum += term;
		term *= cosine * cosine * (power + 1) / (power + 2);
	}
	return 1 - (degrees % 2 ? M_2_PI * (angle + sin(angle) * sum) : sin(angle) * sum);
}

double hw_critical_value(double chance, unsigned degrees)
{
	double low = 0, high = 1e4;
	while (high - low > 1e-9) {
		double middle = (low + high) / 2;
		*(chance_beyond(middle, degrees) > chance ? &low : &high) = middle;
	}
	return high;
}

double hw_noise_critical(struct hw_noise *noise, size_t degrees)
{
	degrees = HW_MIN(degrees, HW_MOST_DEGREES);
	if (noise->critical[degrees] == 0)
		noise->critical[degrees] = hw_critical_value(0.01 / (double)HW_MAX(noise->tests, 1),
							     (unsigned)degrees);
	return noise->critical[degrees];
}

double hw_extra_queueing(const struct hw_evidence *old, const struct hw_evidence *new)
{
	double old_share = old->queued > 0 ? old->queued / old->sampled : 0,
	       new_share = new->queued > 0 ? new->queued / new->sampled : 0;
	if (old_share == new_share)
		return 0;
	return (new_share > old_share ? new : old)->sampled * fabs(new_share - old_share) /
	       (1 - HW_MIN(old_share, new_share));
}

static double instances_margin(struct hw_noise *noise, const struct hw_evidence *const runs[2])
{
	double variance = 0, fewest = INFINITY;
	for (size_t i = 0; i < 2; i++) {
		double count = runs[i]->count, sum = runs[i]->value;
		if (count < FEWEST_INSTANCES)
			continue;
		double of_one = HW_MAX(runs[i]->squares - sum * sum / count, 0) / (count - 1);
		variance += noise->kind == HW_INSTANCES_MEAN ? of_one / count : of_one * count;
		fewest = HW_MIN(fewest, count);
	}
	if (isinf(fewest))
		return NAN;
	return hw_noise_critical(noise, (size_t)HW_MIN(fewest - 1, HW_MOST_DEGREES)) *
	       sqrt(variance);
}

double hw_sampling_margin(struct hw_noise *noise, const struct hw_evidence *old,
			  const struct hw_evidence *new)
{
	// A run without the row could have missed a sample of it just as well.
	double weight = HW_MAX(noise->period, HW_MAX(old->weight, new->weight));
	return hw_noise_critical(noise, 0) * sqrt((old->sampled + new->sampled) * weight);
}

double hw_noise_margin(struct hw_noise *noise, const struct hw_evidence *old,
		       const struct hw_evidence *new)
{
	if (noise->kind == HW_CHANCE_EVENTS)
		return hw_noise_critical(noise, 0) * sqrt(old->squares + new->squares);
	if (noise->kind != HW_SAMPLED)
		return instances_margin(noise, (const struct hw_evidence *const[]){old, new});
	return hw_sampling_margin(noise, old, new) + hw_extra_queueing(old, new);
}
