#include "profile/condense/slice_sums.h"

#include "profile/select/company.h"

enum { THREAD_NS, WALL, CRITICAL, COUNT, WIDTH };

/** With no padding, since it is compared as bytes. */
struct wait_key {
	uint32_t thread, node, call_kind, call, object, joined, lock, waker, ender, polls;
};

struct manner {
	uint32_t thread, wait, lock, task;
	uint8_t state, in_system, is_sampled, has_wall;
	struct hw_circumstances circumstances;
};

/** The last few keys that were looked up, by a hash of them. Most slices are like a recent one. */
#define RECENT(type)         \
	struct {             \
		type key;    \
		uint32_t id; \
		bool is_set; \
	}
enum { RECENT_COUNT = 16 };

/** Slices that follow each other into one row, which then has to be found only once. */
struct run {
	uint64_t key;
	struct hw_span span;
	uint64_t limit; ///< The end of its bin.
	double values[WIDTH];
};

struct summer {
	struct hw_slice_sums *sums;
	const struct hw_condenser *condenser;
	struct hw_run_locks *locks;
	const struct hw_run_regions *regions;
	const struct hw_profile *segment;
	RECENT(struct wait_key) waits[RECENT_COUNT];
	RECENT(struct manner) manners[RECENT_COUNT];
	struct run run;
	bool has_run;
};

void hw_slice_sums_init(struct hw_slice_sums *sums, const struct hw_condenser *condenser)
{
	*sums = (struct hw_slice_sums){
		.sums = hw_binned_sums_for(condenser->part, condenser->most_rows, WIDTH, WIDTH)};
}

static uint32_t lock_of(struct summer *summer, uint32_t lock_wait)
{
	return lock_wait == HW_NONE ? HW_NONE
				    : hw_run_lock(summer->locks, summer->condenser,
						  summer->segment->locks.waits.at[lock_wait].lock);
}

static uint32_t catch_like(struct summer *summer, const struct hw_catch_row *row)
{
	struct hw_slice_sums *sums = summer->sums;
	uint32_t key[] = {row->kind, row->call};
	uint32_t id = hw_intern_bytes(&sums->catch_keys, key, sizeof(key));
	if (id == sums->catches.count)
		hw_vec_push(&sums->catches, *row);
	return (uint32_t)summer->condenser->run->result.catches.count + id;
}

static uint32_t wait_like(struct summer *summer, const struct hw_wait *wait)
{
	const struct hw_catch_row *caught =
		wait->caught == HW_NONE ? NULL : &summer->segment->result.catches.at[wait->caught];
	struct wait_key key = {wait->thread,
			       hw_run_node(summer->condenser, wait->node),
			       caught ? caught->kind : HW_NONE,
			       caught ? caught->call : HW_NONE,
			       wait->object,
			       wait->joined,
			       lock_of(summer, wait->lock_wait),
			       wait->waker,
			       wait->ender,
			       wait->polls};
	__auto_type recent = &summer->waits[(key.node + key.waker) % RECENT_COUNT];
	if (recent->is_set && !memcmp(&recent->key, &key, sizeof(key)))
		return recent->id;
	struct hw_slice_sums *sums = summer->sums;
	uint32_t id = hw_intern_bytes(&sums->wait_keys, &key, sizeof(key));
	if (id == sums->waits.count)
		hw_vec_push(
			&sums->waits,
			(struct hw_wait){.thread = key.thread,
					 .node = key.node,
					 .caught = caught ? catch_like(summer, caught) : HW_NONE,
					 .object = key.object,
					 .joined = key.joined,
					 .lock_wait = key.lock,
					 .waker = key.waker,
					 .ender = wait->ender,
					 .polls = wait->polls});
	*recent = (__typeof__(*recent)){key, id, true};
	return id;
}

static struct hw_circumstances circumstances_of(const struct summer *summer,
						const struct hw_slice *slice)
{
	const struct hw_condenser *condenser = summer->condenser;
	struct hw_circumstances found = {0};
	if (slice->state != HW_BLOCKED || condenser->selection->filters->by_working)
		found.working = hw_slice_company(summer->segment, slice);
	if (!condenser->condensed->counts_working)
		found.working = HW_MIN(found.working, 2);
	found.is_sideline = found.working == 1 && hw_is_own_work(slice) &&
			    hw_is_sideline(summer->segment, slice);
	hw_place_in_regions(summer->regions, condenser, slice, &found);
	return found;
}

static void add_model(const struct summer *summer, const struct manner *manner)
{
	struct hw_condensed *condensed = summer->condenser->condensed;
	uint32_t id = hw_intern_bytes(&summer->sums->circumstance_keys, &manner->circumstances,
				      sizeof(manner->circumstances));
	if (id == condensed->circumstances.count)
		hw_vec_push(&condensed->circumstances, manner->circumstances);
	hw_vec_push(&summer->sums->models, (struct hw_slice){.sum.circumstances = id,
							     .thread = manner->thread,
							     .wait = manner->wait,
							     .lock_wait = manner->lock,
							     .task = manner->task,
							     .state = manner->state,
							     .in_system = manner->in_system,
							     .is_sampled = manner->is_sampled,
							     .is_sum = true});
}

static uint32_t manner_of(struct summer *summer, const struct hw_slice *slice)
{
	struct manner key = {slice->thread,
			     slice->wait == HW_NONE
				     ? HW_NONE
				     : wait_like(summer, &summer->segment->waits.at[slice->wait]),
			     lock_of(summer, slice->lock_wait),
			     hw_run_task(summer->condenser, slice->task),
			     slice->state,
			     slice->in_system,
			     slice->is_sampled,
			     slice->wall_ns > 0,
			     circumstances_of(summer, slice)};
	__auto_type recent =
		&summer->manners[(key.wait + key.circumstances.working + 4 * key.in_system) %
				 RECENT_COUNT];
	if (recent->is_set && !memcmp(&recent->key, &key, sizeof(key)))
		return recent->id;
	uint32_t id = hw_intern_bytes(&summer->sums->manners, &key, sizeof(key));
	if (id == summer->sums->models.count)
		add_model(summer, &key);
	*recent = (__typeof__(*recent)){key, id, true};
	return id;
}

static void add_run(struct summer *summer)
{
	struct hw_slice_sums *sums = summer->sums;
	if (!summer->has_run)
		return;
	uint32_t place = hw_map_number(&sums->places, summer->run.key);
	if (place == sums->place_keys.count)
		hw_vec_push(&sums->place_keys, summer->run.key);
	double *values = hw_binned_values(&sums->sums, place, summer->run.span);
	for (size_t i = 0; i < WIDTH; i++)
		values[i] += summer->run.values[i];
}

static void add_slice(struct summer *summer, const struct hw_slice *slice)
{
	uint64_t key =
		hw_pair(manner_of(summer, slice), hw_run_node(summer->condenser, slice->node));
	// CPU time that found no room lies at its thread's end, which may be in another segment.
	struct hw_span core = hw_profile_span(summer->segment);
	uint64_t begin = HW_MIN(HW_MAX(slice->begin, core.begin), core.end),
		 end = HW_MAX(HW_MIN(slice->end, core.end), begin);
	struct run *run = &summer->run;
	for (uint64_t time = begin, is_first = true; time < end || is_first; is_first = false) {
		struct hw_span part = hw_first_part_in_bin(&summer->sums->sums, time, end);
		if (!summer->has_run || key != run->key || time < run->span.begin ||
		    part.end > run->limit) {
			add_run(summer);
			*run = (struct run){
				key, part,
				.limit = hw_first_part_in_bin(&summer->sums->sums, time, UINT64_MAX)
						 .end};
			summer->has_run = true;
		}
		double share = part.end - part.begin < end - begin
				       ? (double)(part.end - part.begin) / (double)(end - begin)
				       : 1;
		run->values[THREAD_NS] += share * slice->thread_ns;
		run->values[WALL] += share * slice->wall_ns;
		run->values[CRITICAL] += share * slice->critical_ns;
		run->values[COUNT] += is_first && slice->is_first;
		run->span.end = HW_MAX(run->span.end, part.end);
		time = part.end;
	}
}

void hw_slice_sums_add(struct hw_slice_sums *sums, const struct hw_condenser *condenser,
		       struct hw_run_locks *locks, const struct hw_run_regions *regions)
{
	struct summer summer = {sums, condenser, locks, regions, .segment = condenser->segment};
	for (size_t i = 0; i < condenser->selection->slice_count; i++)
		add_slice(&summer, hw_selection_slice(condenser->selection, i));
	add_run(&summer);
}

void hw_slice_sums_finish(struct hw_slice_sums *sums, const struct hw_condenser *condenser)
{
	struct hw_profile *run = condenser->run;
	hw_map_deinit(&sums->places);
	hw_map_deinit(&sums->sums.ids);
	hw_vec_reserve(&run->slices.packed, sums->sums.rows.count + 1);
	hw_vec_reserve(&run->slices.whole, sums->sums.rows.count + 1);
	hw_vec_each(row, &sums->sums.rows) {
		const double *values = hw_values_of(&sums->sums, row);
		uint64_t key = sums->place_keys.at[row->place];
		struct hw_slice slice = sums->models.at[key >> 32];
		slice.node = (uint32_t)key;
		slice.begin = row->span.begin;
		slice.end = row->span.end;
		slice.thread_ns = values[THREAD_NS];
		slice.wall_ns = values[WALL];
		slice.critical_ns = (float)values[CRITICAL];
		slice.sum.count = (uint32_t)HW_MIN(values[COUNT], UINT32_MAX);
		slice.is_first = slice.sum.count;
		hw_slices_add(&run->slices, &slice);
	}
	run->waits = sums->waits;
	hw_vec_each(caught, &sums->catches)
		hw_vec_push(&run->result.catches, *caught);
	hw_note_bins(condenser, &sums->sums);
	struct hw_interner *interners[] = {&sums->manners, &sums->wait_keys, &sums->catch_keys,
					   &sums->circumstance_keys};
	for (size_t i = 0; i < HW_COUNT(interners); i++)
		hw_interner_deinit(interners[i]);
	hw_vec_deinit(&sums->models);
	hw_vec_deinit(&sums->place_keys);
	hw_vec_deinit(&sums->catches);
	hw_binned_sums_deinit(&sums->sums);
}
