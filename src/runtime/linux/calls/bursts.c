#include "runtime/linux/calls/bursts.h"

HW_THREAD_LOCAL struct hw_burst hw_bursts[2];

static inline void send(bool writes, uint64_t endpoint, struct hw_call span, uint64_t bytes)
{
	hw_send_link(writes ? HW_DID_WRITE : HW_DID_READ, &span, endpoint, 0, (uint32_t)bytes);
}

static void end_burst(bool writes)
{
	struct hw_burst *burst = &hw_bursts[writes];
	if (burst->bytes && burst->pid == *hw_own_pid) // A fork's child has its parent's.
		send(writes, burst->endpoint,
		     (struct hw_call){.began = burst->began, .ended = burst->ended}, burst->bytes);
	burst->endpoint = burst->bytes = 0;
}

void hw_begin_burst(uint64_t began, uint64_t ended, uint64_t endpoint, bool writes, long moved)
{
	struct hw_burst *burst = &hw_bursts[writes];
	uint64_t bytes = (uint64_t)moved;
	if (burst->endpoint == endpoint && ended - burst->began < HW_LONGEST_BURST) {
		began = burst->began;
		bytes += burst->bytes;
	} else if (burst->bytes) {
		end_burst(writes);
	}
	send(writes, endpoint, (struct hw_call){.began = began, .ended = ended}, bytes);
	*burst = (struct hw_burst){hw_uses_cpu_clock ? endpoint : 0, ended, .pid = *hw_own_pid};
}

void hw_end_bursts(void)
{
	end_burst(false);
	end_burst(true);
}
