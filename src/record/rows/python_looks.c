#include "record/rows/python_looks.h"

#include "base/clock.h"
#include "binary/binary.h"

enum { MOST_THREADS = 1 << 14, LARGEST_DESCRIPTION = 1 << 16, LONGEST_THREAD_NAME = 128 };

struct hw_python_workspace {
	struct hw_python_reader reader;
	struct hw_python_stack stack;
	struct hw_python_codes codes;
	uint64_t words[HW_MOST_PYTHON_WORDS];
	uint64_t description[LARGEST_DESCRIPTION / sizeof(uint64_t)];
	struct hw_python_thread threads[MOST_THREADS];
	char thread_name[LONGEST_THREAD_NAME + 1];
};

static size_t gather(const struct hw_python_reader *reader, const struct hw_remote_range *ranges,
		     size_t count, void *to)
{
	const struct hw_record_target *target = reader->context;
	size_t done = 0;
	for (const struct hw_remote_range *range = ranges; range < ranges + count; range++) {
		size_t size = target->read_memory(reader->thread, range->address, (char *)to + done,
						  range->size);
		done += size;
		if (size < range->size)
			break;
	}
	return done;
}

static struct hw_python_reader *begin_reading(struct hw_python_looks *looks,
					      const struct hw_python_process *process, uint32_t tid)
{
	if (!looks->workspace)
		looks->workspace = hw_new(struct hw_python_workspace);
	struct hw_python_reader *reader = &looks->workspace->reader;
	reader->python = process->interpreter;
	reader->gather = gather;
	reader->context = looks->stacks->modules->target;
	reader->thread = tid;
	hw_python_forget_pages(reader);
	return reader;
}

static void meet(struct hw_python_looks *looks, struct hw_python_process *process,
		 struct hw_interpreter python, uint64_t time)
{
	process->interpreter = python;
	process->met_at = time;
	looks->has_met_python |= python.layout != NULL;
	if (python.layout)
		return;
	const struct hw_python_layout *newest = hw_python_layouts;
	while (newest[1].minor)
		newest++;
	uint32_t minor = python.version >> 16 & 0xff;
	HW_AUTO_FREE char *which =
		python.version ? hw_format("%sPython %u.%u",
					   minor <= newest->minor ? "This build of " : "",
					   python.version >> 24, minor)
			       : hw_strdup("This old Python");
	hw_result_warn(looks->stacks->modules->result,
		       "%s is shown by its native frames alone: hotwait knows the usual builds of "
		       "3.%u to 3.%u.",
		       which, hw_python_layouts->minor, newest->minor);
}

void hw_python_announced(struct hw_python_looks *looks, struct hw_python_process *process,
			 const struct hw_observation *seen)
{
	const struct hw_wire_python *sent = (const void *)seen->note->bytes;
	if (seen->note->event.count < sizeof(*sent))
		return;
	struct hw_interpreter python = {NULL, sent->runtime, sent->code_type, sent->version};
	for (uint32_t i = 0; hw_python_layouts[i].minor; i++)
		python.layout = i + 1 == sent->layout ? &hw_python_layouts[i] : python.layout;
	meet(looks, process, python, seen->time);
}

struct loaded_exports {
	struct hw_exports exports;
	uint64_t bias;
};

static uint64_t find_export(void *binary, const char *name)
{
	struct loaded_exports *loaded = binary;
	uint32_t id = hw_exports_find(&loaded->exports, name);
	return id == HW_NONE ? 0 : loaded->bias + loaded->exports.items.at[id].elf_addr;
}

void hw_python_examine(struct hw_python_looks *looks, struct hw_python_process *process,
		       const struct hw_mapping *mapping, const struct hw_observation *seen)
{
	struct hw_modules *modules = looks->stacks->modules;
	if (process->met_at || !mapping || !mapping->image ||
	    hw_map_get(&looks->is_interpreter, mapping->module) == false)
		return;
	hw_cleanup(hw_binary_destroyp) struct hw_binary *binary = NULL;
	hw_error_destroy(hw_binary_create(modules->open.at[mapping->module].fd, "",
					  &binary)); // Naming meets it too.
	struct loaded_exports loaded = {.bias = mapping->bias};
	if (binary)
		hw_binary_read_exports(binary, &loaded.exports);
	struct hw_python_reader *reader = begin_reading(looks, process, seen->pid);
	bool is_python = hw_python_identify(reader, find_export, &loaded);
	*hw_map_at(&looks->is_interpreter, mapping->module) = is_python;
	hw_exports_deinit(&loaded.exports);
	// If its memory cannot be read there are no looks at all, and the user is told of that.
	if (!is_python || !hw_python_is_readable(reader))
		return;
	meet(looks, process, reader->python, seen->time);
	if (reader->python.layout)
		hw_result_warn(
			modules->result,
			"With --pid, only blocked threads have Python's frames. To see them in "
			"running threads too, start the program under hotwait.");
}

/** The stack pointer, and the outermost return address on the thread's stack. */
struct native_extent {
	uint64_t low, high;
};

static bool walk_within(struct hw_python_workspace *work, uint64_t state,
			struct native_extent extent)
{
	return state && hw_python_walk(&work->reader, state, extent.low, &work->stack) &&
	       work->stack.count && work->stack.frames[work->stack.count - 1].at < extent.high;
}

/** A thread's handle is at the top of its stack, but for the main thread's, which is the oldest. */
static bool walk_listed(struct hw_python_workspace *work, const struct hw_python_process *process,
			struct native_extent extent)
{
	struct hw_python_thread nearest = {0, UINT64_MAX};
	hw_vec_each(thread, &process->threads)
		if (thread->handle > extent.low && thread->handle < nearest.handle)
			nearest = *thread;
	return walk_within(work, nearest.state, extent) ||
	       (process->threads.count &&
		walk_within(work, hw_vec_last(&process->threads)->state, extent));
}

static bool walk(struct hw_python_workspace *work, struct hw_python_process *process,
		 struct native_extent extent, uint64_t time)
{
	if (walk_listed(work, process, extent))
		return true;
	if (process->listed_at > time)
		return false;
	process->listed_at = hw_now_ns();
	size_t count = hw_python_list_threads(&work->reader, work->threads, MOST_THREADS);
	process->threads.count = 0;
	for (size_t i = 0; i < count; i++)
		hw_vec_push(&process->threads, work->threads[i]);
	return walk_listed(work, process, extent);
}

static bool is_unchanged(const struct hw_record_target *target, const struct hw_observation *seen,
			 uint64_t high)
{
	uint64_t sp = seen->capture->regs.value[HW_REG_SP];
	size_t size = HW_MIN(seen->capture->size, high - sp);
	HW_AUTO_FREE char *now = hw_realloc(NULL, size + 1, 1);
	return target->read_memory(seen->tid, sp, now, size) == size &&
	       memcmp(now, seen->capture->stack, size) == 0;
}

/** It ends at 0 unless the thread is in the interpreter. */
static struct native_extent extent_of(const struct hw_walk *walk, const struct hw_mapping *python,
				      uint64_t sp)
{
	enum { LARGEST_STACK = 8 << 20 };
	bool is_inside = false;
	hw_vec_each(frame, &walk->frames)
		is_inside |= python && frame->mapping && frame->mapping->module == python->module;
	return (struct native_extent){sp, !is_inside ? 0
					  : walk->end == HW_UNWIND_COMPLETE
						  ? hw_vec_last(&walk->frames)->slot
						  : sp + LARGEST_STACK};
}

struct hw_python_look hw_python_look_at(struct hw_python_looks *looks,
					struct hw_python_process *process,
					const struct hw_space *space,
					const struct hw_observation *seen)
{
	struct hw_python_look look = {0};
	if (!process->interpreter.layout)
		return look;
	struct native_extent extent = extent_of(
		&looks->stacks->walk, hw_space_find_data(space, process->interpreter.code_type),
		seen->capture->regs.value[HW_REG_SP]);
	struct hw_python_reader *reader = begin_reading(looks, process, seen->tid);
	struct hw_python_workspace *work = looks->workspace;
	if (extent.high <= extent.low || !walk(work, process, extent, seen->time))
		return look;
	uint32_t count = hw_python_name_frames(reader, &work->stack,
					       hw_python_mix(process->met_at, seen->pid),
					       &work->codes, work->words);
	for (uint32_t i = 0; count && i < work->codes.count; i++)
		if (!hw_python_rows_know(&looks->stacks->python, work->codes.keys[i]))
			hw_python_rows_learn(&looks->stacks->python, work->description,
					     hw_python_describe(reader, &work->codes, i,
								(void *)work->description,
								sizeof(work->description)));
	work->thread_name[hw_python_thread_name(reader, &work->stack, work->thread_name,
						LONGEST_THREAD_NAME)] = '\0';
	if (!is_unchanged(reader->context, seen, extent.high))
		return look;
	return (struct hw_python_look){{work->words, count},
				       *work->thread_name ? work->thread_name : NULL};
}

void hw_python_process_deinit(struct hw_python_process *process)
{
	hw_vec_deinit(&process->threads);
	*process = (struct hw_python_process){0};
}

void hw_python_looks_deinit(struct hw_python_looks *looks)
{
	free(hw_move(looks->workspace));
	hw_map_deinit(&looks->is_interpreter);
}
