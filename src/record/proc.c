#include "record/proc.h"

#include "base/clock.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

bool hw_proc_read(char *text, size_t size, const char *path_format, ...)
{
	char path[96];
	va_list args;
	va_start(args, path_format);
	vsnprintf(path, sizeof(path), path_format, args);
	va_end(args);
	hw_cleanup(hw_closep) int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? -1 : read(fd, text, size - 1);
	text[HW_MAX(length, 0)] = '\0';
	return length >= 0;
}

size_t hw_proc_memory(uint32_t tid, uint64_t runtime_addr, void *to, size_t size)
{
	struct iovec local = {to, size}, remote = {(void *)runtime_addr, size};
	ssize_t copied = process_vm_readv((pid_t)tid, &local, 1, &remote, 1, 0);
	return copied < 0 ? 0 : (size_t)copied;
}

void hw_proc_take_reading(uint32_t pid, uint32_t tid, struct hw_batch *batch)
{
	char text[96], *rest;
	if (!hw_proc_read(text, sizeof(text), "/proc/%u/task/%u/schedstat", pid, tid))
		return;
	struct hw_observation seen = {
		.time = hw_now_ns(), .kind = HW_SAW_READING, .pid = pid, .tid = tid};
	seen.reading.cpu_ns = strtoull(text, &rest, 10);
	seen.reading.delay_ns = strtoull(rest, NULL, 10);
	if (seen.reading.cpu_ns) // Zeros mean that the kernel keeps no such totals.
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

void hw_proc_take_mappings(uint32_t pid, struct hw_batch *batch)
{
	HW_AUTO_FREE char *path = hw_format("/proc/%u/maps", pid);
	FILE *maps = fopen(path, "re");
	if (!maps)
		return;
	HW_AUTO_FREE char *line = NULL;
	for (size_t room = 0; getline(&line, &room, maps) > 0;) {
		line[strcspn(line, "\n")] = '\0';
		if (!memchr(skip_fields(line, 1), 'x', strnlen(skip_fields(line, 1), 4)))
			continue;
		struct hw_seen_mapping *mapping = hw_arena_alloc(&batch->arena, sizeof(*mapping));
		char *dash;
		mapping->start = strtoull(line, &dash, 16);
		mapping->size = strtoull(dash + 1, NULL, 16) - mapping->start;
		mapping->file_offset = strtoull(skip_fields(line, 2), NULL, 16);
		mapping->inode = strtoull(skip_fields(line, 4), NULL, 10);
		mapping->build_id = "";
		mapping->path = hw_arena_strdup(&batch->arena, skip_fields(line, 5));
		hw_vec_push(&batch->seen, (struct hw_observation){.time = hw_now_ns(),
								  .kind = HW_SAW_MAPPING,
								  .pid = pid,
								  .tid = pid,
								  .mapping = mapping});
	}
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

bool hw_proc_status(uint32_t pid, struct hw_proc_status *ret)
{
	enum { PF_EXITING = 4 };
	char text[1024];
	if (!hw_proc_read(text, sizeof(text), "/proc/%u/stat", pid))
		return false;
	char *name = strchr(text, '('), *name_end = strrchr(text, ')');
	if (!name || !name_end)
		return false;
	snprintf(ret->name, sizeof(ret->name), "%.*s", (int)(name_end - name - 1), name + 1);
	ret->exiting = strtoull(skip_fields(name_end, 7), NULL, 10) & PF_EXITING;
	ret->cpu_ns = sum_of_ticks_ns(skip_fields(name_end, 12), 4);
	return true;
}

uint64_t hw_proc_stolen_ns(void)
{
	char text[256];
	hw_proc_read(text, sizeof(text), "/proc/stat");
	return sum_of_ticks_ns(skip_fields(text, 6), 3); // irq, softirq and steal.
}
