#include "profile/condense/binned_sums.h"

/** Wider than any run. */
enum { ONE_BIN_BITS = 60 };

struct hw_binned_sums hw_binned_sums_for(struct hw_span whole, size_t most_rows, size_t sum_count,
					 size_t width)
{
	enum { MOST_BINS = 8192 };
	struct hw_binned_sums sums = {sum_count, width, whole, most_rows,
				      .bin_bits = most_rows ? 0 : ONE_BIN_BITS};
	while ((whole.end - whole.begin) >> sums.bin_bits >= MOST_BINS)
		sums.bin_bits++;
	return sums;
}

void hw_binned_sums_deinit(struct hw_binned_sums *sums)
{
	hw_vec_deinit(&sums->rows);
	hw_vec_deinit(&sums->values);
	hw_map_deinit(&sums->ids);
	hw_vec_deinit(&sums->last_of_place);
}

static void extend(struct hw_span *span, struct hw_span more)
{
	*span = (struct hw_span){HW_MIN(span->begin, more.begin), HW_MAX(span->end, more.end)};
}

static void double_bins(struct hw_binned_sums *sums)
{
	sums->bin_bits++;
	hw_map_deinit(&sums->ids);
	sums->last_of_place.count = 0;
	for (size_t old = 0; old < sums->rows.count; old++) {
		struct hw_binned_row row = sums->rows.at[old];
		row.bin /= 2;
		size_t known = sums->ids.count,
		       id = hw_map_number(&sums->ids, hw_pair(row.place, row.bin));
		const double *from = &sums->values.at[old * sums->width];
		double *to = &sums->values.at[id * sums->width];
		if (id == known)
			sums->rows.at[id] = row;
		extend(&sums->rows.at[id].span, row.span);
		for (size_t i = 0; i < sums->width; i++)
			to[i] = id == known	      ? from[i]
				: i < sums->sum_count ? to[i] + from[i]
						      : HW_MAX(to[i], from[i]);
	}
	sums->rows.count = sums->ids.count;
	sums->values.count = sums->rows.count * sums->width;
}

static uint32_t find_row(struct hw_binned_sums *sums, uint32_t place, uint32_t bin)
{
	hw_vec_extend(&sums->last_of_place, (size_t)place + 1, 0xff);
	uint32_t *id = &sums->last_of_place.at[place];
	if (*id == HW_NONE || sums->rows.at[*id].bin != bin)
		*id = hw_map_number(&sums->ids, hw_pair(place, bin));
	return *id;
}

double *hw_binned_values(struct hw_binned_sums *sums, uint32_t place, struct hw_span span)
{
	uint64_t length = sums->whole.end - sums->whole.begin;
	while (sums->rows.count >= sums->most_rows && length >> sums->bin_bits)
		double_bins(sums);
	uint64_t into = HW_MIN(span.begin - HW_MIN(span.begin, sums->whole.begin), length);
	uint32_t bin = (uint32_t)(into >> sums->bin_bits);
	uint32_t id = sums->most_rows ? find_row(sums, place, bin) : place;
	if (id == sums->rows.count) {
		hw_vec_push(&sums->rows, (struct hw_binned_row){span, place, bin});
		hw_vec_extend(&sums->values, sums->values.count + sums->width, 0);
	}
	extend(&sums->rows.at[id].span, span);
	return &sums->values.at[(size_t)id * sums->width];
}
