/** @file What the runtime's timer sends, and what the runtime says in place of perf events. */
#pragma once
#include "wire/events.h"
#include "wire/linux/status.h"
#include "wire/x86_64/clock.h"

#include <stdlib.h>

enum hw_timer_use {
	HW_TIMER_UNUSED,
	HW_TIMER_FOR_KERNEL, ///< Only for the ticks in kernel mode, which perf events drop.
	HW_TIMER_FOR_ALL,    ///< There are no perf events.
	HW_TIMER_FOR_PYTHON, ///< Perf events have every sample, but no Python frames.
};

static inline bool hw_timer_starts_at_load(unsigned use)
{
	return use == HW_TIMER_FOR_KERNEL || use == HW_TIMER_FOR_ALL;
}

/** A thread's own, up to the event. They start the `bytes` of each note below. */
struct hw_wire_totals {
	uint64_t cpu_ns;
	uint32_t waits, preemptions;
};

/**
 * Of HW_WIRE_SAMPLE, where `a` is the CPU time that it stands for. That is 0 if perf events count
 * the time, and this only brings Python's frames.
 */
struct hw_wire_sample {
	struct hw_wire_totals totals;
	uint32_t cpu, in_kernel;
	uint64_t regs[HW_CONTEXT_REGS];
	uint64_t python_words;
	uint64_t words[]; ///< As in hw_wire_call.
};

/**
 * Of HW_WIRE_BORN, for a thread or a fork; of HW_WIRE_IMAGE, for a program; and of a moment.
 * The note's `b` is the namespace in which `creator` holds, as hw_claimant has it.
 */
struct hw_wire_birth {
	struct hw_wire_totals totals;
	uint64_t created_at; ///< A stamp, or 0 if unknown.
	uint32_t creator;
	uint32_t launch; ///< The `b` of its HW_WIRE_CREATE, or 0.
	char name[16];
};

/** The `a` of HW_WIRE_MOMENT. */
enum hw_wire_moment { HW_AT_TIMER_START, HW_AT_THREAD_END, HW_AT_PROCESS_END };
