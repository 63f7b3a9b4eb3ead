#include "export/export.h"

#include "report/terminal.h"

#include <math.h>

const char *hw_weight_name(enum hw_weight weight)
{
	static const enum hw_column_id columns[HW_WEIGHT_COUNT] = {
		[HW_WEIGHT_WALL] = HW_COLUMN_WALL,	 [HW_WEIGHT_CRITICAL] = HW_COLUMN_CRITICAL,
		[HW_WEIGHT_CPU] = HW_COLUMN_CPU,	 [HW_WEIGHT_SPIN] = HW_COLUMN_SPIN,
		[HW_WEIGHT_READY] = HW_COLUMN_READY,	 [HW_WEIGHT_WAIT] = HW_COLUMN_WAIT,
		[HW_WEIGHT_SAMPLES] = HW_COLUMN_SAMPLES,
	};
	return hw_columns[columns[weight]].name;
}

double hw_weight_of(const struct hw_times *times, enum hw_weight weight)
{
	const double amounts[HW_WEIGHT_COUNT] = {
		[HW_WEIGHT_WALL] = times->wall_ns,
		[HW_WEIGHT_CRITICAL] = times->critical_ns,
		[HW_WEIGHT_CPU] = times->in_state_ns[HW_RUNNING],
		[HW_WEIGHT_SPIN] = times->in_state_ns[HW_SPINNING],
		[HW_WEIGHT_READY] = times->in_state_ns[HW_READY],
		[HW_WEIGHT_WAIT] = times->in_state_ns[HW_BLOCKED],
		[HW_WEIGHT_SAMPLES] = (double)times->samples,
	};
	return amounts[weight];
}

uint64_t hw_round(struct hw_rounder *rounder, double amount)
{
	if (!(amount > 0))
		return 0;
	rounder->owed += fmin(amount, 0x1p62);
	double whole = floor(rounder->owed + 0.5);
	rounder->owed -= whole;
	return (uint64_t)whole;
}

void hw_add_name(hw_buffer *to, const char *name)
{
	hw_add_printable(&(struct hw_terminal){.has_utf8 = true}, to, name);
}

const char *hw_export_options(const struct hw_export *export)
{
	const char *words = export->query->repeated_arguments;
	return words + (*words == ' ');
}
