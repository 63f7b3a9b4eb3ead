/** @file Implements runtime/events/python.h. */
#include "cpython/codes.h"
#include "runtime/events/own_memory.h"
#include "runtime/events/python.h"
#include "runtime/events/send.h"
#include "runtime/linux/python/interpreter.h"

/** What a walk needs is too large for a stack, and for every thread to have. */
struct hw_python_scratch {
	_Atomic uint32_t *user;
	uint64_t began, *allowance;
	struct hw_python_reader reader;
	struct hw_python_stack stack;
	uint64_t words[HW_MOST_PYTHON_WORDS];
	struct hw_python_codes codes;
};

enum { MOST_SCRATCHES = 256, KNOWN_CODES = 8192 };
/** Walks may take one part in SHARE of a thread's time, and BURST stamps at once: 2 to 8 ms. */
enum { SHARE = 48, BURST = 1 << 23 };

/** When each allowance will be full again: that of waits, and that of ticks. */
static HW_THREAD_LOCAL uint64_t full_at[2];

/** A slot is taken while its user is this process. So a fork frees those of the other threads. */
static struct hw_python_scratch *take_scratch(void)
{
	static struct {
		_Atomic uint32_t user;
		struct hw_python_scratch *scratch;
	} slots[MOST_SCRATCHES];
	uint32_t pid = hw_learn_pid();
	for (size_t i = 0; i < MOST_SCRATCHES && pid; i++) {
		if (atomic_exchange(&slots[i].user, pid) == pid)
			continue;
		if (!slots[i].scratch)
			slots[i].scratch = hw_own_memory_map(sizeof(struct hw_python_scratch));
		if (!slots[i].scratch) {
			slots[i].user = 0;
			break;
		}
		slots[i].scratch->user = &slots[i].user;
		return slots[i].scratch;
	}
	return NULL;
}

void hw_python_release_slowly(struct hw_python_frames *frames)
{
	uint64_t began = frames->scratch->began, spent = hw_signal_safe_stamp() - began;
	// A walk that seems longer than this was preempted.
	spent = spent < BURST / 4 ? spent : BURST / 4;
	uint64_t *allowance = frames->scratch->allowance;
	*allowance = (*allowance > began ? *allowance : began) + spent * SHARE;
	*frames->scratch->user = 0;
	frames->scratch = NULL;
}

/** The period is a prime, so that each step of a repeated sequence gets its turn. */
static bool is_turn_of_seldom(void)
{
	enum { PERIOD = 17 };
	static HW_THREAD_LOCAL uint32_t count;
	return ++count < PERIOD || count % PERIOD == 0;
}

void hw_python_find_slowly(struct hw_python_frames *frames, uintptr_t sp, enum hw_python_need need)
{
	frames->is_python_thread = hw_may_have_python_state();
	uint64_t now = frames->is_python_thread ? hw_signal_safe_stamp() : 0;
	if (!frames->is_python_thread || (need == HW_SELDOM && !is_turn_of_seldom()))
		return;
	uint64_t *allowance = &full_at[need == HW_FOR_TICK];
	if (*allowance > now + (uint64_t)BURST * SHARE) {
		if (need != HW_NEEDED)
			return;
		*allowance =
			now + (uint64_t)BURST * SHARE; // Else a busy spell would be owed for long.
	}
	struct hw_python_scratch *scratch = frames->scratch = take_scratch();
	if (!scratch)
		return;
	scratch->began = now;
	scratch->allowance = allowance;
	hw_python_begin_reading(&scratch->reader);
	uint64_t state = hw_own_python_state(&scratch->reader), hash = 0;
	frames->is_python_thread = state;
	if (!state || !hw_python_walk(&scratch->reader, state, sp, &scratch->stack)) {
		hw_python_release_slowly(frames);
		return;
	}
	for (uint32_t i = 0; i < scratch->stack.count; i++) {
		const struct hw_python_frame *frame = &scratch->stack.frames[i];
		if (frame->code)
			hash = hw_python_mix(hw_python_mix(hash, frame->code), frame->at);
	}
	frames->hash = (uint32_t)hash | 1;
}

static _Atomic uint64_t *known_code(uint64_t key)
{
	static _Atomic uint64_t known[KNOWN_CODES];
	return &known[key / 2 % KNOWN_CODES];
}

/** Sends one note, with as many as fit from `*next` on. Only then may others count on them. */
static bool send_codes(struct hw_python_scratch *scratch, uint32_t *next)
{
	const struct hw_python_codes *codes = &scratch->codes;
	struct hw_lone_note lone;
	if (!hw_lone_begin(&lone, HW_WIRE_PYTHON_CODE, 0, 0))
		return false;
	uint32_t first = *next;
	size_t size = 0;
	for (; *next < codes->count; ++*next) {
		if (*known_code(codes->keys[*next]) == codes->keys[*next])
			continue;
		if (size && size + hw_python_description_size(&scratch->reader, codes, *next) >
				    HW_LONE_ROOM)
			break;
		size += hw_python_describe(&scratch->reader, codes, *next,
					   (void *)((char *)lone.bytes + size),
					   HW_LONE_ROOM - size);
	}
	hw_lone_end(&lone, size);
	for (uint32_t i = first; i < *next; i++)
		*known_code(codes->keys[i]) = codes->keys[i];
	return true;
}

/** Now and then, since a thread may rename itself. */
static void send_thread_name(struct hw_python_scratch *scratch)
{
	enum { RAREST = 64, LONGEST_NAME = 128 };
	static HW_THREAD_LOCAL struct {
		uint32_t walks, hash;
	} own;
	own.walks++;
	if (own.walks & (own.walks - 1) && own.walks % RAREST)
		return;
	char name[LONGEST_NAME];
	size_t size = hw_python_thread_name(&scratch->reader, &scratch->stack, name, sizeof(name));
	uint64_t hash = 0;
	for (size_t i = 0; i < size; i++)
		hash = hw_python_mix(hash, (uint8_t)name[i]);
	struct hw_lone_note lone;
	if (!size || (uint32_t)hash == own.hash || !hw_lone_begin(&lone, HW_WIRE_PYTHON_NAME, 0, 0))
		return;
	own.hash = (uint32_t)hash;
	hw_copy_unchecked(lone.bytes, name, size);
	hw_lone_end(&lone, size);
}

void hw_python_name_slowly(struct hw_python_frames *frames)
{
	struct hw_python_scratch *scratch = frames->scratch;
	const struct hw_python_codes *codes = &scratch->codes;
	uint32_t count = hw_python_name_frames(&scratch->reader, &scratch->stack,
					       hw_python_mix(hw_interpreter_found_at, *hw_own_pid),
					       &scratch->codes, scratch->words);
	for (uint32_t next = 0; count && next < codes->count;) {
		if (*known_code(codes->keys[next]) == codes->keys[next])
			next++;
		else if (!send_codes(scratch, &next))
			return;
	}
	frames->words = scratch->words;
	frames->word_count = count;
	if (count)
		send_thread_name(scratch);
}
