/** @file Records a command again and again, into a series. */
#pragma once
#include "cli/common/recording.h"
#include "record/output/series_folder.h"
#include "record/recorder_process.h"

/** Starts zeroed but for `options`. */
struct hw_repeater {
	struct hw_record_options options; ///< `output` and `force` are about the whole series.
	struct hw_series_folder folder;
	bool has_no_input;
	const char *hint; ///< What the command may have been meant as, or NULL.
};

/** Deinit after an error too. */
HW_MUST_CHECK struct hw_error *hw_repeater_init(struct hw_repeater *repeater);
/**
 * Records the run of that number. If that leaves no file, its recorder has said why on standard
 * error. `errors_fd` is as in hw_recorder_process.
 */
HW_MUST_CHECK struct hw_error *hw_repeater_record(struct hw_repeater *repeater, uint32_t number,
						  int errors_fd, struct hw_recorder_end *ret);
void hw_repeater_deinit(struct hw_repeater *repeater);
