/**
 * @file Follows threads through their switch records, and decides which to look at on each round:
 * a newly blocked one for its stack, and one that has run for its scheduler totals.
 */
#pragma once
#include "base/clock.h"
#include "base/map.h"
#include "record/linux/blocked.h"
#include "record/linux/obstacles.h"

/** Caps the collector at a fraction of a core, however many threads block. */
#define HW_LOOK_BUDGET_NS (1 * HW_MS)

struct hw_watched {
	uint32_t pid, tid;
	uint64_t since;	      ///< When it last switched.
	uint64_t read_at;     ///< When its totals were last read.
	uint64_t gil_wait_at; ///< About when it last began to wait for a GIL, or 0.
	struct hw_fault_count faults;
	bool alive, blocked, caught, awaits_gil;
	bool has_vanished; ///< It is gone, and the record of its exit may have been lost.
	bool ran, woke;	   ///< Since its totals were read.
};

/** A zeroed watch follows nothing. */
struct hw_watch {
	HW_VEC(struct hw_watched) threads; ///< The living, and those that ended in this round.
	struct hw_map by_tid;
	size_t next; ///< Where the last round ran out of time.
	uint64_t last_exit;
	uint64_t last_news;   ///< When a thread last began, or blocked but for a GIL.
	size_t living;	      ///< As of the last batch.
	bool has_gil;	      ///< Some thread has waited for one.
	bool is_behind;	      ///< The collector is short of CPU time, so only waits get a look.
	bool missed_an_end;   ///< Some thread may have outlived `last_exit`.
	bool is_of_strangers; ///< Its threads do not descend from us.
	struct hw_obstacle
		refusal; ///< Why a thread could first not be looked at, if one could not.
};

/** Takes in the batch, which is sorted, and sets `why_escaped` in its exits. */
void hw_watch_follow(struct hw_watch *watch, struct hw_batch *batch);
/** Takes in the runtime's events in the batch, which tell who waits for Python's GIL. */
void hw_watch_follow_gil(struct hw_watch *watch, const struct hw_batch *batch);
/** Once every process has ended, adds the exits whose records were lost. */
void hw_watch_end_all(struct hw_watch *watch, struct hw_batch *batch);
/** As hw_blocked_catch, and notes why if it is refused. */
void hw_watch_catch(struct hw_watch *watch, uint32_t pid, uint32_t tid, uint64_t blocked_at,
		    struct hw_batch *batch);
/** Adds waits and readings to the batch, for a bounded time. */
void hw_watch_look(struct hw_watch *watch, struct hw_batch *batch);
/** Adds a reading of every living thread, as the recording ends. */
void hw_watch_read_all(struct hw_watch *watch, struct hw_batch *batch);
bool hw_watch_is_alive(const struct hw_watch *watch, uint32_t tid);
/** Whether the process has a living thread; with a `pid` of 0, whether any has. */
bool hw_watch_has_living(const struct hw_watch *watch, uint32_t pid);
/** Adds each process that has a living thread to `ret`, once. */
void hw_watch_processes(const struct hw_watch *watch, hw_ids *ret);
void hw_watch_deinit(struct hw_watch *watch);
