#include "cli/common/progress.h"

#include "base/clock.h"
#include "base/progress.h"

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#define PATIENCE_NS (800 * HW_MS)
#define REDRAW_NS (200 * HW_MS)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t hidden = PTHREAD_COND_INITIALIZER;
static pthread_t drawer;
static bool showing;

static void draw(struct hw_progress progress, uint64_t busy_ns)
{
	if (progress.total)
		dprintf(STDERR_FILENO, "\rhotwait: %s, %zu%%\033[K", progress.step,
			100 * progress.done / progress.total);
	else
		dprintf(STDERR_FILENO, "\rhotwait: %s, %.0f s\033[K", progress.step,
			hw_seconds(busy_ns));
}

static bool is_in_background(void)
{
	pid_t foreground = tcgetpgrp(STDERR_FILENO);
	return foreground > 0 && foreground != getpgrp();
}

static void *keep_drawing(void *unused)
{
	bool drawn = false;
	pthread_mutex_lock(&lock);
	for (uint64_t idle_at = hw_now_ns(); showing;) {
		uint64_t now = hw_now_ns(), next = now + REDRAW_NS;
		struct hw_progress progress = hw_progress_now();
		if (!progress.step) {
			idle_at = now;
		} else if (now - idle_at >= PATIENCE_NS && !is_in_background()) {
			draw(progress, now - idle_at);
			drawn = true;
		}
		struct timespec until = {(time_t)(next / HW_SECOND), (long)(next % HW_SECOND)};
		pthread_cond_clockwait(&hidden, &lock, CLOCK_MONOTONIC, &until);
	}
	pthread_mutex_unlock(&lock);
	if (drawn)
		dprintf(STDERR_FILENO, "\r\033[K");
	return NULL;
}

void hw_progress_show(void)
{
	if (!isatty(STDERR_FILENO))
		return;
	// The recorder reads its signals from a descriptor, so no thread may take them.
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	pthread_mutex_lock(&lock);
	showing = pthread_create(&drawer, NULL, keep_drawing, NULL) == 0;
	pthread_mutex_unlock(&lock);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void hw_progress_hide(void)
{
	pthread_mutex_lock(&lock);
	bool was_showing = showing;
	showing = false;
	pthread_cond_signal(&hidden);
	pthread_mutex_unlock(&lock);
	if (was_showing)
		pthread_join(drawer, NULL);
}
