#include "profile/model/concurrency.h"

#include "base/sort.h"

static double wall_by(const struct hw_working_step *step, uint64_t time)
{
	return step->wall_ns + (step->count ? (double)(time - step->time) / step->count : 0);
}

static void add_step(struct hw_working *working, uint64_t time, uint32_t count)
{
	struct hw_working_step last = *hw_vec_last(&working->steps);
	if (time == last.time)
		working->steps.count--;
	hw_vec_push(&working->steps, (struct hw_working_step){time, wall_by(&last, time), count});
}

/** Every slice looks its step up, and a search among millions would be a quarter of a report's
 * time. */
static void index_steps(struct hw_working *working)
{
	const struct hw_working_step *steps = working->steps.at;
	size_t count = working->steps.count;
	working->indexed_from = count > 2 ? steps[1].time : 0;
	uint64_t length = count > 2 ? steps[count - 2].time - steps[1].time : 0;
	while (length >> working->index_bits > count)
		working->index_bits++;
	hw_vec_reserve(&working->index, (length >> working->index_bits) + 1);
	for (uint64_t at = 0, step = 0; at <= length >> working->index_bits; at++) {
		while (step + 1 < count &&
		       steps[step + 1].time <= working->indexed_from + (at << working->index_bits))
			step++;
		working->index.at[working->index.count++] = (uint32_t)step;
	}
}

void hw_working_init(struct hw_working *working, const hw_spans *stretches, uint64_t end)
{
	HW_AUTO_FREE hw_keyed_ids edges = {0};
	hw_vec_reserve(&edges, 2 * stretches->count);
	hw_vec_each(stretch, stretches) {
		hw_vec_push(&edges, (struct hw_keyed_id){stretch->begin, true});
		hw_vec_push(&edges, (struct hw_keyed_id){stretch->end, false});
	}
	hw_sort_by_key(&edges);
	*working = (struct hw_working){0};
	hw_vec_reserve(&working->steps, edges.count + 2);
	hw_vec_push(&working->steps, (struct hw_working_step){0});
	uint32_t count = 0;
	for (size_t i = 0; i < edges.count; i++) {
		count += edges.at[i].id ? 1 : (uint32_t)-1;
		bool more_now = i + 1 < edges.count && edges.at[i + 1].key == edges.at[i].key;
		if (!more_now && count != hw_vec_last(&working->steps)->count)
			add_step(working, edges.at[i].key, count);
	}
	add_step(working, end, 0);
	index_steps(working);
}

void hw_working_stretches(const struct hw_working *working, uint64_t shift_ns, hw_spans *ret)
{
	HW_AUTO_VEC(uint64_t) begins = {0};
	hw_vec_each(step, &working->steps) {
		while (begins.count < step->count)
			hw_vec_push(&begins, step->time + shift_ns);
		while (begins.count > step->count)
			hw_vec_push(ret, (struct hw_span){begins.at[--begins.count],
							  step->time + shift_ns});
	}
}

void hw_working_deinit(struct hw_working *working)
{
	hw_vec_deinit(&working->steps);
	hw_vec_deinit(&working->index);
}

static const struct hw_working_step *step_at(const struct hw_working *working, uint64_t time)
{
	if (time < working->indexed_from)
		return working->steps.at;
	size_t at = HW_MIN((time - working->indexed_from) >> working->index_bits,
			   working->index.count - 1);
	size_t last = at + 1 < working->index.count ? working->index.at[at + 1]
						    : working->steps.count - 1;
	const struct hw_working_step *step = &working->steps.at[working->index.at[at]];
	for (size_t count = last - working->index.at[at] + 1, half; (half = count / 2);
	     count -= half)
		step += step[half].time <= time ? half : 0;
	return step;
}

uint32_t hw_working_count(const struct hw_working *working, uint64_t time)
{
	return step_at(working, time)->count;
}

double hw_working_wall_ns(const struct hw_working *working, uint64_t begin, uint64_t end)
{
	return wall_by(step_at(working, end), end) - wall_by(step_at(working, begin), begin);
}

void hw_working_spans(const struct hw_working *working, uint32_t least, uint32_t most,
		      hw_spans *ret)
{
	for (size_t i = 0; i + 1 < working->steps.count; i++) {
		const struct hw_working_step *step = &working->steps.at[i];
		if (step->count >= least && step->count <= most)
			hw_spans_append(ret, step->time, step[1].time);
	}
}
