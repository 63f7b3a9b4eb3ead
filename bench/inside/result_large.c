/*
 * Writes a made-up result, since a real one of this size takes hours: eight threads that work in a
 * tree of 20,000 calls of 2,000 functions, sleep now and then, and nest tasks three deep.
 * Usage: result_large FILE COUNT tasks|switches, for COUNT samples and as many of the other.
 */
#include "base/clock.h"
#include "result/writer.h"

#include <err.h>
#include <fcntl.h>

enum { THREADS = 8, FUNCTIONS = 2000, LINES = 10, STACKS = 20000, TASK_NAMES = 12, DEEPEST = 3 };
enum { SAMPLES_A_SLEEP = 100, ROUNDS_A_CHUNK = 500 };

static struct hw_result result;
static unsigned seed = 1;
static bool has_tasks;

static uint32_t draw(uint32_t below)
{
	return (uint32_t)rand_r(&seed) % below;
}

static uint32_t numbered_text(const char *stem, uint32_t number)
{
	HW_AUTO_FREE char *text = hw_format("%s_%u", stem, number);
	return hw_result_add_text(&result, text);
}

static void add_code(void)
{
	uint32_t file = hw_result_add_text(&result, "app.c");
	hw_vec_push(&result.modules,
		    (struct hw_module_row){.path = hw_result_add_text(&result, "/made-up/app"),
					   .build_id = HW_NONE});
	for (uint32_t id = 0; id < FUNCTIONS; id++) {
		uint32_t name = numbered_text("function", id);
		hw_vec_push(&result.functions,
			    (struct hw_function_row){name, name, 0, file, 1 + id * LINES, 0});
	}
	for (uint32_t id = 0; id < FUNCTIONS * LINES; id++) {
		hw_vec_push(&result.locations, (struct hw_location_row){.elf_addr = id});
		hw_vec_push(&result.frames, (struct hw_frame_row){id, id / LINES, file, 1 + id});
	}
	for (uint32_t id = 0; id < STACKS; id++) // About 15 deep.
		hw_vec_push(&result.stacks,
			    (struct hw_stack_row){id ? id / 4 + draw(id - id / 4) : HW_NONE,
						  draw(FUNCTIONS * LINES)});
	for (uint32_t id = 0; id < TASK_NAMES; id++)
		hw_vec_push(&result.labels,
			    (struct hw_label_row){numbered_text("task", id),
						  numbered_text("domain", 0), HW_NONE, HW_NONE});
}

static void add_threads(void)
{
	hw_vec_push(&result.processes, (struct hw_process_row){100, HW_NONE});
	for (uint32_t id = 0; id < THREADS; id++) {
		hw_vec_push(&result.threads,
			    (struct hw_thread_row){0, 100 + id, 0, id ? 0 : HW_NONE,
						   id ? 1 : HW_NONE, id ? 0 : HW_NONE});
		hw_vec_push(&result.switches,
			    (struct hw_switch_row){0, id, (uint16_t)id, HW_SWITCH_IN});
	}
}

struct thread {
	uint64_t now;
	uint32_t id, depth;
};

static void end_tasks(struct thread *thread, uint32_t depth, uint64_t time)
{
	for (; thread->depth > depth; thread->depth--)
		hw_vec_push(&result.steps, (struct hw_step_row){time, thread->id, HW_NONE});
}

static void change_tasks(struct thread *thread, uint64_t time)
{
	end_tasks(thread, draw(DEEPEST), time);
	uint32_t label = thread->depth++ * (TASK_NAMES / DEEPEST) + draw(TASK_NAMES / DEEPEST);
	hw_vec_push(&result.steps, (struct hw_step_row){time + draw(HW_MS / 4), thread->id, label});
}

static void block(const struct thread *thread, uint64_t begin, uint64_t end)
{
	uint16_t cpu = (uint16_t)thread->id;
	hw_vec_push(&result.switches,
		    (struct hw_switch_row){begin, thread->id, cpu, HW_SWITCH_BLOCKED});
	hw_vec_push(&result.switches, (struct hw_switch_row){end, thread->id, cpu, HW_SWITCH_IN});
}

static void work_for_a_period(struct thread *thread)
{
	uint64_t time = thread->now + draw(HW_MS / 2);
	if (has_tasks)
		change_tasks(thread, time);
	else
		block(thread, time, time + 1 + draw(20 * HW_US));
	thread->now += HW_MS;
	// A few stacks are hot, as in a real program.
	hw_vec_push(&result.samples,
		    (struct hw_sample_row){.time = thread->now - draw(20 * HW_US) - 1,
					   .thread = thread->id,
					   .stack = STACKS - 1 - draw(1 + draw(1 + draw(STACKS))),
					   .period_ns = HW_MS});
}

static void sleep_for_a_period(struct thread *thread)
{
	block(thread, thread->now, thread->now + HW_MS);
	hw_vec_push(&result.catches, (struct hw_catch_row){.time = thread->now + HW_MS / 2,
							   .thread = thread->id,
							   .stack = draw(10),
							   .call = HW_NONE,
							   .path = HW_NONE,
							   .object = HW_NONE,
							   .kind = HW_WAIT_SLEEP});
	thread->now += HW_MS;
}

static void join(uint32_t id, uint64_t time)
{
	hw_vec_push(&result.events,
		    (struct hw_event_row){time, 0, HW_EVENT_JOIN_BEGIN, HW_NONE, id, 0});
	hw_vec_push(&result.events,
		    (struct hw_event_row){time, id, HW_EVENT_EXIT, HW_NONE, HW_NONE, 0});
	hw_vec_push(&result.events,
		    (struct hw_event_row){time, 0, HW_EVENT_JOIN_END, HW_NONE, id, 0});
}

int main(int argc, char **argv)
{
	int fd = argc == 4 ? open(argv[1], O_WRONLY | O_CREAT | O_CLOEXEC, 0644) : -1;
	if (fd < 0)
		errx(2, "usage: result_large FILE COUNT tasks|switches");
	has_tasks = !strcmp(argv[3], "tasks");
	struct hw_writer *writer = hw_writer_create(fd, &result);
	hw_result_set_text(&result, HW_FACT_COMMAND, "app");
	hw_result_set_text(&result, HW_FACT_ENGINE, "perf");
	hw_result_set_number(&result, HW_FACT_RATE, HW_SECOND / HW_MS);
	hw_result_set_number(&result, HW_FACT_CPUS, THREADS);
	add_code();
	add_threads();
	struct thread threads[THREADS];
	for (uint32_t id = 0; id < THREADS; id++)
		threads[id] = (struct thread){.id = id};
	uint64_t left = strtoull(argv[2], NULL, 10), end = 0;
	for (uint64_t round = 1; left; round++) {
		for (struct thread *thread = threads; left && thread < threads + THREADS;
		     thread++) {
			bool works = draw(SAMPLES_A_SLEEP);
			(works ? work_for_a_period : sleep_for_a_period)(thread);
			left -= works;
			end = thread->now;
		}
		if (round % ROUNDS_A_CHUNK == 0)
			hw_writer_flush(writer);
	}
	for (struct thread *thread = threads; thread < threads + THREADS; thread++) {
		end_tasks(thread, 0, end);
		if (thread->id)
			join(thread->id, end);
	}
	hw_result_set_number(&result, HW_FACT_RECORDED_UNTIL, end);
	hw_result_set_number(&result, HW_FACT_EXIT_STATUS, 0);
	struct hw_error *err = hw_writer_finish(writer);
	if (err)
		errx(1, "%s", err->message);
	return 0;
}
