/* One step of a script.
 * Run: ./stage unpack|translate|cool_down|pack SECONDS */
#include "truth.h"
#include <string.h>

KEEP static void unpack(double seconds)
{
	SPAN("unpack", BURN(seconds));
}

KEEP static void translate(double seconds)
{
	SPAN("translate", BURN(seconds));
}

KEEP static void cool_down(double seconds)
{
	SPAN("cool_down", usleep((useconds_t)(seconds * 1e6)));
}

KEEP static void pack(double seconds)
{
	SPAN("pack", BURN(seconds));
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(double seconds);
	} stages[] = {{"unpack", unpack},
		      {"translate", translate},
		      {"cool_down", cool_down},
		      {"pack", pack}};
	for (size_t i = 0; argc == 3 && i < sizeof stages / sizeof *stages; i++) {
		if (strcmp(argv[1], stages[i].name) == 0) {
			stages[i].run(atof(argv[2]));
			return 0;
		}
	}
	return 2;
}
