#include "profile/linux/timer/estimated_states.h"

#include "result/kinds.h"

/** More waits than this between two readings are laid out as fewer and longer ones. */
enum { MOST_WAITS = 256 };

typedef HW_VEC(struct hw_reading_row) anchor_list;

/** The times of one stretch that have yet to be laid out. */
struct budget {
	uint64_t cpu_ns, ready_ns;
	bool queues_on_waking; ///< As opposed to being preempted.
};

/** A part of a stretch, either inside a wait whose ends are known or between such waits. */
struct piece {
	uint64_t begin, end;
	uint64_t blocked_ns, wait_count; ///< Of the waits that are wholly inside it.
	bool is_known, begins_blocked, ends_blocked;
};

/** The end of a thread's life after its last reading, if that did not find it blocked. */
struct tail {
	uint32_t thread;
	uint64_t length_ns;
	bool was_busy; ///< It had worked for a while since it last blocked.
};

struct estimator {
	const struct hw_input *input;
	struct hw_history *history;
	hw_spans known_waits;
	const hw_keyed_ids *child_exits;
	HW_VEC(struct piece) pieces;
	HW_VEC(struct tail) tails;
	uint64_t time;			    ///< Up to which intervals are laid.
	int64_t owed_cpu_ns, owed_ready_ns; ///< What found no room in earlier stretches.
	uint64_t caught_at;		    ///< When the last wait was first seen.
};

/** Whether the thread took the reading itself, rather than the recorder from outside. */
static bool is_own(const struct hw_reading_row *reading)
{
	return reading->kind == HW_READ_RUNNING || reading->kind == HW_READ_AT_TIMER_START;
}

/** From outside, the CPU time of a thread that may be running lags by up to a tick. */
static bool is_exact(const struct hw_reading_row *reading)
{
	return is_own(reading) || reading->kind == HW_READ_BLOCKED;
}

static const struct hw_reading_row *reading_at(const struct estimator *estimator, size_t index)
{
	return &estimator->input->result->readings.at[estimator->history->readings.at[index]];
}

/** A thread cannot read its own queueing, but that grows only as its runs begin. */
static uint64_t delay_between(const struct hw_reading_row *before,
			      const struct hw_reading_row *after, uint32_t runs)
{
	if (!after || after->delay_ns < before->delay_ns || runs <= before->runs)
		return before->delay_ns;
	if (runs >= after->runs)
		return after->delay_ns;
	return before->delay_ns + (uint64_t)((double)(after->delay_ns - before->delay_ns) *
					     (runs - before->runs) / (after->runs - before->runs));
}

/** Lists the readings to go by. One whose CPU time may lag serves only if no exact one is near. */
static void list_anchors(const struct estimator *estimator, anchor_list *ret)
{
	const struct hw_history *history = estimator->history;
	const struct hw_reading_row birth = {.time = history->begin, .kind = HW_READ_RUNNABLE};
	const struct hw_reading_row *outside = &birth;
	hw_vec_push(ret, birth);
	size_t count = estimator->history->readings.count, next_outside = 0, next_exact = 0;
	uint64_t exact_at = history->begin;
	for (size_t i = 0; i < count; i++) {
		struct hw_reading_row reading = *reading_at(estimator, i);
		if (reading.kind == HW_READ_TOTALS || reading.time < history->begin ||
		    reading.time > history->end)
			continue;
		while (next_outside < count &&
		       (next_outside < i || is_own(reading_at(estimator, next_outside))))
			next_outside++;
		while (next_exact < count &&
		       (next_exact < i || !is_exact(reading_at(estimator, next_exact))))
			next_exact++;
		if (is_own(&reading))
			reading.delay_ns = delay_between(
				outside,
				next_outside < count ? reading_at(estimator, next_outside) : NULL,
				reading.runs);
		else
			outside = reading_at(estimator, i);
		if (reading.kind != HW_READ_RUNNABLE)
			exact_at = reading.time;
		else if (next_exact < count &&
			 reading_at(estimator, next_exact)->time - exact_at < 2 * HW_MAX_TICK_NS)
			continue;
		hw_vec_push(ret, reading);
	}
}

static bool is_now(const struct estimator *estimator, enum hw_state state)
{
	const struct hw_history *history = estimator->history;
	return history->intervals.count && hw_vec_last(&history->intervals)->state == state;
}

static void lay(struct estimator *estimator, enum hw_state state, uint64_t length_ns,
		bool after_wake)
{
	struct hw_history *history = estimator->history;
	uint64_t begin = estimator->time, end = estimator->time += length_ns;
	if (is_now(estimator, state) && hw_vec_last(&history->intervals)->after_wake == after_wake)
		hw_vec_last(&history->intervals)->end = end;
	else if (length_ns || state == HW_BLOCKED)
		hw_vec_push(&history->intervals, hw_new_interval(begin, end, state, after_wake));
}

static uint64_t part_of(uint64_t amount, uint64_t part, uint64_t whole)
{
	return part >= whole
		       ? amount
		       : HW_MIN((uint64_t)((double)amount * (double)part / (double)whole), amount);
}

static void lay_work(struct estimator *estimator, struct budget *budget, uint64_t length_ns)
{
	uint64_t ready_ns = HW_MIN(
		part_of(budget->ready_ns, length_ns, budget->ready_ns + budget->cpu_ns), length_ns);
	bool is_waking = is_now(estimator, HW_BLOCKED) ||
			 (is_now(estimator, HW_READY) &&
			  hw_vec_last(&estimator->history->intervals)->after_wake);
	lay(estimator, HW_READY, ready_ns, budget->queues_on_waking && is_waking);
	lay(estimator, HW_RUNNING, length_ns - ready_ns, false);
	budget->ready_ns -= ready_ns;
	budget->cpu_ns -= HW_MIN(budget->cpu_ns, length_ns - ready_ns);
}

/** Lays it out with waits of one length, evenly spaced. */
static void lay_piece(struct estimator *estimator, struct budget *budget, const struct piece *piece)
{
	uint64_t blocked_ns = piece->blocked_ns, work_ns = piece->end - piece->begin - blocked_ns;
	uint64_t waits = piece->wait_count + piece->begins_blocked + piece->ends_blocked;
	uint64_t runs = piece->wait_count + 1;
	for (bool blocks = piece->begins_blocked; blocks ? waits : runs; blocks = !blocks) {
		uint64_t *left_ns = blocks ? &blocked_ns : &work_ns,
			 *count = blocks ? &waits : &runs;
		uint64_t length_ns = *left_ns / (*count)--;
		*left_ns -= length_ns;
		if (blocks)
			lay(estimator, HW_BLOCKED, length_ns, false);
		else
			lay_work(estimator, budget, length_ns);
	}
}

static void add_piece(struct estimator *estimator, uint64_t end, bool is_known)
{
	uint64_t begin =
		estimator->pieces.count ? hw_vec_last(&estimator->pieces)->end : estimator->time;
	if (begin < end)
		hw_vec_push(&estimator->pieces, (struct piece){begin, end, .is_known = is_known});
}

/**
 * If the thread is waiting for a child, just after the first exit of one in the stretch; else 0.
 */
static uint64_t awaited_exit(const struct estimator *estimator, uint64_t until)
{
	const struct hw_result *result = estimator->input->result;
	const hw_keyed_ids *exits = estimator->child_exits;
	size_t next = hw_vec_rank(exits, key, estimator->time);
	if (!is_now(estimator, HW_BLOCKED) || next == exits->count || exits->at[next].key >= until)
		return 0;
	const hw_ids *catches = &estimator->history->catches;
	size_t low = 0;
	for (size_t high = catches->count; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (result->catches.at[catches->at[middle]].time < estimator->caught_at)
			low = middle + 1;
		else
			high = middle;
	}
	enum hw_wait_kind kind =
		low < catches->count ? result->catches.at[catches->at[low]].kind : HW_WAIT_OTHER;
	return hw_wait_traits(kind)->awaits_child ? exits->at[next].key + 1 : 0;
}

static void cut_into_pieces(struct estimator *estimator, uint64_t until)
{
	estimator->pieces.count = 0;
	add_piece(estimator, awaited_exit(estimator, until), true);
	hw_each_overlap(wait, &estimator->known_waits, estimator->time, until) {
		add_piece(estimator, wait.begin, false);
		add_piece(estimator, wait.end, true);
	}
	add_piece(estimator, until, false);
}

/** In the order in which they take blocked time. */
enum claim { IS_KNOWN, HAS_A_WAIT, HAS_NO_WAIT, CLAIM_COUNT };

static enum claim claim_of(const struct piece *piece)
{
	return piece->is_known							   ? IS_KNOWN
	       : piece->wait_count || piece->begins_blocked || piece->ends_blocked ? HAS_A_WAIT
										   : HAS_NO_WAIT;
}

/** Deals the waits that began and ended, and that are not known, to the pieces by their lengths. */
static void share_waits(struct estimator *estimator, uint64_t waits)
{
	uint64_t room_ns = 0, passed_ns = 0, dealt = 0;
	hw_vec_each(piece, &estimator->pieces) {
		room_ns += piece->is_known ? 0 : piece->end - piece->begin;
		waits -= waits && piece->is_known && !piece->begins_blocked && !piece->ends_blocked;
	}
	waits = HW_MIN(waits, MOST_WAITS);
	hw_vec_each(piece, &estimator->pieces) {
		if (piece->is_known)
			continue;
		passed_ns += piece->end - piece->begin;
		dealt += piece->wait_count =
			(part_of(2 * waits, passed_ns, room_ns) + 1) / 2 - dealt;
	}
}

/** Returns what is left if there is no wait to hold it. That time was stolen, and so is ready. */
static uint64_t share_blocked(struct estimator *estimator, uint64_t blocked_ns)
{
	uint64_t room_ns[CLAIM_COUNT] = {0}, left_ns[CLAIM_COUNT] = {0};
	hw_vec_each(piece, &estimator->pieces)
		room_ns[claim_of(piece)] += piece->end - piece->begin;
	bool all_are_known = room_ns[IS_KNOWN] && !room_ns[HAS_A_WAIT];
	for (size_t claim = 0; claim < (all_are_known ? HAS_NO_WAIT : CLAIM_COUNT); claim++)
		blocked_ns -= left_ns[claim] = HW_MIN(blocked_ns, room_ns[claim]);
	hw_vec_each(piece, &estimator->pieces) {
		enum claim claim = claim_of(piece);
		uint64_t length_ns = piece->end - piece->begin;
		piece->blocked_ns =
			HW_MIN(part_of(left_ns[claim], length_ns, room_ns[claim]), length_ns);
		left_ns[claim] -= piece->blocked_ns;
		room_ns[claim] -= length_ns;
		piece->wait_count = piece->blocked_ns ? piece->wait_count : 0;
		if (piece->blocked_ns && claim != HAS_A_WAIT && !piece->begins_blocked &&
		    !piece->ends_blocked) {
			piece->begins_blocked = piece->is_known;
			piece->wait_count = !piece->is_known;
		}
	}
	return blocked_ns;
}

/** A woken thread looks blocked until it runs, so its queueing may reach back into that wait. */
static uint64_t queue_earlier(struct estimator *estimator, uint64_t wanted_ns)
{
	uint64_t moved_ns = HW_MIN(wanted_ns, estimator->time - estimator->caught_at);
	hw_vec_last(&estimator->history->intervals)->end = estimator->time -= moved_ns;
	lay(estimator, HW_READY, moved_ns, true);
	return moved_ns;
}

/**
 * Takes what fits in `room_ns` from what is owed. The rest is carried to the next stretch, up to a
 * tick: a reading lags by no more, so anything beyond that is a misreading.
 */
static uint64_t pay(int64_t *owed_ns, uint64_t room_ns)
{
	uint64_t paid_ns = HW_MIN((uint64_t)HW_MAX(*owed_ns, 0), room_ns);
	*owed_ns = HW_MAX(HW_MIN(*owed_ns - (int64_t)paid_ns, (int64_t)HW_MAX_TICK_NS),
			  -(int64_t)HW_MAX_TICK_NS);
	return paid_ns;
}

static void lay_stretch(struct estimator *estimator, const struct hw_reading_row *from,
			const struct hw_reading_row *to)
{
	uint64_t length_ns = to->time - from->time;
	bool was_blocked = from->kind == HW_READ_BLOCKED, is_blocked = to->kind == HW_READ_BLOCKED;
	if (was_blocked && is_blocked && to->runs == from->runs) {
		lay(estimator, HW_BLOCKED, length_ns, false);
		return;
	}
	uint64_t waits = to->waits > from->waits ? to->waits - from->waits : 0;
	// Totals fall when another thread calls exec and takes this one's id.
	estimator->owed_cpu_ns += to->runs < from->runs ? 0 : (int64_t)(to->cpu_ns - from->cpu_ns);
	int64_t delay_ns =
		to->delay_ns > from->delay_ns ? (int64_t)(to->delay_ns - from->delay_ns) : 0;
	struct budget budget = {.cpu_ns = pay(&estimator->owed_cpu_ns, length_ns),
				.queues_on_waking =
					to->runs - from->runs <= waits + was_blocked - is_blocked};
	budget.ready_ns = length_ns - budget.cpu_ns;
	if (!was_blocked && !is_blocked && !waits) { // Then even stolen time is ready time.
		estimator->owed_ready_ns =
			HW_MAX(estimator->owed_ready_ns + delay_ns - (int64_t)budget.ready_ns, 0);
		lay_work(estimator, &budget, length_ns);
		return;
	}
	if (was_blocked && delay_ns > (int64_t)budget.ready_ns)
		delay_ns -= (int64_t)queue_earlier(estimator, (uint64_t)delay_ns - budget.ready_ns);
	estimator->owed_ready_ns += delay_ns;
	budget.ready_ns = pay(&estimator->owed_ready_ns, budget.ready_ns);
	cut_into_pieces(estimator, to->time);
	if (estimator->pieces.count) {
		estimator->pieces.at->begins_blocked = is_now(estimator, HW_BLOCKED);
		hw_vec_last(&estimator->pieces)->ends_blocked = is_blocked;
	} else if (is_blocked) {
		lay(estimator, HW_BLOCKED, 0, false);
	}
	share_waits(estimator, waits - (waits && is_blocked));
	budget.ready_ns += share_blocked(estimator, length_ns - budget.cpu_ns - budget.ready_ns);
	hw_vec_each(piece, &estimator->pieces)
		lay_piece(estimator, &budget, piece);
	estimator->caught_at = to->time;
}

static bool was_busy(const anchor_list *anchors, uint64_t period_ns)
{
	const struct hw_reading_row *last = hw_vec_last(anchors), *first = last;
	while (first > anchors->at && first[-1].waits == last->waits)
		first--;
	return last->cpu_ns >= first->cpu_ns + period_ns / 2 || last->runs > first->runs + 1;
}

static uint32_t switches_before(const anchor_list *anchors, uint64_t time)
{
	size_t rank = time ? hw_vec_rank(anchors, time, time - 1) : 0;
	const struct hw_reading_row *last = rank ? &anchors->at[rank - 1] : NULL;
	return last ? last->runs - (last->runs && last->kind != HW_READ_BLOCKED) : 0;
}

/**
 * A segment has only the last readings from before it. Until those the thread is laid out as ready,
 * which needs no samples and is no wait. Returns the anchor to begin at.
 */
static size_t skip_unread(struct estimator *estimator, const anchor_list *anchors)
{
	uint64_t begin = estimator->input->segment.read.begin;
	size_t first = HW_MAX(begin ? hw_vec_rank(anchors, time, begin - 1) : 0, 1) - 1;
	if (!first)
		return 0;
	const struct hw_reading_row *reading = &anchors->at[first];
	uint64_t unread_ns = hw_ns_since(estimator->time, reading->time);
	// The look at a blocked thread is stamped in the same round as the reading, but may be
	// first.
	uint64_t blocked_ns = reading->kind == HW_READ_BLOCKED ? HW_MIN(unread_ns, HW_MS) : 0;
	lay(estimator, HW_READY, unread_ns - blocked_ns, false);
	if (reading->kind == HW_READ_BLOCKED)
		lay(estimator, HW_BLOCKED, blocked_ns, false);
	estimator->caught_at = estimator->time - blocked_ns;
	return first;
}

static void estimate_thread(struct estimator *estimator, uint32_t thread)
{
	struct hw_history *history = estimator->history;
	HW_AUTO_FREE anchor_list anchors = {0};
	list_anchors(estimator, &anchors);
	if (thread == 0 && anchors.count > 1 && is_own(&anchors.at[1]))
		anchors.at->waits = anchors.at[1].waits; // It waited for hotwait to let it start.
	estimator->time = estimator->caught_at = history->begin;
	estimator->owed_cpu_ns = estimator->owed_ready_ns = 0;
	for (size_t i = skip_unread(estimator, &anchors) + 1; i < anchors.count; i++)
		lay_stretch(estimator, &anchors.at[i - 1], &anchors.at[i]);
	const struct hw_reading_row *last = hw_vec_last(&anchors);
	if (last->kind == HW_READ_BLOCKED)
		lay(estimator, HW_BLOCKED, history->end - estimator->time, false);
	else if (history->end > estimator->time)
		hw_vec_push(&estimator->tails,
			    (struct tail){thread, history->end - estimator->time,
					  was_busy(&anchors, estimator->input->period_ns)});
	if (!history->intervals.count && history->end == history->begin)
		hw_vec_push(&estimator->history->intervals,
			    hw_new_interval(history->begin, history->end, HW_RUNNING, false));
	struct hw_span core = estimator->input->segment.core;
	history->switches = (uint32_t)hw_ns_since(switches_before(&anchors, core.begin),
						  switches_before(&anchors, core.end));
}

/** The CPU time that the kernel's count leaves for the tails; with no count, a period a CPU. */
static uint64_t cpu_for_tails(const struct hw_tracing *tracing)
{
	const struct hw_input *input = tracing->input;
	const struct hw_fact_row *total = hw_result_fact(input->result, HW_FACT_CPU_TOTAL);
	uint64_t cpus = HW_MIN(hw_result_number(input->result, HW_FACT_CPUS), UINT16_MAX);
	uint64_t left_ns = total ? total->number : cpus * input->period_ns;
	for (size_t id = 0; total && id < tracing->count; id++) {
		const struct hw_trace *trace = &tracing->traces[id];
		uint64_t reaped_at =
			trace->reaped_late ? 0 : HW_MIN(trace->reaped_at, input->elapsed_ns);
		uint64_t teardown_ns = hw_ns_since(trace->history->end, reaped_at);
		left_ns -= HW_MIN(left_ns, hw_running_ns(&trace->history->intervals) + teardown_ns);
	}
	return left_ns;
}

/**
 * A thread that is ended with its process gives no last reading, and its last may be from its
 * birth. So it runs on only for its part of the CPU time that no reading accounts for, and busy
 * threads come first. For the rest it queues if it was busy, and else waits.
 */
static void lay_tails(struct estimator *estimator, const struct hw_tracing *tracing)
{
	uint64_t left_ns = cpu_for_tails(tracing);
	for (int busy = true; busy >= false; busy--) {
		uint64_t room_ns = 0;
		hw_vec_each(tail, &estimator->tails)
			room_ns += tail->was_busy == busy ? tail->length_ns : 0;
		hw_vec_each(tail, &estimator->tails) {
			if (tail->was_busy != busy)
				continue;
			uint64_t cpu_ns =
				HW_MIN(part_of(left_ns, tail->length_ns, room_ns), tail->length_ns);
			left_ns -= cpu_ns;
			room_ns -= tail->length_ns;
			estimator->history = tracing->traces[tail->thread].history;
			estimator->time = estimator->history->end - tail->length_ns;
			lay(estimator, HW_READY, busy ? tail->length_ns - cpu_ns : 0, false);
			lay(estimator, HW_RUNNING, cpu_ns, false);
			if (!busy && cpu_ns < tail->length_ns)
				lay(estimator, HW_BLOCKED, tail->length_ns - cpu_ns, false);
		}
	}
}

/** By process: when each thread of its children exited. */
static hw_keyed_ids *list_child_exits(const struct hw_result *result,
				      const struct hw_history *histories)
{
	hw_keyed_ids *exits = hw_new_array(hw_keyed_ids, result->processes.count);
	for (uint32_t id = 0; id < result->threads.count; id++) {
		const struct hw_process_row *process =
			&result->processes.at[result->threads.at[id].process];
		if (process->parent != HW_NONE && process->pid == result->threads.at[id].tid &&
		    histories[id].exited_at)
			hw_vec_push(&exits[process->parent],
				    (struct hw_keyed_id){histories[id].exited_at, id});
	}
	for (size_t id = 0; id < result->processes.count; id++)
		hw_sort_by_key(&exits[id]);
	return exits;
}

void hw_estimate_states(const struct hw_tracing *tracing)
{
	const struct hw_result *result = tracing->input->result;
	HW_AUTO_FREE hw_spans *known_waits = hw_list_known_waits(result);
	HW_AUTO_FREE hw_keyed_ids *child_exits = list_child_exits(result, tracing->histories->of);
	struct estimator estimator = {.input = tracing->input};
	for (uint32_t id = 0; id < tracing->count; id++) {
		estimator.history = tracing->traces[id].history;
		estimator.known_waits = known_waits[id];
		estimator.child_exits = &child_exits[result->threads.at[id].process];
		estimate_thread(&estimator, id);
		hw_vec_deinit(&known_waits[id]);
	}
	lay_tails(&estimator, tracing);
	for (size_t id = 0; id < result->processes.count; id++)
		hw_vec_deinit(&child_exits[id]);
	hw_vec_deinit(&estimator.tails);
	hw_vec_deinit(&estimator.pieces);
}
