#include "base/text/nearest.h"

#include "base/buffer.h"
#include "base/sort.h"
#include "base/text/strings.h"

enum { MAX_COMPARED = 64 };

/** Insertions, deletions, changes and swaps of neighbours. */
static size_t edit_distance(const char *a, const char *b)
{
	size_t a_length = strnlen(a, MAX_COMPARED), b_length = strnlen(b, MAX_COMPARED);
	unsigned char cost[MAX_COMPARED + 1][MAX_COMPARED + 1];
	for (size_t i = 0; i <= a_length; i++) {
		for (size_t j = 0; j <= b_length; j++) {
			int least = (int)(i + j);
			if (i && j) {
				least = HW_MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
				least = HW_MIN(least, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
			}
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				least = HW_MIN(least, cost[i - 2][j - 2] + 1);
			cost[i][j] = (unsigned char)least;
		}
	}
	return cost[a_length][b_length];
}

static hw_keyed_ids rank_names(const char *typed, const hw_texts *names)
{
	hw_keyed_ids ranked = {0};
	for (uint32_t i = 0; i < names->count; i++) {
		// A name that holds what was typed, as `ns::step` does `step`, is as good as a
		// slip.
		size_t distance = edit_distance(typed, names->at[i]);
		size_t score = strcasestr(names->at[i], typed) ? HW_MIN(distance, 1) : distance;
		hw_vec_push(&ranked,
			    (struct hw_keyed_id){score * (MAX_COMPARED + 1) + distance, i});
	}
	hw_sort_by_key(&ranked);
	return ranked;
}

char *hw_nearest_names(const char *typed, const hw_texts *names, size_t limit)
{
	HW_AUTO_FREE hw_keyed_ids ranked = rank_names(typed, names);
	HW_AUTO_FREE hw_texts chosen = {0};
	for (size_t i = 0; i < ranked.count && chosen.count < limit; i++) {
		bool listed = false;
		hw_vec_each(name, &chosen)
			listed |= hw_equal(*name, names->at[ranked.at[i].id]);
		if (!listed)
			hw_vec_push(&chosen, names->at[ranked.at[i].id]);
	}
	HW_AUTO_FREE hw_buffer list = {0};
	for (size_t i = 0; i < chosen.count; i++)
		hw_buffer_printf(&list, "%s%s",
				 !i			? ""
				 : i + 1 < chosen.count ? ", "
							: " or ",
				 chosen.at[i]);
	return hw_strdup(hw_buffer_text(&list));
}

const char *hw_near_miss(const char *typed, const hw_texts *names)
{
	enum { SHORTEST_START = 3 };
	const char *best = NULL, *begun = NULL;
	size_t length = strlen(typed), least = length > 5 ? 3 : 2;
	hw_vec_each(name, names) {
		if (!begun && length >= SHORTEST_START && strncasecmp(*name, typed, length) == 0)
			begun = *name;
		size_t distance = edit_distance(typed, *name);
		if (distance < least) {
			least = distance;
			best = *name;
		}
	}
	return best ? best : begun;
}
