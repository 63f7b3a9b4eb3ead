#include "record/common/pause_control.h"

#include "base/clock.h"
#include "base/os/file.h"
#include "base/text/strings.h"
#include "record/control.h"

void hw_pause_control_init(struct hw_pause_control *control, const struct hw_record_schedule *plan,
			   struct hw_channel_reader *reader, int result_fd, uint64_t origin)
{
	*control = (struct hw_pause_control){.plan = *plan,
					     .reader = reader,
					     .origin = origin,
					     .listener = hw_control_listen(reader->name),
					     .result_fd = result_fd,
					     .stopper = -1,
					     .first_resume = plan->starts_paused ? 0 : origin,
					     .is_paused = plan->starts_paused};
	reader->channel->pauses_by_thread = plan->pauses_by_thread;
	if (plan->starts_paused && !plan->pauses_by_thread)
		reader->channel->paused_since = hw_channel_stamp(reader->uses_cpu_clock);
}

void hw_pause_control_deinit(struct hw_pause_control *control, const char *farewell)
{
	if (!control->reader)
		return;
	hw_control_close(control->listener);
	if (control->stopper >= 0)
		hw_control_reply(control->stopper, farewell);
	*control = (struct hw_pause_control){0};
}

static void order(struct hw_batch *batch, enum hw_note_kind kind, uint64_t time, const char *text)
{
	hw_vec_push(&batch->seen,
		    (struct hw_observation){
			    .time = time,
			    .kind = HW_SAW_ORDER,
			    .order = {kind, .text = hw_arena_strdup(&batch->arena, text)}});
}

static void resume(struct hw_pause_control *control, struct hw_batch *batch)
{
	control->reader->channel->paused_since = 0;
	uint64_t now = hw_now_ns();
	order(batch, HW_NOTE_RESUME, now, "");
	control->is_paused = false;
	control->first_resume = control->first_resume ? control->first_resume : now;
}

static void pause_all(struct hw_pause_control *control, struct hw_batch *batch)
{
	order(batch, HW_NOTE_PAUSE, hw_now_ns(), "");
	control->is_paused = true;
	if (!control->plan.pauses_by_thread)
		control->reader->channel->paused_since =
			hw_channel_stamp(control->reader->uses_cpu_clock);
}

void hw_pause_control_stop_by(struct hw_pause_control *control, uint64_t time)
{
	control->stop_at = control->stop_at ? HW_MIN(control->stop_at, time) : time;
}

static void serve(struct hw_pause_control *control, int connection, const char *request,
		  struct hw_batch *batch)
{
	if (hw_equal(request, "stop") && control->stopper < 0) {
		hw_pause_control_stop_by(control, hw_now_ns());
		control->stopper = connection;
		return;
	}
	if (hw_equal(request, "pause"))
		pause_all(control, batch);
	else if (hw_equal(request, "resume"))
		resume(control, batch);
	else if (hw_starts_with(request, "mark "))
		order(batch, HW_NOTE_MARK, hw_now_ns(), request + strlen("mark "));
	bool is_paused = control->plan.pauses_by_thread
				 ? control->is_paused
				 : control->reader->channel->paused_since != 0;
	HW_AUTO_FREE char *reply = hw_format(
		"%s, %.2f s after the start%s", is_paused ? "paused" : "recording",
		hw_seconds(hw_now_ns() - control->origin),
		control->plan.pauses_by_thread ? ", but for threads that chose otherwise" : "");
	hw_control_reply(connection, reply);
}

/** A time in the channel, which the program may have scribbled on; or 0. */
static uint64_t time_in(const struct hw_pause_control *control, uint64_t stamp)
{
	if (!stamp)
		return 0;
	return HW_MIN(HW_MAX(hw_stamp_clock_ns(&control->reader->clock, stamp), control->origin),
		      hw_now_ns());
}

void hw_pause_control_round(struct hw_pause_control *control, bool has_requests,
			    struct hw_batch *batch)
{
	struct hw_record_schedule *plan = &control->plan;
	const struct hw_channel *channel = control->reader->channel;
	char request[HW_CONTROL_MESSAGE_SIZE];
	int connection = has_requests ? hw_control_accept(control->listener, request) : -1;
	if (connection >= 0)
		serve(control, connection, request, batch);
	if (!control->first_resume)
		control->first_resume = time_in(control, channel->first_resume);
	if (plan->resume_after_ns && hw_now_ns() >= control->origin + plan->resume_after_ns) {
		plan->resume_after_ns = 0;
		resume(control, batch);
	}
	if (plan->duration_ns && control->first_resume)
		hw_pause_control_stop_by(control, control->first_resume + plan->duration_ns);
	struct hw_file_status file;
	if (plan->most_bytes && hw_file_status(control->result_fd, &file) &&
	    file.size >= plan->most_bytes) {
		control->is_full = true;
		hw_pause_control_stop_by(control, hw_now_ns());
	}
	if (control->reader->budget.dropped & HW_DROPPED_REST)
		hw_pause_control_stop_by(control, hw_now_ns());
	uint64_t detached = time_in(control, channel->detached);
	if (detached)
		hw_pause_control_stop_by(control, detached);
}

uint64_t hw_pause_control_deadline(const struct hw_pause_control *control)
{
	uint64_t resume_at = control->plan.resume_after_ns
				     ? control->origin + control->plan.resume_after_ns
				     : UINT64_MAX;
	uint64_t due = HW_MIN(resume_at, control->stop_at ? control->stop_at : UINT64_MAX);
	// The timer's samples need room in the same pool, which is small when memory is.
	uint64_t drain_at = control->reader->is_crowded ? hw_now_ns() + HW_MS / 2 : UINT64_MAX;
	return HW_MIN(due, drain_at);
}

void hw_pause_control_drop_stacks(const struct hw_pause_control *control, struct hw_batch *batch)
{
	uint64_t since = time_in(control, control->reader->channel->paused_since);
	hw_vec_each(seen, &batch->seen)
		if (since && hw_is_sample(seen) && seen->time > since + HW_US)
			seen->capture = NULL;
}
