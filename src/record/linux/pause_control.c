#include "record/linux/pause_control.h"

#include "base/clock.h"
#include "base/text/strings.h"
#include "record/linux/control_socket.h"

#include <sys/stat.h>

void hw_steering_init(struct hw_steering *steering, const struct hw_steering_plan *plan,
		      struct hw_inbox *inbox, int result_fd, uint64_t origin)
{
	*steering = (struct hw_steering){.plan = *plan,
					 .inbox = inbox,
					 .origin = origin,
					 .listener = hw_control_listen(inbox->channel->key),
					 .result_fd = result_fd,
					 .stopper = -1,
					 .first_resume = plan->starts_paused ? 0 : origin,
					 .is_paused = plan->starts_paused};
	inbox->channel->pauses_by_thread = plan->pauses_by_thread;
	if (plan->starts_paused && !plan->pauses_by_thread)
		inbox->channel->paused_since = hw_channel_stamp(inbox->uses_cpu_clock);
}

void hw_steering_deinit(struct hw_steering *steering, const char *farewell)
{
	if (!steering->inbox)
		return;
	hw_closep(&steering->listener);
	if (steering->stopper >= 0)
		hw_control_reply(steering->stopper, farewell);
	*steering = (struct hw_steering){0};
}

static void order(struct hw_batch *batch, enum hw_note_kind kind, uint64_t time, const char *text)
{
	hw_vec_push(&batch->seen,
		    (struct hw_observation){.time = time,
					    .kind = HW_SAW_ORDER,
					    .order = {kind, hw_arena_strdup(&batch->arena, text)}});
}

static void resume(struct hw_steering *steering, struct hw_batch *batch)
{
	steering->inbox->channel->paused_since = 0;
	uint64_t now = hw_now_ns();
	order(batch, HW_NOTE_RESUME, now, "");
	steering->is_paused = false;
	steering->first_resume = steering->first_resume ? steering->first_resume : now;
}

static void pause_all(struct hw_steering *steering, struct hw_batch *batch)
{
	order(batch, HW_NOTE_PAUSE, hw_now_ns(), "");
	steering->is_paused = true;
	if (!steering->plan.pauses_by_thread)
		steering->inbox->channel->paused_since =
			hw_channel_stamp(steering->inbox->uses_cpu_clock);
}

void hw_steering_stop_by(struct hw_steering *steering, uint64_t time)
{
	steering->stop_at = steering->stop_at ? HW_MIN(steering->stop_at, time) : time;
}

static void serve(struct hw_steering *steering, int connection, const char *request,
		  struct hw_batch *batch)
{
	if (hw_equal(request, "stop") && steering->stopper < 0) {
		hw_steering_stop_by(steering, hw_now_ns());
		steering->stopper = connection;
		return;
	}
	if (hw_equal(request, "pause"))
		pause_all(steering, batch);
	else if (hw_equal(request, "resume"))
		resume(steering, batch);
	else if (hw_starts_with(request, "mark "))
		order(batch, HW_NOTE_MARK, hw_now_ns(), request + strlen("mark "));
	bool is_paused = steering->plan.pauses_by_thread
				 ? steering->is_paused
				 : steering->inbox->channel->paused_since != 0;
	HW_AUTO_FREE char *reply = hw_format(
		"%s, %.2f s after the start%s", is_paused ? "paused" : "recording",
		hw_seconds(hw_now_ns() - steering->origin),
		steering->plan.pauses_by_thread ? ", but for threads that chose otherwise" : "");
	hw_control_reply(connection, reply);
}

/** A time in the channel, which the program may have scribbled on; or 0. */
static uint64_t time_in(const struct hw_steering *steering, uint64_t ticks)
{
	if (!ticks)
		return 0;
	return HW_MIN(HW_MAX(hw_stamp_clock_ns(&steering->inbox->clock, ticks), steering->origin),
		      hw_now_ns());
}

void hw_steering_tick(struct hw_steering *steering, bool has_requests, struct hw_batch *batch)
{
	struct hw_steering_plan *plan = &steering->plan;
	const struct hw_channel *channel = steering->inbox->channel;
	char request[HW_CONTROL_MESSAGE_SIZE];
	int connection = has_requests ? hw_control_accept(steering->listener, request) : -1;
	if (connection >= 0)
		serve(steering, connection, request, batch);
	if (!steering->first_resume)
		steering->first_resume = time_in(steering, channel->first_resume);
	if (plan->resume_after_ns && hw_now_ns() >= steering->origin + plan->resume_after_ns) {
		plan->resume_after_ns = 0;
		resume(steering, batch);
	}
	if (plan->duration_ns && steering->first_resume)
		hw_steering_stop_by(steering, steering->first_resume + plan->duration_ns);
	struct stat file;
	if (plan->most_bytes && fstat(steering->result_fd, &file) == 0 &&
	    (uint64_t)file.st_size >= plan->most_bytes) {
		steering->is_full = true;
		hw_steering_stop_by(steering, hw_now_ns());
	}
	if (steering->inbox->ration.dropped & HW_DROPPED_REST)
		hw_steering_stop_by(steering, hw_now_ns());
	uint64_t detached = time_in(steering, channel->detached);
	if (detached)
		hw_steering_stop_by(steering, detached);
}

uint64_t hw_steering_deadline(const struct hw_steering *steering)
{
	uint64_t resume_at = steering->plan.resume_after_ns
				     ? steering->origin + steering->plan.resume_after_ns
				     : UINT64_MAX;
	uint64_t due = HW_MIN(resume_at, steering->stop_at ? steering->stop_at : UINT64_MAX);
	// The timer's samples need room in the same pool, which is small when memory is.
	uint64_t drain_at = steering->inbox->is_crowded ? hw_now_ns() + HW_MS / 2 : UINT64_MAX;
	return HW_MIN(due, drain_at);
}

void hw_steering_mark_paused(const struct hw_steering *steering, struct hw_batch *batch)
{
	uint64_t since = time_in(steering, steering->inbox->channel->paused_since);
	hw_vec_each(seen, &batch->seen)
		if (since && hw_is_sample(seen) && seen->time > since + HW_US)
			seen->capture = NULL;
}
