#include "record/rows/calls.h"

#include "base/clock.h"
#include "wire/uses.h"

/** A row stands for transfers over this long at most, which bounds the error of a wake-up's time.
 */
#define LONGEST_RUN_NS (50 * HW_US)

_Static_assert((int)HW_DID_CAPACITY == HW_TRANSFER_CAPACITY && (int)HW_USED_REAP == HW_USE_REAP &&
		       (int)HW_GOT_LOCK == HW_OUTCOME_LOCK && (int)HW_FOR_CHILD == HW_WAIT_CHILD &&
		       (int)HW_FOR_SIGNAL == HW_WAIT_SIGNAL,
	       "the wire's numbers are stored as they are");

struct stream {
	struct hw_call_sink *calls;
	const struct hw_sync_sender *sender;
	const struct hw_recent_blocks *blocks;
	const struct hw_observation *seen;
	struct hw_result *result;
	size_t runs[HW_DID_CLOSE]; ///< For writes and reads: the row that may go on, plus 1.
	size_t next_block;
};

void hw_note_block(struct hw_recent_blocks *blocks, uint64_t time)
{
	enum { KEPT = 1024 };
	if (blocks->times.count == 2 * (size_t)KEPT) {
		memcpy(blocks->times.at, blocks->times.at + KEPT, KEPT * sizeof(time));
		blocks->times.count = KEPT;
		blocks->known_since = blocks->times.at[0];
	}
	hw_vec_push(&blocks->times, time);
}

static bool may_have_blocked(struct stream *stream, uint64_t began, uint64_t ended)
{
	const struct hw_recent_blocks *blocks = stream->blocks;
	if (!blocks || began < blocks->known_since)
		return true;
	size_t *next = &stream->next_block;
	*next = *next && blocks->times.at[*next - 1] < began ? *next : 0;
	while (*next < blocks->times.count && blocks->times.at[*next] < began)
		++*next;
	return *next < blocks->times.count && blocks->times.at[*next] <= ended;
}

static uint64_t ns_of(const struct stream *stream, uint64_t stamp)
{
	return hw_stamp_clock_ns(&stream->seen->annotations->clock, stamp);
}

static uint32_t endpoint_of(const struct stream *stream, uint64_t endpoint)
{
	if (!endpoint)
		return 0;
	uint32_t pair = hw_map_number(&stream->calls->conduits, endpoint >> 1) + 1;
	return pair << 1 | (uint32_t)(endpoint & HW_OTHER_END);
}

static struct hw_transfer_row transfer_between(const struct stream *stream, uint64_t began,
					       uint64_t ended, enum hw_transfer_action action)
{
	uint64_t time = hw_ns_since(stream->calls->origin, ns_of(stream, HW_MIN(began, ended)));
	return (struct hw_transfer_row){
		.time = time,
		.ns = hw_ns_since(stream->calls->origin + time, ns_of(stream, ended)),
		.thread = stream->sender->thread,
		.stack = HW_NONE,
		.action = (uint8_t)action};
}

static void take_transfer(struct stream *stream, const struct hw_wire_transfer *transfer)
{
	const struct hw_wire_event *event = &transfer->event;
	if (event->size < sizeof(*transfer) || event->slot >= HW_DID_COUNT ||
	    event->slot == HW_DID_SIGNAL)
		return;
	struct hw_transfer_row row =
		transfer_between(stream, transfer->began, event->time, event->slot);
	row.endpoint = endpoint_of(stream, transfer->endpoint);
	row.other = event->size > sizeof(*transfer) ? endpoint_of(stream, *transfer->other) : 0;
	*(row.action == HW_TRANSFER_ACCEPT ? &row.pid : &row.bytes) = event->count;
	size_t *run = row.action < HW_COUNT(stream->runs) ? &stream->runs[row.action] : NULL;
	struct hw_transfer_row *last = run && *run ? &stream->result->transfers.at[*run - 1] : NULL;
	if (last && last->endpoint == row.endpoint &&
	    row.time + row.ns - last->time < LONGEST_RUN_NS) {
		last->ns = row.time + row.ns - last->time;
		last->bytes += row.bytes;
		return;
	}
	hw_vec_push(&stream->result->transfers, row);
	if (run)
		*run = stream->result->transfers.count;
}

static void take_use(const struct stream *stream, const struct hw_wire_use *use)
{
	if (use->event.size < sizeof(*use) || use->event.slot >= HW_USED_COUNT)
		return;
	struct hw_transfer_row span = transfer_between(stream, use->began, use->event.time, 0);
	hw_vec_push(&stream->result->uses,
		    (struct hw_use_row){span.time, span.ns, use->address, span.thread,
					use->event.count, use->site, use->event.slot,
					use->is_shared != 0});
}

/** Tells the runtime how to know the stack that has just been unwound. */
static void make_known(struct hw_call_sink *calls, uint32_t tag, uint64_t sp, uint32_t stack)
{
	struct hw_known_stack *entry = NULL;
	for (uint32_t way = 0; way < HW_KNOWN_STACK_WAYS; way++) {
		struct hw_known_stack *there = hw_known_stack_at(calls->known_stacks, tag, way);
		if (there->tag == tag && there->stack == stack)
			return;
		entry = entry || there->tag ? entry : there;
	}
	if (!entry)
		entry = hw_known_stack_at(calls->known_stacks, tag,
					  calls->next_way++ % HW_KNOWN_STACK_WAYS);
	uint64_t check = stack;
	size_t count = 0;
	hw_vec_each(frame, &calls->stacks->walk.frames) {
		uint64_t slot = (frame->slot - sp) / sizeof(uint64_t) + 1;
		if (!frame->slot || slot > UINT16_MAX || count == HW_KNOWN_FRAMES)
			continue;
		entry->slots[count++] = (uint16_t)slot;
		check = hw_known_stack_mix(check, frame->runtime_addr);
	}
	if (count < HW_KNOWN_FRAMES)
		entry->slots[count] = 0;
	entry->stack = stack;
	entry->check = check;
	entry->tag = count ? tag : 0;
}

/** A thread that has sent too many copies, and whose stack is not yet known, has its place's last.
 */
static uint32_t stack_of(struct stream *stream, const struct hw_wire_wait *wait)
{
	struct hw_call_sink *calls = stream->calls;
	if (wait->stack && wait->stack <= stream->result->stacks.count)
		return wait->stack - 1;
	struct hw_wrapped_call call = {wait->site, 0, (const void *)(wait + 1),
				       wait->event.size - sizeof(*wait)};
	bool has_copy = call.size >= sizeof(*call.copy);
	uint32_t stack = has_copy ? HW_NONE : hw_map_get(&calls->last_stacks, wait->tag);
	if (stack != HW_NONE)
		return stack;
	stack = hw_stack_of_wrapper(calls->stacks, stream->sender, stream->seen, &call);
	*hw_map_at(&calls->last_stacks, wait->tag) = stack;
	if (has_copy && calls->known_stacks)
		make_known(calls, wait->tag, call.copy->regs.sp, stack);
	return stack;
}

static void take_wait(struct stream *stream, const struct hw_wire_wait *wait)
{
	if (wait->event.size < sizeof(*wait))
		return;
	struct hw_transfer_row span =
		transfer_between(stream, wait->began, wait->event.time, HW_TRANSFER_SIGNAL);
	span.stack = stack_of(stream, wait);
	span.pid = wait->event.count;
	uint64_t began = stream->calls->origin + span.time;
	if (wait->event.kind == HW_WIRE_SIGNAL)
		hw_vec_push(&stream->result->transfers, span);
	if (wait->event.kind == HW_WIRE_SIGNAL || !span.ns ||
	    !may_have_blocked(stream, began, began + span.ns))
		return;
	memset(stream->runs, 0, sizeof(stream->runs)); // A reply may come between two writes.
	uint32_t endpoint = endpoint_of(stream, wait->endpoint);
	hw_vec_push(&stream->result->catches,
		    (struct hw_catch_row){
			    .time = span.time,
			    .thread = span.thread,
			    .stack = span.stack,
			    .call = hw_intern_bytes(&stream->result->strings, wait->call,
						    strnlen(wait->call, sizeof(wait->call))),
			    .path = wait->kind == HW_FOR_POLL
					    ? HW_NONE
					    : hw_map_get(&stream->calls->paths, endpoint >> 1),
			    .object = HW_NONE,
			    .kind = wait->kind,
			    .outcome = wait->outcome,
			    .endpoint = endpoint,
			    .pid = span.pid,
			    .ns = span.ns});
}

static void take_path(struct stream *stream, const struct hw_wire_note *note)
{
	if (note->event.size <= sizeof(*note) || !note->a)
		return;
	size_t size = HW_MIN(note->event.count, note->event.size - sizeof(*note));
	uint32_t path =
		hw_intern_bytes(&stream->result->strings, note->bytes, strnlen(note->bytes, size));
	*hw_map_at(&stream->calls->paths, endpoint_of(stream, note->a) >> 1) = path;
}

void hw_call_sink_take(struct hw_call_sink *calls, const struct hw_sync_sender *sender,
		       const struct hw_recent_blocks *blocks, const struct hw_observation *seen)
{
	struct stream stream = {calls, sender, blocks, seen,
				.result = calls->stacks->modules->result};
	const char *end = seen->annotations->events + seen->annotations->size;
	for (const char *at = seen->annotations->events; at < end;) {
		const struct hw_wire_event *event = (const void *)at;
		at += event->size;
		if (event->kind == HW_WIRE_TRANSFER)
			take_transfer(&stream, (const void *)event);
		else if (event->kind == HW_WIRE_WAIT || event->kind == HW_WIRE_SIGNAL)
			take_wait(&stream, (const void *)event);
		else if (event->kind == HW_WIRE_USE)
			take_use(&stream, (const void *)event);
		else if (event->kind == HW_WIRE_PATH)
			take_path(&stream, (const void *)event);
	}
}

void hw_call_sink_deinit(struct hw_call_sink *calls)
{
	calls->known_stacks = NULL;
	hw_map_deinit(&calls->conduits);
	hw_map_deinit(&calls->paths);
	hw_map_deinit(&calls->last_stacks);
}
