/* Main computes and sleeps, while another thread has nothing to do and polls. */
#define _GNU_SOURCE
#include "cases.h"
#include <linux/io_uring.h>
#include <sched.h>
#include <sys/mman.h>

static atomic_bool is_done;

WORK(assemble, 0.04)

KEEP static void await_input(void)
{
	SPAN("await_input", usleep(40000));
}

static void take_steps(void)
{
	for (int step = 0; step < 4; step++) {
		assemble();
		await_input();
	}
}

KEEP static void *yield_until_done(void *unused)
{
	SPAN("idle", while (!is_done) sched_yield());
	return NULL;
}

KEEP static void *pause_until_done(void *unused)
{
	SPAN("idle", while (!is_done) __builtin_ia32_pause());
	return NULL;
}

/* It never polls: there are tens of microseconds of work between its yields. */
KEEP static void *work_politely(void *unused)
{
	while (!is_done) {
		BURN(0.00005);
		sched_yield();
	}
	return NULL;
}

static void take_steps_beside(void *(*start)(void *))
{
	pthread_t thread;
	pthread_create(&thread, NULL, start, NULL);
	take_steps();
	is_done = 1;
	pthread_join(thread, NULL);
}

static void yields(void)
{
	take_steps_beside(yield_until_done);
}

static void pauses(void)
{
	take_steps_beside(pause_until_done);
}

static void polite(void)
{
	take_steps_beside(work_politely);
}

static void ring(void)
{
	struct io_uring_params params = {.flags = IORING_SETUP_SQPOLL, .sq_thread_idle = 10000};
	long ring = syscall(SYS_io_uring_setup, 8, &params);
	if (ring < 0)
		return;
	// The kernel's thread polls once it has had a request, and a zeroed one asks for nothing.
	char *queue = mmap(NULL, params.sq_off.tail + sizeof(unsigned), PROT_READ | PROT_WRITE,
			   MAP_SHARED, (int)ring, IORING_OFF_SQ_RING);
	*(atomic_uint *)(queue + params.sq_off.tail) = 1;
	syscall(SYS_io_uring_enter, ring, 0, 0, IORING_ENTER_SQ_WAKEUP, NULL, 0);
	take_steps();
}

int main(int argc, char **argv)
{
	static const struct named_case cases[] = {
		CASE(yields), CASE(pauses), CASE(polite), CASE(ring), {0}};
	return run_case(cases, argv[1]);
}
