#include "export/perfetto.h"

#include "export/perfetto_annotations.h"
#include "export/perfetto_samples.h"
#include "export/perfetto_threads.h"
#include "report/run.h"

/** Perfetto knows threads and processes by their ids, which Linux reuses. */
static uint32_t unique_id(struct hw_map *taken, uint32_t id)
{
	enum { PAST_REAL_IDS = 1 << 22 };
	if (hw_map_get(taken, id) != HW_NONE)
		id = PAST_REAL_IDS + (uint32_t)taken->count;
	hw_map_number(taken, id);
	return id;
}

static void add_owners(struct hw_perfetto_trace *trace)
{
	const struct hw_profile *profile = trace->profile;
	struct hw_map taken = {0};
	HW_AUTO_FREE uint32_t *pids = hw_new_ids(profile->processes.count);
	for (size_t id = 0; id < profile->processes.count; id++) {
		const struct hw_process *process = &profile->processes.at[id];
		pids[id] = unique_id(&taken, process->pid);
		trace->process_tracks[id] = hw_track_add(
			&trace->tracks,
			(struct hw_track){
				hw_process_title(process, &trace->tracks.track_names.arena),
				HW_TRACK_PROCESS, HW_NONE, .id = pids[id]});
	}
	for (uint32_t id = 0; id < profile->threads.count; id++) {
		const struct hw_thread *thread = &profile->threads.at[id];
		const struct hw_process *process = &profile->processes.at[thread->process];
		uint32_t parent = trace->process_tracks[thread->process];
		uint32_t tid = id == process->main_thread && thread->tid == process->pid
				       ? pids[thread->process]
				       : unique_id(&taken, thread->tid);
		trace->thread_tracks[id] = hw_track_add(
			&trace->tracks,
			(struct hw_track){thread->name, HW_TRACK_THREAD, parent, .id = tid});
	}
	hw_map_deinit(&taken);
}

static void describe_run(struct hw_perfetto_trace *trace, const struct hw_export *export)
{
	const struct hw_profile *profile = trace->profile;
	struct hw_tracks *tracks = &trace->tracks;
	uint32_t track = hw_track_named(&trace->tracks, HW_NONE, HW_TRACK_NESTED, "recording");
	const hw_spans *time = &trace->selection->time;
	uint64_t begin = time->count ? time->at->begin : 0;
	hw_bar_add(tracks, track, "run", hw_profile_fact_text(profile, HW_FACT_COMMAND), begin,
		   time->count ? hw_vec_last(time)->end : 0);
	hw_bar_set_text(tracks, "label", hw_profile_fact_text(profile, HW_FACT_LABEL));
	hw_bar_set_text(tracks, "started",
			hw_start_in_utc(hw_profile_number(profile, HW_FACT_STARTED)).text);
	hw_bar_set_text(tracks, "options", hw_export_options(export));
	hw_vec_each(warning, hw_profile_warnings(profile))
		hw_bar_add(tracks, track, "warning", *warning, begin, begin);
}

void hw_write_perfetto(const struct hw_export *export, hw_buffer *to)
{
	const struct hw_profile *profile = export->query->selection->profile;
	HW_AUTO_FREE uint32_t *process_tracks = hw_new_ids(profile->processes.count);
	HW_AUTO_FREE uint32_t *thread_tracks = hw_new_ids(profile->threads.count);
	struct hw_perfetto_trace trace = {.selection = export->query->selection,
					  .profile = profile,
					  .tracks.to = to,
					  .process_tracks = process_tracks,
					  .thread_tracks = thread_tracks};
	add_owners(&trace);
	hw_trace_add_samples(&trace);
	describe_run(&trace, export);
	hw_trace_add_threads(&trace);
	hw_trace_add_annotations(&trace);
	hw_tracks_finish(&trace.tracks);
}
