/** @file Makes the folder that a series is recorded into, without harm to what is there. */
#pragma once
#include "base/error.h"

/** A zeroed one is closed. */
struct hw_series_folder {
	char *path;
	char *draft; ///< Where runs go while an older result is still at `path`; else NULL.
};

/** With no `path`, takes the next free hotwait-NNN.hw. Close it after an error too. */
HW_MUST_CHECK struct hw_error *hw_series_folder_open(struct hw_series_folder *folder,
						     const char *path, bool force);
/** The file to record that run into. The caller frees it. */
char *hw_series_folder_file(const struct hw_series_folder *folder, uint32_t number);
/** Once there is a run to keep: puts the folder in the place of any older result. */
HW_MUST_CHECK struct hw_error *hw_series_folder_settle(struct hw_series_folder *folder);
/** Removes the folder if it has no run, or was never settled. */
void hw_series_folder_close(struct hw_series_folder *folder);
