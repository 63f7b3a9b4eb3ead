#include "base/workers.h"

#include "base/memory.h"
#include "base/os/thread.h"

#include <stdatomic.h>

/** Beyond this, `take` is what everyone waits for. */
enum { MOST_THREADS = 32 };

struct work {
	size_t count;
	void (*step)(void *context, size_t index);
	void *context;
	size_t cores, most_threads;
	atomic_size_t next, threads;
};

/** For all of the process's work. A thread takes one core, however deeply its work is nested. */
static size_t cores_taken;
static struct hw_mutex cores_lock;
static struct hw_condition steps_ran_out;
static _Thread_local bool has_core;

static size_t usable_cores(void)
{
	enum { LIMIT_PER_THREAD = 256 << 20 }; // All of its stack counts, used or not.
	size_t affordable = 1 + hw_memory_limit() / LIMIT_PER_THREAD;
	size_t most = HW_MIN(affordable, MOST_THREADS);
	size_t allowed = hw_thread_cpu_count();
	return HW_MIN(allowed, most);
}

static void *help(void *context);

/** Each thread starts the next, so that at most one waits for a core. */
static void take_steps(struct work *work, bool keeps_core)
{
	struct hw_os_thread helper;
	has_core = true;
	size_t index = work->next++;
	bool has_helper = index + 1 < work->count && ++work->threads < work->most_threads &&
			  hw_thread_start(help, work, &helper) == 0;
	for (; index < work->count; index = work->next++)
		work->step(work->context, index);
	has_core = keeps_core;
	hw_mutex_lock(&cores_lock);
	cores_taken -= !keeps_core;
	hw_condition_wake_all(&steps_ran_out);
	hw_mutex_unlock(&cores_lock);
	if (has_helper)
		hw_thread_join(helper);
}

static void *help(void *context)
{
	struct work *work = context;
	hw_mutex_lock(&cores_lock);
	while (cores_taken >= work->cores && work->next < work->count)
		hw_condition_wait(&steps_ran_out, &cores_lock);
	cores_taken++;
	hw_mutex_unlock(&cores_lock);
	take_steps(work, false);
	return NULL;
}

static void work_on(size_t most, size_t count, void (*step)(void *context, size_t index),
		    void *context)
{
	size_t cores = usable_cores();
	struct work work = {count, step, context, cores, .most_threads = HW_MIN(most, cores)};
	hw_mutex_lock(&cores_lock);
	cores_taken += !has_core;
	hw_mutex_unlock(&cores_lock);
	take_steps(&work, has_core);
}

void hw_work_on_each(size_t count, void (*step)(void *context, size_t index), void *context)
{
	work_on(MOST_THREADS, count, step, context);
}

struct ordered_work {
	void *(*make)(void *context, size_t index);
	void (*take)(void *context, size_t index, void *made);
	void *context;
	size_t taken;
	struct hw_mutex lock;
	struct hw_condition turn;
};

static void make_and_take(void *context, size_t index)
{
	struct ordered_work *work = context;
	void *made = work->make(work->context, index);
	hw_mutex_lock(&work->lock);
	while (work->taken != index)
		hw_condition_wait(&work->turn, &work->lock);
	work->take(work->context, index, made);
	work->taken++;
	hw_condition_wake_all(&work->turn);
	hw_mutex_unlock(&work->lock);
}

void hw_work_in_order_on(size_t most, size_t count, void *(*make)(void *context, size_t index),
			 void (*take)(void *context, size_t index, void *made), void *context)
{
	struct ordered_work work = {.make = make, .take = take, .context = context};
	work_on(most, count, make_and_take, &work);
}

void hw_work_in_order(size_t count, void *(*make)(void *context, size_t index),
		      void (*take)(void *context, size_t index, void *made), void *context)
{
	hw_work_in_order_on(MOST_THREADS, count, make, take, context);
}

struct parted_work {
	size_t count;
	void *(*make)(void *context, struct hw_part part);
	void (*take)(void *context, struct hw_part part, void *made);
	void *context;
};

static struct hw_part part_at(const struct parted_work *work, size_t index)
{
	return (struct hw_part){index, work->count * index / HW_PARTS,
				work->count * (index + 1) / HW_PARTS};
}

static void *make_part(void *context, size_t index)
{
	const struct parted_work *work = context;
	return work->make(work->context, part_at(work, index));
}

static void take_part(void *context, size_t index, void *made)
{
	const struct parted_work *work = context;
	if (work->take)
		work->take(work->context, part_at(work, index), made);
}

void hw_work_in_parts(size_t count, void *(*make)(void *context, struct hw_part part),
		      void (*take)(void *context, struct hw_part part, void *made), void *context)
{
	enum { WORTH_A_THREAD = 20000 };
	struct parted_work work = {count, make, take, context};
	if (count >= WORTH_A_THREAD)
		hw_work_in_order(HW_PARTS, make_part, take_part, &work);
	else
		for (size_t index = 0; index < HW_PARTS; index++)
			take_part(&work, index, make_part(&work, index));
}

struct pair {
	void (*steps[2])(void *context);
	void *context;
};

static void take_one_of(void *context, size_t index)
{
	const struct pair *pair = context;
	pair->steps[index](pair->context);
}

void hw_work_on_both(void (*first)(void *context), void (*second)(void *context), void *context)
{
	hw_work_on_each(2, take_one_of, &(struct pair){{first, second}, context});
}
