#include "profile/linux/claims.h"

static int by_room(const void *a, const void *b)
{
	return HW_COMPARE(((const struct hw_claim *)a)->room_ns,
			  ((const struct hw_claim *)b)->room_ns);
}

uint64_t hw_share_out(hw_claims *list, uint64_t total_ns)
{
	hw_vec_sort(list, by_room);
	for (size_t i = 0; i < list->count; i++) {
		list->at[i].given_ns = HW_MIN(list->at[i].room_ns, total_ns / (list->count - i));
		total_ns -= list->at[i].given_ns;
	}
	return total_ns;
}
