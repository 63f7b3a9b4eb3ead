/**
 * @file Builds a result by telling each thread's story, and reads figures off its profile.
 *
 * Times are milliseconds, and the rate is 1000 Hz. A stack is words from the outermost call in:
 * "main load+parse libc:read" has `parse` inlined into `load`. "f@12" is at line 12 of f, and a
 * first word "?" makes a cut stack. "py:f" is Python's function f ("pylib:f" in its library,
 * "exec:f" in code with no file), and "cpython:f" the
 * interpreter's.
 */
#pragma once
#include "base/clock.h"
#include "base/text/strings.h"
#include "profile/build.h"
#include "profile/select/selection.h"
#include "unit.h"

#include <math.h>

enum { MAIN, MAX_ACTORS = 16 };
enum { APP_MODULE, LIBC_MODULE, OPENMP_MODULE };

static struct timeline {
	struct hw_result result;
	struct actor {
		uint64_t now;
		bool on_cpu;
	} actors[MAX_ACTORS];
	struct hw_interner functions, locations;
	struct hw_map stacks;
	struct hw_profile *profile;
} timeline;

static inline uint64_t ns_of(double ms)
{
	return (uint64_t)llround(ms * 1e6);
}

static inline void add_frame(uint32_t location, uint32_t module, const char *word)
{
	struct hw_result *result = &timeline.result;
	HW_AUTO_FREE char *name = hw_strdup(word);
	char *line = strchr(name, '@');
	if (line)
		*line++ = '\0';
	uint32_t function = hw_intern(&timeline.functions, name);
	uint32_t file = module == APP_MODULE ? hw_result_add_text(result, "/src/app.c") : HW_NONE;
	uint32_t text = hw_result_add_text(result, name);
	if (function == result->functions.count)
		hw_vec_push(&result->functions,
			    (struct hw_function_row){text, text, module, file, 1, 0});
	hw_vec_push(&result->frames, (struct hw_frame_row){location, function, file,
							   line ? (uint32_t)atoi(line) : 1});
}

/** Only a timeline that uses it has it. */
static inline uint32_t module_called(const char *path, enum hw_module_kind kind)
{
	struct hw_result *result = &timeline.result;
	uint32_t text = hw_result_add_text(result, path), id = 0;
	while (id < result->modules.count && result->modules.at[id].path != text)
		id++;
	if (id == result->modules.count)
		hw_vec_push(&result->modules, (struct hw_module_row){.path = text,
								     .build_id = HW_NONE,
								     .kind = (uint8_t)kind});
	return id;
}

static inline uint32_t location_of(const char *word)
{
	uint32_t id = hw_intern(&timeline.locations, word);
	if (id < timeline.result.locations.count)
		return id;
	uint32_t module =
		hw_starts_with(word, "libc:")  ? LIBC_MODULE
		: hw_starts_with(word, "omp:") ? OPENMP_MODULE
		: hw_starts_with(word, "py:")  ? module_called("/src/app.py", HW_MODULE_PYTHON)
		: hw_starts_with(word, "pylib:")
			? module_called("/lib/python3.11/a.py", HW_MODULE_PYTHON)
		: hw_starts_with(word, "exec:")	   ? module_called("<string>", HW_MODULE_PYTHON)
		: hw_starts_with(word, "cpython:") ? module_called("/bin/python3", HW_MODULE_FILE)
						   : APP_MODULE;
	hw_vec_push(&timeline.result.locations, (struct hw_location_row){id, module, false, 0});
	HW_AUTO_FREE char *chain = hw_strdup(module == APP_MODULE ? word : strchr(word, ':') + 1);
	for (char *plus; (plus = strrchr(chain, '+')); *plus = '\0')
		add_frame(id, module, plus + 1);
	add_frame(id, module, chain);
	return id;
}

static inline uint32_t stack_step(uint32_t parent, uint32_t location)
{
	uint32_t id = hw_map_number(&timeline.stacks, hw_pair(parent, location));
	if (id == timeline.result.stacks.count)
		hw_vec_push(&timeline.result.stacks, (struct hw_stack_row){parent, location});
	return id;
}

static inline uint32_t stack_of(const char *words)
{
	bool cut = *words == '?';
	uint32_t stack = stack_step(HW_NONE, cut ? HW_NONE : location_of("libc:start"));
	HW_AUTO_FREE char *copy = hw_strdup(words + cut);
	for (char *rest = copy, *word; (word = strtok_r(rest, " ", &rest));)
		stack = stack_step(stack, location_of(word));
	return stack;
}

static inline void add_event(uint32_t thread, enum hw_event_kind kind, const char *text,
			     uint32_t other)
{
	uint32_t string = hw_result_add_text(&timeline.result, text);
	hw_vec_push(&timeline.result.events, (struct hw_event_row){timeline.actors[thread].now,
								   thread, kind, string, other, 0});
}

static inline uint32_t add_thread(uint32_t process, uint32_t creator, uint32_t stack,
				  uint32_t location)
{
	uint32_t id = (uint32_t)timeline.result.threads.count;
	assert_true(id < MAX_ACTORS);
	uint64_t now = timeline.actors[id].now =
		creator == HW_NONE ? 0 : timeline.actors[creator].now;
	hw_vec_push(&timeline.result.threads,
		    (struct hw_thread_row){now, 100 + id, process, creator, stack, location});
	return id;
}

/** Returns the main thread of a new process. */
static inline uint32_t launch(uint32_t creator, const char *name)
{
	struct hw_result *result = &timeline.result;
	uint32_t parent = creator == HW_NONE ? HW_NONE : result->threads.at[creator].process;
	uint32_t id = add_thread((uint32_t)result->processes.count, creator, HW_NONE, HW_NONE);
	hw_vec_push(&result->processes, (struct hw_process_row){100 + id, parent});
	add_event(id, HW_EVENT_EXEC, name, HW_NONE);
	return id;
}

static inline uint32_t spawn(uint32_t creator, const char *site, const char *start)
{
	uint32_t stack = stack_of(site);
	return add_thread(timeline.result.threads.at[creator].process, creator, stack,
			  location_of(start));
}

static inline int end_timeline(void **state)
{
	hw_profile_destroy(timeline.profile);
	hw_result_deinit(&timeline.result);
	hw_interner_deinit(&timeline.functions);
	hw_interner_deinit(&timeline.locations);
	hw_map_deinit(&timeline.stacks);
	timeline = (struct timeline){0};
	return 0;
}

/** Starts the program "app", recorded without privilege, whose thread MAIN is at time 0. */
static inline int begin_timeline(void **state)
{
	struct hw_result *result = &timeline.result;
	hw_result_set_number(result, HW_FACT_RATE, 1000);
	hw_result_set_number(result, HW_FACT_CPUS, 4);
	static const char *const paths[] = {"/bin/app", "/lib/libc.so.6", "/lib/libgomp.so.1"};
	for (size_t i = 0; i < HW_COUNT(paths); i++)
		hw_vec_push(&result->modules,
			    (struct hw_module_row){.path = hw_result_add_text(result, paths[i]),
						   .build_id = HW_NONE});
	launch(HW_NONE, "app");
	return 0;
}

#define timeline_test(test) cmocka_unit_test_setup_teardown(test, begin_timeline, end_timeline)

/** Puts the thread on a CPU if it is not, and then off it unless `kind` is HW_SWITCH_IN. */
static inline void switch_to(uint32_t thread, enum hw_switch_kind kind)
{
	struct actor *actor = &timeline.actors[thread];
	if (!actor->on_cpu)
		hw_vec_push(&timeline.result.switches,
			    (struct hw_switch_row){actor->now, thread, 0, HW_SWITCH_IN});
	if (kind != HW_SWITCH_IN)
		hw_vec_push(&timeline.result.switches,
			    (struct hw_switch_row){actor->now, thread, 0, (uint8_t)kind});
	actor->on_cpu = kind == HW_SWITCH_IN;
}

/** Draws a sample in the middle of each whole millisecond; or none, if `stack` is NULL. */
static inline void work(uint32_t thread, double ms, const char *stack)
{
	switch_to(thread, HW_SWITCH_IN);
	struct actor *actor = &timeline.actors[thread];
	uint32_t id = stack ? stack_of(stack) : HW_NONE;
	for (uint64_t done = HW_MS; stack && done <= ns_of(ms); done += HW_MS)
		hw_vec_push(&timeline.result.samples,
			    (struct hw_sample_row){.time = actor->now + done - HW_MS / 2,
						   .thread = thread,
						   .stack = id,
						   .period_ns = HW_MS});
	actor->now += ns_of(ms);
}

static inline void work_in_kernel(uint32_t thread, double ms, const char *stack)
{
	size_t first = timeline.result.samples.count;
	work(thread, ms, stack);
	for (size_t i = first; i < timeline.result.samples.count; i++)
		timeline.result.samples.at[i].in_kernel = true;
}

/** Queues for a CPU: preempted, or not yet started. */
static inline void queue(uint32_t thread, double ms)
{
	if (timeline.actors[thread].on_cpu)
		switch_to(thread, HW_SWITCH_PREEMPTED);
	timeline.actors[thread].now += ns_of(ms);
}

/** Returns the catch, until the next is added; or NULL if `stack` is, for a wait never caught. */
static inline struct hw_catch_row *block(uint32_t thread, double ms, enum hw_wait_kind kind,
					 const char *stack)
{
	switch_to(thread, HW_SWITCH_BLOCKED);
	timeline.actors[thread].now += ns_of(ms);
	if (!stack)
		return NULL;
	hw_vec_push(&timeline.result.catches,
		    (struct hw_catch_row){.time = timeline.actors[thread].now - ns_of(ms) / 2,
					  .thread = thread,
					  .stack = stack_of(stack),
					  .call = HW_NONE,
					  .path = HW_NONE,
					  .object = HW_NONE,
					  .kind = (uint8_t)kind});
	return hw_vec_last(&timeline.result.catches);
}

static inline void join(uint32_t thread, uint32_t other, double ms, const char *stack)
{
	add_event(thread, HW_EVENT_JOIN_BEGIN, NULL, other);
	if (ms > 0)
		block(thread, ms, HW_WAIT_FUTEX, stack);
	add_event(thread, HW_EVENT_JOIN_END, NULL, other);
}

static inline void leave(uint32_t thread)
{
	switch_to(thread, HW_SWITCH_IN);
	add_event(thread, HW_EVENT_EXIT, NULL, HW_NONE);
}

/** A heap object's, or with a name one in the program's data. */
static inline uint32_t new_object(const char *variable)
{
	struct hw_result *result = &timeline.result;
	uint32_t id = (uint32_t)result->objects.count;
	hw_vec_push(&result->objects,
		    (struct hw_object_row){0x1000 + 64 * id, 64 * id, 0,
					   variable ? APP_MODULE : HW_NONE, HW_NONE, HW_NONE});
	if (variable)
		hw_vec_push(&result->variables,
			    (struct hw_variable_row){id, hw_result_add_text(result, variable),
						     HW_NONE, 0});
	return id;
}

/** At the thread's present. Returns the row, until the next is added. `stack` may be NULL. */
static inline struct hw_sync_row *add_sync(uint32_t thread, enum hw_sync_action action,
					   enum hw_lock_kind kind, uint32_t object,
					   const char *stack)
{
	uint32_t id = stack ? stack_of(stack) : HW_NONE;
	hw_vec_push(&timeline.result.syncs,
		    (struct hw_sync_row){.time = timeline.actors[thread].now,
					 .thread = thread,
					 .object = object,
					 .stack = id,
					 .other = HW_NONE,
					 .owner = HW_NONE,
					 .text = HW_NONE,
					 .function = HW_NONE,
					 .action = (uint8_t)action,
					 .kind = (uint8_t)kind});
	return hw_vec_last(&timeline.result.syncs);
}

/** Blocks, uncaught, in a wait that the runtime sees. */
static inline void await(uint32_t thread, double ms, enum hw_lock_kind kind, uint32_t object,
			 const char *stack)
{
	add_sync(thread, HW_SYNC_WAIT, kind, object, stack);
	if (ms > 0)
		block(thread, ms, HW_WAIT_FUTEX, NULL);
	add_sync(thread, HW_SYNC_WAITED, kind, object, NULL);
}

/** The scheduler's totals, as of the thread's present. */
static inline void take_reading(uint32_t thread, double cpu_ms, double delay_ms)
{
	hw_vec_push(&timeline.result.readings,
		    (struct hw_reading_row){timeline.actors[thread].now, ns_of(cpu_ms),
					    ns_of(delay_ms), .thread = thread});
}

/** Ends the recording with the longest story, unless the result says when it ended. */
static inline const struct hw_profile *weigh(void)
{
	uint64_t until = 0;
	for (size_t i = 0; i < MAX_ACTORS; i++)
		until = HW_MAX(until, timeline.actors[i].now);
	if (!hw_result_fact(&timeline.result, HW_FACT_RECORDED_UNTIL))
		hw_result_set_number(&timeline.result, HW_FACT_RECORDED_UNTIL, until);
	return timeline.profile = hw_profile_create(&timeline.result);
}

/** Beside the states, for own_ms. */
enum { WALL = -1 };

/** The function's own time in a state, or its own WALL. NULL stands for all functions. */
static inline double own_ms(const char *function, int state)
{
	const struct hw_profile *profile = timeline.profile;
	static const struct hw_filters none;
	struct hw_selection selection = {.profile = profile, .filters = &none};
	double ns = 0;
	for (size_t id = 0; id < hw_slices_count(&profile->slices); id++) {
		const struct hw_slice *slice = hw_slices_get(&profile->slices, id);
		uint32_t node = hw_selection_node(&selection, slice);
		if (!function || hw_equal(hw_function_at(profile, node)->name, function))
			ns += state == WALL ? slice->wall_ns
					    : (slice->state == state) * slice->thread_ns;
	}
	return ns / 1e6;
}

static inline bool has_warning(const char *part)
{
	hw_vec_each(warning, hw_profile_warnings(timeline.profile))
		if (strstr(*warning, part))
			return true;
	return false;
}

/** Equal to within 10 ns, which only rounding explains. */
#define assert_ms(actual, expected)                                                    \
	do {                                                                           \
		double actual_ = (actual), expected_ = (expected);                     \
		if (!(fabs(actual_ - expected_) < 1e-5))                               \
			fail_msg("%s is %.6f, not %.6f", #actual, actual_, expected_); \
	} while (0)

static inline uint32_t label(const char *name)
{
	struct hw_result *result = &timeline.result;
	uint32_t text = hw_result_add_text(result, name),
		 domain = hw_result_add_text(result, "demo");
	hw_vec_push(&result->labels, (struct hw_label_row){text, domain, HW_NONE, HW_NONE});
	return (uint32_t)result->labels.count - 1;
}

/** Ends the newest task if `name` is NULL. */
static inline void step(uint32_t thread, const char *name)
{
	uint32_t id = name ? label(name) : HW_NONE;
	hw_vec_push(&timeline.result.steps,
		    (struct hw_step_row){timeline.actors[thread].now, thread, id});
}
