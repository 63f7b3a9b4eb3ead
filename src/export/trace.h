/** @file What the parts of a Perfetto trace share. */
#pragma once
#include "export/tracks.h"
#include "profile/select/selection.h"

struct hw_perfetto_trace {
	const struct hw_selection *selection;
	const struct hw_profile *profile;
	struct hw_tracks tracks;
	uint32_t *process_tracks, *thread_tracks;
};
