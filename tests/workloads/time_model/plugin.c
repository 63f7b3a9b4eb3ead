/* A library that wants only itself profiled. See plugin_host.c.
 * With -DINTEL_NO_ITTNOTIFY_API it has no markup at all.
 * Build: cc -O2 -g -shared -fPIC -I$ITT/include plugin.c $ITT/lib/libittnotify.a -ldl -o
 * libplugin.so */
#include <ittnotify.h>

__attribute__((noinline)) static unsigned long fit_model(long steps)
{
	unsigned long x = 1;
	while (steps--) {
		x = x * 6364136223846793005UL + 1;
		__asm__ volatile("" : "+r"(x));
	}
	return x;
}

unsigned long plugin_solve(long steps)
{
	__itt_resume();
	unsigned long result = fit_model(steps);
	__itt_pause();
	return result;
}
