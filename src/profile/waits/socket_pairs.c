#include "profile/waits/socket_pairs.h"

#include "base/sort.h"

/** The connections of one process to one listener. */
struct backlog {
	hw_keyed_ids connects, accepts; ///< By when they began, and by when they returned.
};

static void pair(struct hw_map *peers, uint32_t a, uint32_t b)
{
	*hw_map_at(peers, a) = b;
	*hw_map_at(peers, b) = a;
}

static bool overlaps_neighbour(const struct hw_transfer_row *rows, const hw_keyed_ids *calls,
			       size_t index)
{
	const struct hw_transfer_row *own = &rows[calls->at[index].id];
	for (size_t at = index ? index - 1 : 0; at <= index + 1 && at < calls->count; at++) {
		const struct hw_transfer_row *other = &rows[calls->at[at].id];
		// A connection is made before the listener is woken, which takes most of a call.
		uint64_t apart_ns = HW_MAX(own->time, other->time) - HW_MIN(own->time, other->time);
		if (at != index && other->thread != own->thread &&
		    apart_ns < (own->time < other->time ? own : other)->ns / 2)
			return true;
	}
	return false;
}

static void pair_backlog(const struct hw_transfer_row *rows, struct backlog *backlog,
			 struct hw_map *peers)
{
	hw_sort_by_key(&backlog->connects);
	hw_sort_by_key(&backlog->accepts);
	size_t next = 0;
	hw_vec_each(accept, &backlog->accepts) {
		// One that was accepted before it was made has come from a call that was not seen.
		if (next == backlog->connects.count || backlog->connects.at[next].key > accept->key)
			continue;
		if (!overlaps_neighbour(rows, &backlog->connects, next))
			pair(peers, rows[backlog->connects.at[next].id].other,
			     rows[accept->id].other);
		next++;
	}
	hw_vec_deinit(&backlog->connects);
	hw_vec_deinit(&backlog->accepts);
}

void hw_pair_sockets(const struct hw_result *result, struct hw_map *ret)
{
	hw_cleanup(hw_map_deinit) struct hw_map numbers = {0};
	HW_AUTO_VEC(struct backlog) backlogs = {0};
	for (uint32_t id = 0; id < result->transfers.count; id++) {
		const struct hw_transfer_row *row = &result->transfers.at[id];
		bool accepts = row->action == HW_TRANSFER_ACCEPT;
		if (row->other && row->action == HW_TRANSFER_PAIR)
			pair(ret, row->endpoint, row->other);
		if (!row->other || (!accepts && row->action != HW_TRANSFER_CONNECT))
			continue;
		uint32_t client =
			accepts ? row->pid
				: result->processes.at[result->threads.at[row->thread].process].pid;
		uint32_t number = hw_map_number(&numbers, hw_pair(client, row->endpoint >> 1));
		hw_vec_extend(&backlogs, (size_t)number + 1, 0);
		hw_vec_push(accepts ? &backlogs.at[number].accepts : &backlogs.at[number].connects,
			    (struct hw_keyed_id){row->time + (accepts ? row->ns : 0), id});
	}
	hw_vec_each(backlog, &backlogs)
		pair_backlog(result->transfers.at, backlog, ret);
}
