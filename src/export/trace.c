#include "export/trace.h"

uint32_t hw_trace_track(struct hw_perfetto_trace *trace, uint32_t parent, enum hw_track_kind kind,
			const char *name)
{
	uint32_t text = hw_intern(&trace->track_names, name);
	uint32_t *track = hw_map_at(&trace->named_tracks,
				    hw_pair(parent, text << 1 | (kind == HW_TRACK_COUNTER)));
	if (*track == HW_NONE)
		*track = hw_track_add(&trace->tracks,
				      (struct hw_track){hw_interned(&trace->track_names, text),
							kind, .parent = parent});
	return *track;
}
