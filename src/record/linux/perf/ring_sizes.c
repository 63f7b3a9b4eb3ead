#include "record/linux/perf/ring_sizes.h"

#include "base/clock.h"
#include "base/memory.h"

#include <unistd.h>

enum {
	LARGEST_RING = 4 << 20,
	ALL_RINGS = 16 << 20,
	EACH_CPU = 256 << 10,
	LARGEST_COPY = 62 << 10,
	SMALLEST_COPY = 2 << 10,
};
/** How long a ring may go unread before samples are lost. */
#define RING_SPAN_NS (33 * HW_MS)
#define SHORTEST_SPAN_NS (2 * HW_MS)

size_t hw_rings_bytes(size_t ring_size)
{
	return ring_size + ring_size / 2 + 2 * (size_t)sysconf(_SC_PAGESIZE);
}

size_t hw_ring_size(struct hw_ring_plan plan)
{
	size_t all = plan.cpus + plan.new_cpus, allowed = HW_MAX(ALL_RINGS, all * EACH_CPU);
	// Rings cannot shrink, so room is kept for CPUs that come later, up to those that bring
	// their own. The first get at most half, and later ones share the rest evenly.
	size_t horizon = HW_MAX(all, HW_MIN(plan.online_cpus, ALL_RINGS / EACH_CPU));
	size_t sharers = plan.cpus ? horizon - plan.cpus : all;
	if (!plan.cpus && horizon > all)
		allowed = HW_MAX(ALL_RINGS / 2, all * EACH_CPU);
	size_t size = LARGEST_RING;
	while (size > HW_SMALLEST_RING &&
	       plan.pinned_bytes + sharers * hw_rings_bytes(size) > allowed)
		size /= 2;
	return size;
}

static uint32_t copy_size(size_t ring_size, uint64_t period_ns, uint64_t span_ns)
{
	size_t copy =
		HW_MIN(ring_size * period_ns / span_ns, ring_size / 2 - SMALLEST_COPY) / 8 * 8;
	return (uint32_t)HW_MAX(HW_MIN(copy, LARGEST_COPY), SMALLEST_COPY);
}

uint32_t hw_stack_copy_size(size_t ring_size, uint64_t period_ns)
{
	return copy_size(ring_size, period_ns, RING_SPAN_NS);
}

uint32_t hw_deep_copy_size(size_t ring_size, uint64_t period_ns)
{
	return copy_size(ring_size, period_ns, SHORTEST_SPAN_NS);
}
