#include "record/windows/roster.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/text/strings.h"
#include "record/windows/command_line.h"
#include "record/windows/remote.h"

#define FIRST_NAME_GAP_NS (10 * HW_MS)
#define LONGEST_NAME_GAP_NS (2 * HW_SECOND)

struct hw_roster_process *hw_roster_find(const struct hw_roster *roster, uint32_t pid)
{
	hw_vec_each(process, &roster->processes)
		if ((*process)->map.pid == pid)
			return *process;
	return NULL;
}

struct hw_roster_thread *hw_roster_find_thread(const struct hw_roster_process *process,
					       uint32_t tid)
{
	uint32_t index = process ? hw_map_get(&process->by_tid, tid) : HW_NONE;
	return index == HW_NONE ? NULL : &process->threads.at[index];
}

/** As the runtime sends them on Linux. */
static void tell_arguments(struct hw_roster_process *process, uint64_t time, struct hw_batch *batch)
{
	HW_AUTO_FREE wchar_t *line = hw_remote_command_line(process->map.process);
	if (!line)
		return;
	HW_AUTO_FREE hw_buffer bytes = {0};
	for (char **word = hw_split_command_line(line, &batch->arena); *word; word++)
		hw_buffer_add(&bytes, *word, strlen(*word) + 1);
	struct hw_wire_note *note = hw_arena_alloc(&batch->arena, sizeof(*note) + bytes.count);
	*note = (struct hw_wire_note){
		.event = {.kind = HW_WIRE_ARGUMENTS, .count = (uint32_t)bytes.count}};
	memcpy(note->bytes, hw_buffer_text(&bytes), bytes.count);
	hw_batch_add(batch, HW_SAW_RUNTIME_EVENT, time, process->map.pid, process->main_tid)->note =
		note;
	process->has_arguments = true;
}

static const char *program_name(HANDLE process, struct hw_arena *arena)
{
	HW_AUTO_FREE char *path = hw_remote_program_path(process);
	return hw_arena_strdup(arena, path ? hw_base_name(path) : "?");
}

static struct hw_roster_process *open_process(struct hw_roster *roster, struct hw_birth birth)
{
	HANDLE handle = OpenProcess(HW_PROCESS_RIGHTS, FALSE, birth.pid);
	struct hw_roster_process *process = hw_new(struct hw_roster_process);
	*process = (struct hw_roster_process){.map = {handle, .pid = birth.pid},
					      .main_tid = birth.tid,
					      .started = hw_remote_start_date(handle),
					      .is_32_bit = hw_remote_is_32_bit(handle)};
	if (process->is_32_bit)
		hw_vec_push(&roster->programs_32_bit, program_name(handle, &roster->arena));
	hw_vec_push(&roster->processes, process);
	return process;
}

static void tell_birth(const struct hw_roster_process *process, struct hw_birth birth, bool is_main,
		       struct hw_batch *batch)
{
	struct hw_observation *fork =
		hw_batch_add(batch, HW_SAW_FORK, birth.time, birth.pid, birth.tid);
	fork->is_main_thread = is_main;
	fork->parent.tid = birth.creator;
	fork->parent.launch = 0;
	if (!is_main)
		return;
	const char *name = program_name(process->map.process, &batch->arena);
	hw_batch_add(batch, HW_SAW_EXEC, birth.time, birth.pid, birth.tid)->name = name;
}

/** All that is known of a 32-bit process is its CPU time, which goes to its first thread. */
static void tell_cpu_time(const struct hw_roster_process *process, struct hw_batch *batch)
{
	struct hw_observation seen = {
		hw_now_ns(), HW_SAW_READING, process->map.pid, process->main_tid,
		.reading = {.cpu_ns = process->cpu.ns, .kind = HW_READ_TOTALS}};
	hw_vec_push(&batch->seen, seen);
}

struct hw_roster_process *hw_roster_admit(struct hw_roster *roster, struct hw_birth birth,
					  struct hw_batch *batch)
{
	uint64_t time = birth.time = HW_MAX(birth.time, roster->not_before);
	struct hw_roster_process *process = hw_roster_find(roster, birth.pid);
	bool is_main = !process;
	process = process ? process : open_process(roster, birth);
	if (process->is_32_bit && is_main) {
		tell_birth(process, birth, true, batch);
		hw_batch_add(batch, HW_SAW_EXIT, time + 1, birth.pid, birth.tid)->why_escaped = "";
	}
	if (process->is_32_bit)
		return process;
	HANDLE handle = OpenThread(HW_THREAD_RIGHTS, FALSE, birth.tid);
	if (handle &&
	    GetProcessIdOfThread(handle) != birth.pid) // It has gone, and its id is another's.
		hw_close_handlep(&handle);
	*hw_map_at(&process->by_tid, birth.tid) = (uint32_t)process->threads.count;
	hw_vec_push(&process->threads,
		    (struct hw_roster_thread){{birth.tid, handle, hw_remote_thread_block(handle),
					       .born_at = time, .alive_at = time},
					      .name_gap_ns = FIRST_NAME_GAP_NS});
	tell_birth(process, birth, is_main, batch);
	if (is_main) {
		tell_arguments(process, time, batch);
		hw_code_map_poll(&process->map, (struct hw_map_change){batch, time, birth.tid});
	}
	return process;
}

/** The main thread's name stands for the process, which is better known by its program. */
static void read_name(const struct hw_roster_process *process, struct hw_roster_thread *thread,
		      uint64_t time, struct hw_batch *batch)
{
	if (!thread->watched.handle || thread->watched.tid == process->main_tid)
		return;
	HW_AUTO_FREE char *name = hw_remote_thread_name(thread->watched.handle);
	if (!name || (thread->name && hw_equal(name, thread->name)))
		return;
	const char *kept = hw_arena_strdup(&batch->arena, name);
	hw_batch_add(batch, HW_SAW_RENAME, time, process->map.pid, thread->watched.tid)->name =
		kept;
	free(thread->name);
	thread->name = hw_move(name);
}

void hw_roster_let_go(struct hw_roster *roster, struct hw_roster_process *process,
		      struct hw_roster_thread *thread, uint64_t time, struct hw_batch *batch)
{
	if (thread->has_left)
		return;
	thread->has_left = true;
	time = HW_MAX(time, roster->not_before);
	read_name(process, thread, time, batch);
	hw_sampler_leave(&thread->watched, process->map.pid, time, batch);
	hw_batch_add(batch, HW_SAW_EXIT, time, process->map.pid, thread->watched.tid)->why_escaped =
		NULL;
	process->left_at = HW_MAX(process->left_at, time);
	roster->last_exit = HW_MAX(roster->last_exit, time);
}

static void release_thread(struct hw_roster *roster, struct hw_roster_thread *thread)
{
	struct hw_seat *seat = hw_seat_of(roster->shared, thread->watched.tid, false);
	if (seat) { // Before the handle goes, after which another thread may get the id.
		seat->turn = 0;
		seat->tid = 0;
	}
	hw_close_handlep(&thread->watched.handle);
	free(thread->name);
}

void hw_roster_remove_thread(struct hw_roster *roster, struct hw_roster_process *process,
			     struct hw_roster_thread *thread, struct hw_batch *batch)
{
	// It ended at some time since. The earliest keeps that before the waking of whoever waited.
	hw_roster_let_go(roster, process, thread,
			 HW_MAX(thread->watched.alive_at, thread->watched.still_at) + 1, batch);
	release_thread(roster, thread);
	*hw_map_at(&process->by_tid, hw_vec_last(&process->threads)->watched.tid) =
		(uint32_t)(thread - process->threads.at);
	*hw_map_at(&process->by_tid, thread->watched.tid) = HW_NONE;
	*thread = process->threads.at[--process->threads.count];
}

static void destroy_process(struct hw_roster_process *process)
{
	hw_close_handlep(&process->map.process);
	hw_code_map_deinit(&process->map);
	hw_vec_deinit(&process->threads);
	hw_vec_deinit(&process->strangers);
	hw_map_deinit(&process->by_tid);
	hw_process_cpu_deinit(&process->cpu);
	free(process);
}

void hw_roster_remove(struct hw_roster *roster, struct hw_roster_process *process,
		      struct hw_batch *batch)
{
	while (process->threads.count)
		hw_roster_remove_thread(roster, process, process->threads.at, batch);
	if (process->is_32_bit)
		tell_cpu_time(process, batch);
	DWORD status;
	if (!process->is_32_bit && process->map.process &&
	    GetExitCodeProcess(process->map.process, &status)) {
		uint64_t time = HW_MAX(process->left_at + 1, roster->not_before);
		struct hw_observation seen = {time, HW_SAW_REAPED, process->map.pid,
					      process->main_tid, .exit_status = status};
		hw_vec_push(&batch->seen, seen);
		if (!process->has_runtime)
			hw_vec_push(&roster->without_runtime,
				    program_name(process->map.process, &roster->arena));
	}
	hw_vec_each(entry, &roster->processes) {
		if (*entry == process) {
			*entry = roster->processes.at[--roster->processes.count];
			break;
		}
	}
	destroy_process(process);
}

void hw_roster_review(struct hw_roster *roster, struct hw_roster_process *process, bool is_last,
		      struct hw_batch *batch)
{
	uint64_t now = hw_now_ns();
	if (process->is_32_bit)
		hw_process_cpu_read(&process->cpu, process->map.process);
	if (process->is_32_bit && is_last)
		tell_cpu_time(process, batch);
	if (!process->has_arguments && !process->is_32_bit)
		tell_arguments(process, now, batch);
	hw_vec_each(thread, &process->threads) {
		if (thread->has_left || (now < thread->name_due_at && !is_last))
			continue;
		read_name(process, thread, now, batch);
		thread->name_due_at = now + thread->name_gap_ns;
		thread->name_gap_ns = HW_MIN(2 * thread->name_gap_ns, LONGEST_NAME_GAP_NS);
		if (is_last)
			hw_sampler_leave(&thread->watched, process->map.pid, now, batch);
	}
}

void hw_roster_deinit(struct hw_roster *roster)
{
	hw_vec_each(process, &roster->processes) {
		hw_vec_each(thread, &(*process)->threads) {
			hw_close_handlep(&thread->watched.handle);
			free(thread->name);
		}
		destroy_process(*process);
	}
	hw_vec_deinit(&roster->processes);
	hw_vec_deinit(&roster->programs_32_bit);
	hw_vec_deinit(&roster->without_runtime);
	hw_arena_deinit(&roster->arena);
}
