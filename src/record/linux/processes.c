#include "record/observe/processes.h"

#include "base/os/process.h"
#include "record/linux/proc.h"

struct hw_error *hw_find_process(const char *name, uint32_t *ret)
{
	enum { KEPT_BY_KERNEL = 15 };
	HW_AUTO_FREE hw_ids pids = {0};
	hw_proc_list_processes(&pids);
	hw_vec_each(pid, &pids) {
		struct hw_proc_status status;
		if (*pid == hw_own_pid() || !hw_proc_status(*pid, &status) || status.exiting ||
		    strncmp(status.name, name, KEPT_BY_KERNEL) != 0)
			continue;
		if (*ret)
			return hw_error_new(
				"processes %u and %u are both called %s; use -target-pid", *ret,
				*pid, name);
		*ret = *pid;
	}
	return *ret ? NULL : hw_error_new("no process is called %s", name);
}
