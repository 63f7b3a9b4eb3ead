/* Every way in which a line's time can be counted twice or not at all. A span is named after the
 * case of its line. */
#include "lines_sums.h"

#include <pthread.h>

static volatile int returns; /* Keeps calls from becoming jumps. */

INLINED void outer(double seconds)
{
	middle(seconds); /* case: calls-middle */
}

KEEP static void twice(void)
{
	SPAN("first", outer(0.05));  /* case: first */
	SPAN("second", outer(0.15)); /* case: second */
}

KEEP static void descend(int depth)
{
	SPAN("level", BURN(0.03)); /* case: level */
	if (depth)
		descend(depth - 1); /* case: recursion */
	returns++;
}

KEEP static void pong(int depth);

KEEP static void ping(int depth)
{
	BURN(0.02);
	pong(depth);
	returns++;
}

KEEP static void pong(int depth)
{
	BURN(0.02);
	if (depth)
		ping(depth - 1);
	returns++;
}

KEEP static void doze(void)
{
	SPAN("short-sleep", usleep(50000)); /* case: short-sleep */
	SPAN("long-sleep", usleep(150000)); /* case: long-sleep */
}

KEEP static void *work(void *unused)
{
	SPAN("shared", BURN(0.1)); /* case: shared */
	return unused;
}

int main(void)
{
	twice();
	descend(4);
	ping(2);
	doze();
	pthread_t threads[3];
	for (int i = 0; i < 3; i++)
		pthread_create(&threads[i], NULL, work, NULL);
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
