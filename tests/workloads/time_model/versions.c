/* Two versions of one program. In the one built with -DNEXT every line has moved, the compiler has
 * cloned `steady`, and `slowed` takes a fifth longer. Its argument names the part to run. */
#include "cases.h"
#include <hotwait.h>
#include <pthread.h>

#ifdef NEXT
#line 1000
#define MAY_CLONE __attribute__((noinline))
static const double slowed_s = 1.2;
static const unsigned hold_us = 4000;
#else
#define MAY_CLONE KEEP
static const double slowed_s = 1.0;
static const unsigned hold_us = 1000;
#endif

MAY_CLONE static void steady(double seconds)
{
	BURN(seconds);
}

KEEP static void slowed(void)
{
	BURN(slowed_s);
}

static void compute(void)
{
	SPAN("steady", steady(0.1));
	SPAN("slowed", slowed());
}

enum { ROUNDS = 60 };
static pthread_mutex_t ledger = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t turn;

static void *hold(void *unused)
{
	for (int i = 0; i < ROUNDS; i++) {
		pthread_mutex_lock(&ledger);
		pthread_barrier_wait(&turn);
		usleep(hold_us);
		pthread_mutex_unlock(&ledger);
		pthread_barrier_wait(&turn);
	}
	return NULL;
}

static void contend(void)
{
	pthread_t holder;
	pthread_barrier_init(&turn, NULL, 2);
	pthread_create(&holder, NULL, hold, NULL);
	for (int i = 0; i < ROUNDS; i++) {
		pthread_barrier_wait(&turn);
		hotwait_frame_begin("round");
		hotwait_task_begin("post");
		SPAN("ledger", pthread_mutex_lock(&ledger));
		hotwait_task_end();
		hotwait_frame_end("round");
		pthread_mutex_unlock(&ledger);
		pthread_barrier_wait(&turn);
	}
	pthread_join(holder, NULL);
}

int main(int argc, char **argv)
{
	static const struct named_case cases[] = {CASE(compute), CASE(contend), {0}};
	return argc == 2 ? run_case(cases, argv[1]) : 2;
}
