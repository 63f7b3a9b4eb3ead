// Has no OpenMP of its own, and does what its arguments say: `local LIBRARY`, `global LIBRARY`,
// `call FUNCTION` in the newest library that has it, `close` the newest, `fork` or `probe`.
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

extern void GOMP_parallel(void) __attribute__((weak));
extern void omp_set_lock(void) __attribute__((weak));
extern void ompt_start_tool(void) __attribute__((weak));

static void probe(void)
{
	static const char *const names[] = {"GOMP_parallel", "GOMP_barrier", "omp_set_lock",
					    "__kmpc_fork_call", "ompt_start_tool"};
	int found = (dlerror() != NULL) + !!GOMP_parallel + !!omp_set_lock + !!ompt_start_tool;
	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++)
		found += dlsym(dlopen(NULL, RTLD_NOW), names[i]) != NULL;
	printf("found %d\n", found);
}

static void *libraries[8];
static int count;

static void call(const char *name)
{
	int (*function)(void) = NULL;
	for (int i = count; i-- && !function;)
		function = (int (*)(void))dlsym(libraries[i], name);
	printf("%d\n", function ? function() : -1);
}

int main(int argc, char **argv)
{
	setvbuf(stdout, NULL, _IOLBF, 0);
	for (char **word = argv + 1; *word; word++) {
		int status, is_global = strcmp(*word, "global") == 0;
		if (is_global || strcmp(*word, "local") == 0) {
			libraries[count++] =
				dlopen(*++word, RTLD_LAZY | (is_global ? RTLD_GLOBAL : RTLD_LOCAL));
		} else if (strcmp(*word, "call") == 0) {
			call(*++word);
		} else if (strcmp(*word, "close") == 0) {
			dlclose(libraries[--count]);
			// So that nothing comes back at the same address.
			(void)mmap(NULL, 1 << 18, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		} else if (strcmp(*word, "fork") == 0 && fork()) {
			return wait(&status) < 0 || status;
		} else if (strcmp(*word, "probe") == 0) {
			probe();
		}
	}
	return 0;
}
