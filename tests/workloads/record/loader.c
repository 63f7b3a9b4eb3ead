/* Runs and unloads two libraries, which thus share their addresses, then becomes another program.
 * Run: ./loader LIBRARY LIBRARY PROGRAM ARGUMENTS... */
#include "truth.h"
#include <dlfcn.h>

KEEP static void use_library(const char *path)
{
	void *library = dlopen(path, RTLD_NOW);
	if (!library)
		abort();
	((void (*)(void))dlsym(library, "run"))();
	dlclose(library);
}

KEEP static void before_exec(void)
{
	SPAN("before_exec", BURN(0.2));
}

int main(int argc, char **argv)
{
	if (argc < 4)
		return 2;
	use_library(argv[1]);
	use_library(argv[2]);
	before_exec();
	print_spans();
	fflush(stdout);
	execv(argv[3], argv + 3);
	abort();
}
