#include "record/inbox.h"

#include "base/clock.h"
#include "record/arch.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct hw_error *hw_inbox_create(struct hw_inbox **ret)
{
	// The seals keep the program from shrinking the file, which would fault our reads.
	hw_cleanup(hw_closep) int fd = memfd_create("hotwait", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (fd < 0 || fchmod(fd, 0600) < 0 || ftruncate(fd, sizeof(struct hw_channel)) < 0 ||
	    fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) < 0)
		return hw_error_os(errno, "cannot create shared memory");
	struct hw_channel *channel =
		mmap(NULL, sizeof(*channel), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (channel == MAP_FAILED)
		return hw_error_os(errno, "cannot map shared memory");
	channel->key = hw_clock_ns(CLOCK_REALTIME);
	channel->version = HW_CHANNEL_VERSION;
	struct hw_inbox *inbox = hw_new(struct hw_inbox);
	inbox->channel = channel;
	inbox->address = hw_format("%" PRIx64 ":/proc/%d/fd/%d", channel->key, getpid(), fd);
	inbox->fd = fd;
	fd = -1;
	*ret = inbox;
	return NULL;
}

void hw_inbox_destroy(struct hw_inbox *inbox)
{
	if (!inbox)
		return;
	munmap(inbox->channel, sizeof(*inbox->channel));
	close(inbox->fd);
	free(inbox->address);
	free(inbox);
}

static void take_events(struct hw_cursor events, uint32_t pid, uint32_t tid, struct hw_batch *batch)
{
	uint64_t now = hw_now_ns();
	struct hw_wire_call call;
	while (hw_cursor_left(&events) >= sizeof(call.event)) {
		memcpy(&call.event, events.pos, sizeof(call.event));
		const uint8_t *bytes = hw_cursor_take(&events, call.event.size);
		if (!bytes || call.event.size < sizeof(call.event) || call.event.time_ns > now)
			return;
		struct hw_observation seen = {
			.time = call.event.time_ns,
			.kind = HW_SAW_RUNTIME_EVENT,
			.pid = pid,
			.tid = tid,
			.runtime = {(enum hw_wire_kind)call.event.kind, call.event.value},
		};
		if (call.event.size >= sizeof(call)) {
			memcpy(&call.regs, bytes + sizeof(call.event), sizeof(call.regs));
			struct hw_regs regs;
			hw_regs_from_wire(&call.regs, &regs);
			seen.capture = hw_batch_capture(batch, &regs, bytes + sizeof(call),
							call.event.size - sizeof(call));
		}
		hw_vec_push(&batch->seen, seen);
	}
}

/** A thread newer than the last drain of the perf rings is not in the watch yet, so ask too. */
static bool has_ended(const struct hw_watch *watch, uint32_t pid, uint32_t tid)
{
	return !hw_watch_is_alive(watch, tid) && tgkill((pid_t)pid, (pid_t)tid, 0) < 0 &&
	       errno != EPERM;
}

static void drain_block(struct hw_inbox *inbox, size_t index, const struct hw_watch *watch,
			struct hw_batch *batch)
{
	struct hw_block *block = &inbox->channel->blocks[index];
	uint32_t tid = atomic_load_explicit(&block->tid, memory_order_acquire), pid = block->pid;
	if (!tid)
		return;
	bool finished = atomic_load_explicit(&block->sealed, memory_order_acquire) ||
			has_ended(watch, pid, tid);
	uint32_t used = atomic_load_explicit(&block->used, memory_order_acquire);
	uint32_t *taken = &inbox->taken[index];
	if (used > *taken && used <= sizeof(block->events)) {
		take_events(hw_cursor_over(block->events + *taken, used - *taken), pid, tid, batch);
		*taken = used;
	}
	if (finished) {
		*taken = 0;
		hw_channel_free(inbox->channel, index);
	}
}

void hw_inbox_drain(struct hw_inbox *inbox, const struct hw_watch *watch, struct hw_batch *batch)
{
	for (size_t word = 0; word < HW_COUNT(inbox->channel->claimed); word++)
		for (uint64_t bits = inbox->channel->claimed[word]; bits; bits &= bits - 1)
			drain_block(inbox, word * 64 + (size_t)__builtin_ctzll(bits), watch, batch);
}
