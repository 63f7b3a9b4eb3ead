/* Runs ledger.c as a library whose calls are bound to libc's own functions, as plug-in hosts do.
 * Usage: deep_binder LIBRARY [close] */
#define _GNU_SOURCE
#include <dlfcn.h>

int main(int argc, char **argv)
{
	void *library = dlopen(argv[1], RTLD_LAZY | RTLD_DEEPBIND);
	((void (*)(void))dlsym(library, "keep_ledger"))();
	return argc > 2 ? dlclose(library) : 0;
}
