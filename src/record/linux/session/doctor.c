#include "record/doctor.h"

#include "base/clock.h"
#include "base/os/file.h"
#include "record/linux/cpu_clock.h"
#include "record/linux/launch.h"
#include "record/linux/obstacles.h"
#include "record/linux/perf/perf.h"
#include "record/linux/proc.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define SYSCTL "sudo sysctl kernel."
#define CLOCKS "/sys/devices/system/clocksource/clocksource0/"

static void add(struct hw_doctor *doctor, const char *name, bool works, const char *gives,
		const char *loses, const char *cure)
{
	hw_vec_push(
		&doctor->capabilities,
		(struct hw_capability){name, works, works ? gives : loses, works ? NULL : cure});
}

/** `loss` follows the obstacle's own words. */
static void add_lacking(struct hw_doctor *doctor, const char *name, struct hw_obstacle obstacle,
			const char *loss)
{
	add(doctor, name, false, NULL, hw_arena_format(&doctor->arena, "%s%s", obstacle.why, loss),
	    *obstacle.cure ? hw_arena_strdup(&doctor->arena, obstacle.cure) : NULL);
}

/** Returns whether anything can be recorded. */
static bool check_perf(struct hw_doctor *doctor)
{
	hw_cleanup(hw_perf_deinit) struct hw_perf perf;
	hw_cleanup(hw_error_destroyp) struct hw_error *err = hw_perf_init(&perf, 0, NULL, HW_MS);
	const char *blindness = err ? hw_why_no_states() : NULL;
	if (blindness) {
		add(doctor, "recording", false, NULL, blindness, "docker run --runtime runc ...");
		return false;
	}
	if (err && !perf.lacks_memory) {
		add_lacking(doctor, "perf events", hw_why_no_perf(err->os_errno),
			    ". The timer engine takes over: it is coarser, and has no samples of a "
			    "static program or with --pid");
		return true;
	}
	add(doctor, "perf events", true, "samples and exact thread states of any program", NULL,
	    NULL);
	add(doctor, "locked memory", !perf.lacks_memory, "full-sized buffers for samples",
	    err ? "there is none left for samples"
		: hw_arena_format(&doctor->arena,
				  "each CPU's buffer has only %zu KiB, so samples may be lost and "
				  "deep stacks cut",
				  perf.ring_size >> 10),
	    hw_arena_format(&doctor->arena, SYSCTL "perf_event_mlock_kb=%ld",
			    HW_MAX(hw_kernel_setting("perf_event_mlock_kb"), 0) +
				    (HW_FULL_RING >> 10) * 3 / 2 + 8));
	add(doctor, "kernel samples", perf.samples_kernel,
	    "kernel time is placed on its caller at the full rate",
	    "a timer places kernel time more coarsely; in a static program or with --pid it is one "
	    "row, [kernel]",
	    SYSCTL "perf_event_paranoid=1");
	long highest = hw_kernel_setting("perf_event_max_sample_rate");
	add(doctor, "high rates", !highest || highest >= HW_HIGHEST_RATE, "any --rate",
	    hw_arena_format(&doctor->arena, "the kernel drops samples above %ld Hz", highest),
	    hw_arena_format(&doctor->arena, SYSCTL "perf_event_max_sample_rate=%d",
			    HW_HIGHEST_RATE));
	return true;
}

static void check_runtime(struct hw_doctor *doctor)
{
	const char *fault;
	HW_AUTO_FREE char *path = hw_find_runtime(&fault);
	add(doctor, "runtime library", path, "tasks, pauses, joins and who held locks",
	    path ? NULL
		 : hw_arena_format(&doctor->arena,
				   "%s, so tasks, pauses, joins and who held locks go unseen",
				   fault),
	    "make install PREFIX=$HOME/.local");
}

/** `pid` is a copy of this process, or this one of it, so they share addresses. */
static bool can_look_into(pid_t pid)
{
	static const char marker = 1;
	char text[8];
	return hw_proc_read(text, sizeof(text), "/proc/%d/syscall", pid) &&
	       hw_proc_memory((uint32_t)pid, (uintptr_t)&marker, text, 1) == 1;
}

static void add_looking(struct hw_doctor *doctor, const char *name, bool works, bool is_descendant,
			const char *gives)
{
	if (works)
		add(doctor, name, true, gives, NULL, NULL);
	else
		add_lacking(doctor, name, hw_why_no_look((uint32_t)getpid(), is_descendant),
			    ", so most waits are timed but have no stack");
}

/** A child that looks at its parent has the rights that hotwait has over a stranger. */
static void check_looking(struct hw_doctor *doctor)
{
	int verdict[2] = {-1, -1};
	char sees_parent = false;
	pid_t child = pipe(verdict) == 0 ? fork() : -1;
	if (child == 0) {
		sees_parent = can_look_into(getppid());
		if (write(verdict[1], &sees_parent, 1) == 1)
			sleep(1);
		_exit(0);
	}
	hw_closep(&verdict[1]);
	bool sees_child = read(verdict[0], &sees_parent, 1) == 1 && can_look_into(child);
	hw_closep(&verdict[0]);
	if (child > 0 && kill(child, SIGKILL) == 0)
		waitpid(child, NULL, 0);
	add_looking(doctor, "wait stacks", sees_child, true, "where each thread is blocked");
	add_looking(doctor, "wait stacks, --pid", sees_parent, false,
		    "likewise, in a process that hotwait did not start");
}

static void check_scheduler(struct hw_doctor *doctor)
{
	add(doctor, "scheduler totals", hw_kernel_keeps_totals(),
	    "queueing for a CPU is told from being blocked",
	    "/proc has no schedstat, which needs a kernel with CONFIG_SCHED_INFO, so a woken "
	    "thread that queues for a CPU counts as blocked",
	    NULL);
}

static void check_clock(struct hw_doctor *doctor)
{
	char offered[256];
	hw_proc_read(offered, sizeof(offered), CLOCKS "available_clocksource");
	add(doctor, "cycle counter", hw_cpu_clock_is_steady(), "the cheapest tasks and pauses",
	    "the kernel does not keep time by it, so tasks and pauses cost about twice as much",
	    strstr(offered, "tsc") ? "echo tsc | sudo tee " CLOCKS "current_clocksource" : NULL);
}

void hw_doctor_examine(struct hw_doctor *doctor)
{
	if (!check_perf(doctor))
		return;
	if (!hw_proc_is_mounted()) {
		add(doctor, "/proc", false, NULL,
		    "it is not mounted, so there is no runtime library, timer, --pid or stack of a "
		    "wait",
		    "sudo mount -t proc proc /proc");
		return;
	}
	check_runtime(doctor);
	check_looking(doctor);
	check_scheduler(doctor);
	check_clock(doctor);
}

void hw_doctor_deinit(struct hw_doctor *doctor)
{
	hw_vec_deinit(&doctor->capabilities);
	hw_arena_deinit(&doctor->arena);
}
