#include "runtime/send.h"

#include "runtime/arch.h"
#include "runtime/stack.h"
#include "wire/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static struct hw_channel *_Atomic channel;
static atomic_flag tried_to_connect = ATOMIC_FLAG_INIT;
static HW_THREAD_LOCAL struct hw_block *own_block;
/** Set while an event is half written, so that a signal handler does not write into it. */
static HW_THREAD_LOCAL volatile bool sending;

/** By bare system calls: those of libc are cancellation points, and others may wrap them. */
static struct hw_channel *map_channel(const char *path)
{
	long fd = syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (fd < 0)
		return NULL;
	struct stat status;
	long address = -1;
	if (syscall(SYS_fstat, fd, &status) == 0 && status.st_size == sizeof(struct hw_channel))
		address = syscall(SYS_mmap, NULL, sizeof(struct hw_channel), PROT_READ | PROT_WRITE,
				  MAP_SHARED, fd, 0);
	syscall(SYS_close, fd);
	return address == -1 ? NULL : (struct hw_channel *)address;
}

/** Another library's constructor may send before ours has run, so senders call this too. */
__attribute__((constructor)) static void connect_once(void)
{
	if (atomic_flag_test_and_set(&tried_to_connect))
		return;
	int saved_errno = errno;
	char *rest = getenv(HW_CHANNEL_VARIABLE);
	uint64_t key = rest ? strtoull(rest, &rest, 16) : 0;
	struct hw_channel *mapped = key && *rest == ':' ? map_channel(rest + 1) : NULL;
	if (mapped && mapped->key == key && mapped->version == HW_CHANNEL_VERSION) {
		syscall(SYS_madvise, mapped, sizeof(*mapped), MADV_DONTDUMP);
		channel = mapped;
	} else if (mapped) {
		syscall(SYS_munmap, mapped, sizeof(*mapped));
	}
	errno = saved_errno;
}

void hw_send_release(void)
{
	struct hw_block *block = own_block;
	own_block = NULL;
	if (block)
		atomic_store_explicit(&block->sealed, 1, memory_order_release);
}

static struct hw_block *block_with_room(size_t size)
{
	uint32_t tid = (uint32_t)syscall(SYS_gettid);
	// After a fork, by whatever route, the block is still the parent's.
	if (own_block && own_block->tid == tid) {
		if (own_block->used + size <= sizeof(own_block->events))
			return own_block;
		hw_send_release();
	}
	own_block = hw_channel_claim(channel, (uint32_t)getpid(), tid);
	return own_block;
}

/** Room for an event, with its header filled in; or NULL. */
static struct hw_wire_event *begin_event(enum hw_wire_kind kind, uint64_t value, size_t size)
{
	bool interrupted = sending;
	sending = true;
	struct hw_block *block = interrupted ? NULL : block_with_room(size);
	size_t used = block ? block->used : 0;
	if (!block || used + size > sizeof(block->events)) {
		atomic_fetch_add_explicit(&channel->lost, 1, memory_order_relaxed);
		sending = interrupted;
		return NULL;
	}
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	struct hw_wire_event *event = (struct hw_wire_event *)(block->events + used);
	*event = (struct hw_wire_event){
		.size = (uint32_t)size,
		.kind = kind,
		.time_ns = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec,
		.value = value,
	};
	return event;
}

static void end_event(const struct hw_wire_event *event)
{
	atomic_store_explicit(&own_block->used, own_block->used + event->size,
			      memory_order_release);
	sending = false;
}

static bool is_connected(void)
{
	if (!channel)
		connect_once();
	return channel;
}

void hw_send(enum hw_wire_kind kind, uint64_t value)
{
	struct hw_wire_event *event =
		is_connected() ? begin_event(kind, value, sizeof(*event)) : NULL;
	if (event)
		end_event(event);
}

void hw_send_call(enum hw_wire_kind kind, uint64_t value)
{
	if (!is_connected())
		return;
	struct hw_wire_regs regs;
	hw_capture_regs(&regs);
	size_t size = hw_stack_above(regs.sp);
	size_t words = (size < HW_WIRE_MAX_STACK ? size : HW_WIRE_MAX_STACK) / sizeof(uint64_t);
	struct hw_wire_call *call = (struct hw_wire_call *)begin_event(
		kind, value, sizeof(*call) + words * sizeof(uint64_t));
	if (!call)
		return;
	call->regs = regs;
	// Not memcpy, which a sanitizer would stop at the red zones between frames.
	const volatile uint64_t *stack = (const volatile uint64_t *)regs.sp;
	for (size_t i = 0; i < words; i++)
		call->stack[i] = stack[i];
	end_event(&call->event);
}
