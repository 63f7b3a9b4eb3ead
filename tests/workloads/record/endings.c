/* Works with a secret on its stack, says so, and then ends as it is told.
 * Run: ./endings abort|_exit|SIGKILL|wait */
#include "truth.h"
#include <pthread.h>
#include <signal.h>
#include <string.h>

KEEP static void *last_words(void *unused)
{
	volatile char secret[64] = "";
	for (int i = 0; i < 32; i++)
		secret[i] = (char)('a' + i % 8);
	BURN(0.1);
	return secret[0] ? NULL : unused;
}

int main(int argc, char **argv)
{
	pthread_t thread;
	pthread_create(&thread, NULL, last_words, NULL);
	pthread_join(thread, NULL);
	puts("worked");
	fflush(stdout);
	if (strcmp(argv[1], "abort") == 0)
		abort();
	if (strcmp(argv[1], "_exit") == 0)
		_exit(9);
	if (strcmp(argv[1], "SIGKILL") == 0)
		raise(SIGKILL);
	return pause();
}
