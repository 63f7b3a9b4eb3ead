#include "record/rows/syncs.h"

#include "base/clock.h"
#include "record/rows/lock_series.h"
#include "result/kinds.h"

/** Too short to have left the CPU. */
#define BRIEF_NS 5000
/** A thread's releases of one lock from one call site are stored as their last, for this long. */
#define RELEASE_RUN_NS 20000

_Static_assert((int)HW_ON_TASK_DONE == HW_SYNC_TASK_DONE && (int)HW_ON_HELD == HW_SYNC_HELD &&
		       (int)HW_ON_NAME == HW_SYNC_NAME && (int)HW_A_EVENT == HW_LOCK_EVENT &&
		       HW_FIRST_KERNEL_OBJECT == HW_FIRST_HANDLE_ADDRESS,
	       "the wire's numbers are stored as they are");

enum { TALLY_COUNT = 16 };
/** Until a recording has had so many, each lock that is made or destroyed gets a row. */
enum { LOCKS_KEPT_APART = 1 << 16 };
/** The locks of a series share one time, so it may last only 30 to 130 µs. */
enum { LONGEST_SERIES_STAMPS = 1 << 17, SHORTEST_SERIES = 4 };

/** What tells one pattern (see hw_repeat_row) from another, as the wire has it. */
struct pattern_key {
	uint64_t address, function;
	uint32_t stack, action_and_object;
};

struct stream {
	struct hw_sync_sink *syncs;
	const struct hw_sync_sender *sender;
	const struct hw_observation *seen;
	struct hw_result *result;
	const struct hw_wire_sync *wait; ///< Begun, and not yet stored; or NULL.
	struct hw_sync_row wait_row;
	struct hw_sync_row tallies[TALLY_COUNT];
	size_t last_release; ///< Plus one.
	uint64_t run_began;
	uint64_t last_address; ///< Most events are about the same object as the one before.
	uint32_t last_object;
	size_t stored_before; ///< Rows that the result had at the start.
	struct last_pattern {
		struct pattern_key key;
		uint32_t id; ///< Plus one.
	} patterns[HW_ON_COUNT];
};

static uint32_t object_at(struct stream *stream, uint64_t address, uint64_t site, uint8_t flags)
{
	const struct hw_sync_sender *sender = stream->sender;
	if (!address)
		return HW_NONE;
	if (address != stream->last_address || flags & HW_IS_SHARED)
		stream->last_object = hw_sync_objects_find(
			&stream->syncs->objects,
			&(struct hw_object_use){sender->memory, sender->space, address, site,
						flags & HW_IS_SHARED});
	stream->last_address = address;
	return stream->last_object;
}

static uint32_t site_alone(const struct stream *stream, uint64_t site)
{
	return hw_site_alone(stream->syncs->stacks, stream->sender, site);
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
	hash = hw_id_key(0, hash ^ value) * 0x9e3779b97f4a7c15U;
	return hash ^ hash >> 29;
}

static const char *payload_of(const struct hw_wire_sync *sync, size_t *size)
{
	size_t before = sizeof(*sync) + sync->head.hold_count * sizeof(*sync->holds);
	*size = sync->head.event.size - before;
	return (const char *)sync + before;
}

/** An event with no copy of its stack borrows that of the last one that was most like it. */
static uint32_t stack_of(struct stream *stream, const struct hw_wire_sync *sync)
{
	const struct hw_wire_sync_head *head = &sync->head;
	// Another library may have been at that address before.
	const struct hw_mapping *code = hw_space_find(stream->sender->space, sync->site);
	uint64_t site =
		mix(mix(mix(stream->sender->memory, code ? code->module : HW_NONE), sync->site),
		    head->action == HW_ON_RELEASE ? sync->other : 0);
	uint64_t path = mix(site, hw_pair(stream->sender->thread, head->depth));
	// Python's threads all come through the same few sites, so none may borrow from another.
	bool is_python = head->flags & HW_IS_UNDER_PYTHON;
	const uint64_t keys[] = {mix(path, head->address), path,
				 is_python ? mix(site, stream->sender->thread) : site};
	size_t first = is_python && !head->depth ? HW_COUNT(keys) - 1 : 0,
	       end = HW_COUNT(keys) - (is_python && head->depth);
	size_t size;
	const void *call = payload_of(sync, &size);
	struct hw_recent_stack *recent = stream->syncs->recent;
	for (size_t i = first; size < sizeof(struct hw_wire_call) && i < end; i++)
		if (recent[keys[i] % HW_RECENT_STACKS].key == keys[i])
			return recent[keys[i] % HW_RECENT_STACKS].stack;
	uint32_t stack = hw_stack_of_wrapper(
		stream->syncs->stacks, stream->sender, stream->seen,
		&(struct hw_wrapped_call){
			sync->site, head->action == HW_ON_RELEASE ? sync->other : 0, call, size});
	for (size_t i = 0;
	     i < HW_COUNT(keys) && (!is_python || size >= sizeof(struct hw_wire_call)); i++)
		recent[keys[i] % HW_RECENT_STACKS] = (struct hw_recent_stack){keys[i], stack};
	return stack;
}

static uint64_t time_of(const struct stream *stream, const struct hw_wire_sync_head *head)
{
	uint64_t time = hw_stamp_clock_ns(&stream->seen->annotations->clock, head->event.time);
	return hw_ns_since(stream->syncs->origin, time);
}

static inline struct hw_sync_row row_for(struct stream *stream,
					 const struct hw_wire_sync_head *head)
{
	return (struct hw_sync_row){.time = time_of(stream, head),
				    .thread = stream->sender->thread,
				    .object = HW_NONE,
				    .stack = HW_NONE,
				    .other = HW_NONE,
				    .owner = HW_NONE,
				    .text = HW_NONE,
				    .function = HW_NONE,
				    .action = head->action,
				    .kind = head->object,
				    .was_taken = head->flags & HW_WAS_TAKEN};
}

/** What a waiter holds matters only if its wait may never end. */
static void store_wait(struct stream *stream, bool with_holds)
{
	const struct hw_wire_sync *wait = hw_move(stream->wait);
	if (!wait)
		return;
	struct hw_sync_row row = stream->wait_row;
	hw_vec_push(&stream->result->syncs, row);
	row.action = HW_SYNC_HOLDS;
	row.other = row.owner = HW_NONE;
	for (size_t i = 0; with_holds && i < wait->head.hold_count; i++) {
		row.object = object_at(stream, wait->holds[i].address, wait->holds[i].site, 0);
		if (row.object == HW_NONE)
			continue;
		row.stack = site_alone(stream, wait->holds[i].site);
		hw_vec_push(&stream->result->syncs, row);
	}
}

static void store_tally(struct stream *stream, struct hw_sync_row *tally)
{
	if (tally->count)
		hw_vec_push(&stream->result->syncs, *tally);
	tally->count = 0;
}

static void store_tallies(struct stream *stream)
{
	for (size_t i = 0; i < TALLY_COUNT; i++)
		store_tally(stream, &stream->tallies[i]);
}

static void add_to_tally(struct stream *stream, const struct hw_sync_row *row,
			 enum hw_sync_action action, uint64_t ns)
{
	struct hw_sync_row *tally =
		&stream->tallies[(row->object * 5 + row->stack * 3 + action) % TALLY_COUNT];
	if (!tally->count || tally->object != row->object || tally->stack != row->stack ||
	    tally->action != action) {
		store_tally(stream, tally);
		*tally = *row;
		tally->action = (uint8_t)action;
	}
	tally->count++;
	tally->ns += ns;
	tally->longest_ns = HW_MAX(tally->longest_ns, ns);
}

static void end_wait(struct stream *stream, const struct hw_wire_sync_head *head)
{
	struct hw_sync_row row = row_for(stream, head);
	bool is_pending = stream->wait && stream->wait->head.address == head->address;
	uint64_t ns = hw_ns_since(stream->wait_row.time, row.time);
	if (is_pending && ns < BRIEF_NS && hw_lock_traits(head->object)->may_be_held) {
		add_to_tally(stream, &stream->wait_row, HW_SYNC_BRIEF_WAITS, ns);
		stream->wait = NULL;
		return;
	}
	row.object = is_pending ? stream->wait_row.object
				: object_at(stream, head->address, 0, head->flags);
	row.time = is_pending ? stream->wait_row.time + ns : row.time;
	store_wait(stream, false);
	hw_vec_push(&stream->result->syncs, row);
}

static void store_release(struct stream *stream, const struct hw_sync_row *row)
{
	// Each post or wake may be for another waiter.
	if (stream->last_release && hw_lock_traits(row->kind)->is_exclusion &&
	    row->time - stream->run_began < RELEASE_RUN_NS) {
		struct hw_sync_row *last = &stream->result->syncs.at[stream->last_release - 1];
		if (last->object == row->object && last->stack == row->stack) {
			last->time = row->time;
			last->count = row->count;
			return;
		}
	}
	hw_vec_push(&stream->result->syncs, *row);
	stream->last_release = stream->result->syncs.count;
	stream->run_began = row->time;
}

static void take_with_site(struct stream *stream, const struct hw_wire_sync *sync)
{
	const struct hw_wire_sync_head *head = &sync->head;
	struct hw_sync_row row = row_for(stream, head);
	row.object = object_at(stream, head->address, sync->site, head->flags);
	size_t size;
	const char *text = payload_of(sync, &size);
	row.stack = head->action == HW_ON_NAME || head->action == HW_ON_HELD
			    ? site_alone(stream, sync->site)
			    : stack_of(stream, sync);
	switch (head->action) {
	case HW_ON_WAIT:
		row.other = object_at(stream, sync->other, sync->site, head->flags);
		row.owner = hw_map_get(stream->sender->threads_by_tid, head->event.count);
		stream->wait = sync;
		stream->wait_row = row;
		break;
	case HW_ON_RELEASE:
		row.count = (head->flags & HW_IS_STILL_READ) != 0;
		store_release(stream, &row);
		break;
	case HW_ON_HELD: {
		const struct hw_stamp_clock *clock = &stream->seen->annotations->clock;
		uint64_t end = head->event.time;
		add_to_tally(stream, &row, HW_SYNC_HELD,
			     hw_stamp_clock_ns(clock, end) -
				     hw_stamp_clock_ns(clock, end - HW_MIN(sync->other, end)));
		break;
	}
	case HW_ON_NAME:
		row.count = (uint32_t)HW_MIN(sync->other, UINT32_MAX);
		row.text = size && *text ? hw_intern_bytes(&stream->result->strings, text,
							   strnlen(text, size))
					 : HW_NONE;
		hw_vec_push(&stream->result->syncs, row);
		break;
	default:
		hw_vec_push(&stream->result->syncs, row);
	}
}

/** The rest of a run has no site, and goes into the run's row if that is still at hand. */
static void take_yields(struct stream *stream, const struct hw_wire_sync *sync)
{
	struct hw_result *result = stream->result;
	struct hw_sync_row row = row_for(stream, &sync->head);
	uint64_t end = hw_stamp_clock_ns(&stream->seen->annotations->clock,
					 sync->head.event.time + sync->other);
	row.ns = hw_ns_since(row.time, hw_ns_since(stream->syncs->origin, end));
	row.count = sync->head.event.count;
	row.stack = sync->site ? stack_of(stream, sync) : HW_NONE;
	if (!sync->site && result->syncs.count > stream->stored_before) {
		struct hw_sync_row *last = hw_vec_last(&result->syncs);
		if (last->action == HW_SYNC_YIELDS && last->time + last->ns == row.time) {
			last->ns += row.ns;
			return;
		}
	}
	hw_vec_push(&result->syncs, row);
}

static uint32_t find_pattern(struct stream *stream, const struct hw_wire_sync_head *head,
			     const struct pattern_key *key)
{
	struct hw_sync_row row = row_for(stream, head);
	row.time = 0;
	row.object = object_at(stream, key->address, 0, 0);
	row.stack = key->stack;
	if (key->function)
		row.function = hw_modules_locate(stream->syncs->stacks->modules,
						 stream->sender->space, key->function, false);
	const uint32_t fields[] = {row.thread, key->action_and_object, row.object, row.stack,
				   row.function};
	uint32_t id = hw_intern_bytes(&stream->syncs->patterns, fields, sizeof(fields));
	if (id == stream->result->patterns.count)
		hw_vec_push(&stream->result->patterns, row);
	return id;
}

/** In registers: a memcmp would stall on the narrow fields that were just stored. */
static bool is_same_pattern(struct pattern_key a, struct pattern_key b)
{
	return !((a.address ^ b.address) | (a.function ^ b.function) | (a.stack ^ b.stack) |
		 (a.action_and_object ^ b.action_and_object));
}

/** For a team's events. `sync` is NULL if the event has no call site. */
static void take_repeat(struct stream *stream, const struct hw_wire_sync_head *head,
			const struct hw_wire_sync *sync)
{
	struct pattern_key key = {head->address,
				  sync && head->action == HW_ON_FORK ? sync->other : 0,
				  sync ? stack_of(stream, sync) : HW_NONE,
				  (uint32_t)head->action << 8 | head->object};
	struct last_pattern *last = &stream->patterns[head->action];
	if (!last->id || !is_same_pattern(last->key, key)) {
		last->key = key;
		last->id = find_pattern(stream, head, &last->key) + 1;
	}
	struct hw_repeat_row *row = hw_vec_add(&stream->result->repeats);
	row->time = time_of(stream, head);
	row->position =
		stream->syncs->row_count + stream->result->syncs.count - stream->stored_before;
	row->pattern = last->id - 1;
}

static void take(struct stream *stream, const struct hw_wire_sync_head *head)
{
	if (head->event.size < sizeof(*head) || head->action >= HW_ON_COUNT ||
	    head->object >= HW_A_COUNT)
		return;
	bool has_site = head->event.size >= sizeof(struct hw_wire_sync) +
						    head->hold_count * sizeof(struct hw_wire_hold);
	const struct hw_wire_sync *sync = has_site ? (const struct hw_wire_sync *)head : NULL;
	bool is_of_team = hw_wire_is_of_team(head->object);
	if (!is_of_team && (head->action == HW_ON_WAITED || head->action == HW_ON_GAVE_UP)) {
		end_wait(stream, head);
		return;
	}
	if (stream->wait)
		store_wait(stream, false);
	if (sync && head->action == HW_ON_YIELDS) {
		take_yields(stream, sync);
		return;
	}
	if (is_of_team) {
		take_repeat(stream, head, sync);
		return;
	}
	if (sync) {
		take_with_site(stream, sync);
		return;
	}
	struct hw_sync_row row = row_for(stream, head);
	row.object = object_at(stream, head->address, 0, head->flags);
	if (head->action == HW_ON_DESTROY)
		store_tallies(stream); // They are the old lock's.
	hw_vec_push(&stream->result->syncs, row);
}

/** A lock that may have a variable's name, or be another process's too, needs a row of its own. */
static bool may_begin_series(const struct stream *stream, const struct hw_wire_sync_head *head)
{
	return head->event.size >= sizeof(*head) &&
	       (head->action == HW_ON_INIT || head->action == HW_ON_DESTROY) &&
	       head->object < HW_A_COUNT && !hw_wire_is_of_team(head->object) &&
	       ++stream->syncs->lifetime_events > LOCKS_KEPT_APART &&
	       !(head->flags & HW_IS_SHARED) && head->address &&
	       head->address < HW_FIRST_KERNEL_OBJECT &&
	       !hw_space_find_data(stream->sender->space, head->address);
}

/** Takes the event, and those that make a series with it. Returns the last of them. */
static const struct hw_wire_sync_head *
take_series(struct stream *stream, const struct hw_wire_sync_head *first, const char *end)
{
	take(stream, first);
	struct hw_lock_series series = {first, 1};
	if (may_begin_series(stream, first))
		series = hw_find_lock_series(first, end, LONGEST_SERIES_STAMPS);
	if (series.count < SHORTEST_SERIES || !series.last->address)
		return first;
	// They are taken to live for as long as any of them did.
	bool makes = first->action == HW_ON_INIT;
	struct hw_sync_row between = *hw_vec_last(&stream->result->syncs);
	between.action = makes ? HW_SYNC_INIT_BETWEEN : HW_SYNC_DESTROY_BETWEEN;
	between.time = makes ? between.time : time_of(stream, series.last);
	between.other = object_at(stream, series.last->address, 0, 0);
	between.count = series.count - 2;
	hw_vec_push(&stream->result->syncs, between);
	take(stream, series.last);
	return series.last;
}

void hw_sync_sink_take(struct hw_sync_sink *syncs, const struct hw_sync_sender *sender,
		       const struct hw_observation *seen)
{
	struct stream stream = {syncs, sender, seen, .result = syncs->stacks->modules->result};
	stream.stored_before = stream.result->syncs.count;
	const char *end = seen->annotations->events + seen->annotations->size;
	for (const char *at = seen->annotations->events; at < end;) {
		const struct hw_wire_event *event = (const void *)at;
		if (event->kind == HW_WIRE_SYNC)
			event = &take_series(&stream, (const void *)event, end)->event;
		else if (event->kind == HW_WIRE_PAUSE || event->kind == HW_WIRE_RESUME)
			store_tallies(&stream);
		at = (const char *)event + event->size;
	}
	store_wait(&stream, true);
	store_tallies(&stream);
	syncs->row_count += stream.result->syncs.count - stream.stored_before;
}

void hw_sync_sink_deinit(struct hw_sync_sink *syncs)
{
	hw_sync_objects_deinit(&syncs->objects);
	hw_interner_deinit(&syncs->patterns);
}
