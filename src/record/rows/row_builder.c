#include "record/rows/row_builder.h"

#include "base/clock.h"
#include "record/rows/commands.h"
#include "record/rows/process_table.h"

void hw_row_builder_init(struct hw_row_builder *builder, struct hw_result *result,
			 const struct hw_record_target *target, uint64_t origin, uint32_t period_ns,
			 const char *runtime_path)
{
	*builder = (struct hw_row_builder){
		.result = result,
		.target = target,
		.origin = origin,
		.period_ns = period_ns,
		.modules = {.result = result, .target = target, .runtime_path = runtime_path},
		.jit = {.methods = {.result = result}, .perf_map_path = target->perf_map_path},
		.stacks = {.modules = &builder->modules,
			   .jit = &builder->jit,
			   .python.modules = &builder->modules},
		.python = {.stacks = &builder->stacks},
		.annotations = {.modules = &builder->modules, .origin = origin},
		.syncs = {&builder->stacks, origin, .objects.modules = &builder->modules},
		.calls = {.stacks = &builder->stacks, .origin = origin},
		.null_fault_module = HW_NONE,
	};
}

void hw_row_builder_deinit(struct hw_row_builder *builder)
{
	hw_process_table_deinit(builder);
	hw_interner_deinit(&builder->annotations.labels);
	hw_sync_sink_deinit(&builder->syncs);
	hw_call_sink_deinit(&builder->calls);
	hw_python_looks_deinit(&builder->python);
	hw_stacks_deinit(&builder->stacks);
	hw_jit_deinit(&builder->jit);
	hw_modules_deinit(&builder->modules);
}

uint64_t hw_row_builder_time(const struct hw_row_builder *builder, uint64_t time)
{
	return hw_ns_since(builder->origin, time);
}

static uint32_t unwind(struct hw_row_builder *builder, uint32_t thread,
		       const struct hw_observation *seen)
{
	struct hw_known_process *process = hw_process_of(builder, thread);
	return hw_stacks_unwind(&builder->stacks, &process->space, process->program,
				&builder->threads.at[thread].deep, seen);
}

static void note_python_name(struct hw_row_builder *builder, uint32_t thread,
			     const struct hw_observation *seen, const char *name, size_t room)
{
	uint32_t text = hw_intern_bytes(&builder->result->strings, name, strnlen(name, room));
	if (builder->threads.at[thread].python_name != text + 1)
		hw_add_event(builder, seen, thread, HW_EVENT_PYTHON_NAME, text, HW_NONE);
	builder->threads.at[thread].python_name = text + 1;
}

static uint32_t unwind_blocked(struct hw_row_builder *builder, uint32_t thread,
			       const struct hw_observation *seen)
{
	struct hw_known_process *process = hw_process_of(builder, thread);
	if (!hw_stacks_walk(&builder->stacks, &process->space, &builder->threads.at[thread].deep,
			    seen))
		return hw_stacks_cut(&builder->stacks, HW_CUT_UNKNOWN);
	struct hw_python_look look =
		hw_python_look_at(&builder->python, &process->python, &process->space, seen);
	if (look.thread_name)
		note_python_name(builder, thread, seen, look.thread_name, SIZE_MAX);
	return hw_stacks_store(&builder->stacks, process->program, seen->time, look.frames);
}

static void note_wait(struct hw_row_builder *builder, uint32_t thread,
		      const struct hw_observation *seen)
{
	const struct hw_seen_wait *wait = seen->wait;
	uint64_t blocked_at = builder->threads.at[thread].blocked_at;
	if (!blocked_at || blocked_at > wait->looked_from)
		return; // It ran while we looked, so its stack may be torn.
	struct hw_catch_row row = {
		.time = hw_row_builder_time(builder, wait->looked_from),
		.deadline = hw_row_builder_time(builder, wait->deadline),
		.object = HW_NONE,
		.thread = thread,
		.stack = unwind_blocked(builder, thread, seen),
		.kind = (uint8_t)wait->kind,
	};
	row.call = hw_result_add_text(builder->result, wait->call);
	row.path = hw_result_add_text(builder->result, wait->object);
	const struct hw_known_process *process = hw_process_of(builder, thread);
	if (wait->address)
		row.object = hw_sync_objects_find(&builder->syncs.objects,
						  &(struct hw_object_use){process->memory,
									  &process->space,
									  wait->address, 0, false});
	hw_vec_push(&builder->result->catches, row);
}

static void note_faults(struct hw_row_builder *builder, uint32_t thread,
			const struct hw_observation *seen)
{
	uint32_t stack = hw_stacks_cut(&builder->stacks, HW_CUT_UNKNOWN);
	hw_vec_push(&builder->result->catches,
		    (struct hw_catch_row){.time = hw_row_builder_time(builder, seen->time),
					  .thread = thread,
					  .stack = stack,
					  .call = HW_NONE,
					  .path = HW_NONE,
					  .object = HW_NONE,
					  .kind = HW_WAIT_FAULT,
					  .counted_from =
						  hw_row_builder_time(builder, seen->faults.since),
					  .faults = seen->faults.count});
}

static void note_crash(struct hw_row_builder *builder, uint32_t thread,
		       const struct hw_observation *seen)
{
	enum { NULL_PAGE_SIZE = 4096 };
	uint32_t stack = seen->capture ? unwind(builder, thread, seen) : HW_NONE;
	struct hw_note_row *row =
		hw_sink_add_note(&builder->annotations, HW_NOTE_CRASH,
				 hw_row_builder_time(builder, seen->time), thread);
	row->stack = stack;
	row->a = seen->note->a;
	row->b = seen->note->b;
	uint32_t location = stack == HW_NONE ? HW_NONE : builder->result->stacks.at[stack].location;
	if (row->b < NULL_PAGE_SIZE && location != HW_NONE)
		builder->null_fault_module = builder->result->locations.at[location].module;
}

static void note_runtime_event(struct hw_row_builder *builder, uint32_t id,
			       const struct hw_observation *seen)
{
	struct hw_known_thread *thread = &builder->threads.at[id];
	struct hw_known_process *process = hw_process_of(builder, id);
	uint64_t value = seen->note->a;
	uint32_t other = hw_map_get(&process->threads_by_handle, value);
	switch (seen->note->event.kind) {
	case HW_WIRE_CREATE:
		thread->creating.stack = seen->capture ? unwind(builder, id, seen) : HW_NONE;
		thread->creating.location =
			hw_modules_locate(&builder->modules, &process->space, value, false);
		if (builder->has_only_timer && seen->note->b <= HW_MOST_LAUNCHES) {
			hw_vec_extend(&process->launches, seen->note->b + 1, 0xff);
			process->launches.at[seen->note->b] = thread->creating;
		}
		break;
	case HW_WIRE_STARTED:
		*hw_map_at(&process->threads_by_handle, value) = id;
		break;
	case HW_WIRE_RETURNED:
		hw_add_event(builder, seen, id, value ? HW_EVENT_QUIT : HW_EVENT_RETURN, HW_NONE,
			     HW_NONE);
		break;
	case HW_WIRE_JOIN_BEGIN:
		// A thread that has yet to start has not claimed its handle from an earlier owner.
		hw_add_event(builder, seen, id, HW_EVENT_JOIN_BEGIN, HW_NONE,
			     other != HW_NONE && builder->threads.at[other].exited_at ? HW_NONE
										      : other);
		break;
	case HW_WIRE_JOIN_END:
		hw_add_event(builder, seen, id, HW_EVENT_JOIN_END, HW_NONE, other);
		break;
	case HW_WIRE_CRASH:
		note_crash(builder, id, seen);
		break;
	case HW_WIRE_JIT:
		hw_jit_program_take_note(process->program, seen->time, seen->note);
		break;
	case HW_WIRE_ARGUMENTS:
		hw_note_arguments(builder, id, seen);
		break;
	case HW_WIRE_PYTHON:
		hw_python_announced(&builder->python, &process->python, seen);
		break;
	case HW_WIRE_PYTHON_NAME:
		note_python_name(builder, id, seen, seen->note->bytes, seen->note->event.count);
		break;
	case HW_WIRE_CONNECTED:
		builder->itt_connected = true;
		break;
	default:
		break;
	}
}

static void note_annotations(struct hw_row_builder *builder, uint32_t id,
			     const struct hw_observation *seen)
{
	struct hw_known_thread *thread = &builder->threads.at[id];
	const struct hw_known_process *process = hw_process_of(builder, id);
	if (seen->annotations->has_others)
		hw_annotator_take(&thread->annotator, &builder->annotations, id, &process->space,
				  seen->annotations);
	struct hw_sync_sender sender = {id,
					process->memory,
					&process->space,
					process->program,
					&thread->deep,
					&builder->by_tid};
	if (seen->annotations->has_syncs)
		hw_sync_sink_take(&builder->syncs, &sender, seen);
	if (seen->annotations->has_calls)
		hw_call_sink_take(&builder->calls, &sender,
				  builder->has_only_timer ? NULL : &thread->blocks, seen);
}

/** Whether the last walk was of the timer's own handler, whose frames are all the runtime's. */
static bool was_in_handler(const struct hw_row_builder *builder)
{
	hw_vec_each(frame, &builder->stacks.walk.frames)
		if (!frame->mapping ||
		    builder->result->modules.at[frame->mapping->module].kind != HW_MODULE_RUNTIME)
			return false;
	return true;
}

static void note_sample(struct hw_row_builder *builder, uint32_t thread,
			const struct hw_observation *seen)
{
	struct hw_sample_row row = {.time = hw_row_builder_time(builder, seen->time),
				    .thread = thread,
				    .period_ns =
					    seen->period_ns ? seen->period_ns : builder->period_ns,
				    .source = HW_SAMPLED_PERF,
				    .in_kernel = seen->in_kernel};
	if (seen->kind == HW_SAW_TIMER_SAMPLE)
		row.source = builder->has_only_timer ? HW_SAMPLED_TIMER : HW_SAMPLED_KERNEL_TIMER;
	if (seen->kind == HW_SAW_TIMER_SAMPLE && seen->only_lends) {
		row.source = HW_SAMPLED_PYTHON;
		row.period_ns = 0;
	}
	// As HW_SAMPLED_PAUSED, a timer's sample beside perf events would count as one of theirs.
	if (!seen->capture &&
	    (row.source == HW_SAMPLED_KERNEL_TIMER || row.source == HW_SAMPLED_PYTHON))
		return;
	row.stack = unwind(builder, thread, seen);
	if (row.source == HW_SAMPLED_PERF && row.period_ns >= builder->period_ns && seen->capture &&
	    seen->capture->regs.known && builder->stacks.walk.end == HW_UNWIND_NO_MEMORY)
		builder->cut_samples++;
	if (row.source == HW_SAMPLED_PYTHON && !builder->stacks.python.functions.count)
		return;
	if (!seen->capture)
		row.source = seen->is_thinned ? HW_SAMPLED_THINNED : HW_SAMPLED_PAUSED;
	if (!seen->capture || !seen->capture->regs.known || !was_in_handler(builder))
		hw_vec_push(&builder->result->samples, row);
}

static void note_reading(struct hw_row_builder *builder, uint32_t thread,
			 const struct hw_observation *seen)
{
	struct hw_reading_row row = {.time = hw_row_builder_time(builder, seen->time),
				     .cpu_ns = seen->reading.cpu_ns,
				     .delay_ns = seen->reading.delay_ns,
				     .thread = thread,
				     .kind = (uint8_t)seen->reading.kind};
	if (row.kind != HW_READ_TOTALS) {
		row.runs = seen->reading.runs;
		row.waits = seen->reading.waits;
		builder->threads.at[thread].blocked_at =
			row.kind == HW_READ_BLOCKED ? seen->time : 0;
	}
	hw_vec_push(&builder->result->readings, row);
}

/** For what the system saw a thread do on a CPU. */
static void note_activity(struct hw_row_builder *builder, const struct hw_observation *seen)
{
	struct hw_result *result = builder->result;
	uint32_t thread = hw_active_thread(builder, seen);
	uint64_t time = hw_row_builder_time(builder, seen->time);
	bool blocks = seen->kind == HW_SAW_SWITCH && seen->switch_kind == HW_SWITCH_BLOCKED;
	builder->threads.at[thread].blocked_at = blocks ? seen->time : 0;
	if (blocks)
		hw_note_block(&builder->threads.at[thread].blocks, seen->time);
	if (seen->kind == HW_SAW_SAMPLE) {
		note_sample(builder, thread, seen);
		return;
	}
	if (seen->kind == HW_SAW_EXEC)
		hw_note_exec(builder, thread, seen);
	// The first thread is on a CPU already when recording starts.
	if (seen->kind == HW_SAW_SWITCH || (thread == 0 && result->threads.at[0].time == time))
		hw_vec_push(&result->switches,
			    (struct hw_switch_row){time, thread, seen->cpu,
						   seen->kind == HW_SAW_SWITCH
							   ? (uint8_t)seen->switch_kind
							   : HW_SWITCH_IN});
}

/** For what is said of a thread that we must know already. */
static void note_about_thread(struct hw_row_builder *builder, const struct hw_observation *seen)
{
	uint32_t thread = hw_map_get(&builder->by_tid, seen->tid);
	if (thread == HW_NONE)
		return;
	// Without perf events, that is all that shows of a new program which has no runtime.
	if (seen->kind == HW_SAW_RENAME && seen->is_main_thread && builder->has_only_timer)
		hw_process_of(builder, thread)->command.is_sent = false;
	if (seen->kind == HW_SAW_EXIT)
		hw_note_exit(builder, hw_active_thread(builder, seen), seen);
	else if (seen->kind == HW_SAW_RENAME)
		hw_add_event(builder, seen, thread, HW_EVENT_RENAME,
			     hw_result_add_text(builder->result, seen->name), HW_NONE);
	else if (seen->kind == HW_SAW_WAIT)
		note_wait(builder, thread, seen);
	else if (seen->kind == HW_SAW_FAULTS)
		note_faults(builder, thread, seen);
	else if (seen->kind == HW_SAW_ANNOTATIONS)
		note_annotations(builder, thread, seen);
	else if (seen->kind == HW_SAW_RUNTIME_EVENT)
		note_runtime_event(builder, thread, seen);
	else if (seen->kind == HW_SAW_TIMER_SAMPLE)
		note_sample(builder, thread, seen);
	else
		note_reading(builder, thread, seen);
}

void hw_row_builder_take(struct hw_row_builder *builder, const struct hw_observation *seen)
{
	if (seen->kind != HW_SAW_LOSS && seen->kind != HW_SAW_ORDER &&
	    seen->kind != HW_SAW_PYTHON_CODE && (int32_t)seen->tid <= 0)
		return; // The system has no id for the thread that means anything to us.
	switch (seen->kind) {
	case HW_SAW_SAMPLE:
	case HW_SAW_SWITCH:
	case HW_SAW_EXEC:
		note_activity(builder, seen);
		break;
	case HW_SAW_FORK:
		hw_add_thread(builder, seen, hw_map_get(&builder->by_tid, seen->parent.tid));
		break;
	case HW_SAW_MAPPING:
		hw_note_mapping(builder, seen);
		break;
	case HW_SAW_REAPED:
		hw_note_reaped(builder, seen);
		break;
	case HW_SAW_PYTHON_CODE:
		hw_python_rows_learn(&builder->stacks.python, seen->note->bytes,
				     seen->note->event.count);
		break;
	case HW_SAW_LOSS:
		hw_vec_push(&builder->result->losses,
			    (struct hw_loss_row){hw_row_builder_time(builder, seen->loss.since),
						 hw_row_builder_time(builder, seen->time),
						 seen->loss.count, seen->cpu});
		break;
	case HW_SAW_ORDER: {
		uint32_t text = hw_result_add_text(builder->result, seen->order.text);
		struct hw_note_row *row =
			hw_sink_add_note(&builder->annotations, seen->order.kind,
					 hw_row_builder_time(builder, seen->time), HW_NONE);
		row->text = text;
		row->a = seen->order.a;
		row->b = seen->order.b;
		break;
	}
	case HW_SAW_ANNOTATIONS:
	case HW_SAW_EXIT:
	case HW_SAW_RENAME:
	case HW_SAW_WAIT:
	case HW_SAW_FAULTS:
	case HW_SAW_READING:
	case HW_SAW_TIMER_SAMPLE:
	case HW_SAW_RUNTIME_EVENT:
		note_about_thread(builder, seen);
		break;
	}
}
