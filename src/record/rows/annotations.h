/** @file Turns one thread's stream of tasks, notes and pauses into rows, millions a second. */
#pragma once
#include "record/rows/modules.h"

/** The library that a label's call site is in. Windows gives many the same bias. */
struct hw_site_library {
	uint64_t bias, start;
};

struct hw_open_task {
	uint32_t depth; ///< As the runtime counts; a gap means that events were lost.
	struct hw_site_library library;
};

/** One thread's. Starts zeroed. */
struct hw_annotator {
	struct hw_slot {
		uint32_t label;
		struct hw_site_library library;
	} * slots;
	HW_VEC(struct hw_open_task) open;
	uint32_t abandoned; ///< Tasks that the runtime still counts as open.
	uint64_t last_time;
};

/** Shared by all threads. Starts zeroed but for the first two. */
struct hw_annotations_sink {
	struct hw_modules *modules;
	uint64_t origin;
	struct hw_interner labels;
	uint64_t step_count;
};

void hw_annotator_take(struct hw_annotator *annotator, struct hw_annotations_sink *sink,
		       uint32_t thread, const struct hw_space *space,
		       const struct hw_seen_annotations *seen);
void hw_annotator_deinit(struct hw_annotator *annotator);

/** Adds a note with nothing but these set, and returns it until the next is added. */
struct hw_note_row *hw_sink_add_note(struct hw_annotations_sink *sink, enum hw_note_kind kind,
				     uint64_t time, uint32_t thread);
