/**
 * @file Perfetto's tracks and what is on them. Bars may come in any order and overlap in any way:
 * Perfetto can only nest them, so those that do not nest move to further tracks of the same name.
 * A track with nothing on or under it is left out.
 */
#pragma once
#include "analysis/table/table.h"
#include "base/buffer.h"
#include "base/interner.h"

enum hw_track_kind {
	HW_TRACK_NESTED, ///< A bar may lie under one that holds it.
	HW_TRACK_FLAT,	 ///< Bars have nothing to do with each other.
	HW_TRACK_COUNTER,
	HW_TRACK_PROCESS,
	HW_TRACK_THREAD, ///< Nested. Its parent is a process.
};

struct hw_track {
	const char *name; ///< Borrowed.
	enum hw_track_kind kind;
	uint32_t parent; ///< Or HW_NONE.
	uint32_t id;	 ///< A process's or a thread's.
	bool is_described;
};

struct hw_bar {
	uint64_t begin, end;
	size_t details; ///< Where its fields begin. They end where the next bar's begin.
	uint32_t track;
};

struct hw_arrow {
	uint32_t from, to; ///< Bars.
	bool to_end;
};

enum hw_name_table { HW_CATEGORIES, HW_BAR_NAMES, HW_KEYS, HW_VALUES, HW_NAME_TABLE_COUNT };

/** Starts zeroed but for `to`. */
struct hw_tracks {
	hw_buffer *to;
	HW_VEC(struct hw_track) all;
	HW_VEC(struct hw_bar) bars;
	hw_buffer details;
	HW_VEC(struct hw_arrow) arrows;
	struct hw_interner names[HW_NAME_TABLE_COUNT], track_names;
	struct hw_map by_parent_and_name;
};

uint32_t hw_track_add(struct hw_tracks *tracks, struct hw_track track);
/** The one track of that name under `parent`, which may be HW_NONE. It copies the name. */
uint32_t hw_track_named(struct hw_tracks *tracks, uint32_t parent, enum hw_track_kind kind,
			const char *name);
/** Makes it part of the trace even if it stays empty. */
void hw_track_show(struct hw_tracks *tracks, uint32_t track);
void hw_track_set_value(struct hw_tracks *tracks, uint32_t counter, uint64_t time, double value);

/** One of no length is an instant. Returns its number. */
uint32_t hw_bar_add(struct hw_tracks *tracks, uint32_t track, const char *category,
		    const char *name, uint64_t begin, uint64_t end);
/** These three give the newest bar an argument. Text that is NULL or empty gives none. */
void hw_bar_set_text(struct hw_tracks *tracks, const char *key, const char *text);
void hw_bar_set_number(struct hw_tracks *tracks, const char *key, uint64_t number);
void hw_bar_set_metadata(struct hw_tracks *tracks, const hw_metadata *metadata);
/** A flow from one bar's begin. Perfetto has none that goes back in time, so that is left out. */
void hw_arrow_add(struct hw_tracks *tracks, struct hw_arrow arrow);

/** Writes the bars, and frees everything. */
void hw_tracks_finish(struct hw_tracks *tracks);
