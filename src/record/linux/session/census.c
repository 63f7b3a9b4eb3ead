#include "record/linux/session/census.h"

#include "base/clock.h"
#include "base/text/strings.h"
#include "record/linux/blocked_watch.h"
#include "record/linux/namespaces.h"
#include "record/linux/proc.h"
#include "wire/channel.h"
#include "wire/linux/preload.h"
#include "wire/linux/status.h"

#include <stdio.h>
#include <sys/stat.h>

/** Before the first look. Each later one comes twice as long after the last. */
#define FIRST_WAIT_NS (20 * HW_MS)
enum { MOST_LOOKS = 6 };

enum cause {
	UNKNOWN,
	CONNECTED,
	STATIC,
	FOREIGN,
	FILTERED,
	NO_VARIABLES,
	NO_LIBRARY,
	NO_PROC,
	OTHER_USER,
	OTHER_NETWORK
};

static const struct {
	const char *clause;
	/** For a sandbox's doing. The others are as documented, and matter only for samples. */
	const char *remedy;
} causes[] = {
	[STATIC] = {"the program is static", NULL},
	[FOREIGN] = {"the program does not run on 64-bit glibc", NULL},
	[FILTERED] = {"a program was started under its parent's seccomp filter", NULL},
	[NO_VARIABLES] = {"a program was started without hotwait's environment variables", NULL},
	[NO_LIBRARY] = {"a sandbox hides hotwait's runtime library",
			"Make hotwait's folder visible in it"},
	[NO_PROC] = {"a sandbox has no /proc", "Mount one in it"},
	[OTHER_USER] = {"a program runs as another user", "Run hotwait as that user"},
	[OTHER_NETWORK] = {"a sandbox has a network namespace of its own", "Run hotwait inside it"},
};

static void read_maps(uint32_t pid, const char *runtime_path, bool *has_runtime, bool *has_channel)
{
	HW_AUTO_FREE hw_buffer bytes = {0};
	HW_AUTO_FREE hw_texts texts = {0};
	hw_proc_read_strings(pid, "maps", &bytes, &texts);
	*has_runtime = strstr(hw_buffer_text(&bytes), hw_base_name(runtime_path));
	*has_channel = strstr(hw_buffer_text(&bytes), "/memfd:hotwait ");
}

static bool has_variable(uint32_t pid, const char *start, const char *part)
{
	HW_AUTO_FREE hw_buffer bytes = {0};
	HW_AUTO_FREE hw_texts variables = {0};
	hw_proc_read_strings(pid, "environ", &bytes, &variables);
	hw_vec_each(variable, &variables)
		if (*variable && hw_starts_with(*variable, start) && strstr(*variable, part))
			return true;
	return false;
}

/** Whether the kernel gave it no loader. */
static bool is_static(uint32_t pid)
{
	union {
		Elf64_auxv_t entries[64];
		char text[64 * sizeof(Elf64_auxv_t)];
	} vector = {.text = ""};
	hw_proc_read(vector.text, sizeof(vector.text), "/proc/%u/auxv", pid);
	for (size_t i = 0; i < HW_COUNT(vector.entries); i++)
		if (vector.entries[i].a_type == AT_BASE)
			return !vector.entries[i].a_un.a_val;
	return false;
}

static bool lacks_file(uint32_t pid, const char *path)
{
	HW_AUTO_FREE char *inside = hw_format("/proc/%u/root%s", pid, path);
	return lstat(inside, &(struct stat){0}) < 0 && errno == ENOENT;
}

static bool is_apart(uint32_t pid, const char *kind)
{
	return hw_namespace_of(pid, kind) != hw_namespace_of((uint32_t)getpid(), kind);
}

static enum cause cause_of(uint32_t pid, const char *runtime_path)
{
	bool has_runtime, has_channel;
	read_maps(pid, runtime_path, &has_runtime, &has_channel);
	if (has_runtime && has_channel)
		return CONNECTED;
	char status[HW_STATUS_SIZE], own[HW_STATUS_SIZE];
	hw_proc_read(status, sizeof(status), "/proc/%u/status", pid);
	hw_proc_read(own, sizeof(own), "/proc/self/status");
	HW_AUTO_FREE char *program = hw_format("/proc/%u/exe", pid);
	if (hw_is_foreign_program(AT_FDCWD, program))
		return FOREIGN;
	if (!has_runtime && is_static(pid))
		return STATIC;
	if (!has_variable(pid, HW_CHANNEL_VARIABLE "=", ""))
		return has_runtime ? UNKNOWN
				   : NO_VARIABLES; // It may have put a title in their place.
	if (!has_runtime && lacks_file(pid, runtime_path))
		return NO_LIBRARY;
	if (lacks_file(pid, "/proc/self"))
		return NO_PROC;
	if (hw_status_number(status, "\nUid:") != geteuid())
		return OTHER_USER;
	if (has_runtime && is_apart(pid, "net") && (is_apart(pid, "user") || is_apart(pid, "pid")))
		return OTHER_NETWORK;
	if (has_runtime || has_variable(pid, "LD_PRELOAD=", hw_base_name(runtime_path)))
		return UNKNOWN; // It may yet connect.
	return hw_sandbox_depth(status) > hw_sandbox_depth(own) ? FILTERED : NO_VARIABLES;
}

/** Returns whether to look again. A cause must be found twice, as a look may fall within an exec.
 */
static bool look_at(struct hw_census *census, struct hw_census_entry *entry, uint64_t now)
{
	struct hw_proc_status status;
	if (!hw_proc_status(entry->pid, &status))
		return false;
	enum cause cause = cause_of(entry->pid, census->runtime_path);
	// What was read of one that has ended meanwhile means nothing.
	if (cause == CONNECTED || !hw_proc_may_profile(entry->pid) ||
	    !hw_proc_status(entry->pid, &status) || status.exiting)
		return false;
	if (cause != UNKNOWN && cause == entry->cause) {
		hw_vec_push(&census->absent, *entry);
		return false;
	}
	entry->cause = (uint8_t)cause;
	entry->due_at = now + (FIRST_WAIT_NS << entry->looks++);
	return entry->looks < MOST_LOOKS;
}

void hw_census_follow(struct hw_census *census, const struct hw_batch *batch)
{
	if (!census->runtime_path)
		return;
	uint64_t now = hw_now_ns();
	// Without perf events, an exec that no runtime announces shows only as a new name.
	hw_vec_each(seen, &batch->seen)
		if (seen->is_main_thread &&
		    (seen->kind == HW_SAW_FORK || seen->kind == HW_SAW_EXEC ||
		     seen->kind == HW_SAW_RENAME))
			hw_vec_push(&census->open,
				    (struct hw_census_entry){.pid = seen->pid,
							     .due_at = now + FIRST_WAIT_NS});
	size_t kept = 0;
	hw_vec_each(entry, &census->open)
		if (entry->due_at > now || hw_now_ns() - now > HW_LOOK_BUDGET_NS ||
		    look_at(census, entry, now))
			census->open.at[kept++] = *entry;
	census->open.count = kept;
}

void hw_census_note_end(const struct hw_census *census, bool has_only_timer,
			struct hw_result *result)
{
	hw_vec_each(entry, &census->absent) {
		const char *clause = causes[entry->cause].clause,
			   *remedy = causes[entry->cause].remedy;
		if (remedy)
			hw_result_warn(
				result,
				"Tasks, pauses, joins and who held locks went unseen where %s. %s.",
				clause, remedy);
		if (has_only_timer) {
			hw_result_set_text(result, HW_FACT_WHY_NO_TIMER, clause);
			hw_vec_last(&result->facts)->number = entry->pid;
		}
	}
}

void hw_census_deinit(struct hw_census *census)
{
	hw_vec_deinit(&census->open);
	hw_vec_deinit(&census->absent);
}
