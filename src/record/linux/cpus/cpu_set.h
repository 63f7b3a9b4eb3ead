/** @file Sets of CPUs, as large as Linux allows. libc's cpu_set_t ends at 1,024. */
#pragma once
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <unistd.h>

enum { HW_MOST_CPUS = 8192, HW_CPU_WORDS = HW_MOST_CPUS / 64 };

/** A zeroed one is empty. */
struct hw_cpus {
	uint64_t words[HW_CPU_WORDS];
};

#define hw_each_cpu(cpu, cpus)                                         \
	for (uint32_t cpu = hw_cpus_next(cpus, 0); cpu < HW_MOST_CPUS; \
	     cpu = hw_cpus_next(cpus, cpu + 1))

static inline bool hw_cpus_has(const struct hw_cpus *cpus, uint32_t cpu)
{
	return cpus->words[cpu / 64] >> cpu % 64 & 1;
}

static inline void hw_cpus_add(struct hw_cpus *cpus, uint32_t cpu)
{
	cpus->words[cpu / 64] |= UINT64_C(1) << cpu % 64;
}

/** The first that is not below `cpu`, or HW_MOST_CPUS. */
static inline uint32_t hw_cpus_next(const struct hw_cpus *cpus, uint32_t cpu)
{
	while (cpu < HW_MOST_CPUS && !hw_cpus_has(cpus, cpu))
		cpu += cpus->words[cpu / 64] >> cpu % 64 ? 1 : 64 - cpu % 64;
	return cpu;
}

static inline uint32_t hw_cpus_count(const struct hw_cpus *cpus)
{
	uint32_t count = 0;
	for (int word = 0; word < HW_CPU_WORDS; word++)
		count += (uint32_t)__builtin_popcountll(cpus->words[word]);
	return count;
}

/** Offline ones too. */
static inline uint32_t hw_possible_cpus(void)
{
	long count = sysconf(_SC_NPROCESSORS_CONF);
	return count < 1 ? 1 : count < HW_MOST_CPUS ? (uint32_t)count : HW_MOST_CPUS;
}

static inline void hw_cpus_add_all(struct hw_cpus *cpus)
{
	for (uint32_t cpu = hw_possible_cpus(); cpu-- > 0;)
		hw_cpus_add(cpus, cpu);
}

/**
 * Adds the online CPUs that a thread's affinity and cpuset allow it. A `tid` of 0 is the caller.
 * False, with errno set, if the thread is gone.
 */
static inline bool hw_cpus_add_allowed(struct hw_cpus *cpus, uint32_t tid)
{
	union {
		struct hw_cpus cpus;
		cpu_set_t set;
	} allowed;
	if (sched_getaffinity((pid_t)tid, sizeof(allowed), &allowed.set) < 0)
		return false;
	for (int word = 0; word < HW_CPU_WORDS; word++)
		cpus->words[word] |= allowed.cpus.words[word];
	return true;
}
