/* Linked without libpthread. It takes locks, which then do nothing. Given a library, which may
 * bring libpthread with it, it runs that library's `main`. Otherwise it says which functions exist.
 * Run: ./unthreaded [LIBRARY] */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

int main(int count, char **words)
{
	static const char *const recent[] = {"closefrom", "epoll_pwait2", "execveat",
					     "pthread_cond_clockwait", "tgkill"};
	static pthread_mutex_t alone = PTHREAD_MUTEX_INITIALIZER;
	static pthread_cond_t unheard = PTHREAD_COND_INITIALIZER;
	for (int i = 0; i < 1000; i++)
		if (pthread_mutex_lock(&alone) || pthread_cond_signal(&unheard) ||
		    pthread_mutex_unlock(&alone))
			return 1;
	if (count > 1) {
		int (*run)(void) = dlsym(dlopen(words[1], RTLD_NOW), "main");
		return run();
	}
	for (size_t i = 0; i < sizeof(recent) / sizeof(*recent); i++)
		if (dlsym(RTLD_DEFAULT, recent[i]))
			puts(recent[i]);
	return 0;
}
