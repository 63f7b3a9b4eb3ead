/** @file Chooses between perf events and the timer, and says what the choice costs. */
#pragma once
#include "record/linux/obstacles.h"
#include "record/linux/perf/perf.h"
#include "record/linux/session/collector.h"
#include "record/linux/timer/proc_poller.h"
#include "record/record.h"
#include "wire/linux/timer.h"

struct hw_engine {
	struct hw_perf perf; ///< With no rings under the timer.
	struct hw_poller poller;
	enum hw_timer_use timer_use;
	bool is_timer;
	bool forgoes_timer; ///< By choice, where it would have placed kernel time.
	bool is_unsafe;	    ///< The timer's signal could harm the program, so it is withheld.
	struct hw_obstacle refusal;  ///< Why perf events were denied, if they were.
	uint32_t rate_hz, period_ns; ///< As achieved.
};

/** `command` has yet to call exec, or is 0 to attach. Call hw_engine_deinit after a failure too. */
HW_MUST_CHECK struct hw_error *hw_engine_init(struct hw_engine *engine,
					      enum hw_engine_choice choice, pid_t command,
					      uint32_t rate_hz, struct hw_collector *collector);
/** Gives the collector its source, once the row builder has its origin. `name` is the command's. */
void hw_engine_begin(struct hw_engine *engine, pid_t command, const char *name,
		     struct hw_row_builder *builder, struct hw_collector *collector);
/** Why the timer engine took over, what that costs, and the remedy. The caller frees it. */
char *hw_engine_explain(const struct hw_engine *engine, bool has_runtime);
/** Warns of the threads that had no timer. */
void hw_engine_note_end(const struct hw_engine *engine, const struct hw_channel *channel,
			bool has_python, struct hw_result *result);
void hw_engine_deinit(struct hw_engine *engine);
