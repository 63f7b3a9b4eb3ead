#include "profile/threads/lent_frames.h"

#include "base/clock.h"
#include "base/sort.h"
#include "profile/calls/python_functions.h"

/**
 * How far a tick may be from a sample, in the thread's CPU time. The one in the most similar calls
 * is taken among the near ones. A far one serves only for a native function that is seldom called.
 */
#define NEAR_NS (100 * HW_MS)
#define FAR_NS (2 * HW_SECOND)
enum { MOST_DEEPER_CALLS = 12 };
/** Threads with fewer ticks are too brief to serve themselves, so a process's share theirs. */
enum { FEW_TICKS = 4 };

/** In a shape, these stand beside functions. */
enum { IN_PYTHON = HW_NONE - 1, ENDS = HW_NONE - 2 };

/**
 * A stack's *shape* is what native frames show of it, from the first evaluator on: each function
 * outside the interpreter, and IN_PYTHON for each run of evaluators. Shapes form a tree.
 */
struct stack_facts {
	uint32_t shape;	    ///< HW_NONE before any evaluator.
	uint32_t callee;    ///< The stack that ends in the first function after the last of those.
	uint32_t evaluator; ///< The stack that ends in the last of those.
	uint8_t depth;	    ///< Of the shape, beyond the last IN_PYTHON.
	bool has_python;
};

struct lending {
	struct hw_result *result;
	struct stack_facts *facts; ///< By stack, for those that were recorded.
	struct hw_map shapes;
	hw_ids shape_parents;
	struct hw_map list_ids;	    ///< By owner and shape.
	HW_VEC(hw_keyed_ids) lists; ///< Of ticks, by position.
	uint32_t *tick_counts;	    ///< By thread.
	uint64_t *cpu_ns;	    ///< By sample: how long its thread had run.
	struct hw_map stacks, grafts;
};

static uint32_t longer_shape(struct lending *lending, uint32_t shape, uint32_t step)
{
	uint32_t id = hw_map_number(&lending->shapes, hw_pair(shape, step));
	if (id == lending->shape_parents.count)
		hw_vec_push(&lending->shape_parents, shape);
	return id;
}

static void find_shapes(struct lending *lending, const uint8_t *roles)
{
	const struct hw_result *result = lending->result;
	HW_AUTO_FREE uint32_t *function_at = hw_new_ids(result->locations.count);
	hw_vec_each(frame, &result->frames)
		function_at[frame->location] = frame->function;
	for (uint32_t id = 0; id < result->stacks.count; id++) {
		struct hw_stack_row stack = result->stacks.at[id];
		struct stack_facts facts =
			stack.parent == HW_NONE
				? (struct stack_facts){HW_NONE, HW_NONE, HW_NONE, 0, false}
				: lending->facts[stack.parent];
		uint32_t function =
			stack.location == HW_NONE ? HW_NONE : function_at[stack.location];
		unsigned role = function == HW_NONE ? HW_INTERPRETER : roles[function];
		facts.has_python |= role == HW_PYTHON_CODE;
		facts.evaluator = role == HW_EVALUATOR ? id : facts.evaluator;
		if (role == HW_EVALUATOR && (facts.shape == HW_NONE || facts.depth)) {
			facts.shape = longer_shape(lending, facts.shape, IN_PYTHON);
			facts.callee = HW_NONE;
			facts.depth = 0;
		} else if (role == HW_NOT_PYTHON && facts.shape != HW_NONE &&
			   facts.depth <= MOST_DEEPER_CALLS) {
			facts.shape = longer_shape(lending, facts.shape, function);
			facts.callee = facts.depth++ ? facts.callee : id;
		}
		lending->facts[id] = facts;
	}
}

static uint32_t briefs_of(const struct lending *lending, uint32_t thread)
{
	return ~lending->result->threads.at[thread].process;
}

/** Among a thread's own samples that is its CPU time, and among brief threads' the clock's. */
static uint64_t position_of(const struct lending *lending, uint32_t owner, uint32_t id)
{
	const struct hw_sample_row *sample = &lending->result->samples.at[id];
	return owner == sample->thread ? lending->cpu_ns[id] : sample->time;
}

static void add_to_list(struct lending *lending, uint32_t owner, uint32_t shape, uint32_t tick)
{
	uint32_t id = hw_map_number(&lending->list_ids, hw_pair(owner, shape));
	hw_vec_extend(&lending->lists, (size_t)id + 1, 0);
	hw_vec_push(&lending->lists.at[id],
		    (struct hw_keyed_id){position_of(lending, owner, tick), tick});
}

static void list_ticks(struct lending *lending)
{
	const __auto_type samples = &lending->result->samples;
	HW_AUTO_FREE uint64_t *run_ns = hw_new_array(uint64_t, lending->result->threads.count);
	hw_vec_each(sample, samples) {
		lending->tick_counts[sample->thread] += lending->facts[sample->stack].has_python;
		// The middle of its period, so that a tick is as near to the sample after as
		// before.
		lending->cpu_ns[sample - samples->at] =
			run_ns[sample->thread] + sample->period_ns / 2;
		run_ns[sample->thread] += sample->period_ns;
	}
	for (uint32_t id = 0; id < samples->count; id++) {
		uint32_t thread = samples->at[id].thread;
		struct stack_facts facts = lending->facts[samples->at[id].stack];
		if (!facts.has_python || facts.shape == HW_NONE)
			continue;
		uint32_t shape = longer_shape(lending, facts.shape, ENDS);
		for (unsigned i = 0; i <= facts.depth;
		     i++, shape = lending->shape_parents.at[shape]) {
			add_to_list(lending, thread, shape, id);
			if (lending->tick_counts[thread] < FEW_TICKS)
				add_to_list(lending, briefs_of(lending, thread), shape, id);
		}
	}
	hw_vec_each(list, &lending->lists)
		hw_sort_by_key(list);
}

static uint32_t nearest(const struct lending *lending, uint32_t owner, uint32_t shape,
			uint64_t time, uint64_t within_ns)
{
	uint32_t id = hw_map_get(&lending->list_ids, hw_pair(owner, shape)), tick = HW_NONE;
	if (id == HW_NONE)
		return HW_NONE;
	const hw_keyed_ids *list = &lending->lists.at[id];
	size_t rank = hw_vec_rank(list, key, time);
	for (size_t i = rank ? rank - 1 : 0; i <= rank && i < list->count; i++) {
		uint64_t apart = HW_MAX(list->at[i].key, time) - HW_MIN(list->at[i].key, time);
		if (apart <= within_ns) {
			within_ns = apart;
			tick = list->at[i].id;
		}
	}
	return tick;
}

static uint32_t find_lender(struct lending *lending, uint32_t owner, struct stack_facts facts,
			    uint32_t sample)
{
	uint64_t time = position_of(lending, owner, sample);
	uint32_t shape = longer_shape(lending, facts.shape, ENDS), tick = HW_NONE;
	for (unsigned i = 0; i <= facts.depth && tick == HW_NONE; i++) {
		tick = nearest(lending, owner, shape, time,
			       i && i == facts.depth ? FAR_NS : NEAR_NS);
		shape = lending->shape_parents.at[shape];
	}
	return tick;
}

/** The frames of `stack` from `first` on, under `parent`. */
static uint32_t graft(struct lending *lending, uint32_t parent, uint32_t first, uint32_t stack)
{
	struct hw_result *result = lending->result;
	uint64_t key = hw_pair(parent, stack);
	if (hw_map_get(&lending->grafts, key) != HW_NONE)
		return hw_map_get(&lending->grafts, key);
	HW_AUTO_FREE hw_ids locations = {0};
	for (uint32_t at = stack; at != result->stacks.at[first].parent;
	     at = result->stacks.at[at].parent)
		hw_vec_push(&locations, result->stacks.at[at].location);
	while (locations.count) {
		uint32_t location = locations.at[--locations.count],
			 *child = hw_map_at(&lending->stacks, hw_pair(parent, location));
		if (*child == HW_NONE) {
			*child = (uint32_t)result->stacks.count;
			hw_vec_push(&result->stacks, (struct hw_stack_row){parent, location});
		}
		parent = *child;
	}
	return *hw_map_at(&lending->grafts, key) = parent;
}

static void lend(struct lending *lending)
{
	struct hw_result *result = lending->result;
	bool shows_interpreter = hw_result_number(result, HW_FACT_SHOWS_INTERPRETER);
	HW_AUTO_FREE bool *is_counted = hw_new_array(bool, result->samples.count);
	hw_vec_each(sample, &result->samples) {
		struct stack_facts facts = lending->facts[sample->stack];
		if (facts.has_python || facts.shape == HW_NONE)
			continue;
		uint32_t own = (uint32_t)(sample - result->samples.at);
		uint32_t id = find_lender(lending, sample->thread, facts, own);
		if (id == HW_NONE && lending->tick_counts[sample->thread] < FEW_TICKS)
			id = find_lender(lending, briefs_of(lending, sample->thread), facts, own);
		if (id == HW_NONE)
			continue;
		const struct hw_sample_row *tick = &result->samples.at[id];
		if (facts.depth) {
			uint32_t caller =
				result->stacks.at[lending->facts[tick->stack].callee].parent;
			sample->stack = graft(lending, caller, facts.callee, sample->stack);
			continue;
		}
		if (shows_interpreter) {
			uint32_t caller =
				result->stacks.at[lending->facts[tick->stack].evaluator].parent;
			sample->stack = graft(lending, caller, facts.evaluator, sample->stack);
			continue;
		}
		// All that it shows is now the tick's, so it is no new evidence.
		sample->stack = tick->stack;
		sample->is_echo = is_counted[id] || tick->source != HW_SAMPLED_PYTHON;
		is_counted[id] = true;
	}
}

/** As with --pid, or with no timer. A wait may have Python's frames all the same. */
static bool ran_without_ticks(const struct lending *lending)
{
	uint64_t evaluated_ns = 0;
	hw_vec_each(sample, &lending->result->samples) {
		if (lending->facts[sample->stack].has_python)
			return false;
		evaluated_ns +=
			lending->facts[sample->stack].shape == HW_NONE ? 0 : sample->period_ns;
	}
	return evaluated_ns >= NEAR_NS;
}

static void lend_by_roles(struct hw_result *result, const uint8_t *roles)
{
	HW_AUTO_FREE uint32_t *tick_counts = hw_new_array(uint32_t, result->threads.count);
	HW_AUTO_FREE uint64_t *cpu_ns = hw_new_array(uint64_t, result->samples.count);
	HW_AUTO_FREE struct stack_facts *facts =
		hw_new_array(struct stack_facts, result->stacks.count);
	struct lending lending = {result, facts, .tick_counts = tick_counts, .cpu_ns = cpu_ns};
	find_shapes(&lending, roles);
	if (ran_without_ticks(&lending)) // Else all of its CPU time would be one row.
		hw_result_set_number(result, HW_FACT_SHOWS_INTERPRETER, 1);
	list_ticks(&lending);
	for (uint32_t id = 0; id < result->stacks.count; id++)
		if (lending.facts[id].has_python)
			*hw_map_at(&lending.stacks, hw_pair(result->stacks.at[id].parent,
							    result->stacks.at[id].location)) = id;
	lend(&lending);
	hw_vec_each(list, &lending.lists)
		hw_vec_deinit(list);
	hw_vec_deinit(&lending.lists);
	hw_vec_deinit(&lending.shape_parents);
	struct hw_map *maps[] = {&lending.shapes, &lending.list_ids, &lending.stacks,
				 &lending.grafts};
	for (size_t i = 0; i < HW_COUNT(maps); i++)
		hw_map_deinit(maps[i]);
}

void hw_lend_python_frames(struct hw_result *result)
{
	HW_AUTO_FREE uint8_t *roles = hw_find_python_roles(result);
	if (!roles)
		return;
	lend_by_roles(result, roles);
	size_t kept = 0;
	hw_vec_each(sample, &result->samples)
		if (sample->source != HW_SAMPLED_PYTHON)
			result->samples.at[kept++] = *sample;
	result->samples.count = kept;
}
