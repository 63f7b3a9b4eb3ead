#include "record/windows/sampler.h"

#include "base/clock.h"
#include "record/observe/cpu.h"
#include "record/windows/remote.h"
#include "record/windows/x86_64/context.h"

enum {
	MOST_STACK = 256 << 10, ///< A deeper stack is completed later, if it is still there.
	TOP_SIZE = 512,
	/** A suspension itself makes a waiting thread run for some thousands. */
	STIRRING_CYCLES = 200000,
};
/** Without a count of cycles, a thread has not run if its CPU time stays for two of the clock's
 * ticks. */
#define SURELY_IDLE_NS (32 * HW_MS)

struct look {
	struct hw_sampler *sampler;
	struct hw_code_map *map;
	struct hw_watched_thread *thread;
	struct hw_batch *batch;
};

static void add_reading(const struct hw_watched_thread *thread, uint32_t pid,
			enum hw_reading_kind kind, uint64_t time, struct hw_batch *batch)
{
	struct hw_observation *seen = hw_batch_add(batch, HW_SAW_READING, time, pid, thread->tid);
	seen->reading.cpu_ns = thread->cpu_ns;
	seen->reading.delay_ns = seen->reading.runs = 0;
	seen->reading.waits = thread->wait_count;
	seen->reading.kind = kind;
}

static void note_state(const struct look *look, enum hw_reading_kind kind, uint64_t time)
{
	add_reading(look->thread, look->map->pid, kind, HW_MAX(time, look->sampler->not_before),
		    look->batch);
}

/** A long wait has two readings, however many looks: the first and the last. */
static void close_wait(const struct look *look)
{
	if (look->thread->still_at)
		note_state(look, HW_READ_BLOCKED, look->thread->still_at);
	look->thread->still_at = 0;
}

static void note_wait(const struct look *look, uint64_t time, const struct hw_capture *capture,
		      enum hw_wait_kind kind, const char *call)
{
	struct hw_arena *arena = &look->batch->arena;
	struct hw_seen_wait wait = {time, .kind = kind,
				    .call = call ? hw_arena_strdup(arena, call) : NULL};
	note_state(look, HW_READ_BLOCKED, time);
	struct hw_observation *seen =
		hw_batch_add(look->batch, HW_SAW_WAIT, time, look->map->pid, look->thread->tid);
	seen->capture = capture;
	seen->wait = hw_arena_copy(arena, &wait, sizeof(wait));
	look->thread->still_at = time;
}

/** Into the sampler's buffer. The bounds change as the stack grows, and as fibers take turns. */
static void copy_stack(const struct look *look, uint64_t sp)
{
	struct hw_watched_thread *thread = look->thread;
	NT_TIB block;
	if ((sp < thread->stack_limit || sp >= thread->stack_base) &&
	    hw_remote_read(look->map->process, thread->block_at, &block, sizeof(block)) ==
		    sizeof(block)) {
		thread->stack_base = (uintptr_t)block.StackBase;
		thread->stack_limit = (uintptr_t)block.StackLimit;
	}
	size_t size =
		sp < thread->stack_base ? HW_MIN(thread->stack_base - sp, MOST_STACK) : MOST_STACK;
	look->sampler->stack.count =
		hw_remote_read(look->map->process, sp, look->sampler->stack.at, size);
}

static struct hw_capture *capture_of(const struct look *look, const struct hw_regs *regs)
{
	return hw_batch_capture(look->batch, regs, look->sampler->stack.at,
				look->sampler->stack.count);
}

/** The runtime sends a call when it returns, which it may never do. So its stack is read from here.
 */
static void follow_seat(const struct look *look, struct hw_seat *seat, uint32_t turn)
{
	struct hw_watched_thread *thread = look->thread;
	uint64_t now = hw_now_ns();
	if (turn != thread->turn || !thread->still_at) {
		uint64_t since = HW_MIN(
			HW_MAX(seat->since, HW_MAX(thread->alive_at, thread->still_at) + 1), now);
		close_wait(look);
		thread->cpu_ns = hw_remote_cpu_ns(thread->handle);
		note_state(look, HW_READ_RUNNABLE, since);
		note_state(look, HW_READ_BLOCKED, since);
		thread->was_caught = false;
		thread->place.pc = 0;
	} else if (!thread->was_caught) {
		struct hw_wire_regs sent = seat->regs;
		struct hw_regs regs;
		char call[HW_CALL_NAME_SIZE + 1] = "";
		memcpy(call, seat->call, HW_CALL_NAME_SIZE);
		enum hw_wait_kind kind =
			seat->kind < HW_WAIT_KIND_COUNT ? seat->kind : HW_WAIT_OTHER;
		hw_regs_from_wire(&sent, &regs);
		copy_stack(look, sent.sp);
		thread->was_caught = true;
		if (seat->turn == turn) { // Else it has run on, and the copy may be torn.
			struct hw_capture *capture = capture_of(look, &regs);
			capture->is_in_call = true;
			note_wait(look, now, capture, kind, call);
		}
	}
	thread->turn = turn;
	thread->still_at = now;
}

static uint64_t hash_of_top(const uint8_t *bytes, size_t size)
{
	uint64_t hash = 0;
	for (size_t i = 0; i < HW_MIN(size, TOP_SIZE); i++)
		hash = hash * 31 + bytes[i];
	return hash;
}

/** Microsoft's page on QueryThreadCycleTime rules out making a time of it. Wine has no such count.
 */
static uint64_t cycles_of(HANDLE thread)
{
	ULONG64 cycles = 0;
	return QueryThreadCycleTime(thread, &cycles) ? cycles : 0;
}

static bool has_used_cpu(const struct hw_watched_thread *thread)
{
	return thread->place.cycles
		       ? cycles_of(thread->handle) - thread->place.cycles > STIRRING_CYCLES
		       : hw_remote_cpu_ns(thread->handle) != thread->place.cpu_ns;
}

static bool has_stirred(const struct look *look)
{
	const struct hw_watched_thread *thread = look->thread;
	const struct hw_resting_place *place = &thread->place;
	if (!place->pc || has_used_cpu(thread))
		return true;
	if (place->cycles)
		return false;
	// CPU time moves only now and then, but the next call overwrites the frames of this one.
	uint8_t top[TOP_SIZE];
	size_t size = place->sp < thread->stack_base
			      ? HW_MIN(thread->stack_base - place->sp, TOP_SIZE)
			      : TOP_SIZE;
	return hash_of_top(top, hw_remote_read(look->map->process, place->sp, top, size)) !=
	       place->top_hash;
}

static void note_stop(const struct look *look, const struct hw_regs *regs, uint64_t time)
{
	struct hw_watched_thread *thread = look->thread;
	struct hw_sampler *sampler = look->sampler;
	uint64_t pc = regs->value[HW_REG_PC], sp = regs->value[HW_REG_SP];
	const struct hw_code_area *area = hw_code_map_expect(
		look->map, pc,
		(struct hw_map_change){look->batch,
				       HW_MIN(HW_MAX(sampler->round_began, thread->born_at), time),
				       thread->tid});
	struct hw_system_call call = hw_system_call_at(&sampler->calls, area, pc);
	bool has_stayed = call.name && pc == thread->place.pc && sp == thread->place.sp &&
			  !has_used_cpu(thread);
	bool waits = call.only_waits || thread->suspend_count ||
		     (has_stayed &&
		      (thread->place.cycles || time - thread->place.since >= SURELY_IDLE_NS));
	thread->cpu_ns = hw_remote_cpu_ns(thread->handle);
	if (waits || (call.name && !has_stayed))
		thread->place = (struct hw_resting_place){
			pc,
			sp,
			time,
			thread->cpu_ns,
			cycles_of(thread->handle),
			hash_of_top(sampler->stack.at, sampler->stack.count)};
	else if (!call.name)
		thread->place.pc = 0;
	if (waits) {
		thread->wait_count++;
		note_wait(look, time, capture_of(look, regs), call.kind, call.name);
		return;
	}
	note_state(look, HW_READ_RUNNABLE, time);
	struct hw_observation sample = {time,
					HW_SAW_TIMER_SAMPLE,
					look->map->pid,
					thread->tid,
					.capture = capture_of(look, regs),
					.in_kernel = call.name != NULL,
					.period_ns = sampler->period_ns};
	hw_vec_push(&look->batch->seen, sample);
}

static bool only_waits(const struct hw_seat *seat, uint32_t turn)
{
	return turn % 2 && !seat->may_work;
}

bool hw_sampler_look(struct hw_sampler *sampler, struct hw_code_map *map,
		     struct hw_watched_thread *thread, struct hw_batch *batch)
{
	const struct look look = {sampler, map, thread, batch};
	hw_vec_reserve(&sampler->stack, MOST_STACK);
	struct hw_seat *seat = hw_seat_of(sampler->shared, thread->tid, true);
	uint32_t turn = seat ? seat->turn : 0;
	if (seat && only_waits(seat, turn)) {
		follow_seat(&look, seat, turn);
		return true;
	}
	if (thread->still_at && turn == thread->turn && !has_stirred(&look)) {
		thread->still_at = hw_now_ns();
		return true;
	}
	if (!sampler->may_suspend) {
		close_wait(&look);
		thread->cpu_ns = hw_remote_cpu_ns(thread->handle);
		note_state(&look, HW_READ_RUNNABLE, hw_now_ns());
		return false;
	}
	thread->turn = turn;
	if (seat)
		seat->is_being_sampled = true;
	struct hw_regs regs;
	uint64_t time = 0;
	bool has_begun_waiting = seat && only_waits(seat, seat->turn);
	if (!has_begun_waiting &&
	    hw_guard_suspend(sampler->guard, thread->handle, thread->tid, &thread->suspend_count)) {
		if (hw_read_context(thread->handle, &regs)) {
			time = hw_now_ns();
			copy_stack(&look, regs.value[HW_REG_SP]);
		}
		hw_guard_resume(sampler->guard, thread->handle);
	}
	if (seat)
		seat->is_being_sampled = false;
	if (!time)
		return has_begun_waiting;
	close_wait(&look);
	note_stop(&look, &regs, thread->alive_at = time);
	return true;
}

void hw_sampler_leave(struct hw_watched_thread *thread, uint32_t pid, uint64_t time,
		      struct hw_batch *batch)
{
	if (!thread->handle)
		return;
	if (thread->still_at)
		add_reading(thread, pid, HW_READ_BLOCKED, HW_MIN(thread->still_at, time), batch);
	thread->cpu_ns = hw_remote_cpu_ns(thread->handle);
	add_reading(thread, pid, HW_READ_TOTALS, time, batch);
}

void hw_sampler_deinit(struct hw_sampler *sampler)
{
	hw_system_calls_deinit(&sampler->calls);
	hw_vec_deinit(&sampler->stack);
}
