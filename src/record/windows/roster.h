/** @file The program's processes and threads, from when each is found until it has ended. */
#pragma once
#include "base/map.h"
#include "record/windows/process_cpu.h"
#include "record/windows/sampler.h"

struct hw_roster_thread {
	struct hw_watched_thread watched;
	char *name;
	uint64_t name_due_at, name_gap_ns;
	uint64_t checked_at; ///< When it was last asked whether it has ended.
	bool has_left;	     ///< Its end has been told, though it may run for a moment yet.
};

struct hw_roster_process {
	struct hw_code_map map; ///< Its `process` is ours to close.
	uint32_t main_tid;
	HW_VEC(struct hw_roster_thread) threads;
	struct hw_map by_tid;
	hw_ids strangers; ///< Threads that the last listing found, and that had not been announced.
	uint64_t list_at;
	uint64_t started; ///< As a date.
	uint64_t left_at; ///< When the last of its threads so far did.
	bool has_runtime;
	bool has_arguments;	   ///< They have been told.
	struct hw_process_cpu cpu; ///< Of one that is 32-bit.
	bool is_32_bit; ///< It is followed only for its children, its CPU time and its end.
};

/** Starts zeroed but for `shared`. */
struct hw_roster {
	struct hw_shared_memory *shared;
	HW_VEC(struct hw_roster_process *) processes;
	uint64_t not_before; ///< No observation may be dated earlier.
	uint64_t last_exit;
	hw_texts programs_32_bit; ///< Their names, in the arena.
	hw_texts without_runtime; ///< Likewise, of the 64-bit programs that ran without it.
	struct hw_arena arena;
};

/** When a thread came to be, and which made it; or 0. */
struct hw_birth {
	uint32_t pid, tid, creator;
	uint64_t time;
};

struct hw_roster_process *hw_roster_find(const struct hw_roster *roster, uint32_t pid);
struct hw_roster_thread *hw_roster_find_thread(const struct hw_roster_process *process,
					       uint32_t tid);
/** Adds a thread, and its process if that is new. Returns the process. */
struct hw_roster_process *hw_roster_admit(struct hw_roster *roster, struct hw_birth birth,
					  struct hw_batch *batch);
/** Tells of a thread's end, unless that is done. */
void hw_roster_let_go(struct hw_roster *roster, struct hw_roster_process *process,
		      struct hw_roster_thread *thread, uint64_t time, struct hw_batch *batch);
/** Forgets a thread that has ended. Another may take its place in the list. */
void hw_roster_remove_thread(struct hw_roster *roster, struct hw_roster_process *process,
			     struct hw_roster_thread *thread, struct hw_batch *batch);
/** Forgets a process that has ended. Another may take its place in the list. */
void hw_roster_remove(struct hw_roster *roster, struct hw_roster_process *process,
		      struct hw_batch *batch);
/** Reads what may have changed, as often as that is worth it: its arguments, and its threads'
 * names. */
void hw_roster_review(struct hw_roster *roster, struct hw_roster_process *process, bool is_last,
		      struct hw_batch *batch);
void hw_roster_deinit(struct hw_roster *roster);
