#include "record/rows/row_builder.h"

#include "base/clock.h"
#include "record/rows/process_table.h"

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

void hw_scribe_deinit(struct hw_scribe *scribe)
{
	hw_lineage_deinit(scribe);
	hw_interner_deinit(&scribe->annotations.labels);
	hw_sync_sink_deinit(&scribe->syncs);
	hw_stacks_deinit(&scribe->stacks);
	hw_jit_deinit(&scribe->jit);
	hw_modules_deinit(&scribe->modules);
}

uint64_t hw_scribe_time(const struct hw_scribe *scribe, uint64_t time)
{
	return hw_ns_since(scribe->origin, time);
}

static uint32_t unwind(struct hw_scribe *scribe, uint32_t thread, const struct hw_observation *seen)
{
	struct hw_scribe_process *process = hw_process_of(scribe, thread);
	return hw_stacks_unwind(&scribe->stacks, &process->space, process->program,
				&scribe->threads.at[thread].deep, seen);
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
	const struct hw_scribe_process *process = hw_process_of(scribe, thread);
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
	struct hw_scribe_process *process = hw_process_of(scribe, id);
	uint64_t value = seen->note->a;
	uint32_t other = hw_map_get(&process->threads_by_handle, value);
	switch (seen->note->event.kind) {
	case HW_WIRE_CREATE:
		thread->creating.stack = seen->capture ? unwind(scribe, id, seen) : HW_NONE;
		thread->creating.location =
			hw_modules_locate(&scribe->modules, &process->space, value, false);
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
		hw_add_event(scribe, seen, id, HW_EVENT_JOIN_BEGIN, HW_NONE,
			     other != HW_NONE && scribe->threads.at[other].exited_at ? HW_NONE
										     : other);
		break;
	case HW_WIRE_JOIN_END:
		hw_add_event(scribe, seen, id, HW_EVENT_JOIN_END, HW_NONE, other);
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
	const struct hw_scribe_process *process = hw_process_of(scribe, id);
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
				    .source = HW_SAMPLED_PERF,
				    .in_kernel = seen->in_kernel};
	if (seen->kind == HW_SAW_TIMER_SAMPLE) {
		row.period_ns = seen->period_ns;
		row.source = scribe->has_only_timer ? HW_SAMPLED_TIMER : HW_SAMPLED_KERNEL_TIMER;
	}
	// Even in a pause, the timer's samples beside perf events must not pass for theirs.
	if (!seen->capture && row.source == HW_SAMPLED_KERNEL_TIMER)
		return;
	row.stack = unwind(scribe, thread, seen);
	if (!seen->capture)
		row.source = seen->is_thinned ? HW_SAMPLED_THINNED : HW_SAMPLED_PAUSED;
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
	uint32_t thread = hw_active_thread(scribe, seen);
	uint64_t time = hw_scribe_time(scribe, seen->time);
	bool blocks = seen->kind == HW_SAW_SWITCH && seen->switch_kind == HW_SWITCH_BLOCKED;
	scribe->threads.at[thread].blocked_at = blocks ? seen->time : 0;
	if (seen->kind == HW_SAW_SAMPLE) {
		note_sample(scribe, thread, seen);
		return;
	}
	if (seen->kind == HW_SAW_EXEC)
		hw_note_exec(scribe, thread, seen);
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
		hw_note_exit(scribe, hw_active_thread(scribe, seen), seen);
	else if (seen->kind == HW_SAW_RENAME)
		hw_add_event(scribe, seen, thread, HW_EVENT_RENAME,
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
		hw_add_thread(scribe, seen, hw_map_get(&scribe->by_tid, seen->parent.tid));
		break;
	case HW_SAW_MAPPING:
		hw_note_mapping(scribe, seen);
		break;
	case HW_SAW_REAPED:
		hw_note_reaped(scribe, seen);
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
