/** @file Reads one segment of a surveyed result. */
#pragma once
#include "profile/segments/survey.h"

/**
 * Fills `ret` with the outline's tables, which it borrows, and with its own timeline, stacks and
 * facts. Any thread may call it. False if the file has changed since the survey.
 */
bool hw_read_segment(const struct hw_survey *survey, const struct hw_result *outline,
		     struct hw_span read, struct hw_result *ret);
