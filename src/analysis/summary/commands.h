/** @file Where a run's work is spread over processes: which commands took its real time. */
#pragma once
#include "analysis/sums/tally.h"

/** One process, or several like ones. */
struct hw_command_row {
	const char *text; ///< Brief, as hw_brief_process has it; or only the program's name.
	uint32_t count, process;
	double wall_ns, critical_ns;
	double alone_ns; ///< Its wall while no other thread worked.
};

typedef HW_VEC(struct hw_command_row) hw_command_rows;

/** The largest first; none if the functions say it all. `alone_ns` is by process. */
void hw_find_commands(const struct hw_tally *functions, const double *alone_ns,
		      struct hw_arena *arena, hw_command_rows *ret);
