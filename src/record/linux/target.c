#include "record/linux/target.h"

#include "base/clock.h"
#include "base/os/file.h"
#include "base/os/process.h"
#include "base/text/strings.h"
#include "naming/binaries.h"
#include "record/linux/gone_binary.h"
#include "record/linux/inner_ids.h"
#include "record/linux/proc.h"
#include "wire/linux/status.h"

#include <inttypes.h>
#include <sched.h>

/** Where other programs fill the free CPUs, the scheduler will only move us back. */
#define BETWEEN_MOVES_NS (20 * HW_MS)

/** The path may lead to another file by now, or only in the program's mount namespace. */
enum { BY_PATH, BY_ROOT, BY_EXE, BY_ADDRESS, BY_DESCRIPTOR, FROM_MEMORY, ROUTE_COUNT };

static int open_by_route(uint32_t pid, const struct hw_seen_mapping *mapping, int route)
{
	if (route == BY_DESCRIPTOR)
		return hw_open_by_descriptor(pid, mapping);
	if (route == FROM_MEMORY)
		return hw_rebuild_from_memory(pid, mapping);
	HW_AUTO_FREE char *path =
		route == BY_PATH   ? hw_strdup(mapping->path)
		: route == BY_ROOT ? hw_format("/proc/%u/root%s", pid, mapping->path)
		: route == BY_EXE  ? hw_format("/proc/%u/exe", pid)
				   : hw_format("/proc/%u/map_files/%" PRIx64 "-%" PRIx64, pid,
					       mapping->start, mapping->start + mapping->size);
	return hw_open_regular(path, &(struct hw_file_status){0});
}

static bool open_binary(uint32_t pid, const struct hw_seen_mapping *mapping, int route,
			struct hw_mapped_file *ret)
{
	// Binaries stay open, and must leave some descriptors for reading /proc and debug files.
	enum { SPARE = 6 };
	bool is_vdso = mapping->kind == HW_MAPPED_VDSO;
	if (route >= (is_vdso ? 1 : ROUTE_COUNT))
		return false;
	errno = 0;
	int fd = is_vdso ? hw_open_vdso() : open_by_route(pid, mapping, route);
	struct hw_file_status status = {0};
	if (fd >= 0 &&
	    (!hw_file_status(fd, &status) || (!is_vdso && route != FROM_MEMORY && mapping->inode &&
					      status.inode != mapping->inode)))
		hw_closep(&fd);
	*ret = (struct hw_mapped_file){fd, status.size, status.modified_ns,
				       fd < 0 ? errno == EMFILE
					      : fd >= hw_descriptor_limit() - SPARE,
				       route == FROM_MEMORY};
	return true;
}

static void read_environment(uint32_t pid, hw_buffer *bytes, hw_texts *ret)
{
	hw_proc_read_strings(pid, "environ", bytes, ret);
}

static void read_arguments(uint32_t pid, hw_buffer *bytes, hw_texts *ret)
{
	hw_proc_read_strings(pid, "cmdline", bytes, ret);
}

void hw_avoid_busy_cpus(const struct hw_batch *batch, uint64_t *moved_at)
{
	cpu_set_t busy, allowed, spare;
	CPU_ZERO(&busy);
	hw_vec_each(seen, &batch->seen)
		if (hw_is_sample(seen))
			CPU_SET(seen->cpu, &busy);
	int here = sched_getcpu();
	if (here < 0 || !CPU_ISSET((size_t)here, &busy) ||
	    batch->complete_until < *moved_at + BETWEEN_MOVES_NS)
		return;
	*moved_at = batch->complete_until;
	if (sched_getaffinity(0, sizeof(allowed), &allowed) < 0)
		return;
	CPU_AND(&busy, &busy, &allowed);
	CPU_XOR(&spare, &allowed, &busy);
	if (CPU_COUNT(&spare) && sched_setaffinity(0, sizeof(spare), &spare) == 0)
		sched_setaffinity(0, sizeof(allowed), &allowed);
}

/** Such a thread keeps its share of the CPUs, and is moved to one that falls idle. */
static void wake_politely(void)
{
	if (sched_getscheduler(0) == SCHED_OTHER)
		sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
}

/** In a sandbox, a process may know itself by another id, and have a /tmp of its own. */
static char *perf_map_path(uint32_t pid)
{
	char status[HW_STATUS_SIZE];
	uint32_t id = hw_proc_read(status, sizeof(status), "/proc/%u/status", pid)
			      ? hw_innermost_id(status)
			      : 0;
	HW_AUTO_FREE char *folder = hw_format("/proc/%u/root/tmp", pid);
	struct hw_file_status ours, theirs;
	// Our own path still leads to the file once the process has gone.
	bool is_shared = !hw_file_status_at(folder, &theirs) ||
			 (hw_file_status_at("/tmp", &ours) && ours.device == theirs.device &&
			  ours.inode == theirs.inode);
	return hw_format("%s/perf-%u.map", is_shared ? "/tmp" : folder, id ? id : pid);
}

const struct hw_record_target hw_linux_target = {
	.read_memory = hw_proc_memory,
	.list_areas = hw_proc_read_areas,
	.read_environment = read_environment,
	.read_arguments = read_arguments,
	.open_binary = open_binary,
	.perf_map_path = perf_map_path,
	.avoid_busy_cpus = hw_avoid_busy_cpus,
	.wake_politely = wake_politely,
	.longest_name = 15,
};

void hw_find_main_threads(struct hw_batch *batch)
{
	hw_vec_each(seen, &batch->seen)
		seen->is_main_thread = seen->tid == seen->pid;
}
