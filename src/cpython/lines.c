#include "cpython/lines.h"

/** 3.10 has pairs: a length in bytes, and a step to its line. */
static bool next_pair(struct hw_python_lines *lines)
{
	if (lines->end - lines->at < 2)
		return false;
	lines->end_unit += lines->at[0] / 2U;
	enum { NO_LINE = 128 };
	uint32_t step = lines->at[1];
	lines->at += 2;
	if (step != NO_LINE)
		lines->last_line += step < NO_LINE ? step : step - 256;
	lines->line = step == NO_LINE ? 0 : lines->last_line;
	return true;
}

/** Six bits to a byte, lowest first, with the sign in the lowest of all. */
static bool take_signed(struct hw_python_lines *lines, uint32_t *ret)
{
	enum { GOES_ON = 64 };
	uint32_t value = 0;
	for (unsigned shift = 0; lines->at < lines->end && shift < 32; shift += 6) {
		uint8_t byte = *lines->at++;
		value |= (uint32_t)(byte & (GOES_ON - 1)) << shift;
		if (!(byte & GOES_ON)) {
			*ret = value & 1 ? -(value >> 1) : value >> 1;
			return true;
		}
	}
	return false;
}

/** From 3.11 an entry's first byte has its top bit set, then its form, and then its length. */
static bool next_entry(struct hw_python_lines *lines)
{
	enum { STARTS = 128, SAME_LINE = 10, STEP_FOLLOWS = 13, NO_LINE = 15 };
	if (lines->at == lines->end)
		return false;
	uint32_t first = *lines->at++, form = first >> 3 & 15;
	uint32_t step = form > SAME_LINE && form < STEP_FOLLOWS ? form - SAME_LINE : 0;
	if (form >= STEP_FOLLOWS && form != NO_LINE && !take_signed(lines, &step))
		return false;
	while (lines->at < lines->end && !(*lines->at & STARTS)) // Columns.
		lines->at++;
	lines->end_unit += (first & 7) + 1;
	lines->last_line += step;
	lines->line = form == NO_LINE ? 0 : lines->last_line;
	return true;
}

bool hw_python_next_line(struct hw_python_lines *lines)
{
	return lines->minor == 10 ? next_pair(lines) : next_entry(lines);
}
