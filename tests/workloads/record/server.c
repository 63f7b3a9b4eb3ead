/* A process to attach to. It has run for a while, and has threads and a child that wait for work.
 * Runs each case that standard input names, and answers with its name. Exits with status 7. */
#define _GNU_SOURCE
#include "cases.h"
#include <semaphore.h>
#include <sys/prctl.h>
#include <sys/wait.h>

WORK(before, 0.1)
WORK(on_main, 0.1)
WORK(on_old_thread, 0.1)
WORK(on_new_thread, 0.1)
WORK(in_old_child, 0.1)
WORK(in_new_child, 0.1)

static sem_t asked, done;
static int to_child[2];
static pid_t child;

KEEP static void *serve(void *unused)
{
	pthread_setname_np(pthread_self(), "veteran");
	sem_post(&done);
	if (sem_wait(&asked) != 0)
		abort();
	on_old_thread();
	sem_post(&done);
	return NULL;
}

static void *work_once(void *unused)
{
	on_new_thread();
	return NULL;
}

static void work_and_exit(void (*work)(void))
{
	span_count = 0;
	work();
	exit(0);
}

static void ready(void)
{
}

static void everywhere(void)
{
	on_main();
	sem_post(&asked);
	sem_wait(&done);
	on_another_thread(work_once);
	close(to_child[1]);
	waitpid(child, NULL, 0);
	if (fork() == 0)
		work_and_exit(in_new_child);
	wait(NULL);
}

static atomic_int successors;

static void *start_successor(void *unused)
{
	pthread_t next;
	pthread_detach(pthread_self());
	usleep(200);
	successors++;
	pthread_create(&next, NULL, start_successor, NULL);
	return NULL;
}

static void await_successors(void)
{
	for (int until = successors + 21; successors < until;)
		usleep(1000);
}

static void *idle(void *unused)
{
	pause();
	abort();
}

/* Many threads make attaching slow, and meanwhile others come and go. */
static void churn(void)
{
	pthread_t thread;
	for (int i = 0; i < 200; i++)
		pthread_create(&thread, NULL, idle, NULL);
	pthread_create(&thread, NULL, start_successor, NULL);
}

static void hide(void)
{
	prctl(PR_SET_DUMPABLE, 0);
}

static void *obey(void *unused);

static void leave_main(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, obey, NULL);
	puts("leave_main");
	fflush(stdout);
	pthread_exit(NULL);
}

static void *obey(void *unused)
{
	static const struct named_case cases[] = {
		CASE(ready), CASE(on_main),    CASE(everywhere),       CASE(churn),
		CASE(hide),  CASE(leave_main), CASE(await_successors), {0}};
	for (char name[32]; scanf("%31s", name) == 1;) {
		if (run_case(cases, name) != 0)
			exit(2);
		puts(name);
		fflush(stdout);
	}
	exit(7);
}

int main(void)
{
	if (sem_init(&asked, 0, 0) != 0 || sem_init(&done, 0, 0) != 0 || pipe(to_child) != 0)
		return 2;
	if ((child = fork()) == 0) {
		close(to_child[1]);
		work_and_exit(read(to_child[0], &child, 1) == 0 ? in_old_child : abort);
	}
	before();
	pthread_t thread;
	pthread_create(&thread, NULL, serve, NULL);
	sem_wait(&done);
	obey(NULL);
}
