/**
 * @file Turns the ids that a thread has inside a pid namespace into ours. /proc gives both while
 * the thread lives. One that has gone is known, with perf events, by the CPU on which it claimed a
 * block at that moment. Without them we never saw it, and it gets an id that no real thread can
 * have.
 */
#pragma once
#include "base/map.h"
#include "record/observe/observation.h"
#include "wire/channel.h"

struct hw_outer_ids {
	uint32_t pid, tid;
};

/** Starts zeroed. */
struct hw_inner_ids {
	HW_VEC(struct hw_inner_thread {
		uint64_t key; ///< Its namespace, and its id there.
		struct hw_outer_ids outer;
		bool was_gone; ///< At the last sweep.
	}) threads;
	struct hw_map by_key, by_outer_tid;
	/** From `time` on, that CPU ran this thread; or with ids of 0, none that we know. */
	HW_VEC(struct hw_tenancy {
		uint64_t time;
		uint32_t cpu;
		struct hw_outer_ids thread;
	}) tenancies;
	uint64_t tenancies_from, tenancies_until; ///< They tell of every moment in between.
	hw_ids listed;				  ///< The processes looked through in this round.
	bool has_listed_all;			  ///< In this round.
	uint64_t swept_at;
	uint32_t made_up;
};

/** Just above the highest id that Linux can give. */
enum { HW_FIRST_MADE_UP_ID = 1 << 22 };

/** A thread's id in its own namespace, from its status in /proc; 0 if that namespace is ours. */
uint32_t hw_innermost_id(const char *status);

/** Call it before each round's other calls but hw_inner_ids_follow. */
void hw_inner_ids_begin_round(struct hw_inner_ids *ids, uint64_t now);
/** Takes in a sorted batch of perf events' records, which has all those from before `until`. */
void hw_inner_ids_follow(struct hw_inner_ids *ids, const struct hw_batch *batch, uint64_t until);
/** Notes a living thread, if its status in /proc shows that it is in another namespace. */
void hw_inner_ids_meet(struct hw_inner_ids *ids, struct hw_outer_ids thread, const char *status);

/**
 * Who claimed a block at `time`. `tid` is 0 if the next round may tell, and HW_NONE if none will.
 */
struct hw_outer_ids hw_inner_ids_identify(struct hw_inner_ids *ids, struct hw_claimant claimant,
					  uint64_t time);
/** Rewrites the ids within a whole event of `sender`. One that is not known becomes 0. */
void hw_inner_ids_rewrite(struct hw_inner_ids *ids, uint32_t space, struct hw_outer_ids sender,
			  struct hw_wire_event *event);
void hw_inner_ids_deinit(struct hw_inner_ids *ids);
