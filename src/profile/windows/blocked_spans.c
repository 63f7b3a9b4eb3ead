#include "profile/windows/blocked_spans.h"

/** Moves forwards through one thread's readings. */
struct looks {
	const struct hw_reading_row *rows;
	const hw_ids *ids;
	size_t next;
	bool knows_state; ///< Else the next look must stand for the time before it too.
};

static void add_span(hw_spans *spans, uint64_t begin, uint64_t end)
{
	if (begin < end)
		hw_vec_push(spans, (struct hw_span){begin, end});
}

/** For the time from one known wait to the next. A thread runs as it leaves or enters one. */
static void follow_looks(struct looks *looks, struct hw_span between, bool ends_running,
			 hw_spans *ret)
{
	uint64_t last = between.begin, since = 0;
	bool is_blocked = false;
	uint32_t wait = 0;
	for (; looks->next < looks->ids->count; looks->next++) {
		const struct hw_reading_row *look = &looks->rows[looks->ids->at[looks->next]];
		if (look->time >= between.end)
			break;
		if (look->time <= between.begin || look->kind == HW_READ_TOTALS)
			continue;
		uint64_t middle = looks->knows_state ? last + (look->time - last) / 2 : last;
		looks->knows_state = true;
		bool goes_on = is_blocked && look->kind == HW_READ_BLOCKED && look->waits == wait;
		if (is_blocked && !goes_on)
			add_span(ret, since, middle);
		since = goes_on ? since : middle;
		wait = look->waits;
		is_blocked = look->kind == HW_READ_BLOCKED;
		last = look->time;
	}
	if (is_blocked)
		add_span(ret, since, ends_running ? last + (between.end - last) / 2 : between.end);
}

void hw_find_blocked_spans(const struct hw_result *result, const struct hw_history *history,
			   bool was_seen_born, const hw_spans *waits, hw_spans *ret)
{
	struct looks looks = {result->readings.at, &history->readings, 0, was_seen_born};
	uint64_t time = history->begin;
	hw_vec_each(wait, waits) {
		uint64_t begin = HW_MAX(wait->begin, time), end = HW_MIN(wait->end, history->end);
		if (begin >= end)
			continue;
		follow_looks(&looks, (struct hw_span){time, begin}, true, ret);
		add_span(ret, begin, end);
		time = end;
		looks.knows_state = true;
	}
	follow_looks(&looks, (struct hw_span){time, history->end}, false, ret);
}
