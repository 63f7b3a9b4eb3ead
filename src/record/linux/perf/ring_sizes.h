/** @file How large the rings are, and how much of the stack a sample can then hold. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/** These are of the ring for samples. A CPU's other ring is half as large. */
enum { HW_SMALLEST_RING = 32 << 10 };

/** What is pinned already, and what is to be. */
struct hw_ring_plan {
	size_t pinned_bytes;
	uint32_t cpus, new_cpus;
	uint32_t online_cpus; ///< The program may yet move to any of these.
};

/** The memory that a CPU's two rings pin. */
size_t hw_rings_bytes(size_t ring_size);
/** The largest for the new CPUs that keeps all within 16 MiB, or 256 KiB a CPU if that is more. */
size_t hw_ring_size(struct hw_ring_plan plan);
/** With this much of the stack in each sample, the ring outlasts a collector that is late. */
uint32_t hw_stack_copy_size(size_t ring_size, uint64_t period_ns);
/** With this much, only one that comes when it is woken. */
uint32_t hw_deep_copy_size(size_t ring_size, uint64_t period_ns);
