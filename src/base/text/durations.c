#include "base/text/durations.h"

#include "base/clock.h"
#include "base/text/strings.h"

#include <stdlib.h>

bool hw_parse_duration(const char **text, uint64_t *ret_ns)
{
	static const struct {
		const char *name;
		uint64_t ns;
	} units[] = {{"ms", HW_MS},	    {"us", HW_US},	     {"s", HW_SECOND},
		     {"m", 60 * HW_SECOND}, {"h", 3600 * HW_SECOND}, {"", HW_SECOND}};
	char *rest;
	double number = strtod(*text, &rest);
	if (rest == *text || rest > *text + strspn(*text, "0123456789.e-"))
		return false;
	size_t unit = 0;
	while (!hw_starts_with(rest, units[unit].name))
		unit++;
	double ns = number * (double)units[unit].ns;
	if (!(ns >= 0 && ns < 1e18))
		return false;
	*text = rest + strlen(units[unit].name);
	*ret_ns = (uint64_t)ns;
	return true;
}
