// Loads each LIBRARY in turn, most likely at one address, and has another thread call its FUNCTION.
// Arguments: ROUNDS LIBRARY FUNCTION LIBRARY FUNCTION
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

static sem_t loaded, called;
static int (*function)(void);

static void *caller(void *unused)
{
	while (sem_wait(&loaded) == 0 && function) {
		function();
		sem_post(&called);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;
	if (argc != 6 || !dlopen("libgomp.so.1", RTLD_NOW) || sem_init(&loaded, 0, 0) ||
	    sem_init(&called, 0, 0) || pthread_create(&thread, NULL, caller, NULL))
		return 1;
	for (int turn = 0; turn < 2 * atoi(argv[1]); turn++) {
		void *library = dlopen(argv[2 + turn % 2 * 2], RTLD_NOW);
		function = (int (*)(void))dlsym(library, argv[3 + turn % 2 * 2]);
		sem_post(&loaded);
		sem_wait(&called);
		dlclose(library);
	}
	function = NULL;
	sem_post(&loaded);
	return pthread_join(thread, NULL);
}
