/** @file Says where a program crashed. */
#pragma once
#include "profile/profile.h"

/** Warns of each crash, with its signal and place. */
void hw_report_crashes(struct hw_profile *profile);
