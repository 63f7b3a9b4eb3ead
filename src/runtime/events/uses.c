#include "runtime/events/uses.h"

#include "runtime/events/annotate.h"
#include "runtime/events/sync.h"

/** In stamps, which count in 0.25 to 1 ns. A meter earns an event in each PERIOD. */
enum { PERIOD = 1 << 20, BURST = 32, THINNED_PERIOD = 8 * PERIOD };
enum { THREAD_PERIOD = 3 * PERIOD / 4, THREAD_BURST = 256 };
enum { LONGEST_STRIDE = 511 };

HW_THREAD_LOCAL int16_t hw_uses_to_skip[HW_METER_COUNT];

static HW_THREAD_LOCAL struct meter {
	uint64_t checked_at;
	/** When its allowance will be full again; or, if it is thinned, when it last sent. */
	uint64_t time;
	uint32_t unsent; ///< Uses since then, with those that are being skipped.
	uint16_t stride; ///< The most that it skips.
	bool is_thinned;
} meters[HW_METER_COUNT];
static HW_THREAD_LOCAL uint64_t thread_full_at;

static uint64_t later(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

/** Whether this use is to be sent. It then spends the allowances. */
static bool may_send(struct meter *meter, uint64_t now)
{
	bool has_room = thread_full_at < now + (uint64_t)THREAD_PERIOD * THREAD_BURST;
	if (meter->is_thinned) {
		if (!has_room || now < meter->time + THINNED_PERIOD)
			return false;
		meter->is_thinned = meter->unsent > (now - meter->time) / PERIOD;
		meter->time = now;
	} else if (has_room && meter->time < now + (uint64_t)PERIOD * BURST) {
		meter->time = later(meter->time, now) + PERIOD;
	} else {
		meter->is_thinned = true;
		meter->time = now;
		return false;
	}
	thread_full_at = later(thread_full_at, now) + THREAD_PERIOD;
	return true;
}

uint32_t hw_weigh_use(const volatile void *object, uint64_t *now)
{
	if (!hw_channel()) {
		hw_ignore_uses(object);
		return 0;
	}
	struct meter *meter = &meters[hw_meter_of(object)];
	*now = hw_stamp();
	meter->unsent++;
	uint32_t weight = may_send(meter, *now) ? meter->unsent : 0;
	if (!meter->is_thinned || *now - meter->checked_at > THINNED_PERIOD / 2)
		meter->stride = 0;
	else if (*now - meter->checked_at < PERIOD / 2 && meter->stride < LONGEST_STRIDE)
		meter->stride = (uint16_t)(2 * meter->stride + 1);
	meter->checked_at = *now;
	// At random, so that a loop's different uses each get their turn.
	uint32_t skipped = (uint32_t)(hw_mix(0, *now) >> 32) & meter->stride;
	meter->unsent += skipped - weight;
	hw_uses_to_skip[hw_meter_of(object)] = (int16_t)skipped;
	return weight;
}

void hw_ignore_uses(const volatile void *object)
{
	hw_uses_to_skip[hw_meter_of(object)] = LONGEST_STRIDE / 2;
}

void hw_report_use(enum hw_wire_use_kind kind, const volatile void *object, bool is_shared)
{
	uint64_t now = 0;
	uint32_t weight = hw_weigh_use(object, &now);
	if (weight)
		hw_send_use((struct hw_wire_use){{now, .slot = (uint8_t)kind, .count = weight},
						 now,
						 (uintptr_t)object,
						 .is_shared = is_shared});
}

void hw_time_hold(const volatile void *lock, enum hw_wire_use_kind kind)
{
	struct hw_hold *hold = hw_newest_hold();
	hold->use_kind = (uint8_t)kind;
	hold->uses = hw_weigh_use(lock, &hold->since);
}
