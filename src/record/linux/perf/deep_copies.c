#include "record/linux/perf/deep_copies.h"

#include "base/clock.h"
#include "base/os/process.h"
#include "record/linux/perf/perf.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
	RECENT_SAMPLES = 2000, ///< For each CPU.
	FEWEST_CUTS = 3,
	CUT_SHARE = 200,   ///< One stack in so many may be cut.
	FEWEST_LOST = 200, ///< More than one stall of the collector loses.
	LOST_SHARE = 20,   ///< One sample in so many may be lost.
	MOST_ROUNDS = 4,
	MOST_EVENTS = 1 << 15, ///< Opening them keeps the collector from its rounds.
};
/** A thread inherits its events up to this long before its start is recorded. */
#define FORK_NS (2 * HW_MS)

static bool attach(struct hw_deep_copies *self, const struct hw_perf *perf, uint32_t tid)
{
	for (size_t i = 0; i < self->ring_count; i++) {
		if (!perf->rings.at[i].has_small_copies)
			continue;
		int fd = hw_perf_open_deep(perf, &perf->rings.at[i], (pid_t)tid);
		if (fd < 0)
			return errno == ESRCH;
		hw_vec_push(&self->events, fd);
	}
	return true;
}

static bool has_room_for(const struct hw_deep_copies *self, size_t threads)
{
	return self->events.count + threads * self->ring_count / 2 <=
	       (size_t)HW_MIN(hw_descriptor_limit() / 4, MOST_EVENTS);
}

/** Each request also reaches the threads that have inherited the event. */
static void switch_old_clocks(const struct hw_deep_copies *self, const struct hw_perf *perf,
			      unsigned long request)
{
	for (size_t i = 0; i < self->ring_count; i++)
		if (perf->rings.at[i].has_small_copies && !perf->rings.at[i].is_only_owned)
			ioctl(perf->rings.at[i].fd, request, 0);
	hw_vec_each(event, &perf->attached)
		if (event->ring < self->ring_count && perf->rings.at[event->ring].has_small_copies)
			ioctl(event->fd, request, 0);
}

static void settle(struct hw_deep_copies *self)
{
	hw_deep_copies_deinit(self);
	self->state = HW_COPIES_SETTLED;
}

static void begin(struct hw_deep_copies *self, const struct hw_perf *perf)
{
	self->ring_count = perf->rings.count;
	self->state = HW_COPIES_ATTACHING;
	bool works = has_room_for(self, perf->watch->living);
	hw_vec_each(thread, &perf->watch->threads)
		works = works && (!thread->alive || attach(self, perf, thread->tid));
	self->attached_at = hw_now_ns();
	if (!works)
		settle(self);
}

/** A thread that began meanwhile may have inherited nothing. If it has two, only one is heard. */
static void attach_newcomers(struct hw_deep_copies *self, const struct hw_perf *perf,
			     const struct hw_batch *batch)
{
	size_t before = self->events.count;
	hw_vec_each(seen, &batch->seen) {
		if (seen->kind == HW_SAW_FORK && seen->time < self->attached_at + FORK_NS &&
		    !(has_room_for(self, 1) && attach(self, perf, seen->tid))) {
			settle(self);
			return;
		}
	}
	if (self->events.count > before && ++self->rounds < MOST_ROUNDS) {
		self->attached_at = hw_now_ns();
	} else if (batch->complete_until > self->attached_at + FORK_NS) {
		switch_old_clocks(self, perf, PERF_EVENT_IOC_DISABLE);
		self->samples = self->lost = 0;
		self->state = HW_COPIES_DEEP;
	}
}

static bool cuts_too_many(const struct hw_deep_copies *self, const struct hw_perf *perf)
{
	uint64_t cut = *self->cut_samples - self->cut_before;
	bool could_copy_more = false;
	hw_vec_each(ring, &perf->rings)
		could_copy_more |= ring->has_small_copies;
	return could_copy_more && cut >= FEWEST_CUTS && cut > self->samples / CUT_SHARE;
}

void hw_deep_copies_follow(struct hw_deep_copies *self, const struct hw_perf *perf,
			   const struct hw_batch *batch)
{
	if (!self->cut_samples)
		return;
	if (self->samples > RECENT_SAMPLES * perf->rings.count / 2) {
		self->samples = self->lost = 0;
		self->cut_before = *self->cut_samples;
	}
	hw_vec_each(seen, &batch->seen) {
		self->samples += seen->kind == HW_SAW_SAMPLE;
		self->lost += seen->kind == HW_SAW_LOSS && seen->loss.is_of_samples
				      ? seen->loss.count
				      : 0;
	}
	if (self->state == HW_COPIES_SMALL && cuts_too_many(self, perf)) {
		begin(self, perf);
	} else if (self->state == HW_COPIES_ATTACHING) {
		attach_newcomers(self, perf, batch);
	} else if (self->state == HW_COPIES_DEEP && self->lost >= FEWEST_LOST &&
		   self->lost > self->samples / LOST_SHARE) {
		switch_old_clocks(self, perf, PERF_EVENT_IOC_ENABLE);
		self->state = HW_COPIES_LEAVING;
	} else if (self->state == HW_COPIES_LEAVING) {
		// Again, for a thread that was just starting.
		switch_old_clocks(self, perf, PERF_EVENT_IOC_ENABLE);
		settle(self);
	}
}

void hw_deep_copies_deinit(struct hw_deep_copies *self)
{
	hw_vec_each(fd, &self->events)
		close(*fd);
	hw_vec_deinit(&self->events);
}
