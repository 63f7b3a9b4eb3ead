#include "record/linux/proc.h"

#include "base/linux/clock.h"
#include "base/os/file.h"
#include "base/os/path.h"
#include "base/text/strings.h"
#include "wire/linux/timer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

#define DELETED " (deleted)"

bool hw_proc_read(char *text, size_t size, const char *path_format, ...)
{
	char path[PATH_MAX];
	va_list args;
	va_start(args, path_format);
	vsnprintf(path, sizeof(path), path_format, args);
	va_end(args);
	hw_cleanup(hw_closep) int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? -1 : read(fd, text, size - 1);
	text[HW_MAX(length, 0)] = '\0';
	return length >= 0;
}

void hw_proc_read_strings(uint32_t pid, const char *name, hw_buffer *bytes, hw_texts *ret)
{
	enum { STEP = 16384 };
	HW_AUTO_FREE char *path = hw_format("/proc/%u/%s", pid, name);
	hw_cleanup(hw_closep) int fd = open(path, O_RDONLY | O_CLOEXEC);
	for (ssize_t size = fd >= 0; size > 0; bytes->count += (size_t)HW_MAX(size, 0)) {
		hw_vec_reserve(bytes, bytes->count + STEP);
		size = read(fd, bytes->at + bytes->count, STEP);
	}
	const char *text = hw_buffer_text(bytes);
	for (size_t at = 0; at < bytes->count; at += strlen(text + at) + 1)
		hw_vec_push(ret, text + at);
	hw_vec_push(ret, NULL);
}

size_t hw_proc_memory(uint32_t tid, uint64_t runtime_addr, void *to, size_t size)
{
	struct iovec local = {to, size}, remote = {(void *)runtime_addr, size};
	ssize_t copied = process_vm_readv((pid_t)tid, &local, 1, &remote, 1, 0);
	if (copied < 0 && (errno == EPERM || errno == ENOSYS)) { // A seccomp filter may spare this.
		HW_AUTO_FREE char *path = hw_format("/proc/%u/mem", tid);
		hw_cleanup(hw_closep) int fd = open(path, O_RDONLY | O_CLOEXEC);
		copied = pread(fd, to, size, (off_t)runtime_addr);
	}
	return copied < 0 ? 0 : (size_t)copied;
}

bool hw_proc_reading(uint32_t pid, uint32_t tid, struct hw_observation *ret)
{
	char text[96], *rest;
	hw_proc_read(text, sizeof(text), "/proc/%u/task/%u/schedstat", pid, tid);
	*ret = (struct hw_observation){
		.time = hw_now_ns(), .kind = HW_SAW_READING, .pid = pid, .tid = tid};
	ret->reading.cpu_ns = strtoull(text, &rest, 10);
	ret->reading.delay_ns = strtoull(rest, &rest, 10);
	ret->reading.runs = (uint32_t)strtoull(rest, NULL, 10);
	return ret->reading.cpu_ns; // Zeros mean that the kernel keeps no such totals.
}

void hw_proc_take_reading(uint32_t pid, uint32_t tid, struct hw_batch *batch)
{
	struct hw_observation seen;
	if (hw_proc_reading(pid, tid, &seen))
		hw_vec_push(&batch->seen, seen);
}

static char *skip_fields(char *text, int count)
{
	while (count-- > 0) {
		text += strspn(text, " ");
		text += strcspn(text, " ");
	}
	return text + strspn(text, " ");
}

static FILE *open_maps(uint32_t pid)
{
	HW_AUTO_FREE char *path = hw_format("/proc/%u/maps", pid);
	return fopen(path, "re");
}

/** Of a line of maps, whose second field is such as "r-xp". */
static bool has_permission(char *line, char letter)
{
	const char *permissions = skip_fields(line, 1);
	return memchr(permissions, letter, strnlen(permissions, 4));
}

static struct hw_area area_in(char *line)
{
	char *dash;
	struct hw_area area = {.start = strtoull(line, &dash, 16),
			       .file_offset = strtoull(skip_fields(line, 2), NULL, 16),
			       .inode = strtoull(skip_fields(line, 4), NULL, 10),
			       .is_shared = has_permission(line, 's')};
	area.end = strtoull(dash + (*dash == '-'), NULL, 16);
	return area;
}

static bool is_jitdump(const char *name)
{
	if (!hw_starts_with(name, "jit-"))
		return false;
	name += strlen("jit-");
	const char *rest = name + strspn(name, "0123456789");
	return rest > name && (hw_equal(rest, ".dump") || hw_equal(rest, ".dump" DELETED));
}

static enum hw_mapping_kind kind_of_mapping(const char *path)
{
	static const char *const anonymous[] = {"//anon", "/dev/zero", "/anon_hugepage", "/SYSV",
						NULL};
	if (*path != '/')
		return hw_equal(path, "[vdso]")	      ? HW_MAPPED_VDSO
		       : hw_equal(path, "[vsyscall]") ? HW_MAPPED_STUBS
						      : HW_MAPPED_GENERATED;
	if (is_jitdump(hw_base_name(path)))
		return HW_MAPPED_JITDUMP;
	if (hw_starts_with_any(path, anonymous))
		return HW_MAPPED_GENERATED;
	return hw_starts_with(path, "/memfd:") ? HW_MAPPED_MEMORY_FILE : HW_MAPPED_FILE;
}

void hw_proc_name_mapping(struct hw_seen_mapping *mapping, char *path)
{
	mapping->kind = kind_of_mapping(path);
	mapping->path = path;
	// A jitdump is opened by its path alone, which must not lead to a successor.
	if (mapping->kind != HW_MAPPED_JITDUMP && hw_ends_with(path, DELETED))
		path[strlen(path) - strlen(DELETED)] = '\0';
}

static struct hw_seen_mapping *mapping_in(char *line, struct hw_batch *batch)
{
	struct hw_area area = area_in(line);
	struct hw_seen_mapping *mapping = hw_arena_alloc(&batch->arena, sizeof(*mapping));
	*mapping = (struct hw_seen_mapping){.start = area.start,
					    .size = area.end - area.start,
					    .file_offset = area.file_offset,
					    .inode = area.inode,
					    .build_id = ""};
	hw_proc_name_mapping(mapping, hw_arena_strdup(&batch->arena, skip_fields(line, 5)));
	return mapping;
}

/** Closes `maps`, which may be NULL. */
static void take_mappings(FILE *maps, uint32_t pid, struct hw_batch *batch)
{
	if (!maps)
		return;
	HW_AUTO_FREE char *line = NULL, *previous = NULL;
	for (size_t room = 0; getline(&line, &room, maps) > 0;) {
		line[strcspn(line, "\n")] = '\0';
		if (has_permission(line, 'x')) {
			struct hw_seen_mapping *mapping = mapping_in(line, batch);
			struct hw_area area = previous ? area_in(previous) : (struct hw_area){0};
			if (area.inode && area.inode != mapping->inode &&
			    area.end == mapping->start && !has_permission(previous, 'w'))
				mapping->before = mapping_in(previous, batch);
			hw_batch_add(batch, HW_SAW_MAPPING, hw_now_ns(), pid, pid)->mapping =
				mapping;
		}
		free(previous);
		previous = hw_move(line);
		room = 0;
	}
	fclose(maps);
}

void hw_proc_take_mappings(uint32_t pid, struct hw_batch *batch)
{
	take_mappings(open_maps(pid), pid, batch);
}

void hw_proc_parse_mappings(uint32_t pid, const char *text, size_t size, struct hw_batch *batch)
{
	take_mappings(fmemopen((void *)text, size, "r"), pid, batch);
}

void hw_proc_read_areas(uint32_t pid, hw_areas *ret)
{
	ret->count = 0;
	FILE *maps = open_maps(pid);
	if (!maps)
		return;
	HW_AUTO_FREE char *line = NULL;
	for (size_t room = 0; getline(&line, &room, maps) > 0;)
		hw_vec_push(ret, area_in(line));
	fclose(maps);
}

/** The sum of `count` fields that count clock ticks. */
static uint64_t sum_of_ticks_ns(char *text, int count)
{
	uint64_t ticks = 0;
	while (count-- > 0)
		ticks += strtoull(text, &text, 10);
	return ticks * (HW_SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
}

static bool parse_status(char *text, struct hw_proc_status *ret)
{
	enum { PF_EXITING = 4 };
	char *name = strchr(text, '('), *name_end = strrchr(text, ')');
	if (!name || !name_end)
		return false;
	snprintf(ret->name, sizeof(ret->name), "%.*s", (int)(name_end - name - 1), name + 1);
	ret->exiting = strtoull(skip_fields(name_end, 7), NULL, 10) & PF_EXITING;
	ret->cpu_ns = sum_of_ticks_ns(skip_fields(name_end, 12), 4);
	// Rounded, so that two processes of one tick keep their order.
	// In a time namespace, either clock may be ahead.
	int64_t slept_s =
		llround((double)(int64_t)(hw_clock_ns(CLOCK_BOOTTIME) - hw_now_ns()) / 1e9);
	int64_t born_at = (int64_t)(sum_of_ticks_ns(skip_fields(name_end, 20), 1) -
				    (uint64_t)slept_s * HW_SECOND);
	ret->born_at = (uint64_t)HW_MAX(born_at, 1);
	ret->runs = *skip_fields(name_end, 1) == 'R';
	ret->parent = (uint32_t)strtoul(skip_fields(name_end, 2), NULL, 10);
	ret->has_terminal = strtol(skip_fields(name_end, 5), NULL, 10);
	ret->major_faults = (uint32_t)strtoul(skip_fields(name_end, 10), NULL, 10);
	ret->thread_count = (uint32_t)strtoul(skip_fields(name_end, 18), NULL, 10);
	return true;
}

bool hw_proc_status(uint32_t pid, struct hw_proc_status *ret)
{
	char text[1024];
	return hw_proc_read(text, sizeof(text), "/proc/%u/stat", pid) && parse_status(text, ret);
}

bool hw_proc_thread_status(uint32_t pid, uint32_t tid, struct hw_proc_status *ret)
{
	char text[1024];
	return hw_proc_read(text, sizeof(text), "/proc/%u/task/%u/stat", pid, tid) &&
	       parse_status(text, ret);
}

uint64_t hw_proc_status_number(uint32_t pid, const char *label)
{
	char text[HW_STATUS_SIZE];
	hw_proc_read(text, sizeof(text), "/proc/%u/status", pid);
	return hw_status_number(text, label);
}

bool hw_proc_may_profile(uint32_t pid)
{
	char text[2];
	return hw_proc_read(text, sizeof(text), "/proc/%u/maps", pid) ||
	       (errno != EACCES && errno != EPERM);
}

bool hw_proc_is_mounted(void)
{
	return access("/proc/self", F_OK) == 0;
}

static void list_numbers(const char *path, hw_ids *ret)
{
	hw_cleanup(hw_folder_closep) struct hw_folder *folder = hw_folder_open(path);
	for (const char *name; (name = hw_folder_next(folder));) {
		uint32_t number = (uint32_t)strtoul(name, NULL, 10);
		if (number)
			hw_vec_push(ret, number);
	}
}

void hw_proc_list_processes(hw_ids *ret)
{
	list_numbers("/proc", ret);
}

void hw_proc_list_threads(uint32_t pid, hw_ids *ret)
{
	HW_AUTO_FREE char *path = hw_format("/proc/%u/task", pid);
	list_numbers(path, ret);
}

void hw_proc_list_children(uint32_t pid, uint32_t tid, hw_ids *ret)
{
	char text[4096], *rest = text;
	hw_proc_read(text, sizeof(text), "/proc/%u/task/%u/children", pid, tid);
	for (uint32_t child; (child = (uint32_t)strtoul(rest, &rest, 10)) && *rest == ' ';)
		hw_vec_push(ret, child);
}

uint32_t hw_proc_runnable_threads(void)
{
	char text[96];
	hw_proc_read(text, sizeof(text), "/proc/loadavg");
	return (uint32_t)strtoul(skip_fields(text, 3), NULL, 10);
}

uint64_t hw_proc_stolen_ns(void)
{
	char text[256];
	hw_proc_read(text, sizeof(text), "/proc/stat");
	return sum_of_ticks_ns(skip_fields(text, 6), 3); // irq, softirq and steal.
}
