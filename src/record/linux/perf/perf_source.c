#include "record/linux/perf/perf_source.h"

static void gather(struct hw_source *source, struct hw_round round, struct hw_batch *batch)
{
	const struct hw_perf_source *self = (const struct hw_perf_source *)source;
	hw_perf_drain(self->perf, batch);
	if (round.is_last)
		hw_perf_take_last_losses(self->perf, batch);
	hw_observations_sort(batch->seen.at, batch->seen.count);
	hw_watch_follow(self->watch, batch);
	if (round.is_last && round.all_have_ended)
		hw_watch_end_all(self->watch, batch);
	hw_watch_look(self->watch, batch);
	if (round.is_last)
		hw_watch_read_all(self->watch, batch);
	hw_channel_reader_drain(self->reader, self->watch, batch);
}

static void rescue(struct hw_source *source, uint32_t deputy)
{
	hw_perf_rescue(((struct hw_perf_source *)source)->perf, deputy);
}

static void stop(struct hw_source *source)
{
	hw_perf_deinit(((struct hw_perf_source *)source)->perf);
	hw_vec_deinit(&source->alarms);
}

struct hw_source *hw_perf_source_init(struct hw_perf_source *self)
{
	self->source = (struct hw_source){gather, rescue, stop, .sees_switches = true};
	hw_vec_each(ring, &self->perf->rings)
		hw_vec_push(&self->source.alarms, ring->fd);
	return &self->source;
}
