#include "record/rows/process_table.h"

#include "base/text/strings.h"
#include "record/output/mpi_rank.h"
#include "record/rows/commands.h"

static const struct hw_creation unknown_creation = {HW_NONE, HW_NONE};

static void forget_process(struct hw_known_process *process)
{
	hw_space_deinit(&process->space);
	hw_python_process_deinit(&process->python);
	hw_map_deinit(&process->threads_by_handle);
	hw_vec_deinit(&process->launches);
}

static void forget_thread(struct hw_known_thread *thread)
{
	hw_deep_stack_deinit(&thread->deep);
	hw_annotator_deinit(&thread->annotator);
	hw_vec_deinit(&thread->blocks.times);
}

void hw_process_table_deinit(struct hw_row_builder *builder)
{
	hw_vec_each(process, &builder->processes)
		forget_process(process);
	hw_vec_each(thread, &builder->threads)
		forget_thread(thread);
	hw_vec_deinit(&builder->processes);
	hw_vec_deinit(&builder->threads);
	hw_vec_deinit(&builder->watched);
	hw_vec_deinit(&builder->secrets);
	hw_map_deinit(&builder->by_pid);
	hw_map_deinit(&builder->by_tid);
}

static uint32_t add_process(struct hw_row_builder *builder, const struct hw_observation *seen,
			    uint32_t parent)
{
	uint32_t pid = seen->pid;
	struct hw_known_process process = {.main_thread = (uint32_t)builder->threads.count,
					   .last_to_exit = HW_NONE,
					   .cut_name = HW_NONE};
	process.is_in_rank = parent != HW_NONE && builder->processes.at[parent].is_in_rank;
	if (parent != HW_NONE) {
		hw_space_copy(&process.space, &builder->processes.at[parent].space);
		process.command = builder->processes.at[parent].command;
		process.command.gap_ns = 0;
		process.python.interpreter = builder->processes.at[parent].python.interpreter;
		process.python.met_at = builder->processes.at[parent].python.met_at;
	}
	process.program = hw_jit_fork(
		&builder->jit, parent == HW_NONE ? NULL : builder->processes.at[parent].program,
		pid, seen->time);
	uint32_t id = *hw_map_at(&builder->by_pid, pid) = (uint32_t)builder->processes.count;
	process.memory = hw_sync_objects_add_memory(
		&builder->syncs.objects,
		(struct hw_memory){pid, id,
				   parent == HW_NONE ? HW_NONE
						     : builder->processes.at[parent].memory});
	hw_vec_push(&builder->processes, process);
	hw_vec_push(&builder->result->processes, (struct hw_process_row){pid, parent});
	hw_watch_command(builder, id, seen->time);
	return id;
}

static struct hw_creation take_creation(struct hw_row_builder *builder, uint32_t process,
					uint32_t creator, uint32_t launch)
{
	const struct hw_known_process *within = &builder->processes.at[process];
	if (launch)
		return launch < within->launches.count ? within->launches.at[launch]
						       : unknown_creation;
	struct hw_creation last = builder->threads.at[creator].creating;
	builder->threads.at[creator].creating = unknown_creation;
	return last;
}

uint32_t hw_add_thread(struct hw_row_builder *builder, const struct hw_observation *seen,
		       uint32_t creator)
{
	struct hw_thread_row row = {.time = hw_row_builder_time(builder, seen->time),
				    .tid = seen->tid,
				    .process = hw_map_get(&builder->by_pid, seen->pid),
				    .creator = creator,
				    .stack = HW_NONE,
				    .location = HW_NONE};
	if (row.process == HW_NONE || seen->is_main_thread) {
		uint32_t parent =
			creator == HW_NONE ? HW_NONE : builder->result->threads.at[creator].process;
		row.process = add_process(builder, seen, parent);
	} else if (creator != HW_NONE) {
		struct hw_creation creation =
			take_creation(builder, row.process, creator, seen->parent.launch);
		row.stack = creation.stack;
		row.location = creation.location;
	}
	builder->processes.at[row.process].living++;
	uint32_t id = *hw_map_at(&builder->by_tid, seen->tid) = (uint32_t)builder->threads.count;
	hw_vec_push(&builder->result->threads, row);
	hw_vec_push(&builder->threads, (struct hw_known_thread){.creating = unknown_creation});
	return id;
}

uint32_t hw_active_thread(struct hw_row_builder *builder, const struct hw_observation *seen)
{
	uint32_t id = hw_map_get(&builder->by_tid, seen->tid);
	if (id == HW_NONE)
		return hw_add_thread(builder, seen, HW_NONE);
	uint64_t exited_at = builder->threads.at[id].exited_at;
	if (!exited_at || seen->time <= exited_at)
		return id;
	// A thread that calls exec takes over the id of the main thread, which has exited.
	struct hw_known_process *process = hw_process_of(builder, id);
	for (uint32_t other = id; seen->is_main_thread && other < builder->threads.count; other++)
		if (hw_process_of(builder, other) == process &&
		    !builder->threads.at[other].exited_at)
			return process->main_thread = *hw_map_at(&builder->by_tid, seen->tid) =
				       other;
	return hw_add_thread(builder, seen, HW_NONE);
}

static uint32_t rank_of(const struct hw_row_builder *builder, uint32_t pid)
{
	HW_AUTO_FREE hw_buffer bytes = {0};
	HW_AUTO_FREE hw_texts variables = {0};
	builder->target->read_environment(pid, &bytes, &variables);
	return hw_rank_in(variables.at);
}

void hw_note_exec(struct hw_row_builder *builder, uint32_t thread,
		  const struct hw_observation *seen)
{
	struct hw_known_process *process = hw_process_of(builder, thread);
	forget_process(process);
	forget_thread(&builder->threads.at[thread]);
	process->command.first_word = 0;
	process->command.is_sent = false;
	hw_watch_command(builder, builder->result->threads.at[thread].process, seen->time);
	process->program = hw_jit_exec(&builder->jit, process->program, seen->time);
	process->memory = hw_sync_objects_add_memory(
		&builder->syncs.objects,
		(struct hw_memory){seen->pid, builder->result->threads.at[thread].process,
				   HW_NONE});
	uint32_t name = hw_result_add_text(builder->result, seen->name);
	process->cut_name = strlen(seen->name) == builder->target->longest_name ? name : HW_NONE;
	hw_add_event(builder, seen, thread, HW_EVENT_EXEC, name, HW_NONE);
	uint32_t rank = builder->finds_ranks && !process->is_in_rank ? rank_of(builder, seen->pid)
								     : HW_NONE;
	if (rank == HW_NONE)
		return;
	process->is_in_rank = true;
	hw_result_set_number(builder->result, HW_FACT_PROCESS_RANK,
			     hw_pair(builder->result->threads.at[thread].process, rank));
}

void hw_note_mapping(struct hw_row_builder *builder, const struct hw_observation *seen)
{
	uint32_t id = hw_map_get(&builder->by_pid, seen->pid);
	if (id == HW_NONE)
		return;
	struct hw_known_process *process = &builder->processes.at[id];
	if (seen->mapping->kind == HW_MAPPED_JITDUMP) {
		hw_jit_program_open_dump(process->program, seen->mapping);
		return;
	}
	if (hw_modules_map(&builder->modules, seen->pid, seen->mapping, &process->space) &&
	    seen->mapping->kind != HW_MAPPED_STUBS)
		process->program->generates_code = true;
	if (builder->is_attached)
		hw_python_examine(&builder->python, &process->python,
				  hw_space_find(&process->space, seen->mapping->start), seen);
	const char *file = hw_base_name(seen->mapping->path);
	if (process->cut_name != HW_NONE &&
	    hw_starts_with(file, hw_result_text(builder->result, process->cut_name))) {
		hw_add_event(builder, seen, process->main_thread, HW_EVENT_RENAME,
			     hw_result_add_text(builder->result, file), HW_NONE);
		process->cut_name = HW_NONE;
	}
}

void hw_note_exit(struct hw_row_builder *builder, uint32_t thread,
		  const struct hw_observation *seen)
{
	if (builder->threads.at[thread].exited_at)
		return;
	builder->threads.at[thread].exited_at = seen->time;
	forget_thread(&builder->threads.at[thread]);
	hw_add_event(builder, seen, thread, seen->why_escaped ? HW_EVENT_ESCAPE : HW_EVENT_EXIT,
		     HW_NONE, HW_NONE);
	struct hw_known_process *process = hw_process_of(builder, thread);
	if (--process->living == 0) {
		process->last_to_exit = seen->why_escaped ? HW_NONE : thread;
		forget_process(process);
		hw_jit_exit(&builder->jit, process->program);
	}
	if (seen->why_escaped && *seen->why_escaped)
		hw_result_warn(builder->result,
			       "Process %u started a program that %s, which the kernel lets no one "
			       "profile.",
			       seen->pid, seen->why_escaped);
}

void hw_note_reaped(struct hw_row_builder *builder, const struct hw_observation *seen)
{
	uint32_t id = hw_map_get(&builder->by_pid, seen->pid);
	if (id == HW_NONE)
		return; // A child that we inherited, and not the command's.
	builder->reaped_cpu_ns += seen->reaped_cpu_ns;
	uint32_t last = builder->processes.at[id].last_to_exit;
	if (last == HW_NONE)
		return;
	hw_add_event(builder, seen, last,
		     seen->reaped_late ? HW_EVENT_REAPED_LATE : HW_EVENT_REAPED, HW_NONE, HW_NONE);
	hw_vec_last(&builder->result->events)->number = seen->exit_status + 1U;
}
