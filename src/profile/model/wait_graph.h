/**
 * @file The wait graph: for each wait, which thread ended it, when, and how that is known.
 *
 *     main     work ====|........ wait 0, a join ........|==== work
 *                                                       ^
 *     worker   work ==|.. wait 1, a mutex ..|===========| exits    edge 0: worker, observed
 *                                          ^
 *     holder   |.. wait 2, a sleep ..|=====| releases              edge 1: holder, observed
 *                                                                  edge 2: no thread
 *
 * It is read in two directions. The blame for idle time goes down at one instant: while all three
 * are blocked, wait 0 leads to wait 1, and that to the sleep. The critical path goes back in time,
 * and changes threads at each edge. Neither has a rule of its own for who ended a wait: those are
 * in weigh/wait_edges.c and coincidences.c. The graph needs only the rest of the profile, and never
 * changes.
 */
#pragma once
#include "base/clock.h"
#include "base/sort.h"
#include "profile/model/spans.h"

/** The threads that an exit kills go within this of the one that called it. */
#define HW_KILLED_WITHIN_NS (10 * HW_MS)

struct hw_profile;
struct hw_wait;

enum hw_edge_kind {
	HW_EDGE_NONE,	///< A timer, a device, or something that was not recorded.
	HW_EDGE_LOCK,	///< A release, signal, arrival or exit that the runtime saw.
	HW_EDGE_HOLDER, ///< Only from hw_edge_at: the thread that holds the lock at that instant.
	HW_EDGE_JOIN,	///< The end of the thread that was being joined.
	HW_EDGE_CHILD,	///< The end of a child process, which the waker ended.
	HW_EDGE_CALL,	///< A write, read, close or signal that the runtime saw.
	HW_EDGE_POLLED, ///< The waker ended in the last of a series of sleeps.
	HW_EDGE_RAN_NEAREST, ///< The waker ran nearest to the end of a wait on a futex.
	HW_EDGE_MESSAGE,     ///< The waker began to wait for this thread as its poll or read ended.
	HW_EDGE_FLAG, ///< The waker began to wait for this thread in the last of many sleeps.
};

enum hw_edge_evidence {
	HW_OBSERVED,
	HW_INFERRED,
	/** The timing would fit a cause from outside too. See hw_edge_holds. */
	HW_INFERRED_FOR_WAKER,
};

struct hw_wait_edge {
	uint64_t time;	  ///< When the waker did what ended the wait.
	uint32_t waker;	  ///< A thread; HW_NONE for HW_EDGE_NONE.
	uint8_t kind;	  ///< An hw_edge_kind.
	uint8_t evidence; ///< An hw_edge_evidence.
	/**
	 * The waker had long been at work of its own, and this thread hardly ever waited for it. It
	 * was told to stop, or happened to hold a lock: its earlier work held nothing up.
	 */
	bool is_incidental;
};

/** Where a search enters a process. */
struct hw_graph_process {
	uint32_t ender;	       ///< The thread whose end was the process's, or HW_NONE.
	hw_keyed_ids bursts;   ///< When a thread began real work. The first has every process's.
	hw_keyed_ids go_waits; ///< The waits of Go's main goroutine, by their begin.
};

/** A zeroed graph is empty, as an MPI job's is: each rank has its own, until it is merged. */
struct hw_wait_graph {
	HW_VEC(struct hw_wait_edge) edges; ///< By wait.
	hw_ids first_wait;		   ///< By thread; then the number of waits.
	HW_VEC(struct hw_graph_process) processes;
	/** By thread: when it may only have been spinning until another had ended. */
	HW_VEC(hw_spans) maybe_spinning;
	/** By thread: the ends of those spans that it answered at once, each with the other thread.
	 */
	HW_VEC(hw_keyed_ids) prompt_joins;
};

void hw_wait_graph_deinit(struct hw_wait_graph *graph);

/**
 * Whether a search that came to the wait from the thread `from`, or from HW_NONE, may follow its
 * edge. The weakest edges hold only for their own waker: it was waiting for an answer to itself.
 */
static inline bool hw_edge_holds(const struct hw_wait_edge *edge, uint32_t from)
{
	return edge->kind != HW_EDGE_NONE &&
	       (edge->evidence != HW_INFERRED_FOR_WAKER || edge->waker == from);
}

const struct hw_wait_edge *hw_edge_of(const struct hw_profile *profile, const struct hw_wait *wait);
/** Its edge. An MPI job has no graph, and knows only the wakers that were seen. */
struct hw_wait_edge hw_ending_of(const struct hw_profile *profile, const struct hw_wait *wait);
/** Whether it is contention for a lock. */
bool hw_awaits_holder(const struct hw_profile *profile, const struct hw_wait *wait);
/** Whether it is a join, or a wait for a child to end. */
bool hw_awaits_end(const struct hw_profile *profile, const struct hw_wait *wait);
/**
 * Since when the thread depended on its waker: the begin of the call that waited, or of the thread
 * that kept looking at a flag. An inferred edge says nothing of the time before.
 */
uint64_t hw_awaited_since(const struct hw_profile *profile, const struct hw_wait *wait);
/**
 * Whom the wait was waiting for at an instant in it. That is its edge, until the waker has acted.
 * But a lock may change hands meanwhile, and then it is the holder, with the time of its release.
 */
struct hw_wait_edge hw_edge_at(const struct hw_profile *profile, const struct hw_wait *wait,
			       uint64_t time);

/**
 * A *series* is a thread's sleeps and timeouts with no other wait in between, but for those too
 * short to be known. Says whether the wait goes on with the one before it.
 */
bool hw_continues_series(const struct hw_profile *profile, const struct hw_wait *wait);
/** Whether it is a sleep at a place where its series has just slept before. */
bool hw_is_another_sleep(const struct hw_profile *profile, const struct hw_wait *wait);
/** The thread's last wait that began no later than `time`, or NULL. */
const struct hw_wait *hw_last_wait(const struct hw_profile *profile, uint32_t thread,
				   uint64_t time);
/** The wait that a thread is in, or NULL. For one that is yet to be created, its creator's. */
const struct hw_wait *hw_wait_at(const struct hw_profile *profile, uint32_t thread, uint64_t time);
/**
 * The wait that stands for a process while all its threads wait, or NULL. It is the main thread's,
 * unless that has gone or only awaits signals: then it is that of the next thread to do real work.
 */
const struct hw_wait *hw_leading_wait(const struct hw_profile *profile, uint32_t process,
				      uint64_t time);
