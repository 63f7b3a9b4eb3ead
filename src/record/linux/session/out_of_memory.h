/**
 * @file What the recorder still owes when an allocation fails, in any thread: a file that opens,
 * word of where that is, and a return only once the program has ended, with its status.
 */
#pragma once
#include "record/linux/session/recording.h"

enum hw_recording_phase {
	HW_SETTING_UP, ///< The program has not started.
	HW_COLLECTING,
	HW_NAMING, ///< All else is in the file.
	HW_CLOSING,
};

/** Both are borrowed until the next call. While closing, `recording` is NULL once it is gone. */
void hw_last_resort_enter(enum hw_recording_phase phase, struct hw_recording *recording,
			  struct hw_recorded *recorded);
void hw_last_resort_leave(void);
