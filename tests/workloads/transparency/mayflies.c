/* Threads and processes that each do one task, and are gone before anyone can look at them. */
#include <hotwait.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EACH = 40 };

static void *in_thread(void *arg)
{
	HOTWAIT_TASK("in_thread");
	return arg;
}

int main(void)
{
	for (int i = 0; i < EACH; i++) {
		pthread_t thread;
		pthread_create(&thread, NULL, in_thread, NULL);
		pthread_join(thread, NULL);
		if (fork() == 0) {
			hotwait_task_begin("in_process");
			hotwait_task_end();
			_exit(0);
		}
		wait(NULL);
	}
	return 0;
}
