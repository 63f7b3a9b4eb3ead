/* The same work on one thread and then shared by two, or many threads that each live for 3 ms.
 * Build: cc -O2 -g -pthread equal_work.c -o equal_work. Run: ./equal_work CASE */
#define _GNU_SOURCE
#include "cases.h"
#include "cpus.h"

WORK(alone, 0.4)
WORK(together, 0.2)
WORK(opening, 0.001)
WORK(closing, 0.002)

static void *take_share(void *id)
{
	move_to_own_cpu((long)id);
	together();
	return NULL;
}

static void speed_up(void)
{
	pthread_t threads[2];
	alone();
	for (long id = 0; id < 2; id++)
		pthread_create(&threads[id], NULL, take_share, (void *)id);
	for (long id = 0; id < 2; id++)
		pthread_join(threads[id], NULL);
}

static void *live_briefly(void *unused)
{
	opening();
	closing();
	return unused;
}

static void brief_lives(void)
{
	for (int count = 0; count < 300; count++)
		on_another_thread(live_briefly);
}

int main(int argc, char **argv)
{
	return run_case((struct named_case[]){CASE(speed_up), CASE(brief_lives), {NULL}}, argv[1]);
}
