#include "record/linux/cpu_affinity.h"

#include "base/clock.h"

#include <sched.h>

/** Where other programs fill the free CPUs, the scheduler will only move us back. */
#define BETWEEN_MOVES_NS (20 * HW_MS)

void hw_avoid_busy_cpus(const struct hw_batch *batch, uint64_t *moved_at)
{
	cpu_set_t busy, allowed, spare;
	CPU_ZERO(&busy);
	hw_vec_each(seen, &batch->seen)
		if (hw_is_sample(seen))
			CPU_SET(seen->cpu, &busy);
	int here = sched_getcpu();
	if (here < 0 || !CPU_ISSET((size_t)here, &busy) ||
	    batch->complete_until < *moved_at + BETWEEN_MOVES_NS)
		return;
	*moved_at = batch->complete_until;
	if (sched_getaffinity(0, sizeof(allowed), &allowed) < 0)
		return;
	CPU_AND(&busy, &busy, &allowed);
	CPU_XOR(&spare, &allowed, &busy);
	if (CPU_COUNT(&spare) && sched_setaffinity(0, sizeof(spare), &spare) == 0)
		sched_setaffinity(0, sizeof(allowed), &allowed);
}
