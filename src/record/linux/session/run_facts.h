/** @file Stores what was run, where and how, and how it ended. */
#pragma once
#include "record/linux/session/recording.h"

/** These add the facts and the warnings that are known by then to the result. */
/** Call it after the command's fork and before any thread starts. */
void hw_start_noting_stops(void);
void hw_note_start(struct hw_recording *recording);
void hw_note_end(struct hw_recording *recording);
