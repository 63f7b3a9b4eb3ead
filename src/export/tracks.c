#include "export/tracks.h"

#include "base/sort.h"
#include "export/packets.h"

#include <errno.h>

enum { TRACK_UUID = 1, TRACK_NAME = 2, TRACK_PROCESS = 3, TRACK_THREAD = 4 };
enum { TRACK_PARENT = 5, TRACK_COUNTER = 8 };
enum { OWNER_PID = 1, THREAD_TID = 2, THREAD_NAME = 5, PROCESS_NAME = 6 };
enum {
	EVENT_CATEGORY = 3,
	EVENT_ARGUMENT = 4,
	EVENT_TYPE = 9,
	EVENT_NAME = 10,
	EVENT_TRACK = 11,
	EVENT_VALUE = 44,
	EVENT_STARTS_FLOW = 47,
	EVENT_ENDS_FLOW = 48,
};
enum event_type { BEGIN = 1, END = 2, INSTANT = 3, VALUE = 4 };
enum {
	ARGUMENT_KEY = 1,
	ARGUMENT_INTEGER = 4,
	ARGUMENT_DOUBLE = 5,
	ARGUMENT_MEMBER = 11,
	ARGUMENT_TEXT = 17,
};

/** Perfetto drops what lies deeper than 255. */
enum { DEEPEST = 250 };

static uint64_t uuid_of(uint32_t track)
{
	return (uint64_t)track + 1;
}

uint32_t hw_track_add(struct hw_tracks *tracks, struct hw_track track)
{
	hw_vec_push(&tracks->all, track);
	return (uint32_t)tracks->all.count - 1;
}

uint32_t hw_track_named(struct hw_tracks *tracks, uint32_t parent, enum hw_track_kind kind,
			const char *name)
{
	uint32_t text = hw_intern(&tracks->track_names, name);
	uint32_t *track = hw_map_at(&tracks->by_parent_and_name,
				    hw_pair(parent, text << 1 | (kind == HW_TRACK_COUNTER)));
	name = hw_interned(&tracks->track_names, text);
	if (*track == HW_NONE)
		*track = hw_track_add(tracks, (struct hw_track){name, kind, .parent = parent});
	return *track;
}

static void describe_owner(struct hw_tracks *tracks, const struct hw_track *track)
{
	bool is_thread = track->kind == HW_TRACK_THREAD;
	size_t owner = hw_proto_open(tracks->to, is_thread ? TRACK_THREAD : TRACK_PROCESS);
	hw_proto_number(tracks->to, OWNER_PID,
			is_thread ? tracks->all.at[track->parent].id : track->id);
	if (is_thread)
		hw_proto_number(tracks->to, THREAD_TID, track->id);
	hw_proto_name(tracks->to, is_thread ? THREAD_NAME : PROCESS_NAME, track->name);
	hw_proto_close(tracks->to, owner);
}

static void describe(struct hw_tracks *tracks, uint32_t id)
{
	struct hw_track *track = &tracks->all.at[id];
	track->is_described = true;
	hw_buffer *to = tracks->to;
	struct hw_packet packet = hw_packet_open(to, HW_PACKET_TRACK);
	hw_proto_number(to, TRACK_UUID, uuid_of(id));
	if (track->parent != HW_NONE)
		hw_proto_number(to, TRACK_PARENT, uuid_of(track->parent));
	if (track->kind == HW_TRACK_PROCESS || track->kind == HW_TRACK_THREAD)
		describe_owner(tracks, track);
	else
		hw_proto_name(to, TRACK_NAME, track->name);
	if (track->kind == HW_TRACK_COUNTER)
		hw_proto_close(to, hw_proto_open(to, TRACK_COUNTER));
	hw_packet_close(to, packet);
}

void hw_track_show(struct hw_tracks *tracks, uint32_t track)
{
	const struct hw_track *all = tracks->all.at;
	while (!all[track].is_described) {
		uint32_t outermost = track;
		while (all[outermost].parent != HW_NONE && !all[all[outermost].parent].is_described)
			outermost = all[outermost].parent;
		describe(tracks, outermost);
	}
}

static struct hw_packet open_event(struct hw_tracks *tracks, uint32_t track, enum event_type type,
				   uint64_t time)
{
	hw_track_show(tracks, track);
	struct hw_packet packet = hw_packet_open_at(tracks->to, HW_PACKET_EVENT, time);
	hw_proto_number(tracks->to, EVENT_TYPE, type);
	hw_proto_number(tracks->to, EVENT_TRACK, uuid_of(track));
	return packet;
}

void hw_track_set_value(struct hw_tracks *tracks, uint32_t counter, uint64_t time, double value)
{
	struct hw_packet packet = open_event(tracks, counter, VALUE, time);
	hw_proto_double(tracks->to, EVENT_VALUE, value);
	hw_packet_close(tracks->to, packet);
}

static void add_name(struct hw_tracks *tracks, unsigned field, enum hw_name_table table,
		     const char *name)
{
	static const unsigned interned_as[HW_NAME_TABLE_COUNT] = {
		[HW_CATEGORIES] = 1, [HW_BAR_NAMES] = 2, [HW_KEYS] = 3, [HW_VALUES] = 29};
	size_t known = tracks->names[table].items.count;
	uint32_t id = hw_intern(&tracks->names[table], name) + 1;
	if (id > known)
		hw_packet_intern(tracks->to, interned_as[table], id, name);
	hw_proto_number(&tracks->details, field, id);
}

uint32_t hw_bar_add(struct hw_tracks *tracks, uint32_t track, const char *category,
		    const char *name, uint64_t begin, uint64_t end)
{
	hw_vec_push(&tracks->bars,
		    (struct hw_bar){begin, HW_MAX(begin, end), tracks->details.count, track});
	add_name(tracks, EVENT_CATEGORY, HW_CATEGORIES, category);
	add_name(tracks, EVENT_NAME, HW_BAR_NAMES, name);
	return (uint32_t)tracks->bars.count - 1;
}

static size_t open_argument(struct hw_tracks *tracks, unsigned field, const char *key)
{
	size_t argument = hw_proto_open(&tracks->details, field);
	add_name(tracks, ARGUMENT_KEY, HW_KEYS, key);
	return argument;
}

void hw_bar_set_text(struct hw_tracks *tracks, const char *key, const char *text)
{
	if (!text || !*text)
		return;
	size_t argument = open_argument(tracks, EVENT_ARGUMENT, key);
	add_name(tracks, ARGUMENT_TEXT, HW_VALUES, text);
	hw_proto_close(&tracks->details, argument);
}

void hw_bar_set_number(struct hw_tracks *tracks, const char *key, uint64_t number)
{
	size_t argument = open_argument(tracks, EVENT_ARGUMENT, key);
	hw_proto_number(&tracks->details, ARGUMENT_INTEGER, number);
	hw_proto_close(&tracks->details, argument);
}

/** Fails for a list, and for a whole number that would lose digits. */
static bool add_number(hw_buffer *to, const char *text)
{
	char *rest;
	errno = 0;
	long long whole = strtoll(text, &rest, 10);
	if (!*rest) {
		if (errno)
			return false;
		hw_proto_number(to, ARGUMENT_INTEGER, (uint64_t)whole);
		return true;
	}
	double number = strtod(text, &rest);
	if (!*rest)
		hw_proto_double(to, ARGUMENT_DOUBLE, number);
	return !*rest;
}

void hw_bar_set_metadata(struct hw_tracks *tracks, const hw_metadata *metadata)
{
	if (!metadata->count)
		return;
	size_t argument = open_argument(tracks, EVENT_ARGUMENT, "metadata");
	hw_vec_each(entry, metadata) {
		size_t member = open_argument(tracks, ARGUMENT_MEMBER, entry->key);
		if (!entry->is_numeric || !add_number(&tracks->details, entry->value))
			add_name(tracks, ARGUMENT_TEXT, HW_VALUES, entry->value);
		hw_proto_close(&tracks->details, member);
	}
	hw_proto_close(&tracks->details, argument);
}

void hw_arrow_add(struct hw_tracks *tracks, struct hw_arrow arrow)
{
	const struct hw_bar *target = &tracks->bars.at[arrow.to];
	arrow.to_end &= target->begin < target->end;
	if (tracks->bars.at[arrow.from].begin < (arrow.to_end ? target->end : target->begin))
		hw_vec_push(&tracks->arrows, arrow);
}

struct painter {
	struct hw_tracks *tracks;
	/** Lists of the arrows' tips. A tail is twice its arrow's number, and a head one more. */
	uint32_t *first_tip; ///< By bar.
	uint32_t *next_tip;
};

static void paint_edge(const struct painter *painter, uint32_t id, uint32_t track,
		       enum event_type type)
{
	struct hw_tracks *tracks = painter->tracks;
	const struct hw_bar *bar = &tracks->bars.at[id];
	struct hw_packet packet =
		open_event(tracks, track, type, type == END ? bar->end : bar->begin);
	size_t until = id + 1 < tracks->bars.count ? bar[1].details : tracks->details.count;
	if (type != END)
		hw_buffer_add(tracks->to, tracks->details.at + bar->details, until - bar->details);
	for (uint32_t tip = painter->first_tip[id]; tip != HW_NONE; tip = painter->next_tip[tip]) {
		bool is_head = tip % 2;
		if ((is_head && tracks->arrows.at[tip / 2].to_end) == (type == END))
			hw_proto_fixed64(tracks->to, is_head ? EVENT_ENDS_FLOW : EVENT_STARTS_FLOW,
					 tip / 2 + 1);
	}
	hw_packet_close(tracks->to, packet);
}

/** Returns whether it needs an end. */
static bool paint_begin(const struct painter *painter, uint32_t id, uint32_t track)
{
	const struct hw_bar *bar = &painter->tracks->bars.at[id];
	paint_edge(painter, id, track, bar->begin < bar->end ? BEGIN : INSTANT);
	return bar->begin < bar->end;
}

/** Puts bars, which are in order, on as few new tracks as they fit on side by side. */
static void paint_aside(const struct painter *painter, uint32_t crowded, const hw_ids *bars)
{
	struct hw_tracks *tracks = painter->tracks;
	struct hw_track like = tracks->all.at[crowded];
	like = (struct hw_track){like.name, HW_TRACK_FLAT,
				 .parent = like.kind == HW_TRACK_THREAD ? crowded : like.parent};
	HW_AUTO_FREE hw_keyed_ids by_end = {0};
	for (uint32_t i = 0; i < bars->count; i++)
		hw_vec_push(&by_end, (struct hw_keyed_id){tracks->bars.at[bars->at[i]].end, i});
	hw_sort_by_key(&by_end);
	HW_AUTO_FREE uint32_t *track_of = hw_new_ids(bars->count);
	HW_AUTO_FREE hw_ids vacant = {0};
	for (size_t i = 0, ended = 0; i < bars->count; i++) {
		uint64_t begin = tracks->bars.at[bars->at[i]].begin;
		for (; by_end.at[ended].key <= begin && by_end.at[ended].id < i; ended++)
			hw_vec_push(&vacant, track_of[by_end.at[ended].id]);
		track_of[i] = vacant.count ? vacant.at[--vacant.count] : hw_track_add(tracks, like);
		if (paint_begin(painter, bars->at[i], track_of[i]))
			paint_edge(painter, bars->at[i], track_of[i], END);
	}
}

static void paint_track(const struct painter *painter, uint32_t track, hw_keyed_ids *order)
{
	const struct hw_bar *bars = painter->tracks->bars.at;
	hw_sort_by_key(order); // The longest first, of those that begin together.
	hw_vec_each(item, order)
		item->key = bars[item->id].begin;
	hw_sort_by_key(order);
	size_t deepest = painter->tracks->all.at[track].kind == HW_TRACK_FLAT ? 1 : DEEPEST;
	uint32_t open[DEEPEST];
	size_t depth = 0;
	HW_AUTO_FREE hw_ids misfits = {0};
	hw_vec_each(item, order) {
		while (depth && bars[open[depth - 1]].end <= item->key)
			paint_edge(painter, open[--depth], track, END);
		if (depth == deepest || (depth && bars[open[depth - 1]].end < bars[item->id].end))
			hw_vec_push(&misfits, item->id);
		else if (paint_begin(painter, item->id, track))
			open[depth++] = item->id;
	}
	while (depth)
		paint_edge(painter, open[--depth], track, END);
	paint_aside(painter, track, &misfits);
}

static void paint(struct hw_tracks *tracks)
{
	HW_AUTO_FREE uint32_t *first_tip = hw_new_ids(tracks->bars.count);
	HW_AUTO_FREE uint32_t *next_tip = hw_new_ids(2 * tracks->arrows.count);
	for (uint32_t tip = 0; tip < 2 * tracks->arrows.count; tip++) {
		const struct hw_arrow *arrow = &tracks->arrows.at[tip / 2];
		uint32_t *first = &first_tip[tip % 2 ? arrow->to : arrow->from];
		next_tip[tip] = *first;
		*first = tip;
	}
	size_t count = tracks->all.count;
	HW_AUTO_FREE hw_keyed_ids *by_track = hw_new_array(hw_keyed_ids, count);
	for (uint32_t id = 0; id < tracks->bars.count; id++)
		hw_vec_push(&by_track[tracks->bars.at[id].track],
			    (struct hw_keyed_id){~tracks->bars.at[id].end, id});
	for (uint32_t track = 0; track < count; track++) {
		paint_track(&(struct painter){tracks, first_tip, next_tip}, track,
			    &by_track[track]);
		hw_vec_deinit(&by_track[track]);
	}
}

void hw_tracks_finish(struct hw_tracks *tracks)
{
	paint(tracks);
	hw_vec_deinit(&tracks->all);
	hw_vec_deinit(&tracks->bars);
	hw_vec_deinit(&tracks->details);
	hw_vec_deinit(&tracks->arrows);
	hw_map_deinit(&tracks->by_parent_and_name);
	hw_interner_deinit(&tracks->track_names);
	for (size_t i = 0; i < HW_COUNT(tracks->names); i++)
		hw_interner_deinit(&tracks->names[i]);
}
