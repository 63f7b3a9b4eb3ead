#include "record/rows/process_table.h"

#include "base/text/strings.h"
#include "record/output/mpi_rank.h"

enum { KERNEL_NAME_LENGTH = 15 };

static const struct hw_creation unknown_creation = {HW_NONE, HW_NONE};

static void forget_process(struct hw_scribe_process *process)
{
	hw_space_deinit(&process->space);
	hw_map_deinit(&process->threads_by_handle);
	hw_vec_deinit(&process->launches);
}

static void forget_thread(struct hw_scribe_thread *thread)
{
	hw_deep_stack_deinit(&thread->deep);
	hw_annotator_deinit(&thread->annotator);
}

void hw_lineage_deinit(struct hw_scribe *scribe)
{
	hw_vec_each(process, &scribe->processes)
		forget_process(process);
	hw_vec_each(thread, &scribe->threads)
		forget_thread(thread);
	hw_vec_deinit(&scribe->processes);
	hw_vec_deinit(&scribe->threads);
	hw_map_deinit(&scribe->by_pid);
	hw_map_deinit(&scribe->by_tid);
}

static uint32_t add_process(struct hw_scribe *scribe, const struct hw_observation *seen,
			    uint32_t parent)
{
	uint32_t pid = seen->pid;
	struct hw_scribe_process process = {.main_thread = (uint32_t)scribe->threads.count,
					    .last_to_exit = HW_NONE,
					    .cut_name = HW_NONE};
	process.is_in_rank = parent != HW_NONE && scribe->processes.at[parent].is_in_rank;
	if (parent != HW_NONE)
		hw_space_copy(&process.space, &scribe->processes.at[parent].space);
	process.program = hw_jit_fork(
		&scribe->jit, parent == HW_NONE ? NULL : scribe->processes.at[parent].program, pid,
		seen->time);
	uint32_t id = *hw_map_at(&scribe->by_pid, pid) = (uint32_t)scribe->processes.count;
	process.memory = hw_sync_objects_add_memory(
		&scribe->syncs.objects,
		(struct hw_memory){pid, id,
				   parent == HW_NONE ? HW_NONE
						     : scribe->processes.at[parent].memory});
	hw_vec_push(&scribe->processes, process);
	hw_vec_push(&scribe->result->processes, (struct hw_process_row){pid, parent});
	return id;
}

static struct hw_creation take_creation(struct hw_scribe *scribe, uint32_t process,
					uint32_t creator, uint32_t launch)
{
	const struct hw_scribe_process *within = &scribe->processes.at[process];
	if (launch)
		return launch < within->launches.count ? within->launches.at[launch]
						       : unknown_creation;
	struct hw_creation last = scribe->threads.at[creator].creating;
	scribe->threads.at[creator].creating = unknown_creation;
	return last;
}

uint32_t hw_add_thread(struct hw_scribe *scribe, const struct hw_observation *seen,
		       uint32_t creator)
{
	struct hw_thread_row row = {.time = hw_scribe_time(scribe, seen->time),
				    .tid = seen->tid,
				    .process = hw_map_get(&scribe->by_pid, seen->pid),
				    .creator = creator,
				    .stack = HW_NONE,
				    .location = HW_NONE};
	if (row.process == HW_NONE || seen->tid == seen->pid) {
		uint32_t parent =
			creator == HW_NONE ? HW_NONE : scribe->result->threads.at[creator].process;
		row.process = add_process(scribe, seen, parent);
	} else if (creator != HW_NONE) {
		struct hw_creation creation =
			take_creation(scribe, row.process, creator, seen->parent.launch);
		row.stack = creation.stack;
		row.location = creation.location;
	}
	scribe->processes.at[row.process].living++;
	uint32_t id = *hw_map_at(&scribe->by_tid, seen->tid) = (uint32_t)scribe->threads.count;
	hw_vec_push(&scribe->result->threads, row);
	hw_vec_push(&scribe->threads, (struct hw_scribe_thread){.creating = unknown_creation});
	return id;
}

uint32_t hw_active_thread(struct hw_scribe *scribe, const struct hw_observation *seen)
{
	uint32_t id = hw_map_get(&scribe->by_tid, seen->tid);
	if (id == HW_NONE)
		return hw_add_thread(scribe, seen, HW_NONE);
	uint64_t exited_at = scribe->threads.at[id].exited_at;
	if (!exited_at || seen->time <= exited_at)
		return id;
	// A thread that calls exec takes over the id of the main thread, which has exited.
	struct hw_scribe_process *process = hw_process_of(scribe, id);
	for (uint32_t other = id; seen->tid == seen->pid && other < scribe->threads.count; other++)
		if (hw_process_of(scribe, other) == process && !scribe->threads.at[other].exited_at)
			return process->main_thread = *hw_map_at(&scribe->by_tid, seen->tid) =
				       other;
	return hw_add_thread(scribe, seen, HW_NONE);
}

void hw_note_exec(struct hw_scribe *scribe, uint32_t thread, const struct hw_observation *seen)
{
	struct hw_scribe_process *process = hw_process_of(scribe, thread);
	forget_process(process);
	forget_thread(&scribe->threads.at[thread]);
	process->program = hw_jit_exec(&scribe->jit, process->program, seen->time);
	process->memory = hw_sync_objects_add_memory(
		&scribe->syncs.objects,
		(struct hw_memory){seen->pid, scribe->result->threads.at[thread].process, HW_NONE});
	uint32_t name = hw_result_add_text(scribe->result, seen->name);
	process->cut_name = strlen(seen->name) == KERNEL_NAME_LENGTH ? name : HW_NONE;
	hw_add_event(scribe, seen, thread, HW_EVENT_EXEC, name, HW_NONE);
	uint32_t rank = scribe->finds_ranks && !process->is_in_rank ? hw_rank_of_process(seen->pid)
								    : HW_NONE;
	if (rank == HW_NONE)
		return;
	process->is_in_rank = true;
	hw_result_set_number(scribe->result, HW_FACT_PROCESS_RANK,
			     hw_pair(scribe->result->threads.at[thread].process, rank));
}

void hw_note_mapping(struct hw_scribe *scribe, const struct hw_observation *seen)
{
	uint32_t id = hw_map_get(&scribe->by_pid, seen->pid);
	if (id == HW_NONE)
		return;
	struct hw_scribe_process *process = &scribe->processes.at[id];
	if (hw_is_jitdump(seen->mapping)) {
		hw_jit_program_open_dump(process->program, seen->mapping);
		return;
	}
	if (hw_modules_map(&scribe->modules, seen->pid, seen->mapping, &process->space) &&
	    !hw_equal(seen->mapping->path, "[vsyscall]"))
		process->program->generates_code = true;
	const char *file = hw_base_name(seen->mapping->path);
	if (process->cut_name != HW_NONE &&
	    hw_starts_with(file, hw_result_text(scribe->result, process->cut_name))) {
		hw_add_event(scribe, seen, process->main_thread, HW_EVENT_RENAME,
			     hw_result_add_text(scribe->result, file), HW_NONE);
		process->cut_name = HW_NONE;
	}
}

void hw_note_exit(struct hw_scribe *scribe, uint32_t thread, const struct hw_observation *seen)
{
	if (scribe->threads.at[thread].exited_at)
		return;
	scribe->threads.at[thread].exited_at = seen->time;
	forget_thread(&scribe->threads.at[thread]);
	hw_add_event(scribe, seen, thread, seen->escaped ? HW_EVENT_ESCAPE : HW_EVENT_EXIT, HW_NONE,
		     HW_NONE);
	struct hw_scribe_process *process = hw_process_of(scribe, thread);
	if (--process->living == 0) {
		process->last_to_exit = seen->escaped ? HW_NONE : thread;
		forget_process(process);
		hw_jit_exit(&scribe->jit, process->program);
	}
	if (seen->escaped)
		hw_result_warn(scribe->result,
			       "Process %u started a set-user-ID or unreadable program, which the "
			       "kernel lets no one profile.",
			       seen->pid);
}

void hw_note_reaped(struct hw_scribe *scribe, const struct hw_observation *seen)
{
	uint32_t id = hw_map_get(&scribe->by_pid, seen->pid);
	if (id == HW_NONE)
		return; // A child that we inherited, and not the command's.
	scribe->reaped_cpu_ns += seen->reaped_cpu_ns;
	uint32_t last = scribe->processes.at[id].last_to_exit;
	if (last != HW_NONE)
		hw_add_event(scribe, seen, last,
			     seen->reaped_late ? HW_EVENT_REAPED_LATE : HW_EVENT_REAPED, HW_NONE,
			     HW_NONE);
}
