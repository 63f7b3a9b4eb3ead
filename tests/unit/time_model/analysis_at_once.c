/**
 * @file A run that is large enough for the stages and the views to spread over the cores. It is
 * what lets ThreadSanitizer see them at work together.
 */
#include "base/os/thread.h"
#include "views.h"

#include <sched.h>

enum { THREADS = 4, ROUNDS = 1200 };

static _Atomic int pairs_run_apart;

struct call {
	void (*step)(void *context);
	void *context;
};

static void *make_call(void *context)
{
	const struct call *call = context;
	call->step(call->context);
	return NULL;
}

/**
 * The linker puts this in the place of hw_work_on_both, which may run both steps on one thread if
 * the machine is busy. The sanitizer would then have nothing to see.
 */
void run_apart(void (*first)(void *), void (*second)(void *),
	       void *context) __asm__("__wrap_hw_work_on_both");

void run_apart(void (*first)(void *), void (*second)(void *), void *context)
{
	struct call call = {second, context};
	struct hw_os_thread thread;
	bool is_apart = hw_thread_cpu_count() > 1 && !hw_thread_start(make_call, &call, &thread);
	pairs_run_apart += is_apart;
	first(context);
	if (is_apart)
		hw_thread_join(thread);
	else
		second(context);
}

static void tell_story(uint32_t thread, uint32_t lock, uint64_t *seed)
{
	static const char *const stacks[] = {"worker f", "worker f g", "worker g+f libc:read",
					     "? g"};
	for (int round = 0; round < ROUNDS; round++) {
		step(thread, "frame");
		work(thread, 2, stacks[random_below(seed, HW_COUNT(stacks))]);
		step(thread, random_below(seed, 2) ? "decode" : "render");
		await(thread, 0.5, HW_LOCK_MUTEX, lock, "worker f libc:pthread_mutex_lock");
		work(thread, (double)(1 + random_below(seed, 3)), "worker f");
		step(thread, NULL);
		queue(thread, 0.25);
		if (round % 100) // A task that never ends draws a warning.
			step(thread, NULL);
	}
	leave(thread);
}

/** Adds every time that any view shows. */
static void report_on_large_run(hw_buffer *ret)
{
	end_timeline(NULL);
	begin_timeline(NULL);
	uint64_t seed = 1;
	uint32_t lock = new_object("lock");
	for (int i = 1; i < THREADS; i++)
		spawn(MAIN, "main", "worker");
	for (uint32_t thread = 0; thread < THREADS; thread++)
		tell_story(thread, lock, &seed);
	weigh();
	assert_true(pairs_run_apart > 0);
	for (const struct hw_view *const *view = hw_views; *view; view++) {
		ASK(answer, *view, 0);
		for (size_t row = 0; row < answer.table.rows.count; row++)
			hw_vec_each(column, &answer.table.columns)
				if (hw_columns[*column].type == HW_TYPE_SECONDS)
					hw_buffer_printf(ret, "%a ",
							 figure_at(&answer, row, *column));
	}
	ASK(part, &hw_functions_view, 0, .tasks = NAMED("render"), .by_time = true,
	    .time = {HW_MS, 4 * HW_SECOND});
	assert_true(FIGURE(part, "f", CPU) > 0);
	hw_buffer_printf(ret, "%a", FIGURE(part, "f", WALL));
}

static void many_cores_give_the_very_figures_that_one_does(void **state)
{
	if (hw_thread_cpu_count() < 2)
		skip();
	HW_AUTO_FREE hw_buffer on_many = {0};
	HW_AUTO_FREE hw_buffer on_one = {0};
	report_on_large_run(&on_many);
	cpu_set_t one = {0};
	CPU_SET((size_t)sched_getcpu(), &one);
	assert_int_equal(sched_setaffinity(0, sizeof(one), &one), 0);
	report_on_large_run(&on_one);
	assert_string_equal(hw_buffer_text(&on_many), hw_buffer_text(&on_one));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		timeline_test(many_cores_give_the_very_figures_that_one_does),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
