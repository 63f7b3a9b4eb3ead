/* hotwait.h with bad arguments, and in odd places. */
#include "cases.h"
#include <errno.h>
#include <hotwait.h>
#include <signal.h>
#include <sys/time.h>

static void bad_arguments(void)
{
	hotwait_task stale = hotwait_overlapped_begin(HOTWAIT_NO_TASK, "ended");
	hotwait_overlapped_end(stale);
	errno = EDOM;
	hotwait_overlapped_end(stale);
	hotwait_overlapped_end(HOTWAIT_NO_TASK);
	hotwait_overlapped_end(12345);
	hotwait_task_end();
	hotwait_task_begin_in(12345, NULL);
	hotwait_metadata(12345, NULL, NULL);
	hotwait_task_end();
	hotwait_frame_end(NULL);
	hotwait_frame_begin(NULL);
	hotwait_mark(NULL);
	hotwait_counter(NULL, 1);
	hotwait_counter(NULL, __builtin_nan(""));
	hotwait_counter("endless", __builtin_inf());
	hotwait_name_lock(NULL, SIZE_MAX, NULL);
	HOTWAIT_TASK_IN(stale, "sound");
	if (errno != EDOM)
		abort();
}

static void odd_names(void)
{
	static char endless[100000];
	memset(endless, 'x', sizeof(endless) - 1);
	const char *names[] = {endless, "a/b", "\033[2J\n", "Grüße"};
	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++) {
		HOTWAIT_TASK(names[i]);
	}
}

/* More than a thread remembers having sent. */
static void many_names(void)
{
	for (int i = 0; i < 3000; i++) {
		char name[16];
		snprintf(name, sizeof(name), "name %d", i % 1000);
		HOTWAIT_TASK(name);
	}
}

static void on_alarm(int signal_number)
{
	/* Enough names to displace all that the thread remembers having sent. */
	for (int i = 0; i < 200; i++)
		hotwait_mark((char[]){'a' + i % 26, 'a' + i / 26, '\0'});
	HOTWAIT_TASK("handler");
}

static void interrupted(void)
{
	sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
	for (int i = 0; i < 100000; i++) {
		HOTWAIT_TASK("outer");
		HOTWAIT_TASK("inner");
	}
	setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
}

static void too_deep(void)
{
	for (int i = 0; i < 50000; i++)
		hotwait_task_begin("level");
	for (int i = 0; i < 50000; i++)
		hotwait_task_end();
}

static void execs(void)
{
	hotwait_task_begin("left open"); /* execs */
	execl("/proc/self/exe", "header_cases", "after_exec", NULL);
}

static void after_exec(void)
{
	SPAN("idle", usleep(20000));
	HOTWAIT_TASK("afterwards");
}

static void paused_frame(void)
{
	hotwait_pause();
	hotwait_frame_begin("tick");
	hotwait_metadata(HOTWAIT_NO_TASK, "paused", "yes");
	hotwait_frame_end("tick");
	hotwait_resume();
	hotwait_frame_begin("tick");
	hotwait_metadata(HOTWAIT_NO_TASK, "resumed", "yes");
	hotwait_frame_end("tick");
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

KEEP static void *take_lock(void *unused)
{
	pthread_mutex_lock(&lock);
	pthread_mutex_unlock(&lock);
	return NULL;
}

static void named_lock(void)
{
	pthread_t thread;
	hotwait_name_lock(&lock, sizeof(lock), "the ledger");
	pthread_mutex_lock(&lock);
	pthread_create(&thread, NULL, take_lock, NULL);
	usleep(200000);
	pthread_mutex_unlock(&lock);
	pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
	static const struct named_case cases[] = {CASE(bad_arguments), CASE(odd_names),
						  CASE(many_names),    CASE(interrupted),
						  CASE(named_lock),    CASE(too_deep),
						  CASE(execs),	       CASE(after_exec),
						  CASE(paused_frame),  {0}};
	return run_case(cases, argv[1]);
}
