#include "runtime/linux/openmp/ompt.h"

#include "runtime/linux/interpose/dynamic_symbols.h"
#include "runtime/linux/openmp/openmp.h"

#include <stdlib.h>
#include <string.h>

/* The numbers that the OpenMP specification gives. GCC installs no omp-tools.h. */
enum { ON_PARALLEL_BEGIN = 3, ON_PARALLEL_END, ON_TASK_CREATE, ON_TASK_SCHEDULE, ON_IMPLICIT_TASK };
enum { ON_SYNC_REGION_WAIT = 16, ON_MUTEX_ACQUIRE = 26, ON_MUTEX_ACQUIRED };
enum { SCOPE_BEGIN = 1 };
enum { BARRIER_IMPLICIT = 2, TASKWAIT = 5, TASKGROUP, BARRIER_PARALLEL = 9, BARRIER_TEAMS };
enum { TASK_INITIAL = 1, TASK_EXPLICIT = 4, PARALLEL_LEAGUE = 0x40000000, MUTEX_ORDERED = 7 };
enum { TASK_EARLY_FULFILL = 5, TASK_LATE_FULFILL, TASKWAIT_COMPLETE = 8 };

/** The word that the runtime keeps for us with each task. It is 0 for one that we do not follow. */
union task {
	struct {
		uint64_t is_followed : 1, is_implicit : 1;
		/** How many explicit tasks its thread has open while it runs, or else 0. */
		uint64_t level : 11;
		uint64_t kind : 11, creator : HW_OMP_TASK_ID_BITS;
	};
	struct {
		uint64_t : 13, has_left : 1, team : 48;
	};
};
_Static_assert(sizeof(union task) == sizeof(uint64_t), "an ompt_data_t");

enum { DEEPEST_LEVEL = (1 << 11) - 1, MOST_OPENINGS = 8 };

/** The word that it keeps with each region. Those nested deeper than `openings` goes have none. */
union region {
	const struct opening *opening;
	struct {
		uint64_t team : 63, is_bare : 1;
	};
};

static HW_THREAD_LOCAL _Alignas(64) struct {
	struct opening {
		const void *team, *site;
		uint64_t creator;
	} openings[MOST_OPENINGS];
	const void *next_region, *next_tasks;
	uint32_t level, shares;
} own;

void hw_ompt_expect_region(const void *function)
{
	own.next_region = function;
}

void hw_ompt_expect_tasks(const void *code)
{
	own.next_tasks = code;
}

bool hw_ompt_is_in_region(void)
{
	return own.shares;
}

static void on_parallel_begin(union task *task, const void *frames, union region *region,
			      unsigned threads, int flags, const void *site)
{
	const void *function = own.next_region;
	own.next_region = NULL;
	region->opening = NULL;
	if (flags & PARALLEL_LEAGUE || !site) // The runtime's own, for a `teams` construct.
		return;
	uint32_t depth = hw_omp_open_teams;
	const void *team = hw_omp_fork(function, site, HW_CALLERS_FRAME());
	if (depth < MOST_OPENINGS) {
		// Unchanged, it stays in the other threads' caches.
		struct opening opening = {team, site, hw_omp_creator()};
		if (memcmp(&own.openings[depth], &opening, sizeof(opening)) != 0)
			own.openings[depth] = opening;
		region->opening = &own.openings[depth];
	} else {
		*region = (union region){.team = (uintptr_t)team & INT64_MAX, .is_bare = true};
	}
}

static void on_parallel_end(union region *region, union task *task, int flags, const void *site)
{
	if (region->opening)
		hw_omp_join();
}

static struct opening opening_of(const union region *region)
{
	if (!region || !region->opening)
		return (struct opening){0};
	return region->is_bare ? (struct opening){.team = (const void *)(uintptr_t)region->team}
			       : *region->opening;
}

/** The runtime does not always say when it puts an untied task aside. */
static void return_to(const union task *task)
{
	if (!task || !task->is_followed || !(task->is_implicit || task->level))
		return;
	for (; own.level > task->level; own.level--)
		hw_omp_task_end();
}

static void leave(union task *task)
{
	if (!task->is_implicit || !task->team || task->has_left)
		return;
	task->has_left = true;
	own.shares--;
	hw_omp_send(HW_ON_LEAVE, (const void *)(uintptr_t)task->team);
}

static void on_implicit_task(int endpoint, union region *region, union task *task, unsigned threads,
			     unsigned index, int flags)
{
	if (endpoint != SCOPE_BEGIN) {
		// A team of one has no closing barrier. A worker hears of this only when next
		// woken.
		if (index == 0 && task)
			leave(task);
		return;
	}
	struct opening opening = opening_of(flags & TASK_INITIAL ? NULL : region);
	*task = (union task){
		.is_followed = true, .is_implicit = true, .level = own.level & DEEPEST_LEVEL};
	if (!opening.team)
		return;
	task->team = (uintptr_t)opening.team & ((UINT64_C(1) << 48) - 1);
	if (index)
		hw_omp_inherit(opening.creator);
	own.shares++;
	hw_omp_send(HW_ON_ENTER, opening.team);
}

static void send_wait(bool begins, uint8_t object, const void *site, const void *frame)
{
	struct hw_sync_call call = {NULL, site, frame, object, 0};
	if (begins)
		hw_sync_wait(&call, NULL, 0);
	else
		hw_sync_waited(&call, true);
}

static void on_wait(int kind, int endpoint, union region *region, union task *task,
		    const void *site)
{
	if (!region || !task || kind == BARRIER_TEAMS)
		return;
	return_to(task);
	struct opening opening = opening_of(region);
	bool is_for_tasks = kind == TASKWAIT || kind == TASKGROUP;
	if (!opening.team || (task->is_implicit && task->has_left))
		return;
	// Older runtimes give the closing barrier no kind of its own, but the region's site or
	// none.
	if (kind == BARRIER_PARALLEL ||
	    (kind == BARRIER_IMPLICIT && (!site || site == opening.site)))
		leave(task);
	else
		send_wait(endpoint == SCOPE_BEGIN, is_for_tasks ? HW_A_OMP_TASKS : HW_A_OMP_BARRIER,
			  site, HW_CALLERS_FRAME());
}

static void on_mutex_acquire(int kind, unsigned hint, unsigned how, uint64_t id, const void *site)
{
	if (kind == MUTEX_ORDERED && own.shares)
		send_wait(true, HW_A_OMP_TASKS, site, HW_CALLERS_FRAME());
}

static void on_mutex_acquired(int kind, uint64_t id, const void *site)
{
	if (kind == MUTEX_ORDERED && own.shares)
		send_wait(false, HW_A_OMP_TASKS, site, HW_CALLERS_FRAME());
}

static void on_task_create(union task *creator, const void *frames, union task *task, int flags,
			   int has_dependences, const void *site)
{
	const void *code = own.next_tasks ? own.next_tasks : site;
	if (!(flags & TASK_EXPLICIT))
		return;
	uint32_t kind = code ? hw_omp_number_kind((uintptr_t)code) : HW_OMP_KIND_COUNT;
	*task = (union task){.is_followed = true,
			     .kind = kind & (2 * HW_OMP_KIND_COUNT - 1),
			     .creator =
				     hw_omp_creator() & ((UINT64_C(1) << HW_OMP_TASK_ID_BITS) - 1)};
}

static bool is_explicit(const union task *task)
{
	return task && task->is_followed && !task->is_implicit;
}

static void on_task_schedule(union task *prior, int status, union task *next)
{
	if (status == TASK_EARLY_FULFILL || status == TASK_LATE_FULFILL ||
	    status == TASKWAIT_COMPLETE || !next || prior == next)
		return;
	bool starts = is_explicit(next) && !next->level;
	return_to(starts ? prior : next);
	// The tasks of a taskloop are created with no call of the program's for each.
	const union task *namer = starts ? next : prior;
	if (is_explicit(namer))
		own.next_tasks = (const void *)hw_omp_kind(namer->kind);
	if (!starts && is_explicit(prior)) {
		prior->level = 0;
	} else if (starts && own.level == DEEPEST_LEVEL) {
		next->is_followed = false;
	} else if (starts) {
		next->level = ++own.level & DEEPEST_LEVEL;
		hw_omp_task_begin(own.next_tasks, next->creator);
	}
}

typedef void any_fn(void);

static int initialize(any_fn *(*look_up)(const char *name), int device, uint64_t *data)
{
	static const struct {
		int event;
		any_fn *callback;
	} callbacks[] = {
		{ON_PARALLEL_BEGIN, (any_fn *)on_parallel_begin},
		{ON_PARALLEL_END, (any_fn *)on_parallel_end},
		{ON_IMPLICIT_TASK, (any_fn *)on_implicit_task},
		{ON_SYNC_REGION_WAIT, (any_fn *)on_wait},
		{ON_TASK_CREATE, (any_fn *)on_task_create},
		{ON_TASK_SCHEDULE, (any_fn *)on_task_schedule},
		{ON_MUTEX_ACQUIRE, (any_fn *)on_mutex_acquire},
		{ON_MUTEX_ACQUIRED, (any_fn *)on_mutex_acquired},
	};
	int (*set)(int, any_fn *) = (int (*)(int, any_fn *))look_up("ompt_set_callback");
	for (size_t i = 0; set && i < sizeof(callbacks) / sizeof(*callbacks); i++)
		set(callbacks[i].event, callbacks[i].callback);
	return set != NULL;
}

static void finalize(uint64_t *data)
{
}

struct tool {
	__typeof__(initialize) *initialize;
	__typeof__(finalize) *finalize;
	uint64_t data;
};

static _Atomic bool is_tool, stood_aside;

bool hw_ompt_hears(const void *address)
{
	struct hw_loaded_module module;
	return is_tool && hw_module_at(address, &module) && hw_module_is_libomp(&module);
}

bool hw_ompt_stood_aside(void)
{
	return atomic_load_explicit(&stood_aside, memory_order_relaxed);
}

#define START_TOOL "ompt_start_tool"

/** The runtime has a definition too, for want of any other. */
static bool has_tool(const struct hw_loaded_module *module, void *context)
{
	return hw_module_function(module, START_TOOL) && !hw_module_is_libomp(module);
}

/**
 * With no other tool, the runtime starts Archer, without which ThreadSanitizer sees false races.
 */
extern void __tsan_init(void) __attribute__((weak)); // NOLINT(bugprone-reserved-identifier)

HW_EXPORT struct tool *hw_entry_start_tool(unsigned version, const char *runtime)
{
	static struct tool ours = {initialize, finalize, 0};
	struct hw_loaded_module module;
	struct tool *theirs = NULL;
	if (hw_module_find(has_tool, NULL, &module))
		theirs = ((__typeof__(&hw_entry_start_tool))hw_module_function(
			&module, START_TOOL))(version, runtime);
	const char *libraries = getenv("OMP_TOOL_LIBRARIES");
	if (theirs || (libraries && *libraries) || __tsan_init || !hw_channel()) {
		stood_aside = true;
		return theirs;
	}
	is_tool = true;
	return &ours;
}
__asm__(".symver hw_entry_start_tool, " START_TOOL "@VERSION");
