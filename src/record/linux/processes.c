#include "record/observe/processes.h"

#include "base/os/process.h"
#include "base/text/strings.h"
#include "record/linux/proc.h"

enum { MOST_ANCESTORS = 8 };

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

char *hw_find_ancestors_option(const char *option)
{
	struct hw_proc_status status = {.parent = hw_parent_pid()};
	for (int i = 0; i < MOST_ANCESTORS; i++) {
		HW_AUTO_FREE hw_buffer bytes = {0};
		HW_AUTO_FREE hw_texts words = {0};
		hw_proc_read_strings(status.parent, "cmdline", &bytes, &words);
		for (const char **word = words.at; *word && word[1]; word++)
			if (hw_equal(*word, option))
				return hw_strdup(word[1]);
		if (!hw_proc_status(status.parent, &status))
			break;
	}
	return NULL;
}

bool hw_is_started_without_terminal_by(const char *name)
{
	struct hw_proc_status status;
	if (!hw_proc_status(hw_own_pid(), &status) || status.has_terminal)
		return false;
	for (int i = 0; i < MOST_ANCESTORS && hw_proc_status(status.parent, &status); i++)
		if (hw_equal(status.name, name))
			return true;
	return false;
}
