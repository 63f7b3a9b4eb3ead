/** @file What the parts of a Perfetto trace share. */
#pragma once
#include "export/tracks.h"
#include "profile/select/selection.h"

struct hw_perfetto_trace {
	const struct hw_selection *selection;
	const struct hw_profile *profile;
	struct hw_tracks tracks;
	uint32_t *process_tracks, *thread_tracks;
	struct hw_map named_tracks; ///< By parent and name.
	struct hw_interner track_names;
};

/** The one track of that name under `parent`, which may be HW_NONE. It copies the name. */
uint32_t hw_trace_track(struct hw_perfetto_trace *trace, uint32_t parent, enum hw_track_kind kind,
			const char *name);
