/** @file Reports OpenMP's teams and tasks, whichever runtime has them. */
#pragma once
#include "runtime/events/annotate.h"
#include "runtime/events/sync.h"

enum { HW_OMP_TASK_ID_BITS = 40 };

/** How many regions the thread has opened and not yet closed. */
extern HW_HIDDEN HW_THREAD_LOCAL uint32_t hw_omp_open_teams;

/** Returns the team's address, which is its own until the join. `function` may be NULL. */
const void *hw_omp_fork(const void *function, const void *site, const void *frame);
void hw_omp_join(void);

static inline void hw_omp_send(enum hw_wire_action action, const void *team)
{
	hw_sync_send_bare(action, &(struct hw_sync_call){.lock = team, .object = HW_A_TEAM});
}

/** The parent for a task or a team that the thread creates now, or 0. */
uint64_t hw_omp_creator(void);
/** For a thread that enters a team which it did not open. */
void hw_omp_inherit(uint64_t creator);

/** `code` is an address in the function that names the task. */
void hw_omp_task_begin(const void *code, uint64_t creator);
void hw_omp_task_end(void);

/** An expression for the assembler too. */
#define HW_OMP_KIND_COUNT 1024
/** A lasting number for a kind of task, which is not 0. HW_OMP_KIND_COUNT if there is no room. */
uint32_t hw_omp_number_kind(uint64_t kind);
uint64_t hw_omp_kind(uint32_t number);
