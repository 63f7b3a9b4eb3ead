#include "cli/common/memory_shortage.h"

#include "base/os/thread.h"
#include "cli/common/exit.h"
#include "cli/common/progress.h"
#include "record/memory_limits.h"
#include "result/memory_need.h"

#include <inttypes.h>
#include <stdio.h>

static char result_path[FILENAME_MAX];

static void give_up(void)
{
	// Several threads may run out at once. The first to come ends them all.
	static struct hw_mutex is_giving_up;
	hw_mutex_lock(&is_giving_up);
	char amount[64] = "", sentence[FILENAME_MAX + 256];
	uint64_t megabytes = hw_memory_need() / 1000000;
	if (megabytes)
		snprintf(amount, sizeof(amount), ", which needs over %" PRIu64 " MB", megabytes);
	snprintf(sentence, sizeof(sentence),
		 "too little memory for %s%s; read it with more, on any machine, or record less "
		 "with --duration",
		 result_path, amount);
	hw_print_notice("hotwait: ", sentence);
	_Exit(HW_EXIT_ERROR);
}

void hw_explain_memory_shortage(const char *path)
{
	static struct hw_memory_guard guard;
	snprintf(result_path, sizeof(result_path), "%s", path);
	guard = hw_system_memory_guard(give_up);
	hw_guard_memory(&guard);
}
