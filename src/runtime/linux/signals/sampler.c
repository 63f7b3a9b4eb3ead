#include "runtime/linux/signals/sampler.h"

#include "runtime/events/own_memory.h"
#include "runtime/events/stack.h"
#include "runtime/linux/interpose/libpthread.h"
#include "runtime/linux/own_calls.h"
#include "runtime/linux/signals/alt_stack.h"
#include "runtime/linux/signals/announce.h"
#include "runtime/linux/signals/handlers.h"
#include "runtime/linux/signals/tick_signal.h"

#include <stdio.h>
#include <sys/resource.h>

/**
 * The calling thread's clocks, as the kernel numbers them. These two advance by whole ticks, so a
 * timer on one fires at the first tick that lands on a thread, however young that thread is.
 */
enum { ALL_TICKS_CLOCK = -4, USER_TICKS_CLOCK = -3 };
/** Each takes two of the process's mappings, and one of the user's queued signals. */
enum { MOST_THREADS = 4096 };
/** From 1 to 4 s. A recorder that has been away this long is stopped or dead. */
#define PATIENCE (UINT64_C(1) << 32)

/** A thread's state is not thread-local: any thread may end its timer, and its stack is reused. */
static struct hw_seat {
	char *stack;	   ///< For signals. It is kept for the next thread.
	_Atomic int timer; ///< Plus one, or 0.
	uint32_t tid;	   ///< Another in the child of a vfork or a bare clone, which has no timer.
	uint64_t ticks_ns, system_ns; ///< At the last signal.
} seats[MOST_THREADS];
static _Atomic uint64_t taken[MOST_THREADS / 64];
static size_t seat_count;
static HW_THREAD_LOCAL struct hw_seat *own_seat;

static enum hw_timer_use use;
static uint32_t period_ns, own_pid;
static _Atomic bool is_stopped;
static HW_THREAD_LOCAL bool has_started;

static _Atomic uint64_t forked_at;
static HW_THREAD_LOCAL uint32_t forker;

static void delete_timer(struct hw_seat *seat)
{
	int timer = atomic_exchange(&seat->timer, 0);
	if (timer)
		HW_SYSCALL(SYS_timer_delete, timer - 1);
}

/** With a `weight_ns` of 0 it is sent only if it has Python frames, for perf events to borrow. */
static void send_sample(const ucontext_t *context, uint64_t weight_ns, bool in_kernel)
{
	uintptr_t sp = hw_regs_of_context(context).sp;
	HW_PYTHON_FRAMES(python);
	hw_python_find(&python, sp, HW_FOR_TICK);
	hw_python_name(&python);
	if (!weight_ns && !python.word_count)
		return;
	struct hw_lone_note lone;
	if (!hw_lone_begin(&lone, HW_WIRE_SAMPLE, weight_ns, 0)) {
		hw_note_gap(HW_GAP_NO_ROOM);
		return;
	}
	struct hw_wire_sample *sample = lone.bytes;
	sample->totals = (struct hw_wire_totals){0};
	if (use == HW_TIMER_FOR_ALL) // Perf events have the switches themselves.
		hw_read_totals(&sample->totals);
	HW_SYSCALL(SYS_getcpu, (long)&sample->cpu);
	sample->in_kernel = in_kernel;
	hw_copy_unchecked(sample->regs, context->uc_mcontext.gregs, sizeof(sample->regs));
	sample->python_words = python.word_count;
	hw_lone_end(&lone, sizeof(*sample) + hw_copy_interrupted(sample->words, sp, &python,
								 HW_LONE_ROOM - sizeof(*sample)));
}

static void on_tick(const ucontext_t *context)
{
	enum hw_interruption where = hw_interruption_of(context);
	struct hw_channel *channel = hw_channel();
	struct hw_seat *seat = own_seat;
	if (!seat || !channel || is_stopped)
		return;
	if (!hw_is_on_our_alt_stack((uintptr_t)context)) { // A bare system call has replaced it.
		hw_sampler_leave_thread(HW_GAP_ALT_STACK);
		return;
	}
	if (atomic_load_explicit(&channel->closed, memory_order_relaxed)) {
		delete_timer(seat);
		return;
	}
	uint64_t ticks_ns = hw_raw_clock_ns(ALL_TICKS_CLOCK), weight_ns = ticks_ns - seat->ticks_ns;
	seat->ticks_ns = ticks_ns;
	bool in_kernel = where == HW_AFTER_SYSTEM_CALL;
	if (where != HW_IN_USER_MODE) {
		uint64_t system_ns = ticks_ns - hw_raw_clock_ns(USER_TICKS_CLOCK);
		in_kernel |= (int64_t)(system_ns - seat->system_ns) > 0;
		seat->system_ns = system_ns;
	}
	uint64_t away = hw_signal_safe_stamp() - channel->drained_at;
	bool counts = use == HW_TIMER_FOR_ALL || (in_kernel && use == HW_TIMER_FOR_KERNEL);
	weight_ns = weight_ns > period_ns ? weight_ns : period_ns;
	if ((counts || hw_runs_python) && (int64_t)away < (int64_t)PATIENCE)
		send_sample(context, counts ? weight_ns : 0, in_kernel);
}

static struct hw_seat *take_seat(void)
{
	for (size_t word = 0; word < seat_count / 64; word++) {
		for (uint64_t bits = taken[word]; ~bits;) {
			uint64_t lowest = ~bits & (bits + 1);
			bits = atomic_fetch_or(&taken[word], lowest);
			if (!(bits & lowest))
				return &seats[word * 64 + (size_t)__builtin_ctzll(lowest)];
		}
	}
	return NULL;
}

static uint64_t bit_of(const struct hw_seat *seat)
{
	return UINT64_C(1) << (seat - seats) % 64;
}

void hw_sampler_give_back(struct hw_seat *seat)
{
	if (seat)
		atomic_fetch_and(&taken[(seat - seats) / 64], ~bit_of(seat));
}

struct hw_seat *hw_sampler_reserve(void)
{
	struct hw_seat *seat = use && !is_stopped ? take_seat() : NULL;
	if (seat && !seat->stack)
		seat->stack = hw_own_memory_map(HW_ALT_STACK_SIZE);
	if (seat && seat->stack)
		return seat;
	hw_sampler_give_back(seat);
	return NULL;
}

static bool is_seated(void)
{
	return own_seat && !hw_is_sandboxed() && own_seat->tid == HW_SYSCALL(SYS_gettid);
}

static void leave_seat(void)
{
	struct hw_seat *seat = own_seat;
	if (!is_seated())
		return;
	delete_timer(seat);
	own_seat = NULL;
	if (hw_alt_stack_withdraw())
		hw_sampler_give_back(seat);
}

void hw_sampler_leave_thread(enum hw_gap reason)
{
	if (!is_stopped)
		hw_note_gap(reason);
	if (is_seated())
		delete_timer(own_seat);
}

/** Returns 0, or -errno. */
static long start_timer(struct hw_seat *seat)
{
	int timer = 0;
	struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = HW_TICK_SIGNAL};
	event._sigev_un._tid = (pid_t)seat->tid;
	event.sigev_value.sival_ptr = HW_TICK_VALUE;
	long failure = HW_SYSCALL(SYS_timer_create, ALL_TICKS_CLOCK, (long)&event, (long)&timer);
	if (failure)
		return failure;
	seat->timer = timer + 1;
	seat->ticks_ns = hw_raw_clock_ns(ALL_TICKS_CLOCK);
	seat->system_ns = 0;
	// At a rate below the kernel's tick, each thread still starts at a phase of its own.
	uint64_t first_ns = 1 + (hw_cpu_stamp() * 0x9e3779b97f4a7c15U >> 32) % period_ns;
	struct itimerspec times = {{period_ns / 1000000000, period_ns % 1000000000},
				   {0, (long)first_ns}};
	HW_SYSCALL(SYS_timer_settime, timer, 0, (long)&times);
	if (is_stopped)
		delete_timer(seat);
	return 0;
}

static enum hw_gap why_no_seat(void)
{
	for (size_t word = 0; word < seat_count / 64; word++)
		if (~taken[word])
			return HW_GAP_MEMORY;
	return seat_count < MOST_THREADS ? HW_GAP_QUEUED_SIGNALS : HW_GAP_THREADS;
}

/** Returns why the thread cannot have a timer, or HW_GAP_COUNT. */
static enum hw_gap try_timer(struct hw_seat *reserved)
{
	struct hw_seat *seat = own_seat = reserved ? reserved : hw_sampler_reserve();
	if (!seat)
		return why_no_seat();
	seat->tid = (uint32_t)HW_SYSCALL(SYS_gettid);
	if (!hw_alt_stack_provide(seat->stack))
		return HW_GAP_ALT_STACK;
	if (!hw_tick_signal_claim(on_tick))
		return HW_GAP_SIGNAL_BLOCKED;
	long failure = start_timer(seat);
	return !failure		    ? HW_GAP_COUNT
	       : failure == -EAGAIN ? HW_GAP_QUEUED_SIGNALS
				    : HW_GAP_TIMER_REFUSED;
}

static void take_up_timer(struct hw_seat *reserved)
{
	enum hw_gap gap = is_stopped ? HW_GAP_COUNT : try_timer(reserved);
	if (gap != HW_GAP_COUNT)
		hw_sampler_leave_thread(gap);
}

static void end_thread(void *unused)
{
	has_started = false;
	leave_seat();
	hw_announce_moment(HW_AT_THREAD_END);
}

static struct hw_thread_end on_end = {.run = end_thread};

static void before_fork(void)
{
	forker = hw_announce_forker();
	forked_at = hw_stamp();
}

/** The child has none of the timers, and only this thread's seat is in use. */
static void in_forked_child(void)
{
	if (hw_is_sandboxed())
		return;
	for (size_t word = 0; word < seat_count / 64; word++)
		for (uint64_t bits = atomic_exchange(&taken[word], 0); bits; bits &= bits - 1)
			seats[word * 64 + (size_t)__builtin_ctzll(bits)].timer = 0;
	struct hw_seat *seat = own_seat;
	if (seat)
		taken[(seat - seats) / 64] = bit_of(seat);
	hw_announce_fork(forker, forked_at);
	own_pid = (uint32_t)HW_SYSCALL(SYS_getpid);
	if (hw_connected)
		take_up_timer(seat);
}

static bool start_process(void)
{
	struct hw_channel *channel = hw_channel();
	if (!channel || !channel->timer_use || hw_is_sandboxed() ||
	    !hw_thread_end_prepare(&on_end) ||
	    __register_atfork(before_fork, NULL, in_forked_child, NULL) != 0)
		return false;
	struct rlimit signals = {0};
	HW_SYSCALL(SYS_getrlimit, RLIMIT_SIGPENDING, (long)&signals);
	seat_count = signals.rlim_cur / 4 < MOST_THREADS ? signals.rlim_cur / 4 : MOST_THREADS;
	period_ns = channel->timer_period_ns;
	own_pid = (uint32_t)HW_SYSCALL(SYS_getpid);
	use = channel->timer_use;
	if (!period_ns)
		is_stopped = true;
	if (!is_stopped)
		hw_relay_handlers();
	return true;
}

static bool awaits_python(void)
{
	const struct hw_channel *channel = hw_channel();
	return channel && channel->timer_use == HW_TIMER_FOR_PYTHON && !hw_runs_python;
}

void hw_sampler_start(struct hw_seat *reserved)
{
	static atomic_flag has_tried = ATOMIC_FLAG_INIT;
	if (has_started || awaits_python())
		return;
	int saved_errno = errno;
	bool is_first = !atomic_flag_test_and_set(&has_tried) && start_process();
	if (use && !hw_is_sandboxed()) {
		has_started = true;
		hw_thread_end_ask(&on_end);
		if (is_first)
			hw_announce_moment(HW_AT_TIMER_START);
		take_up_timer(own_seat ? own_seat : reserved);
	}
	errno = saved_errno;
}

__attribute__((constructor)) static void start_at_load(void)
{
	hw_sampler_start(NULL);
}

bool hw_sampler_stop(enum hw_gap reason)
{
	if (hw_is_vfork_child())
		return false;
	if (!atomic_exchange(&is_stopped, true) && use)
		hw_note_gap(reason);
	// The child of a bare clone has our list, but the timers of those numbers would be its own.
	if (own_pid == HW_SYSCALL(SYS_getpid))
		for (size_t i = 0; i < seat_count; i++)
			if (seats[i].timer)
				delete_timer(&seats[i]);
	return true;
}

/** The kernel blocks the signal from before the handler's start until its return is complete. */
static bool blocks_ticks(uint32_t tid)
{
	char path[64], status[HW_STATUS_SIZE];
	snprintf(path, sizeof(path), "/proc/self/task/%u/status", tid);
	return hw_read_text(path, status, sizeof(status)) &&
	       hw_status_value(status, "\nSigBlk:", 16) & HW_TICK_BIT;
}

void hw_sampler_await_ticks(void)
{
	// The program may block the signal itself, for as long as it likes.
	uint64_t deadline = hw_signal_safe_stamp() + PATIENCE / 8;
	for (size_t i = 0; i < seat_count; i++)
		while (taken[i / 64] & bit_of(&seats[i]) && &seats[i] != own_seat &&
		       blocks_ticks(seats[i].tid) && hw_signal_safe_stamp() < deadline)
			hw_cpu_relax();
}
