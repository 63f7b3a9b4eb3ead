/** @file A program with Python inside, which is linked in, or with -DLOADS loaded by dlopen. */
#include <dlfcn.h>
#include <pthread.h>
#include <time.h>

#ifdef LOADS
#define CALL(function, ...) ((__typeof__(function) *)dlsym(library, #function))(__VA_ARGS__)
static void *library;
#else
#define CALL(function, ...) function(__VA_ARGS__)
#endif

// NOLINTBEGIN(readability-identifier-naming): Python's names.
void Py_Initialize(void);
int PyRun_SimpleStringFlags(const char *code, void *flags);
int Py_FinalizeEx(void);
// NOLINTEND(readability-identifier-naming)

static const char script[] = "import time\n"
			     "def scripted():\n"
			     "    until = time.thread_time() + 0.1\n"
			     "    while time.thread_time() < until:\n"
			     "        for _ in range(2000): pass\n"
			     "scripted()\n";

__attribute__((noinline)) static void hosts_own_work(void)
{
	for (clock_t until = clock() + CLOCKS_PER_SEC / 10; clock() < until;)
		for (volatile int i = 0; i < 100000; i++)
			;
}

__attribute__((noinline)) static void *run_script(void *failed)
{
	CALL(Py_Initialize);
	*(int *)failed = CALL(PyRun_SimpleStringFlags, script, NULL) || CALL(Py_FinalizeEx);
	return NULL;
}

int main(void)
{
#ifdef LOADS
	library = dlopen(LOADS, RTLD_NOW | RTLD_GLOBAL);
#endif
	hosts_own_work();
	int failed = 1;
	pthread_t thread;
	pthread_create(&thread, NULL, run_script, &failed);
	pthread_join(thread, NULL);
	return failed;
}
