#include "record/linux/timer/timer_source.h"

static void gather(struct hw_source *source, struct hw_round round, struct hw_batch *batch)
{
	const struct hw_timer_source *self = (const struct hw_timer_source *)source;
	hw_channel_reader_drain(self->reader, self->watch, batch);
	hw_poller_round(self->poller, round.is_last, batch);
	hw_watch_follow(self->watch, batch);
	self->watch->refused = self->poller->refused;
	self->watch->missed_an_end |= self->poller->missed_an_end;
}

struct hw_source *hw_timer_source_init(struct hw_timer_source *self)
{
	self->reader->reads_totals = true;
	self->source.gather = gather;
	return &self->source;
}
