/* A lock of the program's own making, described through ITT. */
#include "truth.h"
#include <ittnotify.h>
#include <pthread.h>

static atomic_int *ticket, unused;

KEEP static void *stamp(void *arg)
{
	usleep(50000);
	__itt_sync_releasing(ticket);
	*ticket = 0;
	return arg;
}

KEEP static void queue_up(void)
{
	struct span waiting = span_begin("ticket booth");
	__itt_sync_prepare(ticket);
	while (*ticket) {
	}
	__itt_sync_acquired(ticket);
	span_end(waiting);
}

int main(void)
{
	ticket = malloc(sizeof(*ticket));
	*ticket = 1;
	__itt_sync_create(ticket, "ticket", "first name", __itt_attr_mutex);
	__itt_sync_rename(ticket, "ticket booth");
	__itt_sync_create(&unused, "ticket", "closed booth", __itt_attr_mutex);
	__itt_sync_acquired(&unused);
	__itt_sync_cancel(&unused);
	pthread_t thread;
	pthread_create(&thread, NULL, stamp, NULL);
	queue_up();
	pthread_join(thread, NULL);
	return 0;
}
