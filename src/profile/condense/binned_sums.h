/**
 * @file Sums by a place, which is any dense id, and by a bin of time. Where the rows grow too many,
 * the bins grow wider, until one holds all of the run.
 */
#pragma once
#include "base/map.h"
#include "profile/model/spans.h"

struct hw_binned_row {
	struct hw_span span; ///< Of all that it sums.
	uint32_t place, bin;
};

struct hw_binned_sums {
	size_t sum_count, width; ///< A row's first values are sums. The rest are maxima.
	struct hw_span whole;
	size_t most_rows;
	unsigned bin_bits; ///< The length of a bin is two to this power.
	HW_VEC(struct hw_binned_row) rows;
	HW_VEC(double) values;
	struct hw_map ids;
	hw_ids last_of_place;
};

/** With no `most_rows`, there is one bin from the start, and new places must come in order. */
struct hw_binned_sums hw_binned_sums_for(struct hw_span whole, size_t most_rows, size_t sum_count,
					 size_t width);
void hw_binned_sums_deinit(struct hw_binned_sums *sums);

/** The values of the place's row in the bin of the span's begin. They last until the next call. */
double *hw_binned_values(struct hw_binned_sums *sums, uint32_t place, struct hw_span span);

static inline const double *hw_values_of(const struct hw_binned_sums *sums,
					 const struct hw_binned_row *row)
{
	return &sums->values.at[(size_t)(row - sums->rows.at) * sums->width];
}

static inline uint64_t hw_bin_ns(const struct hw_binned_sums *sums)
{
	return HW_MIN(UINT64_C(1) << sums->bin_bits, sums->whole.end - sums->whole.begin);
}

static inline struct hw_span hw_first_part_in_bin(const struct hw_binned_sums *sums, uint64_t begin,
						  uint64_t end)
{
	uint64_t into = begin - HW_MIN(begin, sums->whole.begin);
	uint64_t room =
		(UINT64_C(1) << sums->bin_bits) - (into & ((UINT64_C(1) << sums->bin_bits) - 1));
	return (struct hw_span){begin, HW_MIN(end, begin + room)};
}

/** Runs its body with `part` as each part of [from, to) that is in one bin. */
#define hw_each_binned_part(part, sums, from, to)                                               \
	for (struct hw_span part = hw_first_part_in_bin(sums, from, to); part.begin < part.end; \
	     part = hw_first_part_in_bin(sums, part.end, to))
