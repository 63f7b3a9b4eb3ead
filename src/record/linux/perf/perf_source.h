/** @file Perf events as a source, with the runtime's events and looks at the threads that block. */
#pragma once
#include "record/linux/channel_reader.h"
#include "record/linux/perf/perf.h"
#include "record/observe/source.h"

struct hw_perf_source {
	struct hw_source source;
	struct hw_perf *perf;
	struct hw_channel_reader *reader;
	struct hw_watch *watch;
};

/** Takes one that is zeroed but for what it borrows. Stopping it closes `perf`, which is open. */
struct hw_source *hw_perf_source_init(struct hw_perf_source *self);
