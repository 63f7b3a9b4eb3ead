#include "record/linux/obstacles.h"

#include "record/linux/proc.h"
#include "wire/linux/status.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ALLOW_PERF "sudo sysctl kernel.perf_event_paranoid=2"
#define ALLOW_PERF_IN_CONTAINER "docker run --cap-add PERFMON ..."
#define ALLOW_LOOKS_IN_CONTAINER "docker run --cap-add SYS_PTRACE ..."

HW_PRINTF(2, 3) static struct hw_obstacle obstacle(const char *cure, const char *why, ...)
{
	struct hw_obstacle found;
	va_list args;
	va_start(args, why);
	vsnprintf(found.why, sizeof(found.why), why, args);
	va_end(args);
	snprintf(found.cure, sizeof(found.cure), "%s", cure);
	return found;
}

long hw_kernel_setting(const char *name)
{
	char text[32];
	hw_proc_read(text, sizeof(text), "/proc/sys/kernel/%s", name);
	return strtol(text, NULL, 10);
}

/** The kernel refuses unknown flags before it looks at any right. A filter comes before that. */
static bool is_perf_filtered(void)
{
	return hw_proc_status_number((uint32_t)getpid(), "\nSeccomp:") &&
	       syscall(SYS_perf_event_open, NULL, 0, -1, -1, ~0UL) < 0 && errno != EINVAL;
}

struct hw_obstacle hw_why_no_perf(int cause)
{
	long paranoia = hw_kernel_setting("perf_event_paranoid");
	if (paranoia > 2 && cause == EACCES)
		return obstacle(ALLOW_PERF, "kernel.perf_event_paranoid is %ld", paranoia);
	if (!is_perf_filtered())
		return obstacle("", cause == EPERM || cause == EACCES
					    ? "the kernel's security policy refuses them"
					    : "this kernel has none");
	if (paranoia > 2)
		return obstacle(
			ALLOW_PERF "; " ALLOW_PERF_IN_CONTAINER,
			"a seccomp filter refuses them, and kernel.perf_event_paranoid is %ld",
			paranoia);
	return obstacle(ALLOW_PERF_IN_CONTAINER, "a seccomp filter refuses them");
}

/** Whether its real, effective or saved id differs from ours. */
static bool has_other_id(const char *status, const char *label, uint32_t own)
{
	const char *rest = strstr(status, label);
	rest = rest ? rest + strlen(label) : "";
	for (int field = 0; field < 3 && *rest++ == '\t'; field++)
		if (hw_take_number(&rest, 10) != own)
			return true;
	return false;
}

const char *hw_why_hidden(uint32_t pid)
{
	char status[HW_STATUS_SIZE], own[HW_STATUS_SIZE];
	hw_proc_read(status, sizeof(status), "/proc/%u/status", pid);
	hw_proc_read(own, sizeof(own), "/proc/self/status");
	if (has_other_id(status, "\nUid:", geteuid()))
		return "runs as another user";
	if (has_other_id(status, "\nGid:", getegid()))
		return "runs with another group";
	if (hw_status_value(status, "\nCapPrm:", 16) & ~hw_status_value(own, "\nCapEff:", 16))
		return "has capabilities that hotwait lacks";
	return "is not dumpable";
}

static const char *why_hidden_file(const char *path)
{
	struct stat status;
	if (stat(path, &status) < 0)
		return NULL;
	return status.st_mode & S_ISUID				    ? "is set-user-ID"
	       : status.st_mode & S_ISGID			    ? "is set-group-ID"
	       : getxattr(path, "security.capability", NULL, 0) > 0 ? "has file capabilities"
	       : access(path, R_OK) < 0				    ? "is unreadable"
								    : NULL;
}

const char *hw_why_hidden_program(const char *command)
{
	if (strchr(command, '/'))
		return why_hidden_file(command);
	const char *folders = getenv("PATH");
	for (folders = folders ? folders : "/bin:/usr/bin";; folders++) {
		int length = (int)strcspn(folders, ":");
		HW_AUTO_FREE char *path =
			hw_format("%.*s%s%s", length, folders, length ? "/" : "", command);
		if (access(path, X_OK) == 0)
			return why_hidden_file(path);
		folders += length;
		if (!*folders)
			return NULL;
	}
}

struct hw_obstacle hw_why_no_look(uint32_t pid, bool is_descendant)
{
	enum { YAMA_LOCKED = 3 };
	if (!hw_proc_may_profile(pid))
		return obstacle(geteuid() ? "sudo hotwait ..." : ALLOW_LOOKS_IN_CONTAINER,
				"process %u %s", pid, hw_why_hidden(pid));
	long yama = hw_kernel_setting("yama/ptrace_scope");
	if (yama > is_descendant) {
		HW_AUTO_FREE char *cure = hw_format(
			yama < YAMA_LOCKED ? "sudo sysctl kernel.yama.ptrace_scope=%d"
					   : "echo kernel.yama.ptrace_scope=%d | sudo tee "
					     "/etc/sysctl.d/99-ptrace.conf && sudo reboot",
			is_descendant);
		return obstacle(cure, "kernel.yama.ptrace_scope is %ld", yama);
	}
	if (access("/proc/self/syscall", F_OK) < 0)
		return obstacle("", "this kernel has no /proc/PID/syscall");
	if (hw_proc_status_number((uint32_t)getpid(), "\nSeccomp:"))
		return obstacle(ALLOW_LOOKS_IN_CONTAINER,
				"the container will not show another process's memory");
	return obstacle("", "the kernel's security policy hides another process's memory");
}

bool hw_kernel_keeps_totals(void)
{
	// Its count of runs is at least 1, while its CPU time may not have been brought up to date.
	struct hw_observation totals;
	hw_proc_reading((uint32_t)getpid(), (uint32_t)getpid(), &totals);
	return totals.reading.runs;
}

const char *hw_why_no_states(void)
{
	if (!hw_proc_is_mounted() || hw_kernel_keeps_totals() ||
	    access("/proc/self/syscall", F_OK) == 0)
		return NULL;
	return "this kernel, like gVisor's, shows neither when a thread runs nor where it waits";
}
