#include "record/linux/session/recording.h"

#include "base/os/file.h"
#include "record/output/deleted_result.h"
#include "record/output/job_folder.h"

struct hw_forwarder hw_command_forwarder;

struct hw_error *hw_close_result(struct hw_recording *recording, struct hw_recorded *ret)
{
	struct hw_output *output = &recording->output;
	HW_AUTO_FREE char *news = NULL;
	struct hw_error *err = hw_rescue_output(output, &ret->rank, &news);
	if (!err) {
		ret->path = hw_strdup(output->folder ? output->folder : output->path);
		ret->was_moved = news;
	}
	hw_closep(&output->fd);
	if (!err && output->folder)
		ret->ranks_done = hw_job_folder_sign_off(output->folder, &ret->rank);
	hw_output_close(output);
	if (news)
		recording->options->tell(news);
	return err;
}

void hw_await_command(struct hw_recorded *recorded)
{
	if (hw_command_forwarder.command) {
		int status = hw_exit_status_of(hw_forwarder_await(&hw_command_forwarder));
		hw_forwarder_deinit(&hw_command_forwarder);
		if (recorded->exit_status != HW_EXIT_FAILED)
			recorded->exit_status = status;
	}
	recorded->was_interrupted = hw_command_forwarder.was_interrupted;
}
