/* The program that format-1.hw is a recording of. It gives rows to every table of a result. */
#include <hotwait.h>
#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static struct {
	pthread_mutex_t lock;
	long entries;
} ledger = {PTHREAD_MUTEX_INITIALIZER, 0};

static inline __attribute__((always_inline)) void churn(long steps)
{
	unsigned long value = 1;
	for (long i = 0; i < steps * 100000; i++) {
		value = value * 6364136223846793005U + 1;
		__asm__ volatile("" : "+r"(value));
	}
}

__attribute__((noinline)) static void post(void)
{
	pthread_mutex_lock(&ledger.lock);
	churn(20);
	ledger.entries++;
	pthread_mutex_unlock(&ledger.lock);
}

static void *clerk(void *parent)
{
	HOTWAIT_TASK_IN(*(hotwait_task *)parent, "clerk");
	for (int i = 0; i < 5; i++)
		post();
	return NULL;
}

__attribute__((noinline)) static void keep_books(void)
{
	HOTWAIT_TASK("books");
	hotwait_task task = hotwait_current_task();
	hotwait_metadata(task, "year", "1999");
	pthread_t threads[2];
	for (int i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, clerk, &task);
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
}

__attribute__((noinline)) static void draw_frames(void)
{
	for (int frame = 0; frame < 4; frame++) {
		hotwait_frame_begin("frame");
#pragma omp parallel num_threads(2)
		churn(20 + 20 * omp_get_thread_num());
		hotwait_counter("frames", frame + 1);
		hotwait_frame_end("frame");
	}
}

/* The kernel drops records while the recorder, our parent, is stopped. */
__attribute__((noinline)) static void outrun_the_recorder(void)
{
	kill(getppid(), SIGSTOP);
	churn(900);
	kill(getppid(), SIGCONT);
}

int main(void)
{
	pid_t child = fork();
	if (child == 0) {
		churn(50);
		_exit(0);
	}
	waitpid(child, NULL, 0);
	keep_books();
	hotwait_mark("booked");
	hotwait_pause();
	churn(50);
	hotwait_resume();
	draw_frames();
	outrun_the_recorder();
	nanosleep(&(struct timespec){.tv_nsec = 600000000}, NULL);
	churn(50);
	return 3;
}
