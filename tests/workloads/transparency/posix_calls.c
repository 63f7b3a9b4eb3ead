/* Calls whose old versions in glibc behave otherwise, then a lock that two threads share. It needs
 * nothing of a recent glibc, or of glibc at all. */
#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t fired;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int total;

static void on_alarm(int number)
{
	fired = 1;
}

static void fire_a_timer(void)
{
	timer_t timer;
	signal(SIGALRM, on_alarm);
	assert(timer_create(CLOCK_MONOTONIC, NULL, &timer) == 0);
	assert(timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL) == 0);
	for (int patience = 5000; !fired; usleep(1000))
		assert(patience--);
}

/* The old posix_spawn would hand a file with no "#!" to the shell. */
static void spawn_a_text_file(void)
{
	FILE *file = fopen("text", "w");
	assert(file && fputs("exit\n", file) >= 0 && fclose(file) == 0 && chmod("text", 0700) == 0);
	pid_t child;
	char *words[] = {"text", NULL};
	printf("spawn: %d\n", posix_spawn(&child, "text", NULL, NULL, words, words + 1));
}

static void *add(void *unused)
{
	for (int i = 0; i < 100; i++) {
		pthread_mutex_lock(&lock);
		total++;
		pthread_cond_signal(&changed);
		pthread_mutex_unlock(&lock);
	}
	return unused;
}

int main(void)
{
	fire_a_timer();
	spawn_a_text_file();
	pthread_t threads[2];
	for (int i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, add, NULL);
	pthread_mutex_lock(&lock);
	while (total < 200)
		pthread_cond_wait(&changed, &lock);
	pthread_mutex_unlock(&lock);
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	printf("total: %d\n", total);
	return 0;
}
