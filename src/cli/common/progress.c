#include "cli/common/progress.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/os/file.h"
#include "base/os/signals.h"
#include "base/os/terminal.h"
#include "base/os/thread.h"
#include "base/progress.h"

#define PATIENCE_NS (800 * HW_MS)
#define REDRAW_NS (200 * HW_MS)
#define WIPE "\033[K" // To the end of the line.

static struct hw_mutex lock;
static struct hw_condition hidden;
static struct hw_os_thread drawer;
static bool showing;

static void draw(struct hw_progress progress, uint64_t busy_ns)
{
	if (progress.total)
		fprintf(stderr, "\rhotwait: %s, %zu%%" WIPE, progress.step,
			100 * progress.done / progress.total);
	else
		fprintf(stderr, "\rhotwait: %s, %.0f s" WIPE, progress.step, hw_seconds(busy_ns));
}

static void *keep_drawing(void *unused)
{
	bool drawn = false;
	hw_mutex_lock(&lock);
	for (uint64_t idle_at = hw_now_ns(); showing;) {
		uint64_t now = hw_now_ns();
		struct hw_progress progress = hw_progress_now();
		if (!progress.step) {
			idle_at = now;
		} else if (now - idle_at >= PATIENCE_NS && !hw_terminal_is_taken(stderr)) {
			draw(progress, now - idle_at);
			drawn = true;
		}
		hw_condition_wait_until(&hidden, &lock, now + REDRAW_NS);
	}
	hw_mutex_unlock(&lock);
	if (drawn)
		fputs("\r" WIPE, stderr);
	return NULL;
}

void hw_progress_show(void)
{
	if (!hw_is_terminal(stderr))
		return;
	// The recorder reads its signals from a descriptor, so no thread may take them.
	hw_hold_signals();
	hw_mutex_lock(&lock);
	showing = showing || hw_thread_start(keep_drawing, NULL, &drawer) == 0;
	hw_mutex_unlock(&lock);
	hw_release_signals();
}

void hw_progress_hide(void)
{
	hw_mutex_lock(&lock);
	bool was_showing = showing;
	showing = false;
	hw_condition_wake_all(&hidden);
	hw_mutex_unlock(&lock);
	if (was_showing)
		hw_thread_join(drawer);
}

void hw_print_notice(const char *lead, const char *sentence)
{
	hw_progress_hide();
	char line[3 * FILENAME_MAX];
	size_t size = (size_t)snprintf(line, sizeof(line), "%s%s", lead, sentence);
	size = HW_MIN(size, sizeof(line) - 1);
	for (size_t i = 0; i < size; i++) // A path could otherwise steer the terminal.
		if ((unsigned char)line[i] < ' ' || line[i] == '\177')
			line[i] = '?';
	line[size] = '\n';
	hw_write_all(HW_STDERR, line, size + 1);
}
