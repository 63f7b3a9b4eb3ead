#include "record/scribe.h"

#include "base/text.h"
#include "record/rank.h"

enum { KERNEL_NAME_LENGTH = 15 };

static const struct hw_creation unknown_creation = {HW_NONE, HW_NONE};

void hw_scribe_init(struct hw_scribe *scribe, struct hw_result *result, uint64_t origin,
		    uint32_t period_ns, const char *runtime_path)
{
	*scribe = (struct hw_scribe){
		.result = result,
		.origin = origin,
		.period_ns = period_ns,
		.modules = {.result = result, .runtime_path = runtime_path},
		.jit = {.methods = {.result = result}},
		.stacks = {.modules = &scribe->modules, .jit = &scribe->jit},
		.annotations = {.modules = &scribe->modules, .origin = origin},
		.syncs = {&scribe->stacks, origin, .objects.modules = &scribe->modules},
		.null_fault_module = HW_NONE,
	};
}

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

void hw_scribe_deinit(struct hw_scribe *scribe)
{
	hw_vec_each(process, &scribe->processes)
		forget_process(process);
	hw_vec_each(thread, &scribe->threads)
		forget_thread(thread);
	hw_interner_deinit(&scribe->annotations.labels);
	hw_vec_deinit(&scribe->processes);
	hw_vec_deinit(&scribe->threads);
	hw_map_deinit(&scribe->by_pid);
	hw_map_deinit(&scribe->by_tid);
	hw_sync_sink_deinit(&scribe->syncs);
	hw_stacks_deinit(&scribe->stacks);
	hw_jit_deinit(&scribe->jit);
	hw_modules_deinit(&scribe->modules);
}

uint64_t hw_scribe_time(const struct hw_scribe *scribe, uint64_t time)
{
	return time > scribe->origin ? time - scribe->origin : 0;
}

static struct hw_scribe_process *process_of(const struct hw_scribe *scribe, uint32_t thread)
{
	return &scribe->processes.at[scribe->result->threads.at[thread].process];
}

static void add_event(struct hw_scribe *scribe, const struct hw_observation *seen, uint32_t thread,
		      enum hw_event_kind kind, uint32_t text, uint32_t other)
{
	hw_vec_push(&scribe->result->events,
		    (struct hw_event_row){hw_scribe_time(scribe, seen->time), thread, kind, text,
					  other});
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

static uint32_t add_thread(struct hw_scribe *scribe, const struct hw_observation *seen,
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

/** The thread that the kernel saw on a CPU. It is new to us at the launch, or after lost records.
 */
static uint32_t active_thread(struct hw_scribe *scribe, const struct hw_observation *seen)
{
	uint32_t id = hw_map_get(&scribe->by_tid, seen->tid);
	if (id == HW_NONE)
		return add_thread(scribe, seen, HW_NONE);
	uint64_t exited_at = scribe->threads.at[id].exited_at;
	if (!exited_at || seen->time <= exited_at)
		return id;
	// A thread that calls exec takes over the id of the main thread, which has exited.
	struct hw_scribe_process *process = process_of(scribe, id);
	for (uint32_t other = id; seen->tid == seen->pid && other < scribe->threads.count; other++)
		if (process_of(scribe, other) == process && !scribe->threads.at[other].exited_at)
			return process->main_thread = *hw_map_at(&scribe->by_tid, seen->tid) =
				       other;
	return add_thread(scribe, seen, HW_NONE);
}

static uint32_t unwind(struct hw_scribe *scribe, uint32_t thread, const struct hw_observation *seen)
{
	struct hw_scribe_process *process = process_of(scribe, thread);
	return hw_stacks_unwind(&scribe->stacks, &process->space, process->program,
				&scribe->threads.at[thread].deep, seen);
}

static void note_exec(struct hw_scribe *scribe, uint32_t thread, const struct hw_observation *seen)
{
	struct hw_scribe_process *process = process_of(scribe, thread);
	forget_process(process);
	forget_thread(&scribe->threads.at[thread]);
	process->program = hw_jit_exec(&scribe->jit, process->program, seen->time);
	process->memory = hw_sync_objects_add_memory(
		&scribe->syncs.objects,
		(struct hw_memory){seen->pid, scribe->result->threads.at[thread].process, HW_NONE});
	uint32_t name = hw_result_add_text(scribe->result, seen->name);
	process->cut_name = strlen(seen->name) == KERNEL_NAME_LENGTH ? name : HW_NONE;
	add_event(scribe, seen, thread, HW_EVENT_EXEC, name, HW_NONE);
	uint32_t rank = scribe->finds_ranks && !process->is_in_rank ? hw_rank_of_process(seen->pid)
								    : HW_NONE;
	if (rank == HW_NONE)
		return;
	process->is_in_rank = true;
	hw_result_set_number(scribe->result, HW_FACT_PROCESS_RANK,
			     hw_pair(scribe->result->threads.at[thread].process, rank));
}

static void note_mapping(struct hw_scribe *scribe, const struct hw_observation *seen)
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
		add_event(scribe, seen, process->main_thread, HW_EVENT_RENAME,
			  hw_result_add_text(scribe->result, file), HW_NONE);
		process->cut_name = HW_NONE;
	}
}

static void note_exit(struct hw_scribe *scribe, uint32_t thread, const struct hw_observation *seen)
{
	if (scribe->threads.at[thread].exited_at)
		return;
	scribe->threads.at[thread].exited_at = seen->time;
	forget_thread(&scribe->threads.at[thread]);
	add_event(scribe, seen, thread, seen->escaped ? HW_EVENT_ESCAPE : HW_EVENT_EXIT, HW_NONE,
		  HW_NONE);
	struct hw_scribe_process *process = process_of(scribe, thread);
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

static void note_reaped(struct hw_scribe *scribe, const struct hw_observation *seen)
{
	uint32_t id = hw_map_get(&scribe->by_pid, seen->pid);
	if (id == HW_NONE)
		return; // A child that we inherited, and not the command's.
	scribe->reaped_cpu_ns += seen->reaped_cpu_ns;
	uint32_t last = scribe->processes.at[id].last_to_exit;
	if (last != HW_NONE)
		add_event(scribe, seen, last, HW_EVENT_REAPED, HW_NONE, HW_NONE);
}

static void note_wait(struct hw_scribe *scribe, uint32_t thread, const struct hw_observation *seen)
{
	const struct hw_seen_wait *wait = seen->wait;
	uint64_t blocked_at = scribe->threads.at[thread].blocked_at;
	if (!blocked_at || blocked_at > wait->looked_from)
		return; // It ran while we looked, so its stack may be torn.
	struct hw_catch_row row = {
		.time = hw_scribe_time(scribe, wait->looked_from),
		.deadline = hw_scribe_time(scribe, wait->deadline),
		.object = HW_NONE,
		.thread = thread,
		.stack = unwind(scribe, thread, seen),
		.kind = (uint8_t)wait->kind,
	};
	row.call = hw_result_add_text(scribe->result, wait->call);
	row.path = hw_result_add_text(scribe->result, wait->object);
	const struct hw_scribe_process *process = process_of(scribe, thread);
	if (wait->address)
		row.object = hw_sync_objects_find(&scribe->syncs.objects,
						  &(struct hw_object_use){process->memory,
									  &process->space,
									  wait->address, 0, false});
	hw_vec_push(&scribe->result->catches, row);
}

static void note_crash(struct hw_scribe *scribe, uint32_t thread, const struct hw_observation *seen)
{
	enum { NULL_PAGE_SIZE = 4096 };
	uint32_t stack = seen->capture ? unwind(scribe, thread, seen) : HW_NONE;
	struct hw_note_row *row = hw_sink_add_note(&scribe->annotations, HW_NOTE_CRASH,
						   hw_scribe_time(scribe, seen->time), thread);
	row->stack = stack;
	row->a = seen->note->a;
	row->b = seen->note->b;
	uint32_t location = stack == HW_NONE ? HW_NONE : scribe->result->stacks.at[stack].location;
	if (row->b < NULL_PAGE_SIZE && location != HW_NONE)
		scribe->null_fault_module = scribe->result->locations.at[location].module;
}

static void note_runtime_event(struct hw_scribe *scribe, uint32_t id,
			       const struct hw_observation *seen)
{
	struct hw_scribe_thread *thread = &scribe->threads.at[id];
	struct hw_scribe_process *process = process_of(scribe, id);
	uint64_t value = seen->note->a;
	uint32_t other = hw_map_get(&process->threads_by_handle, value);
	switch (seen->note->event.kind) {
	case HW_WIRE_CREATE:
		thread->creating.stack = seen->capture ? unwind(scribe, id, seen) : HW_NONE;
		thread->creating.location = hw_modules_location(
			&scribe->modules, hw_space_find(&process->space, value), value, false);
		if (scribe->has_only_timer && seen->note->b <= HW_MOST_LAUNCHES) {
			hw_vec_extend(&process->launches, seen->note->b + 1, 0xff);
			process->launches.at[seen->note->b] = thread->creating;
		}
		break;
	case HW_WIRE_STARTED:
		*hw_map_at(&process->threads_by_handle, value) = id;
		break;
	case HW_WIRE_JOIN_BEGIN:
		// A thread that has yet to start has not claimed its handle from an earlier owner.
		add_event(scribe, seen, id, HW_EVENT_JOIN_BEGIN, HW_NONE,
			  other != HW_NONE && scribe->threads.at[other].exited_at ? HW_NONE
										  : other);
		break;
	case HW_WIRE_JOIN_END:
		add_event(scribe, seen, id, HW_EVENT_JOIN_END, HW_NONE, other);
		break;
	case HW_WIRE_CRASH:
		note_crash(scribe, id, seen);
		break;
	case HW_WIRE_JIT:
		hw_jit_program_take_note(process->program, seen->time, seen->note);
		break;
	case HW_WIRE_CONNECTED:
		scribe->itt_connected = true;
		break;
	default:
		break;
	}
}

static void note_annotations(struct hw_scribe *scribe, uint32_t id,
			     const struct hw_observation *seen)
{
	struct hw_scribe_thread *thread = &scribe->threads.at[id];
	const struct hw_scribe_process *process = process_of(scribe, id);
	if (seen->annotations->has_others)
		hw_annotator_take(&thread->annotator, &scribe->annotations, id, &process->space,
				  seen->annotations);
	if (seen->annotations->has_syncs)
		hw_sync_sink_take(&scribe->syncs,
				  &(struct hw_sync_source){id, process->memory, &process->space,
							   process->program, &thread->deep,
							   &scribe->by_tid},
				  seen);
}

/** Only the walk from the timer's own handler never leaves the runtime. */
static bool was_in_handler(const struct hw_scribe *scribe)
{
	hw_vec_each(frame, &scribe->stacks.walk.frames)
		if (!frame->mapping ||
		    scribe->result->modules.at[frame->mapping->module].kind != HW_MODULE_RUNTIME)
			return false;
	return true;
}

static void note_sample(struct hw_scribe *scribe, uint32_t thread,
			const struct hw_observation *seen)
{
	struct hw_sample_row row = {.time = hw_scribe_time(scribe, seen->time),
				    .thread = thread,
				    .period_ns = scribe->period_ns,
				    .source = HW_SOURCE_PERF,
				    .in_kernel = seen->in_kernel};
	if (seen->kind == HW_SAW_TIMER_SAMPLE) {
		row.period_ns = seen->period_ns;
		row.source = scribe->has_only_timer ? HW_SOURCE_TIMER : HW_SOURCE_KERNEL_TIMER;
	}
	// Even in a pause, the timer's samples beside perf events must not pass for theirs.
	if (!seen->capture && row.source == HW_SOURCE_KERNEL_TIMER)
		return;
	row.stack = unwind(scribe, thread, seen);
	row.source = seen->capture ? row.source : HW_SOURCE_PAUSED;
	if (!seen->capture || !seen->capture->regs.known || !was_in_handler(scribe))
		hw_vec_push(&scribe->result->samples, row);
}

static void note_reading(struct hw_scribe *scribe, uint32_t thread,
			 const struct hw_observation *seen)
{
	struct hw_reading_row row = {.time = hw_scribe_time(scribe, seen->time),
				     .cpu_ns = seen->reading.cpu_ns,
				     .delay_ns = seen->reading.delay_ns,
				     .thread = thread,
				     .kind = (uint8_t)seen->reading.kind};
	if (row.kind != HW_READ_TOTALS) {
		row.runs = seen->reading.runs;
		row.waits = seen->reading.waits;
		scribe->threads.at[thread].blocked_at =
			row.kind == HW_READ_BLOCKED ? seen->time : 0;
	}
	hw_vec_push(&scribe->result->readings, row);
}

/** For what the kernel saw a thread do on a CPU. */
static void note_activity(struct hw_scribe *scribe, const struct hw_observation *seen)
{
	struct hw_result *result = scribe->result;
	uint32_t thread = active_thread(scribe, seen);
	uint64_t time = hw_scribe_time(scribe, seen->time);
	bool blocks = seen->kind == HW_SAW_SWITCH && seen->switch_kind == HW_SWITCH_BLOCKED;
	scribe->threads.at[thread].blocked_at = blocks ? seen->time : 0;
	if (seen->kind == HW_SAW_SAMPLE) {
		note_sample(scribe, thread, seen);
		return;
	}
	if (seen->kind == HW_SAW_EXEC)
		note_exec(scribe, thread, seen);
	// The first thread is on a CPU already when recording starts.
	if (seen->kind == HW_SAW_SWITCH || (thread == 0 && result->threads.at[0].time == time))
		hw_vec_push(&result->switches,
			    (struct hw_switch_row){time, thread, (uint16_t)seen->cpu,
						   seen->kind == HW_SAW_SWITCH
							   ? (uint8_t)seen->switch_kind
							   : HW_SWITCH_IN});
}

/** For what is said of a thread that we must know already. */
static void note_about_thread(struct hw_scribe *scribe, const struct hw_observation *seen)
{
	uint32_t thread = hw_map_get(&scribe->by_tid, seen->tid);
	if (thread == HW_NONE)
		return;
	if (seen->kind == HW_SAW_EXIT)
		note_exit(scribe, active_thread(scribe, seen), seen);
	else if (seen->kind == HW_SAW_RENAME)
		add_event(scribe, seen, thread, HW_EVENT_RENAME,
			  hw_result_add_text(scribe->result, seen->name), HW_NONE);
	else if (seen->kind == HW_SAW_WAIT)
		note_wait(scribe, thread, seen);
	else if (seen->kind == HW_SAW_ANNOTATIONS)
		note_annotations(scribe, thread, seen);
	else if (seen->kind == HW_SAW_RUNTIME_EVENT)
		note_runtime_event(scribe, thread, seen);
	else if (seen->kind == HW_SAW_TIMER_SAMPLE)
		note_sample(scribe, thread, seen);
	else
		note_reading(scribe, thread, seen);
}

void hw_scribe_note(struct hw_scribe *scribe, const struct hw_observation *seen)
{
	if (seen->kind != HW_SAW_LOSS && seen->kind != HW_SAW_ORDER && (int32_t)seen->tid <= 0)
		return; // Already unlinked from its id, or outside our namespace.
	switch (seen->kind) {
	case HW_SAW_SAMPLE:
	case HW_SAW_SWITCH:
	case HW_SAW_EXEC:
		note_activity(scribe, seen);
		break;
	case HW_SAW_FORK:
		add_thread(scribe, seen, hw_map_get(&scribe->by_tid, seen->parent.tid));
		break;
	case HW_SAW_MAPPING:
		note_mapping(scribe, seen);
		break;
	case HW_SAW_REAPED:
		note_reaped(scribe, seen);
		break;
	case HW_SAW_LOSS:
		hw_vec_push(&scribe->result->losses,
			    (struct hw_loss_row){hw_scribe_time(scribe, seen->loss.since),
						 hw_scribe_time(scribe, seen->time),
						 seen->loss.count, (uint16_t)seen->cpu});
		break;
	case HW_SAW_ORDER: {
		uint32_t text = hw_result_add_text(scribe->result, seen->order.text);
		hw_sink_add_note(&scribe->annotations, seen->order.kind,
				 hw_scribe_time(scribe, seen->time), HW_NONE)
			->text = text;
		break;
	}
	case HW_SAW_ANNOTATIONS:
	case HW_SAW_EXIT:
	case HW_SAW_RENAME:
	case HW_SAW_WAIT:
	case HW_SAW_READING:
	case HW_SAW_TIMER_SAMPLE:
	case HW_SAW_RUNTIME_EVENT:
		note_about_thread(scribe, seen);
		break;
	}
}
