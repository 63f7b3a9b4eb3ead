/* Two threads recurse to different depths. A function counts once, however often it is on a stack.
 */
#define _GNU_SOURCE
#include "cpus.h"
#include "truth.h"
#include <pthread.h>

KEEP static void bottom(void)
{
	SPAN("bottom", BURN(0.3));
}

KEEP static void descend(long levels)
{
	struct span span = span_begin("descend");
	BURN(0.01);
	if (levels > 1)
		descend(levels - 1);
	else
		bottom();
	span_end(span);
}

KEEP static void *climber(void *arg)
{
	move_to_own_cpu((long)arg);
	descend(arg ? 70 : 20);
	return NULL;
}

int main(void)
{
	pthread_t threads[2];
	for (long id = 0; id < 2; id++)
		pthread_create(&threads[id], NULL, climber, (void *)id);
	for (int id = 0; id < 2; id++)
		pthread_join(threads[id], NULL);
	return 0;
}
