#include "analysis/diff/gate.h"

#include <math.h>

int hw_crash_signal(const struct hw_run_ending *ending)
{
	// As a result has them: ILL, TRAP, ABRT, BUS, FPE, KILL, SEGV and SYS. Others, such as
	// TERM, may be how the program is meant to be ended.
	static const unsigned faults[] = {4, 5, 6, 7, 8, 9, 11, 31};
	for (size_t i = 0; i < HW_COUNT(faults); i++)
		if (ending->status == 128 + faults[i])
			return (int)faults[i];
	return 0;
}

bool hw_diff_exceeds(const struct hw_diff *diff, size_t row, double percent)
{
	const struct hw_table *table = &diff->table;
	return hw_table_number(table, row, HW_COLUMN_SIGNIFICANT) != 0 &&
	       hw_table_number(table, row, HW_COLUMN_CHANGE) >
		       hw_table_number(table, row, HW_COLUMN_OLD) * percent / 100;
}

static enum hw_gate_outcome judge_ending(const struct hw_run_ending *ending,
					 const struct hw_run_ending *first)
{
	if (ending->is_cut)
		return HW_GATE_CUT;
	// A test suite may crash some of its processes on purpose, so only more than before count.
	if (hw_crash_signal(ending) || ending->crash_count > first->crash_count)
		return HW_GATE_CRASHED;
	return ending->has_status != first->has_status || ending->status != first->status
		       ? HW_GATE_ENDED_UNLIKE
		       : HW_GATE_PASSED;
}

struct hw_gate hw_judge_gate(const struct hw_diff *diff, double percent)
{
	struct hw_gate gate = {.outcome = HW_GATE_PASSED};
	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		hw_vec_each(ending, &diff->sides[side].endings) {
			enum hw_gate_outcome outcome =
				judge_ending(ending, diff->sides[HW_OLD].endings.at);
			if (outcome < gate.outcome)
				gate = (struct hw_gate){outcome, .ending = ending};
		}
	}
	if (gate.ending)
		return gate;
	for (size_t row = 0; row < diff->table.rows.count; row++)
		if (hw_diff_exceeds(diff, row, percent) && !gate.row_count++)
			gate.largest_row = row;
	// A mean is asked for where the number of instances varies, and with it the run's length.
	bool judges_whole = diff->terms.metric->noise != HW_INSTANCES_MEAN;
	const struct hw_whole *whole = &diff->whole;
	if (judges_whole && whole->is_significant && hw_change_percent(&whole->change) > percent)
		gate.outcome = HW_GATE_WHOLE_GREW;
	else if (gate.row_count)
		gate.outcome = HW_GATE_ROWS_GREW;
	else if (judges_whole && !(whole->change.high <= percent) &&
		 (diff->is_repeated || hw_change_percent(&whole->change) > percent))
		gate.outcome = HW_GATE_UNDECIDED;
	return gate;
}
