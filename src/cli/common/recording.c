#include "cli/common/recording.h"

#include "base/os/signals.h"
#include "cli/common/options.h"
#include "cli/common/progress.h"

#include <signal.h>

const hw_texts hw_engine_names = HW_TEXTS("auto", "perf", "timer");

struct hw_error *hw_parse_sampling(const char *rate, const char *engine,
				   struct hw_record_options *options)
{
	uint64_t hz = hw_usual_rate_hz;
	size_t choice = HW_ENGINE_AUTO;
	struct hw_error *err = hw_parse_count("--rate", rate, 1, HW_HIGHEST_RATE, &hz);
	if (!err)
		err = hw_parse_choice("engine", engine, &hw_engine_names, &choice);
	options->rate_hz = (uint32_t)hz;
	options->engine = (enum hw_engine_choice)choice;
	return err;
}

int hw_conclude_recording(const struct hw_recorded *recorded)
{
	// A shell ends a loop at Ctrl-C only if we die of it, and then gives the same status.
	if (recorded->exit_status == 128 + SIGINT && recorded->was_interrupted)
		hw_end_as_interrupted();
	return recorded->exit_status;
}

static void tell(const char *sentence)
{
	hw_print_notice("hotwait: ", sentence);
}

struct hw_error *hw_record_with_advice(struct hw_record_options *options, const char *hint,
				       struct hw_recorded *ret)
{
	options->tell = tell;
	options->conclude = hw_conclude_recording;
	struct hw_error *err = hw_record(options, ret);
	if (err && ret->exit_status == HW_EXIT_NOT_FOUND)
		return hint ? hw_error_advise(err, "did you mean `hotwait %s`?", hint)
			    : hw_error_advise(err, "check its name, or give its path");
	if (err && ret->exit_status == HW_EXIT_CANNOT_RUN)
		return hw_error_advise(err, "check that it is a program and may be executed");
	return err;
}
