#include "record/linux/session/engine.h"

#include "base/buffer.h"
#include "record/linux/timer/timer_probe.h"

#include <errno.h>

/** A loop with a round period would stay in step with a round sampling period. */
#define OFF_BEAT 0.98681

/** CPU timers fire no more often than this. */
static uint32_t kernel_tick_ns(void)
{
	struct timespec tick = {0};
	clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
	return (uint32_t)tick.tv_nsec;
}

static void offer_timer(const struct hw_engine *engine, struct hw_channel *channel)
{
	channel->timer_use = (uint8_t)engine->timer_use;
	channel->timer_period_ns = engine->is_unsafe ? 0 : engine->period_ns;
	channel->drained_at = hw_channel_stamp(channel->uses_cpu_clock);
}

static bool is_refusal(int cause)
{
	return cause == EPERM || cause == EACCES || cause == ENOSYS || cause == ENODEV ||
	       cause == ENOENT;
}

static struct hw_obstacle why_refused(const struct hw_perf *perf, int cause)
{
	return perf->lacks_memory
		       ? (struct hw_obstacle){"this user may lock no more memory",
					      "sudo sysctl kernel.perf_event_mlock_kb=8192"}
		       : hw_why_no_perf(cause);
}

/** Says what the cause is, unless the error does. */
static struct hw_error *explain(const struct hw_perf *perf, struct hw_error *err)
{
	if (!is_refusal(err->os_errno) || perf->lacks_memory)
		return err;
	struct hw_obstacle refusal = hw_why_no_perf(err->os_errno);
	hw_error_destroy(err);
	err = hw_error_new("cannot open perf events: %s", refusal.why);
	return *refusal.cure ? hw_error_advise(err, "run `%s`", refusal.cure) : err;
}

struct hw_error *hw_engine_init(struct hw_engine *engine, enum hw_engine_choice choice,
				pid_t command, uint32_t rate_hz, struct hw_collector *collector)
{
	engine->rate_hz = rate_hz;
	engine->period_ns = (uint32_t)(OFF_BEAT * (double)HW_SECOND / rate_hz);
	engine->is_timer = choice == HW_ENGINE_TIMER;
	struct hw_cpus cpus = {0};
	if (collector->attachment)
		hw_attachment_add_cpus(collector->attachment, &cpus);
	struct hw_error *err =
		engine->is_timer ? NULL
				 : hw_perf_init(&engine->perf, command, &cpus, engine->period_ns);
	if (err && (choice == HW_ENGINE_PERF || !is_refusal(err->os_errno)))
		return explain(&engine->perf, err);
	if (err) {
		engine->is_timer = true;
		engine->refusal = why_refused(&engine->perf, err->os_errno);
		hw_error_destroy(err);
		hw_perf_deinit(&engine->perf);
	}
	const char *blindness = engine->is_timer ? hw_why_no_states() : NULL;
	if (blindness)
		return hw_error_new(
			"cannot record: %s; use Linux's own, as `docker run --runtime runc` does",
			blindness);
	engine->timer_use = engine->is_timer		  ? HW_TIMER_FOR_ALL
			    : !command			  ? HW_TIMER_UNUSED
			    : engine->perf.samples_kernel ? HW_TIMER_FOR_PYTHON
							  : HW_TIMER_FOR_KERNEL;
	// Where the timer is all there is, a run without it would have no samples.
	engine->forgoes_timer = !engine->is_timer && command && choice == HW_ENGINE_PERF_ALONE;
	if (engine->forgoes_timer)
		engine->timer_use = HW_TIMER_UNUSED;
	engine->is_unsafe = command && engine->timer_use && choice != HW_ENGINE_TIMER &&
			    hw_timer_interrupts_calls(CLOCK_THREAD_CPUTIME_ID);
	offer_timer(engine, collector->reader->channel);
	uint32_t tick_ns = kernel_tick_ns();
	if (engine->is_timer && tick_ns > engine->period_ns) {
		engine->period_ns = tick_ns;
		engine->rate_hz = (uint32_t)((HW_SECOND + tick_ns / 2) / tick_ns);
	}
	return NULL;
}

/** NULL if nothing is lost. */
static const char *loss_without_timer(const struct hw_engine *engine, bool has_python)
{
	if (engine->is_timer)
		return "CPU time is [unsampled]";
	if (engine->perf.samples_kernel)
		return has_python ? "running threads lack Python's frames" : NULL;
	return has_python
		       ? "kernel time stays in [kernel], and running threads lack Python's frames"
		       : "kernel time stays in [kernel]";
}

char *hw_engine_explain(const struct hw_engine *engine, bool has_runtime)
{
	const struct hw_obstacle *refusal = &engine->refusal;
	HW_AUTO_FREE hw_buffer text = {0};
	hw_buffer_printf(&text, "No perf events (%s), so ", refusal->why);
	if (!has_runtime)
		hw_buffer_add_text(&text, "a running process has no samples, and ");
	else if (!engine->is_unsafe)
		hw_buffer_printf(&text, "a timer sampled at %u Hz, and ", engine->rate_hz);
	hw_buffer_add_text(&text, "short waits are estimated.");
	if (*refusal->cure)
		hw_buffer_printf(&text, " To get them: `%s`", refusal->cure);
	return hw_strdup(hw_buffer_text(&text));
}

void hw_engine_begin(struct hw_engine *engine, pid_t command, const char *name,
		     struct hw_row_builder *builder, struct hw_collector *collector)
{
	struct hw_result *result = builder->result;
	hw_result_set_text(result, HW_FACT_ENGINE, engine->is_timer ? "timer" : "perf");
	hw_result_set_number(result, HW_FACT_RATE, engine->rate_hz);
	hw_result_set_number(result, HW_FACT_PERIOD, engine->period_ns);
	hw_result_set_number(result, HW_FACT_TICK, kernel_tick_ns());
	hw_result_set_number(result, HW_FACT_SAMPLES_KERNEL,
			     engine->is_timer || engine->perf.samples_kernel);
	if (!engine->is_timer) {
		engine->perf.deep_copies.cut_samples = &builder->cut_samples;
		collector->source =
			hw_perf_as_source(&engine->perf, collector->reader, &collector->watch);
		return;
	}
	hw_result_set_number(result, HW_FACT_STATES_ESTIMATED, 1);
	if (*engine->refusal.why) {
		HW_AUTO_FREE char *warning = hw_engine_explain(engine, command);
		hw_result_warn(result, "%s", warning);
	}
	builder->has_only_timer = true;
	hw_poller_init(&engine->poller, (uint32_t)command, name, builder->origin, collector->reader,
		       &collector->watch);
	collector->source = &engine->poller.source;
}

void hw_engine_note_end(const struct hw_engine *engine, const struct hw_channel *channel,
			bool has_python, struct hw_result *result)
{
	static const char *const causes[HW_GAP_COUNT] = {
		[HW_GAP_SANDBOX] = "the program has a seccomp filter of its own",
		[HW_GAP_SIGNAL_TAKEN] = "the program takes signal 33",
		[HW_GAP_SIGNAL_BLOCKED] = "the program blocks signal 33",
		[HW_GAP_ALT_STACK] =
			"a thread's alternate signal stack had to be left to the kernel",
		[HW_GAP_TRACED] = "a program was started under a tracer, such as a debugger",
		[HW_GAP_THREADS] = "a process had over 4,096 threads",
		[HW_GAP_MEMORY] = "there was too little memory for a thread's signal stack",
		[HW_GAP_QUEUED_SIGNALS] = "`ulimit -i` allows too few queued signals",
		[HW_GAP_TIMER_REFUSED] = "the kernel gave a thread no timer",
		[HW_GAP_NO_ROOM] = "the program's events filled the shared memory",
		[HW_GAP_NO_CLOCK] = "a process forbade itself the clock, as strict seccomp does",
		[HW_GAP_SANDBOXED_EXEC] = "a program was started under its parent's seccomp filter",
		[HW_GAP_UNKNOWN_IDS] = "a process entered a pid namespace with no /proc in sight",
	};
	hw_new_cpus_note_end(&engine->perf.new_cpus, result);
	const char *loss = loss_without_timer(engine, has_python);
	if (engine->is_unsafe && loss)
		hw_result_warn(result,
			       "This kernel's CPU timers can end a wait with EINTR, so none was "
			       "used and %s. `--engine timer` takes that risk.",
			       loss);
	if (engine->forgoes_timer && loss)
		hw_result_warn(result,
			       "The timer needs an alternate signal stack, so it was off and %s.",
			       loss);
	for (unsigned gap = 0; gap < HW_GAP_COUNT; gap++) {
		if (!(channel->gaps >> gap & 1))
			continue;
		if (gap == HW_GAP_NO_READING)
			hw_result_warn(
				result,
				"Python is shown by its native frames alone, since a sandbox "
				"refuses process_vm_readv, by which they are read safely.");
		else if (gap >= HW_GAP_NO_CLOCK)
			hw_result_warn(
				result,
				"Tasks, pauses, joins and who held locks went unseen where %s.",
				causes[gap]);
		else if (engine->timer_use && loss)
			hw_result_warn(result, "The timer was off where %s. There, %s.",
				       causes[gap], loss);
	}
	if (channel->is_bypassed)
		hw_result_warn(result,
			       "%.*s calls libc past hotwait's wrappers, as with RTLD_DEEPBIND, so "
			       "who held its locks went unseen, and its short waits are estimated.",
			       (int)sizeof(channel->bypasser),
			       *channel->bypasser ? channel->bypasser : "The program");
}

void hw_engine_deinit(struct hw_engine *engine)
{
	hw_perf_deinit(&engine->perf);
	hw_poller_deinit(&engine->poller);
}
