#include "cli/repeating/repeater.h"

#include "cli/common/exit.h"

struct hw_error *hw_repeater_init(struct hw_repeater *repeater)
{
	if (hw_find_own_rank().number != HW_NONE)
		return hw_error_new("one rank of a job cannot be repeated; put hotwait before the "
				    "launcher");
	return hw_series_folder_open(&repeater->folder, repeater->options.output,
				     repeater->options.force);
}

static int record_once(void *context)
{
	struct hw_repeater *repeater = context;
	struct hw_recorded recorded;
	struct hw_error *err = hw_record_with_advice(&repeater->options, repeater->hint, &recorded);
	if (err)
		hw_fail(err, 0);
	hw_record_await(&recorded);
	free(recorded.path);
	return recorded.exit_status;
}

struct hw_error *hw_repeater_record(struct hw_repeater *repeater, uint32_t number, int errors_fd,
				    struct hw_recorder_end *ret)
{
	HW_AUTO_FREE char *file = hw_series_folder_file(&repeater->folder, number);
	struct hw_repeater once = *repeater;
	once.options.output = file;
	once.options.owns_folder = true;
	return hw_run_recorder_process(&(struct hw_recorder_process){record_once, &once,
								     repeater->has_no_input,
								     errors_fd},
				       ret);
}

void hw_repeater_deinit(struct hw_repeater *repeater)
{
	hw_series_folder_close(&repeater->folder);
}
