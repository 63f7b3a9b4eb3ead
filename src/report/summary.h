/** @file The summary as one screen: the answer first, then the command that shows more. */
#pragma once
#include "report/report.h"

/** The summary as one screen. `saved_as` names the result if it was just recorded, else is NULL. */
void hw_write_summary(const struct hw_query *query, size_t limit, const char *saved_as,
		      const struct hw_terminal *terminal);
