/**
 * @file The recorder's core on a made-up system: observations go through the worker into a file,
 * and a fake target answers its questions. No thread has its process's id, and no path starts with
 * '/'.
 */
#include "base/clock.h"
#include "base/os/file.h"
#include "base/text/strings.h"
#include "record/rows/worker.h"
#include "result/cut_stacks.h"
#include "unwind/unwind.h"
#include "unwind_elf.h"

enum { PID = 7, MAIN_TID = 100, BIAS = 0x400000, SP = 0x70000, ORIGIN = 1000, CALL_SIZE = 5 };
enum {
	LEAF = BIAS + TEXT_ADDR,
	IN_MIDDLE = LEAF + FUNCTION_SIZE + CALL_SIZE,
	IN_OUTER = IN_MIDDLE + FUNCTION_SIZE,
};
static const uint64_t whole_stack[] = {IN_MIDDLE, IN_OUTER};

static struct world {
	hw_buffer binary;
	bool shows_memory;
	struct hw_batch *batch;
	struct hw_result result; ///< As it is read back.
} world;

static size_t read_memory(uint32_t tid, uint64_t runtime_addr, void *to, size_t size)
{
	if (!world.shows_memory || tid != MAIN_TID || runtime_addr != SP)
		return 0;
	memcpy(to, whole_stack, sizeof(whole_stack));
	return sizeof(whole_stack);
}

/** Every process maps the same shared file, each at an address of its own. */
static void list_areas(uint32_t pid, hw_areas *ret)
{
	ret->count = 0;
	hw_vec_push(ret, (struct hw_area){pid << 20, (pid + 1) << 20, 0, 55, true});
}

static void read_environment(uint32_t pid, hw_buffer *bytes, hw_texts *ret)
{
	hw_vec_push(ret, pid == PID ? "USER=x" : "PMI_RANK=3");
	hw_vec_push(ret, NULL);
}

/** Only the second route finds the file. */
static bool open_binary(uint32_t pid, const struct hw_seen_mapping *mapping, int route,
			struct hw_mapped_file *ret)
{
	*ret = (struct hw_mapped_file){
		.fd = route == 1 ? file_holding(world.binary.at, world.binary.count) : -1,
		.size = world.binary.count};
	return route < 2;
}

static const struct hw_record_target target = {read_memory, list_areas, read_environment,
					       .open_binary = open_binary, .longest_name = 4};

/** Adds an observation, later than all before it, and returns it until the next is added. */
static struct hw_observation *see(enum hw_observation_kind kind, uint32_t pid, uint32_t tid)
{
	uint64_t time = ORIGIN + world.batch->seen.count;
	hw_vec_push(&world.batch->seen,
		    (struct hw_observation){.time = time, .kind = kind, .pid = pid, .tid = tid});
	return hw_vec_last(&world.batch->seen);
}

static void see_process(uint32_t pid, uint32_t tid, const char *name)
{
	struct hw_observation *fork = see(HW_SAW_FORK, pid, tid);
	fork->is_main_thread = true;
	fork->parent.tid = MAIN_TID;
	see(HW_SAW_EXEC, pid, tid)->name = name;
}

static void see_mapping(enum hw_mapping_kind kind, const char *path)
{
	struct hw_seen_mapping mapping = {kind, LEAF, 0x1000, TEXT_ADDR, 0, "", path, NULL};
	see(HW_SAW_MAPPING, PID, MAIN_TID)->mapping =
		hw_arena_copy(&world.batch->arena, &mapping, sizeof(mapping));
}

static void see_sample(uint64_t pc, const uint64_t *stack, size_t words)
{
	struct hw_regs regs = {0};
	hw_regs_set(&regs, HW_REG_PC, pc);
	hw_regs_set(&regs, HW_REG_SP, SP);
	see(HW_SAW_SAMPLE, PID, MAIN_TID)->capture =
		hw_batch_capture(world.batch, &regs, stack, words * sizeof(*stack));
}

static const struct hw_result *record(void)
{
	hw_cleanup(hw_closep) int fd = file_holding("", 0);
	hw_cleanup(hw_result_deinit) struct hw_result result = {0};
	HW_AUTO_FREE struct hw_row_builder *builder = hw_new(struct hw_row_builder);
	hw_row_builder_init(builder, &result, &target, ORIGIN, HW_MS, NULL);
	builder->finds_ranks = true;
	struct hw_writer *writer = hw_writer_create(fd, &result);
	struct hw_memory_budget unlimited = {0};
	struct hw_worker *worker;
	assert_ok(hw_worker_create(builder, writer, &unlimited, &worker));
	hw_worker_submit(worker, hw_move(world.batch));
	hw_worker_finish(&worker);
	assert_ok(hw_writer_finish(writer));
	hw_writer_destroy(writer);
	hw_row_builder_deinit(builder);
	HW_AUTO_FREE char *path = path_of(fd);
	assert_ok(hw_result_read(&world.result, path, HW_READ_ALL));
	return &world.result;
}

static size_t count_warnings(const char *part)
{
	size_t count = 0;
	hw_vec_each(fact, &world.result.facts)
		count += fact->key == HW_FACT_WARNING &&
			 strstr(hw_result_text(&world.result, fact->text), part);
	return count;
}

static int begin(void **state)
{
	// Each calls the one before it, and the last has no caller.
	static const struct test_function functions[] = {
		{.code = BYTES("\xc3"), .cfi = BYTES("")},
		{.code = BYTES("\xe8\xbb\xff\xff\xff\xc3"), .cfi = BYTES("")},
		{.code = BYTES("\xe8\xbb\xff\xff\xff\xc3"), .cfi = BYTES("\x07\x10")},
	};
	world = (struct world){.binary = build_elf(functions, HW_COUNT(functions)),
			       .batch = hw_new(struct hw_batch)};
	see_process(PID, MAIN_TID, "serv");
	return 0;
}

static int end(void **state)
{
	hw_vec_deinit(&world.binary);
	hw_result_deinit(&world.result);
	return 0;
}

static void only_a_main_thread_starts_a_process(void **state)
{
	see(HW_SAW_FORK, PID, PID)->parent.tid = MAIN_TID;
	see_process(8, 200, "child");
	see(HW_SAW_EXIT, 8, 200);
	see_process(8, 300, "successor");
	const struct hw_result *result = record();
	static const uint32_t process_of_thread[] = {0, 0, 1, 2};
	assert_int_equal(result->threads.count, HW_COUNT(process_of_thread));
	for (size_t i = 0; i < HW_COUNT(process_of_thread); i++)
		assert_int_equal(result->threads.at[i].process, process_of_thread[i]);
	assert_int_equal(result->processes.at[2].parent, 0);
	assert_int_equal(hw_result_number(result, HW_FACT_PROCESS_RANK), hw_pair(2, 3));
}

static void a_name_as_long_as_the_target_allows_is_completed(void **state)
{
	see_mapping(HW_MAPPED_FILE, "server.exe");
	const struct hw_result *result = record();
	assert_int_equal(hw_vec_last(&result->events)->kind, HW_EVENT_RENAME);
	assert_string_equal(hw_result_text(result, hw_vec_last(&result->events)->text),
			    "server.exe");
}

static void a_stack_is_unwound_by_the_targets_binary_and_memory(void **state)
{
	world.shows_memory = true;
	see_mapping(HW_MAPPED_FILE, "server.exe");
	see_sample(LEAF, whole_stack, 1);
	const struct hw_result *result = record();
	static const uint64_t frames[] = {LEAF, IN_MIDDLE, IN_OUTER};
	uint32_t stack = result->samples.at[0].stack;
	for (size_t i = 0; i < HW_COUNT(frames); i++) {
		const struct hw_stack_row *row = &result->stacks.at[stack];
		assert_int_equal(result->locations.at[row->location].elf_addr, frames[i] - BIAS);
		stack = row->parent;
	}
	assert_int_equal(stack, HW_NONE);
	assert_int_equal(count_warnings(""), 0);
}

static void a_cut_stack_keeps_its_reason(void **state)
{
	HW_AUTO_FREE uint64_t *endless = hw_new_array(uint64_t, HW_MAX_FRAMES + 1);
	for (size_t i = 0; i <= HW_MAX_FRAMES; i++)
		endless[i] = IN_MIDDLE;
	see_mapping(HW_MAPPED_FILE, "server.exe");
	see_sample(LEAF, whole_stack, 2);
	see_sample(LEAF, whole_stack, 1);
	see_sample(LEAF + 3 * FUNCTION_SIZE, NULL, 0);
	see_sample(LEAF, (const uint64_t[]){5}, 1);
	see_sample(LEAF, endless, HW_MAX_FRAMES + 1);
	const struct hw_result *result = record();
	static const enum hw_cut_reason wanted[] = {HW_CUT_UNKNOWN, HW_CUT_NO_MEMORY,
						    HW_CUT_NO_RULE, HW_CUT_BAD_FRAME,
						    HW_CUT_TOO_DEEP};
	HW_AUTO_FREE uint8_t *reasons = hw_cut_reasons(result);
	assert_int_equal(result->samples.count, HW_COUNT(wanted));
	for (size_t i = 0; i < HW_COUNT(wanted); i++)
		assert_int_equal(reasons[result->samples.at[i].stack], wanted[i]);
}

static void the_user_is_told_once_why_binaries_are_unreadable(void **state)
{
	((Elf64_Ehdr *)world.binary.at)->e_machine = EM_VAX;
	see_mapping(HW_MAPPED_MEMORY_FILE, "jit buffer");
	see_mapping(HW_MAPPED_FILE, "server.exe");
	see_mapping(HW_MAPPED_FILE, "plugin.dll");
	record();
	assert_int_equal(count_warnings(""), 1);
	assert_int_equal(count_warnings("server.exe"), 1);
	assert_int_equal(count_warnings("built for another kind of CPU"), 1);
}

static void a_lock_in_an_area_that_processes_share_has_one_row(void **state)
{
	see_process(8, 200, "child");
	for (uint32_t pid = PID; pid <= 8; pid++) {
		struct hw_wire_sync_head init = {
			.event = {.size = sizeof(init), .kind = HW_WIRE_SYNC},
			.address = (pid << 20) + 64,
			.flags = HW_IS_SHARED};
		struct hw_seen_annotations events = {
			hw_arena_copy(&world.batch->arena, &init, sizeof(init)), sizeof(init),
			.has_syncs = true};
		see(HW_SAW_ANNOTATIONS, pid, pid == PID ? MAIN_TID : 200)->annotations =
			hw_arena_copy(&world.batch->arena, &events, sizeof(events));
	}
	const struct hw_result *result = record();
	assert_int_equal(result->syncs.count, 2);
	assert_int_equal(result->syncs.at[0].object, result->syncs.at[1].object);
}

#define core_test(test) cmocka_unit_test_setup_teardown(test, begin, end)

int main(void)
{
	const struct CMUnitTest tests[] = {
		core_test(only_a_main_thread_starts_a_process),
		core_test(a_name_as_long_as_the_target_allows_is_completed),
		core_test(a_stack_is_unwound_by_the_targets_binary_and_memory),
		core_test(a_cut_stack_keeps_its_reason),
		core_test(the_user_is_told_once_why_binaries_are_unreadable),
		core_test(a_lock_in_an_area_that_processes_share_has_one_row),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
