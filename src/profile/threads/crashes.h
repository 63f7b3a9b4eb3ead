/** @file Says where a program crashed. */
#pragma once
#include "profile/threads/thread_history.h"

/** Warns of each crash, with its signal and place. */
void hw_report_crashes(struct hw_profile *profile, const struct hw_history *histories);
