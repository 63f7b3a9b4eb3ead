#include "record/linux/blocked.h"

#include "base/clock.h"
#include "base/text/strings.h"
#include "record/linux/namespaces.h"
#include "record/linux/proc.h"
#include "record/linux/x86_64/registers.h"
#include "wire/linux/call_numbers.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <poll.h>
#include <stdio.h>
#include <sys/select.h>
#include <unistd.h>

enum { ARGUMENT_COUNT = 6, STACK_COPY_SIZE = 32 << 10, MAX_POLLED = 16 };

struct look {
	uint32_t pid, tid;
	uint64_t blocked_at;
	uint64_t arguments[ARGUMENT_COUNT];
	struct hw_seen_wait *wait;
	struct hw_batch *batch;
};

static void describe_descriptor(struct look *look, uint64_t fd)
{
	char link[64], target[PATH_MAX];
	snprintf(link, sizeof(link), "/proc/%u/task/%u/fd/%d", look->pid, look->tid, (int)fd);
	ssize_t length = readlink(link, target, sizeof(target) - 1);
	if (length <= 0)
		return;
	target[length] = '\0';
	if (hw_starts_with(target, "socket:"))
		look->wait->kind = HW_WAIT_SOCKET;
	else if (hw_starts_with(target, "pipe:"))
		look->wait->kind = HW_WAIT_PIPE;
	else if (hw_starts_with(target, "/dev/pts/") || hw_starts_with(target, "/dev/tty"))
		look->wait->kind = HW_WAIT_TERMINAL;
	else
		look->wait->kind = target[0] == '/' ? HW_WAIT_FILE : HW_WAIT_POLL;
	// The number in "socket:[123]" would only give each connection a row of its own.
	if (target[0] == '/')
		look->wait->object = hw_arena_strdup(&look->batch->arena, target);
}

static void describe_first_argument(struct look *look)
{
	describe_descriptor(look, look->arguments[0]);
}

static void describe_polled(struct look *look, size_t count, uint64_t last_fd)
{
	if (count == 0)
		look->wait->kind = HW_WAIT_SLEEP;
	else if (count == 1)
		describe_descriptor(look, last_fd);
}

static void describe_poll(struct look *look)
{
	struct pollfd fds[MAX_POLLED];
	size_t listed = (uint32_t)look->arguments[1], size = listed * sizeof(*fds), count = 0;
	if (listed > MAX_POLLED || hw_proc_memory(look->tid, look->arguments[0], fds, size) != size)
		return;
	int last_fd = 0;
	for (size_t i = 0; i < listed; i++) {
		if (fds[i].fd >= 0) {
			count++;
			last_fd = fds[i].fd;
		}
	}
	describe_polled(look, count, (uint64_t)last_fd);
}

static void describe_select(struct look *look)
{
	uint32_t limit = (uint32_t)look->arguments[0], count = 0, last_fd = 0;
	if (limit > FD_SETSIZE)
		return;
	uint8_t sets[3][FD_SETSIZE / 8] = {0};
	for (size_t i = 0; i < HW_COUNT(sets); i++)
		if (look->arguments[1 + i])
			hw_proc_memory(look->tid, look->arguments[1 + i], sets[i], (limit + 7) / 8);
	for (uint32_t fd = 0; fd < limit; fd++) {
		if ((sets[0][fd / 8] | sets[1][fd / 8] | sets[2][fd / 8]) >> fd % 8 & 1) {
			count++;
			last_fd = fd;
		}
	}
	describe_polled(look, count, last_fd);
}

static void describe_futex(struct look *look)
{
	look->wait->address = look->arguments[0];
	int operation = (int)look->arguments[1];
	struct timespec timeout;
	if (!look->arguments[3] || hw_proc_memory(look->tid, look->arguments[3], &timeout,
						  sizeof(timeout)) != sizeof(timeout))
		return;
	if ((uint64_t)timeout.tv_sec > UINT32_MAX)
		return; // As good as never.
	uint64_t deadline = (uint64_t)timeout.tv_sec * HW_SECOND + (uint64_t)timeout.tv_nsec;
	if ((operation & FUTEX_CMD_MASK) == FUTEX_WAIT)
		deadline += look->blocked_at;
	else if (operation & FUTEX_CLOCK_REALTIME || (operation & FUTEX_CMD_MASK) == FUTEX_LOCK_PI)
		deadline -= hw_date_ns() - hw_now_ns();
	else
		deadline += (uint64_t)(hw_own_clock_offset() - hw_clock_offset_of(look->pid));
	look->wait->deadline = deadline;
}

// clang-format off
#define CALL(name, kind, describe) {SYS_##name, #name, HW_WAIT_##kind, describe}
#define ON_DESCRIPTOR(name) CALL(name, FILE, describe_first_argument)
static const struct call {
	long number;
	const char *name;
	enum hw_wait_kind kind;
	void (*describe)(struct look *look);
} calls[] = {
	CALL(futex, FUTEX, describe_futex), CALL(semop, FUTEX, NULL), CALL(semtimedop, FUTEX, NULL),
	CALL(nanosleep, SLEEP, NULL), CALL(clock_nanosleep, SLEEP, NULL),
	CALL(poll, POLL, describe_poll), CALL(ppoll, POLL, describe_poll),
	CALL(select, POLL, describe_select), CALL(pselect6, POLL, describe_select),
	CALL(epoll_wait, POLL, NULL), CALL(epoll_pwait, POLL, NULL), CALL(epoll_pwait2, POLL, NULL),
	CALL(io_getevents, FILE, NULL), CALL(io_uring_enter, POLL, NULL),
	CALL(wait4, CHILD, NULL), CALL(waitid, CHILD, NULL), CALL(vfork, CHILD, NULL),
	CALL(clone, CHILD, NULL), CALL(clone3, CHILD, NULL),
	CALL(pause, SIGNAL, NULL), CALL(rt_sigsuspend, SIGNAL, NULL),
	CALL(rt_sigtimedwait, SIGNAL, NULL),
	ON_DESCRIPTOR(read), ON_DESCRIPTOR(readv), ON_DESCRIPTOR(pread64), ON_DESCRIPTOR(preadv),
	ON_DESCRIPTOR(preadv2), ON_DESCRIPTOR(write), ON_DESCRIPTOR(writev), ON_DESCRIPTOR(pwrite64),
	ON_DESCRIPTOR(pwritev), ON_DESCRIPTOR(pwritev2), ON_DESCRIPTOR(fsync),
	ON_DESCRIPTOR(fdatasync), ON_DESCRIPTOR(sync_file_range), ON_DESCRIPTOR(syncfs),
	ON_DESCRIPTOR(flock), ON_DESCRIPTOR(fcntl), ON_DESCRIPTOR(ioctl), ON_DESCRIPTOR(close),
	ON_DESCRIPTOR(ftruncate), ON_DESCRIPTOR(fallocate), ON_DESCRIPTOR(getdents64),
	ON_DESCRIPTOR(sendfile), ON_DESCRIPTOR(splice), ON_DESCRIPTOR(copy_file_range),
	CALL(accept, SOCKET, NULL), CALL(accept4, SOCKET, NULL), CALL(connect, SOCKET, NULL),
	CALL(recvfrom, SOCKET, NULL), CALL(recvmsg, SOCKET, NULL), CALL(recvmmsg, SOCKET, NULL),
	CALL(sendto, SOCKET, NULL), CALL(sendmsg, SOCKET, NULL), CALL(sendmmsg, SOCKET, NULL),
	CALL(open, FILE, NULL), CALL(openat, FILE, NULL), CALL(newfstatat, FILE, NULL),
	CALL(statx, FILE, NULL), CALL(rename, FILE, NULL), CALL(unlink, FILE, NULL),
	CALL(unlinkat, FILE, NULL), CALL(sync, FILE, NULL), CALL(msync, FILE, NULL),
	CALL(execve, FILE, NULL), CALL(mmap, OTHER, NULL), CALL(munmap, OTHER, NULL),
	CALL(mprotect, OTHER, NULL), CALL(madvise, OTHER, NULL), CALL(brk, OTHER, NULL),
	CALL(sched_setaffinity, OTHER, NULL), CALL(msgrcv, OTHER, NULL), CALL(msgsnd, OTHER, NULL),
	CALL(mq_timedreceive, OTHER, NULL), CALL(mq_timedsend, OTHER, NULL),
};
// clang-format on

static void describe_call(struct look *look, long number)
{
	for (const struct call *call = calls; call < calls + HW_COUNT(calls); call++) {
		if (call->number == number) {
			look->wait->kind = call->kind;
			look->wait->call = call->name;
			if (call->describe)
				call->describe(look);
			return;
		}
	}
	look->wait->kind = number < 0 ? HW_WAIT_FAULT : HW_WAIT_OTHER;
}

bool hw_blocked_catch(uint32_t pid, uint32_t tid, uint64_t blocked_at, struct hw_batch *batch)
{
	uint64_t looked_from = hw_now_ns();
	char text[256], *rest;
	if (!hw_proc_read(text, sizeof(text), "/proc/%u/task/%u/syscall", pid, tid))
		return errno != EACCES && errno != EPERM;
	// "running", or "-1 SP PC", or "NUMBER ARGUMENTS... SP PC".
	long number = strtol(text, &rest, 10);
	struct look look = {.pid = pid, .tid = tid, .blocked_at = blocked_at, .batch = batch};
	for (size_t i = 0; number >= 0 && i < ARGUMENT_COUNT; i++)
		look.arguments[i] = strtoull(rest, &rest, 16);
	uint64_t sp = strtoull(rest, &rest, 16);
	uint64_t pc = strtoull(rest, &rest, 16);
	if (!pc)
		return true;
	struct hw_regs regs;
	hw_regs_from_syscall(number < 0 ? NULL : look.arguments, sp, pc, &regs);
	uint8_t stack[STACK_COPY_SIZE];
	size_t size = hw_proc_memory(tid, sp, stack, sizeof(stack));
	look.wait = hw_arena_alloc(&batch->arena, sizeof(*look.wait));
	look.wait->looked_from = looked_from;
	describe_call(&look, number);
	struct hw_observation *seen = hw_batch_add(batch, HW_SAW_WAIT, hw_now_ns(), pid, tid);
	seen->capture = hw_batch_capture(batch, &regs, stack, size);
	seen->wait = look.wait;
	return true;
}

void hw_blocked_count_faults(struct hw_fault_count *last, uint32_t pid, uint32_t tid,
			     struct hw_batch *batch)
{
	enum { QUIET_NS = 20 * HW_MS };
	uint64_t now = hw_now_ns();
	struct hw_proc_status status;
	if (now < last->due_at || !hw_proc_thread_status(pid, tid, &status))
		return;
	// The first count of an old thread is of faults that were not recorded.
	bool has_more = status.major_faults > last->total &&
			(last->time || now - status.born_at < 2 * (uint64_t)QUIET_NS);
	if (has_more) {
		struct hw_observation *seen = hw_batch_add(batch, HW_SAW_FAULTS, now, pid, tid);
		seen->faults.since = last->time;
		seen->faults.count = status.major_faults - last->total;
	}
	*last = (struct hw_fault_count){now, has_more ? now : now + QUIET_NS, status.major_faults};
}
