/* `leaf` is reached by two paths, `outer` has time of its own and in a callee, and a second thread
 * spins for a lock that `hold` keeps, while working and then asleep. */
#include "truth.h"
#include <pthread.h>

static pthread_spinlock_t turn;

KEEP static void leaf(double seconds)
{
	SPAN("leaf", BURN(seconds));
}

KEEP static void outer(void)
{
	leaf(0.1);
	SPAN("outer", BURN(0.06));
}

KEEP static void hold(void)
{
	SPAN("hold", BURN(0.03));
	usleep(50000);
	pthread_spin_unlock(&turn);
}

KEEP static void *helper(void *arg)
{
	pthread_spin_lock(&turn);
	leaf(0.2);
	return arg;
}

int main(void)
{
	pthread_t thread;
	pthread_spin_init(&turn, PTHREAD_PROCESS_PRIVATE);
	pthread_spin_lock(&turn);
	pthread_create(&thread, NULL, helper, NULL);
	hold();
	outer();
	return pthread_join(thread, NULL);
}
