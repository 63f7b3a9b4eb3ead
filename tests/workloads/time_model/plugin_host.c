/* A host of no interest that loads a library, calls it CALLS times and unloads it. The total work
 * is the same for any CALLS. Recorded from a paused start, the profile holds `fit_model` and not
 * `host_chores`, and the run is as fast as without a profiler, with 300 calls or with 100000.
 * Build: cc -O2 -g plugin_host.c -ldl -o plugin_host
 * Run:   ./plugin_host ./libplugin.so CALLS */
#include "truth.h"
#include <dlfcn.h>

static const long TOTAL_STEPS = 500000000;

KEEP static void host_chores(long steps)
{
	for (unsigned long x = 1; steps--;) {
		x = x * 2862933555777941757UL + 3;
		__asm__ volatile("" : "+r"(x));
	}
}

int main(int argc, char **argv)
{
	void *library = argc == 3 ? dlopen(argv[1], RTLD_NOW) : NULL;
	long calls = library ? atol(argv[2]) : 0;
	if (calls <= 0) {
		fprintf(stderr, "usage: plugin_host LIBRARY CALLS\n");
		return 2;
	}
	unsigned long (*solve)(long) = (unsigned long (*)(long))dlsym(library, "plugin_solve");
	struct span whole = span_begin("main"), solving = span_begin("plugin_solve");
	double inside = 0;
	for (long call = 0; call < calls; call++) {
		host_chores(TOTAL_STEPS / calls);
		double begin = seconds_on(CLOCK_MONOTONIC);
		solve(TOTAL_STEPS / calls);
		inside += seconds_on(CLOCK_MONOTONIC) - begin;
	}
	span_end(whole);
	solving.end = solving.begin + inside; /* all the calls as one span */
	solving.cpu = inside;
	spans[span_count++] = solving;
	dlclose(library);
	return 0;
}
