#include "runtime/windows/seats.h"

static HW_THREAD_LOCAL struct hw_seat *own_seat;

/** NULL if all are taken. */
static struct hw_seat *find_seat(void)
{
	uint32_t tid = GetCurrentThreadId();
	if (!own_seat || atomic_load_explicit(&own_seat->tid, memory_order_relaxed) != tid)
		own_seat = hw_seat_of(hw_shared, tid, true);
	return own_seat;
}

static void let_sample_finish(struct hw_seat *seat)
{
	while (seat->is_being_sampled && !hw_shared->channel.closed) {
		if (hw_stamp() - seat->since > HW_LONGEST_SAMPLING_NS) {
			seat->is_being_sampled = false; // Or every later wait would be held up too.
			hw_recorder_is_there();
		}
		SwitchToThread();
	}
}

void hw_sit_down(const char *call, enum hw_wire_wait_kind kind, bool may_work,
		 const struct hw_wire_regs *regs)
{
	if (atomic_load_explicit(&hw_shared->channel.closed, memory_order_relaxed))
		hw_disconnect();
	struct hw_seat *seat = find_seat();
	if (!seat)
		return;
	hw_stand_up(); // An APC may wait inside a wait, and an exception may have left one.
	seat->kind = (uint8_t)kind;
	seat->may_work = may_work;
	__builtin_memcpy(seat->call, call, sizeof(seat->call));
	seat->since = hw_stamp();
	seat->regs = *regs;
	seat->turn++;
	if (!may_work)
		let_sample_finish(seat);
}

void hw_stand_up(void)
{
	struct hw_seat *seat = own_seat;
	uint32_t turn = seat ? atomic_load_explicit(&seat->turn, memory_order_relaxed) : 0;
	if (turn % 2)
		seat->turn = turn + 1;
}
