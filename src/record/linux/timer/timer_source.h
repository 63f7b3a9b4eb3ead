/** @file The source where there are no perf events: the runtime's timer, and the /proc poller. */
#pragma once
#include "record/linux/channel_reader.h"
#include "record/linux/timer/proc_poller.h"
#include "record/observe/source.h"

struct hw_timer_source {
	struct hw_source source;
	struct hw_poller *poller;
	struct hw_channel_reader *reader;
	struct hw_watch *watch;
};

/** Takes one that is zeroed but for what it borrows. */
struct hw_source *hw_timer_source_init(struct hw_timer_source *self);
