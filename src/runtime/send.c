#include "runtime/send.h"

#include "runtime/arch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

HW_THREAD_LOCAL struct hw_sender hw_sender;
static volatile uint32_t no_pid;
volatile uint32_t *hw_own_pid = &no_pid;
_Atomic uint32_t hw_unloads;
bool hw_uses_cpu_clock, hw_counts_holds;

static struct hw_channel *_Atomic connected;
static _Atomic bool tried_to_connect;

/** The whole pool would count against the program's limits on memory, and on locked memory. */
enum { FIRST_WINDOW = HW_FEWEST_BLOCKS, WINDOW_COUNT = 6, WINDOW_GROWTH_BITS = 2 };
_Static_assert(FIRST_WINDOW << WINDOW_GROWTH_BITS * (WINDOW_COUNT - 1) == HW_BLOCK_COUNT,
	       "the last is all");

/** By bare system calls: those of libc are cancellation points, and others may wrap them. */
static struct hw_channel *map_channel(const char *path)
{
	long fd = syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (fd < 0)
		return NULL;
	struct stat status;
	long address = -1;
	// The offset goes on the stack, where an int's upper half would be whatever was there.
	if (syscall(SYS_fstat, fd, &status) == 0 &&
	    status.st_size >= (off_t)hw_channel_size(FIRST_WINDOW))
		address = syscall(SYS_mmap, NULL, hw_channel_size(FIRST_WINDOW),
				  PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0L);
	syscall(SYS_close, fd);
	return address == -1 ? NULL : (struct hw_channel *)address;
}

static bool map_pid_page(void)
{
	long page = syscall(SYS_mmap, NULL, sizeof(*hw_own_pid), PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L);
	if (page == -1 || syscall(SYS_madvise, page, sizeof(*hw_own_pid), MADV_WIPEONFORK) < 0)
		return false;
	hw_own_pid = (volatile uint32_t *)page;
	return true;
}

/** For a sender that has no block. */
static void learn_ids(struct hw_sender *sender)
{
	if (!*hw_own_pid)
		*hw_own_pid = (uint32_t)syscall(SYS_getpid);
	if (sender->pid == *hw_own_pid)
		return;
	for (size_t slot = 0; slot < HW_KEPT_LABELS; slot++)
		sender->labels[slot] = 0;
	sender->pid = *hw_own_pid;
	sender->tid = (uint32_t)syscall(SYS_gettid);
}

__attribute__((weak)) void hw_on_connect(const struct hw_channel *channel)
{
}

__attribute__((constructor)) static void connect_once(void)
{
	if (atomic_exchange(&tried_to_connect, true))
		return;
	int saved_errno = errno;
	char *rest = getenv(HW_CHANNEL_VARIABLE);
	uint64_t key = rest ? strtoull(rest, &rest, 16) : 0;
	struct hw_channel *mapped = key && *rest == ':' ? map_channel(rest + 1) : NULL;
	if (mapped && mapped->key == key && mapped->version == HW_CHANNEL_VERSION &&
	    map_pid_page()) {
		syscall(SYS_madvise, mapped, hw_channel_size(FIRST_WINDOW), MADV_DONTDUMP);
		hw_uses_cpu_clock = mapped->uses_cpu_clock;
		hw_counts_holds = mapped->counts_holds;
		learn_ids(&hw_sender); // Before the child of a vfork could give it its own.
		connected = mapped;
		hw_on_connect(mapped);
	} else if (mapped) {
		syscall(SYS_munmap, mapped, hw_channel_size(FIRST_WINDOW));
	}
	errno = saved_errno;
}

struct hw_channel *hw_channel(void)
{
	if (!atomic_load_explicit(&tried_to_connect, memory_order_relaxed))
		connect_once(); // Another library's constructor has got here before ours.
	return connected;
}

static void drop_block(struct hw_sender *sender)
{
	if (sender->block && sender->pid == *hw_own_pid)
		atomic_store_explicit(&sender->block->sealed, 1, memory_order_release);
	sender->block = NULL;
	sender->used = sender->room = 0;
}

void hw_send_release(void)
{
	hw_sender.busy = true;
	atomic_signal_fence(memory_order_seq_cst);
	drop_block(&hw_sender);
	atomic_signal_fence(memory_order_seq_cst);
	hw_sender.busy = false;
}

uint64_t hw_signal_safe_ticks(void)
{
	return hw_uses_cpu_clock ? hw_cpu_ticks() : hw_raw_clock_ns(CLOCK_MONOTONIC);
}

/** Maps a larger start of the pool only when all that is mapped is taken. Others stay in use. */
static struct hw_block *claim_block(struct hw_channel *channel, uint32_t pid, uint32_t tid)
{
	static struct hw_channel *_Atomic windows[WINDOW_COUNT];
	struct hw_block *block =
		hw_channel_claim(channel, FIRST_WINDOW, pid, tid, hw_signal_safe_ticks());
	for (size_t i = 1; i < WINDOW_COUNT && !block; i++) {
		size_t blocks = (size_t)FIRST_WINDOW << WINDOW_GROWTH_BITS * i;
		long size = (long)hw_channel_size(blocks);
		// An old size of 0 asks for a second mapping of the same file.
		long fresh =
			windows[i] ? -1
				   : HW_SYSCALL(SYS_mremap, (long)channel, 0, size, MREMAP_MAYMOVE);
		struct hw_channel *none = NULL;
		if (fresh >= 0 &&
		    !atomic_compare_exchange_strong(&windows[i], &none, (struct hw_channel *)fresh))
			HW_SYSCALL(SYS_munmap, fresh, size);
		if (windows[i])
			block = hw_channel_claim(windows[i], blocks, pid, tid,
						 hw_signal_safe_ticks());
	}
	return block;
}

bool hw_make_room(size_t size)
{
	struct hw_channel *channel = hw_channel();
	struct hw_sender *sender = &hw_sender;
	if (!channel || atomic_load_explicit(&channel->closed, memory_order_relaxed))
		return false;
	if (size <= sizeof(sender->block->events)) {
		drop_block(sender);
		learn_ids(sender);
		sender->unloads = hw_unloads;
		sender->block = claim_block(channel, sender->pid, sender->tid);
		sender->room = sender->block ? sizeof(sender->block->events) : 0;
		if (sender->block)
			return true;
	}
	atomic_fetch_add_explicit(&channel->lost, 1, memory_order_relaxed);
	return false;
}

struct hw_wire_note *hw_note_begin(enum hw_wire_kind kind, uint64_t a, uint64_t b, size_t size)
{
	return hw_note_in(hw_event_begin(kind, hw_note_size(size)), a, b, size);
}

void hw_send_value(enum hw_wire_kind kind, uint64_t a)
{
	struct hw_wire_note *note = hw_note_begin(kind, a, 0, 0);
	if (note)
		hw_event_end(&note->event);
}

bool hw_lone_begin(struct hw_lone_note *ret, enum hw_wire_kind kind, uint64_t a, uint64_t b)
{
	struct hw_channel *channel = connected;
	if (!channel || atomic_load_explicit(&channel->closed, memory_order_relaxed))
		return false;
	ret->block = claim_block(channel, (uint32_t)HW_SYSCALL(SYS_getpid),
				 (uint32_t)HW_SYSCALL(SYS_gettid));
	if (!ret->block)
		return false;
	struct hw_wire_note *note = (struct hw_wire_note *)ret->block->events;
	note->event =
		(struct hw_wire_event){ret->block->claimed_at, 0, (uint8_t)kind, HW_NO_SLOT, 0};
	note->a = a;
	note->b = b;
	ret->bytes = note->bytes;
	return true;
}

void hw_lone_end(const struct hw_lone_note *lone, size_t size)
{
	struct hw_wire_event *event = (struct hw_wire_event *)lone->block->events;
	event->size = (uint16_t)hw_note_size(size);
	event->count = (uint32_t)size;
	atomic_store_explicit(&lone->block->used, (uint32_t)hw_note_size(size),
			      memory_order_release);
	atomic_store_explicit(&lone->block->sealed, 1, memory_order_release);
}
