#include "base/progress.h"

#include <stdatomic.h>

static const char *_Atomic current_step;
static atomic_size_t done_so_far, total_to_do;

void hw_progress_begin(const char *step, size_t total)
{
	done_so_far = 0;
	total_to_do = total;
	current_step = step;
}

void hw_progress_add(size_t done)
{
	atomic_fetch_add_explicit(&done_so_far, done, memory_order_relaxed);
}

struct hw_progress hw_progress_now(void)
{
	return (struct hw_progress){current_step, done_so_far, total_to_do};
}
