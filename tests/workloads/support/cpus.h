/* Places threads on CPUs, so that a workload has the same shape on any machine.
 * Define _GNU_SOURCE first. */
#pragma once
#include <sched.h>

/* Keeps this thread to `count` of its allowed CPUs, from the `first`, if it has any of those. */
static inline void keep_to_cpus(long first, long count)
{
	cpu_set_t allowed, kept;
	sched_getaffinity(0, sizeof allowed, &allowed);
	CPU_ZERO(&kept);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &allowed) && first-- <= 0 && count-- > 0)
			CPU_SET(cpu, &kept);
	sched_setaffinity(0, sizeof kept, &kept);
}

/* Left alone, the scheduler often keeps two workers on one CPU. */
static inline void move_to_own_cpu(long id)
{
	keep_to_cpus(id, 1);
}
