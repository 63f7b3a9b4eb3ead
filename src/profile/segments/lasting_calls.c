#include "profile/segments/lasting_calls.h"

#include "profile/threads/thread_rows.h"
#include "profile/waits/conduits.h"
#include "profile/waits/socket_pairs.h"

static struct hw_span span_of(uint64_t time, uint64_t ns)
{
	return (struct hw_span){time, HW_MIN(time, HW_LONGEST_NS) + HW_MIN(ns, HW_LONGEST_NS)};
}

static uint32_t other_end(struct hw_lasting_calls *calls, const struct hw_result *so_far,
			  uint32_t endpoint)
{
	if (calls->paired < calls->pairings.count) {
		struct hw_result pairings = *so_far;
		pairings.transfers = calls->pairings;
		hw_map_deinit(&calls->peers);
		hw_pair_sockets(&pairings, &calls->peers);
		calls->paired = calls->pairings.count;
	}
	return hw_other_end(&(struct hw_conduits){.peers = calls->peers}, endpoint);
}

static void carry_wakers(struct hw_lasting_calls *calls, const struct hw_catch_row *call,
			 const struct hw_result *so_far)
{
	uint32_t end = other_end(calls, so_far, call->endpoint),
		 pid = so_far->processes.at[so_far->threads.at[call->thread].process].pid;
	const uint64_t keys[] = {hw_pair(HW_TRANSFER_WRITE, end), hw_pair(HW_TRANSFER_READ, end),
				 hw_pair(HW_TRANSFER_CLOSE, end), hw_pair(HW_TRANSFER_SIGNAL, pid)};
	for (size_t i = 0; i < HW_COUNT(keys); i++) {
		uint32_t id = hw_map_get(&calls->numbers, keys[i]);
		if (id != HW_NONE)
			hw_carry_held(calls->carried, HW_TABLE_TRANSFERS, &calls->latest.at[id],
				      span_of(call->time, call->ns));
	}
}

static void take_transfer(struct hw_lasting_calls *calls, const struct hw_transfer_row *row,
			  uint64_t number)
{
	uint32_t id = hw_map_number(&calls->numbers, hw_transfer_key(row));
	hw_vec_extend(&calls->latest, (size_t)id + 1, 0);
	__auto_type latest = &calls->latest.at[id];
	*latest = (__typeof__(*latest)){*row, number, true};
	hw_carry_held(calls->carried, HW_TABLE_TRANSFERS, latest, span_of(row->time, row->ns));
	// Connections are paired by their order, so a segment needs them all.
	if (row->other) {
		hw_vec_push(&calls->pairings, *row);
		hw_carry(calls->carried, HW_TABLE_TRANSFERS, number, row, HW_ALWAYS);
	}
}

void hw_follow_calls(struct hw_lasting_calls *calls, const struct hw_result *rows,
		     const uint64_t *first, const struct hw_result *so_far)
{
	HW_AUTO_FREE hw_keyed_ids by_end = {0};
	for (uint32_t id = 0; id < rows->catches.count; id++) {
		const struct hw_catch_row *call = &rows->catches.at[id];
		struct hw_span span = span_of(call->time, call->ns);
		if (!hw_crosses_edge(calls->carried, span))
			continue;
		hw_carry(calls->carried, HW_TABLE_CATCHES, first[HW_TABLE_CATCHES] + id, call,
			 span);
		hw_vec_push(&by_end, (struct hw_keyed_id){span.end, id});
	}
	hw_sort_by_key(&by_end);
	HW_ORDER_BY_TIME(transfers, &rows->transfers);
	for (size_t i = 0, ended = 0; i <= transfers.count; i++) {
		uint64_t now = i < transfers.count ? transfers.at[i].key : UINT64_MAX;
		for (; ended < by_end.count && by_end.at[ended].key < now; ended++)
			carry_wakers(calls, &rows->catches.at[by_end.at[ended].id], so_far);
		if (i < transfers.count)
			take_transfer(calls, &rows->transfers.at[transfers.at[i].id],
				      first[HW_TABLE_TRANSFERS] + transfers.at[i].id);
	}
}

void hw_lasting_calls_deinit(struct hw_lasting_calls *calls)
{
	hw_map_deinit(&calls->numbers);
	hw_vec_deinit(&calls->latest);
	hw_vec_deinit(&calls->pairings);
	hw_map_deinit(&calls->peers);
}
