#include "record/linux/cpus/cpu_watch.h"

#include "base/clock.h"
#include "base/text/strings.h"
#include "record/linux/proc.h"

#include <inttypes.h>
#include <unistd.h>

/** /proc/stat counts in steps of 10 ms, and takes the longer to read the more CPUs it lists. */
#define BETWEEN_LOOKS_NS (100 * HW_MS)
enum { CPUS_IN_A_LOOK = 32 };
/** More than a shell or a launcher uses. */
#define REAL_WORK_NS (10 * HW_MS)

static struct hw_cpus cpus_that_count(const struct hw_cpu_watch *watch)
{
	uint64_t most_ns = 0;
	hw_vec_each(cpu, &watch->cpus)
		most_ns = HW_MAX(most_ns, cpu->allowed_ns);
	if (!most_ns)
		return watch->at_start;
	struct hw_cpus cpus = {0};
	for (uint32_t cpu = 0; cpu < watch->cpus.count; cpu++)
		if (watch->cpus.at[cpu].allowed_ns > HW_MIN(REAL_WORK_NS, most_ns / 8))
			hw_cpus_add(&cpus, cpu);
	return cpus;
}

static void take_reading(struct hw_cpu_watch *watch, const struct hw_observation *seen)
{
	uint32_t *last_us = hw_map_at(&watch->cpu_us_by_tid, seen->tid),
		 now_us = seen->reading.cpu_ns / HW_US & INT32_MAX;
	uint32_t step_us = (now_us - (*last_us == HW_NONE ? 0 : *last_us)) & INT32_MAX;
	if (!step_us || step_us > INT32_MAX / 2) // One from /proc may lag the thread's own.
		return;
	*last_us = now_us;
	uint64_t step_ns = step_us * HW_US;
	watch->used_ns += step_ns;
	struct hw_cpus allowed = {0};
	if (!hw_cpus_add_allowed(&allowed, seen->tid))
		return;
	hw_each_cpu(cpu, &allowed) {
		hw_vec_extend(&watch->cpus, (size_t)cpu + 1, 0);
		watch->cpus.at[cpu].allowed_ns += step_ns;
	}
	if (step_ns > watch->busiest_ns) {
		watch->busiest_ns = step_ns;
		watch->busiest_pid = seen->pid;
	}
}

static void add_note(struct hw_batch *batch, enum hw_note_kind kind, uint64_t time, uint64_t a,
		     uint64_t b)
{
	if (batch)
		hw_batch_add(batch, HW_SAW_ORDER, time, 0, 0)->order =
			(__typeof__(batch->seen.at->order)){kind, .a = a, .b = b};
}

/** Sums the ticks of those CPUs since the last look. */
static struct hw_watched_cpu count_ticks(struct hw_cpu_watch *watch, const struct hw_cpus *cpus)
{
	enum { LONGEST_LINE = 160, IDLE = 3, IO_WAIT = 4, FIELDS = 8 };
	size_t size = (watch->cpus.count + 2) * LONGEST_LINE;
	HW_AUTO_FREE char *text = hw_realloc(NULL, size, 1);
	hw_proc_read(text, size, "/proc/stat");
	struct hw_watched_cpu sum = {0};
	for (char *at = text; (at = strstr(at, "\ncpu"));) {
		unsigned long number = strtoul(at + strlen("\ncpu"), &at, 10);
		if (number >= watch->cpus.count)
			break;
		struct hw_watched_cpu *cpu = &watch->cpus.at[number], before = *cpu;
		cpu->idle_ticks = cpu->total_ticks = 0;
		for (int field = 0; field < FIELDS; field++) {
			uint64_t ticks = strtoull(at, &at, 10);
			cpu->total_ticks += ticks;
			cpu->idle_ticks += field == IDLE || field == IO_WAIT ? ticks : 0;
		}
		if (hw_cpus_has(cpus, (uint32_t)number)) {
			sum.idle_ticks += hw_ns_since(before.idle_ticks, cpu->idle_ticks);
			sum.total_ticks += hw_ns_since(before.total_ticks, cpu->total_ticks);
		}
	}
	return sum;
}

static void look_at_idleness(struct hw_cpu_watch *watch, uint64_t now, struct hw_batch *batch)
{
	struct hw_cpus cpus = cpus_that_count(watch);
	struct hw_watched_cpu ticks = count_ticks(watch, &cpus);
	uint64_t tick_ns = HW_SECOND / (uint64_t)sysconf(_SC_CLK_TCK), count = hw_cpus_count(&cpus);
	uint64_t counted_ns = ticks.total_ticks * tick_ns,
		 whole_ns = count * (now - watch->looked_at);
	// Some sandboxes make the file up.
	bool is_sound = counted_ns > whole_ns / 2 && counted_ns < whole_ns * 2;
	add_note(batch, HW_NOTE_IDLE_CPUS, now, is_sound ? ticks.idle_ticks * tick_ns : 0,
		 is_sound ? count : 0);
}

/** Returns whether it is another than before. */
static bool find_group(struct hw_cpu_watch *watch, uint32_t pid)
{
	char membership[4096];
	hw_proc_read(membership, sizeof(membership), "/proc/%u/cgroup", pid);
	// The kernel shows a process that is ending in the root of version 1's hierarchies.
	struct hw_proc_status status;
	if (!*membership ||
	    (watch->membership && (hw_equal(membership, watch->membership) ||
				   !hw_proc_status(pid, &status) || status.exiting)))
		return false;
	free(hw_move(watch->membership));
	watch->membership = hw_strdup(membership);
	HW_AUTO_FREE hw_buffer mounts = {0};
	HW_AUTO_FREE hw_texts unused = {0};
	hw_proc_read_strings((uint32_t)getpid(), "mountinfo", &mounts, &unused);
	hw_cpu_group_find(membership, hw_buffer_text(&mounts), &watch->group);
	return true;
}

static struct hw_used_quota *use_of(struct hw_cpu_watch *watch, struct hw_quota quota)
{
	hw_vec_each(used, &watch->quotas)
		if (used->quota.ns_per_second == quota.ns_per_second &&
		    used->quota.owner == quota.owner)
			return used;
	quota.throttled_ns = 0;
	hw_vec_push(&watch->quotas, (struct hw_used_quota){.quota = quota});
	return hw_vec_last(&watch->quotas);
}

static void look_at_quota(struct hw_cpu_watch *watch, uint64_t now, struct hw_batch *batch)
{
	bool has_moved = watch->busiest_pid && find_group(watch, watch->busiest_pid);
	struct hw_quota quota = hw_cpu_group_quota(&watch->group);
	uint64_t throttled_ns = quota.owner == watch->quota.owner && !has_moved
					? hw_ns_since(watch->quota.throttled_ns, quota.throttled_ns)
					: 0;
	watch->quota = quota;
	struct hw_used_quota *used = use_of(watch, quota);
	used->cpu_ns += watch->used_ns;
	used->quota.throttled_ns += throttled_ns;
	if (throttled_ns)
		add_note(batch, HW_NOTE_THROTTLED, now, throttled_ns, 0);
	watch->used_ns = watch->busiest_ns = watch->busiest_pid = 0;
}

static void look(struct hw_cpu_watch *watch, struct hw_batch *batch)
{
	uint64_t now = hw_now_ns();
	if (watch->counts_idle)
		look_at_idleness(watch, now, batch);
	look_at_quota(watch, now, batch);
	watch->looked_at = now;
}

void hw_cpu_watch_init(struct hw_cpu_watch *watch, uint32_t pid, bool counts_idle)
{
	size_t count = hw_possible_cpus();
	*watch = (struct hw_cpu_watch){.counts_idle = counts_idle,
				       .between_looks_ns =
					       BETWEEN_LOOKS_NS * HW_MAX(count / CPUS_IN_A_LOOK, 1),
				       .busiest_pid = pid ? pid : (uint32_t)getpid()};
	hw_vec_extend(&watch->cpus, count, 0);
	if (!hw_cpus_add_allowed(&watch->at_start, pid))
		hw_cpus_add_all(&watch->at_start);
	look(watch, NULL);
}

void hw_cpu_watch_follow(struct hw_cpu_watch *watch, bool is_last, struct hw_batch *batch)
{
	hw_vec_each(seen, &batch->seen) {
		if (seen->kind == HW_SAW_READING)
			take_reading(watch, seen);
		else if (seen->kind == HW_SAW_FORK && // Its id may be an old one.
			 hw_map_get(&watch->cpu_us_by_tid, seen->tid) != HW_NONE)
			*hw_map_at(&watch->cpu_us_by_tid, seen->tid) = 0;
	}
	if (is_last || hw_now_ns() > watch->looked_at + watch->between_looks_ns)
		look(watch, batch);
}

static void note_cpus(const struct hw_cpu_watch *watch, struct hw_result *result)
{
	struct hw_cpus cpus = cpus_that_count(watch);
	HW_AUTO_FREE hw_buffer which = {0};
	hw_each_cpu(cpu, &cpus) {
		hw_vec_extend(&which, cpu, '0');
		hw_vec_push(&which, '1');
	}
	hw_result_set_text(result, HW_FACT_CPUS, hw_buffer_text(&which));
	hw_vec_last(&result->facts)->number = hw_cpus_count(&cpus);
}

void hw_cpu_watch_note(const struct hw_cpu_watch *watch, struct hw_result *result)
{
	note_cpus(watch, result);
	const struct hw_used_quota *most = watch->quotas.at;
	hw_vec_each(used, &watch->quotas)
		most = used->cpu_ns > most->cpu_ns ? used : most;
	if (!most->quota.ns_per_second && !hw_result_fact(result, HW_FACT_QUOTA))
		return;
	HW_AUTO_FREE char *owner = hw_format("%" PRIu64, most->quota.owner);
	hw_result_set_text(result, HW_FACT_QUOTA, owner);
	hw_vec_last(&result->facts)->number = most->quota.ns_per_second;
	hw_result_set_number(result, HW_FACT_THROTTLED, most->quota.throttled_ns);
}

void hw_cpu_watch_deinit(struct hw_cpu_watch *watch)
{
	hw_vec_deinit(&watch->cpus);
	hw_map_deinit(&watch->cpu_us_by_tid);
	free(hw_move(watch->membership));
	hw_vec_deinit(&watch->quotas);
}
