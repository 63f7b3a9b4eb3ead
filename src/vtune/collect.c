#include "vtune/collect.h"

#include "base/clock.h"
#include "base/os/path.h"
#include "base/text/durations.h"
#include "base/text/strings.h"
#include "record/observe/processes.h"
#include "vtune/folders.h"

#include <math.h>

/** The type of analysis changes only the reports, which find it in the result's label. */
#define LABEL "-collect "

enum { USUAL_INTERVAL_MS = 1 };

static struct hw_error *set_interval(const char *value, struct hw_record_options *ret)
{
	double ms;
	struct hw_error *err = hw_vtune_number("-knob sampling-interval", value,
					       1000.0 / HW_HIGHEST_RATE, 1000, &ms);
	if (!err)
		ret->rate_hz = (uint32_t)lround(1000 / ms);
	return err;
}

static struct hw_error *refuse(const char *what, const char *value, const char *advice)
{
	return hw_error_new("hotwait does not support %s=%s; %s", what, value, advice);
}

static struct hw_error *set_knob(struct hw_vtune_arguments *arguments, const char *knob,
				 struct hw_record_options *ret)
{
	enum { INTERVAL, MODE, WAITS_MODE, STACKS, STACK_SIZE, INSIGHTS, OPENMP, TASKS, USER_SYNC };
	size_t length = strcspn(knob, "="), which, choice = 0;
	const char *name = hw_arena_copy(&arguments->arena, knob, length),
		   *what = hw_arena_format(&arguments->arena, "-knob %s", name);
	struct hw_error *err = hw_vtune_choose(
		"-knob", name,
		"sampling-interval|sampling-mode|sampling-and-waits|enable-stack-collection|"
		"stack-size|enable-characterization-insights|analyze-openmp|enable-user-tasks|"
		"enable-user-sync",
		&which);
	if (err || !knob[length])
		return err ? err : hw_error_new("%s needs a value: %s=VALUE", what, name);
	const char *value = knob + length + 1;
	switch (which) {
	case INTERVAL:
		return set_interval(value, ret);
	case MODE:
	case WAITS_MODE: // Either gets perf events, or else the timer and a warning.
		return hw_vtune_choose(what, value, "sw|hw", &choice);
	case OPENMP:
	case TASKS:
	case USER_SYNC:
		err = hw_vtune_choose(what, value, "true|false", &choice);
		if (!err && choice)
			hw_vec_push(&arguments->warnings,
				    hw_arena_format(&arguments->arena,
						    "%s=false has no effect: it is always on.",
						    what));
		return err;
	case STACKS:
		err = hw_vtune_choose(what, value, "true|false", &choice);
		return err || !choice ? err : refuse(what, value, "it always records stacks");
	case STACK_SIZE:
		return hw_equal(value, "0") ? NULL
					    : refuse(what, value, "give 0, for whole stacks");
	default:
		return hw_vtune_choose(what, value, "false", &choice);
	}
}

static struct hw_error *plan_tuning(const struct hw_vtune_arguments *arguments,
				    struct hw_record_options *ret)
{
	const char *length = hw_vtune_value(arguments, HW_VT_TARGET_DURATION_TYPE);
	if (length && !hw_equal(length, "veryshort") && !hw_equal(length, "short"))
		return refuse("-target-duration-type", length, "give -knob sampling-interval=MS");
	uint32_t limit_mb = 0;
	struct hw_error *err = hw_vtune_count(arguments, HW_VT_DATA_LIMIT, 0, &limit_mb);
	ret->schedule.most_bytes = (uint64_t)limit_mb << 20;
	hw_vec_each(word, &arguments->values[HW_VT_RUN_PASS_THRU]) {
		if (!err)
			err = hw_vtune_choose("-run-pass-thru", *word, "--no-altstack|-no-altstack",
					      &(size_t){0});
		ret->engine = HW_ENGINE_PERF_ALONE;
	}
	if (!err && !hw_vtune_switch(arguments, HW_VT_FOLLOW_CHILD, true))
		err = hw_error_new("hotwait does not support -no-follow-child; report with -filter "
				   "process=NAME");
	if (!err && hw_vtune_switch(arguments, HW_VT_ANALYZE_SYSTEM, false))
		err = hw_error_new("hotwait does not support -analyze-system");
	if (!err)
		err = hw_vtune_count(arguments, HW_VT_SLOW_FRAMES, 0, &(uint32_t){0});
	if (!err)
		err = hw_vtune_count(arguments, HW_VT_FAST_FRAMES, 0, &(uint32_t){0});
	if (!err && !hw_vtune_switch(arguments, HW_VT_TRACE_MPI, true))
		err = hw_error_new("hotwait does not support -no-trace-mpi");
	return err;
}

static struct hw_error *parse_time(const char *what, const char *typed, uint64_t least_ns,
				   uint64_t *ret_ns)
{
	const char *rest = typed;
	if (!typed || (hw_parse_duration(&rest, ret_ns) && !*rest && *ret_ns >= least_ns))
		return NULL;
	return hw_error_new("%s takes seconds from %g, or a time such as 5m or 8h, not '%s'", what,
			    hw_seconds(least_ns), typed);
}

static struct hw_error *plan_steering(const struct hw_vtune_arguments *arguments,
				      struct hw_record_schedule *ret)
{
	const char *duration = hw_vtune_value(arguments, HW_VT_DURATION),
		   *resume_after = hw_vtune_value(arguments, HW_VT_RESUME_AFTER);
	struct hw_error *err = parse_time("-resume-after", resume_after, 0, &ret->resume_after_ns);
	ret->starts_paused = resume_after ? ret->resume_after_ns
					  : hw_vtune_switch(arguments, HW_VT_START_PAUSED, false);
	if (err || (duration && hw_equal(duration, "unlimited")))
		return err;
	return parse_time("-duration", duration, HW_MS, &ret->duration_ns);
}

static struct hw_error *plan_target(struct hw_vtune_arguments *arguments,
				    struct hw_record_options *ret)
{
	const char *name = hw_vtune_value(arguments, HW_VT_TARGET_PROCESS);
	char **command = arguments->target;
	int targets = !!name + !!*command + !!hw_vtune_value(arguments, HW_VT_TARGET_PID);
	if (!targets)
		return hw_error_new("hotwait does not support system-wide collection; give a "
				    "program, -target-pid or -target-process");
	if (targets > 1)
		return hw_error_new("give only one of a program, -target-pid and -target-process");
	bool moves = hw_vtune_value(arguments, HW_VT_APP_WORKING_DIR);
	if (!*command && (moves || hw_vtune_switch(arguments, HW_VT_RETURN_APP_EXITCODE, false)))
		return hw_error_new("-%s needs a program that hotwait starts",
				    hw_vtune_option_name(moves ? HW_VT_APP_WORKING_DIR
							       : HW_VT_RETURN_APP_EXITCODE));
	if (moves && strchr(hw_path_as_typed(*command), '/') && hw_path_exists(*command))
		*command = (char *)hw_vtune_absolute(&arguments->arena, *command);
	ret->command = command;
	return name ? hw_find_process(name, &ret->pid)
		    : hw_vtune_count(arguments, HW_VT_TARGET_PID, 1, &ret->pid);
}

struct hw_error *hw_vtune_plan_collection(struct hw_vtune_arguments *arguments,
					  struct hw_record_options *ret)
{
	ret->label = hw_arena_format(&arguments->arena, LABEL "%s",
				     hw_vtune_value(arguments, HW_VT_COLLECT));
	ret->rate_hz = 1000 / USUAL_INTERVAL_MS;
	struct hw_error *err = NULL;
	hw_vec_each(knob, &arguments->values[HW_VT_KNOB])
		if (!err)
			err = set_knob(arguments, *knob, ret);
	if (!err)
		err = plan_tuning(arguments, ret);
	if (!err)
		err = plan_steering(arguments, &ret->schedule);
	return err ? err : plan_target(arguments, ret);
}

bool hw_vtune_wants_summary(const struct hw_vtune_arguments *arguments)
{
	const char *mode = hw_vtune_value(arguments, HW_VT_FINALIZATION_MODE);
	return hw_vtune_switch(arguments, HW_VT_SUMMARY, true) &&
	       hw_vtune_switch(arguments, HW_VT_AUTO_FINALIZE, true) &&
	       !(mode && (hw_equal(mode, "none") || hw_equal(mode, "deferred")));
}

bool hw_vtune_is_threading(const struct hw_profile *profile)
{
	return hw_equal(hw_profile_fact_text(profile, HW_FACT_LABEL), LABEL "threading");
}
