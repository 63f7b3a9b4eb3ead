/** @file Source or machine code, annotated with its times. */
#pragma once
#include "report/report.h"

/** For a table that is a listing. */
void hw_write_listing(const struct hw_report *report, const struct hw_terminal *terminal);
