/** @file Stores what was run, where and how, and how it ended. */
#pragma once
#include "record/windows/session/recording.h"

/** These add the facts and the warnings that are known by then to the result. */
void hw_note_start(struct hw_recording *recording);
void hw_note_end(struct hw_recording *recording);
