#include "record/linux/channel_reader.h"

#include "base/clock.h"
#include "base/os/file.h"
#include "base/sort.h"
#include "record/linux/cpu_clock.h"
#include "record/linux/free_memory.h"
#include "record/linux/namespaces.h"
#include "record/linux/proc.h"
#include "record/linux/x86_64/registers.h"
#include "record/observe/cpu.h"
#include "wire/linux/timer.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/** The limit on the size of files applies to it. We map it, and may have to copy all of it. */
static bool give_size(int fd, uint32_t *ret_blocks)
{
	enum { SHARE_OF_SPACE = 8 };
	struct rlimit limit, space;
	getrlimit(RLIMIT_FSIZE, &limit);
	getrlimit(RLIMIT_AS, &space);
	size_t size = HW_MIN(limit.rlim_max, sizeof(struct hw_channel));
	size = HW_MIN(size, space.rlim_cur / SHARE_OF_SPACE);
	size_t affordable = hw_room_now().left / SHARE_OF_SPACE;
	size = HW_MIN(size, HW_MAX(affordable, hw_channel_size(HW_FEWEST_BLOCKS)));
	errno = EFBIG;
	if (size < hw_channel_size(HW_FEWEST_BLOCKS))
		return false;
	*ret_blocks = (uint32_t)((size - hw_channel_size(0)) / HW_BLOCK_SIZE);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
	bool done = ftruncate(fd, (off_t)hw_channel_size(*ret_blocks)) == 0;
	setrlimit(RLIMIT_FSIZE, &limit);
	return done;
}

static uint64_t random_number(void)
{
	uint64_t number = 0;
	return getrandom(&number, sizeof(number), GRND_NONBLOCK) > 0 && number ? number
									       : hw_date_ns();
}

struct hw_error *hw_channel_reader_create(struct hw_channel_reader **ret)
{
	// The seals keep the program from shrinking the file, which would fault our reads.
	hw_cleanup(hw_closep) int fd = memfd_create("hotwait", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	uint32_t block_count = 0;
	if (fd < 0 || !hw_file_make_private(fd) || !give_size(fd, &block_count) ||
	    fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) < 0)
		return errno == EFBIG ? hw_error_new("hotwait needs a `ulimit -f` of 400 KiB or "
						     "more, for shared memory")
				      : hw_error_os(errno, "cannot create shared memory");
	struct hw_channel *channel =
		mmap(NULL, hw_channel_size(block_count), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (channel == MAP_FAILED)
		return hw_error_os(errno, "cannot map shared memory");
	channel->key = random_number();
	channel->space = hw_namespace_of((uint32_t)getpid(), "pid");
	channel->clock_offset_ns = hw_own_clock_offset();
	channel->version = HW_CHANNEL_VERSION;
	struct hw_channel_reader *reader = hw_new(struct hw_channel_reader);
	reader->channel = channel;
	reader->block_count = block_count;
	for (size_t index = block_count; index < HW_BLOCK_COUNT; index++)
		channel->claimed[index / 64] |= UINT64_C(1) << index % 64;
	reader->uses_cpu_clock = channel->uses_cpu_clock = hw_cpu_clock_is_steady();
	hw_channel_reader_update_clock(reader);
	char status[HW_STATUS_SIZE];
	hw_proc_read(status, sizeof(status), "/proc/self/status");
	uint32_t depth = hw_sandbox_depth(status);
	reader->name = random_number();
	reader->door = hw_door_open(reader->name);
	reader->address = hw_format("%" PRIx64 ":%0*u:%u:%" PRIx64 ":/proc/%d/fd/%d", reader->name,
				    HW_DEPTH_DIGITS, depth, depth, channel->key, getpid(), fd);
	reader->fd = fd;
	fd = -1; // NOLINT(clang-analyzer-deadcode.DeadStores): its cleanup reads it.
	*ret = reader;
	return NULL;
}

void hw_channel_reader_destroy(struct hw_channel_reader *reader)
{
	if (!reader)
		return;
	reader->channel->closed = true;
	munmap(reader->channel, hw_channel_size(reader->block_count));
	close(reader->fd);
	hw_closep(&reader->door);
	hw_inner_ids_deinit(&reader->inner_ids);
	free(reader->address);
	hw_vec_deinit(&reader->kept);
	free(reader);
}

void hw_channel_reader_update_clock(struct hw_channel_reader *reader)
{
	if (reader->uses_cpu_clock)
		hw_stamp_clock_update(&reader->clock);
}

void hw_channel_reader_follow(struct hw_channel_reader *reader, const struct hw_batch *batch,
			      uint64_t until)
{
	static const struct hw_batch nothing;
	hw_inner_ids_follow(&reader->inner_ids,
			    reader->channel->has_other_spaces ? batch : &nothing, until);
}

void hw_timer_take_reading(const struct hw_observation *seen, enum hw_reading_kind kind,
			   struct hw_batch *batch)
{
	const struct hw_wire_totals *totals = (const void *)seen->note->bytes;
	hw_vec_push(
		&batch->seen,
		(struct hw_observation){.time = seen->time,
					.kind = HW_SAW_READING,
					.pid = seen->pid,
					.tid = seen->tid,
					.reading = {.cpu_ns = totals->cpu_ns,
						    .runs = totals->waits + totals->preemptions + 1,
						    .waits = totals->waits,
						    .kind = kind}});
}

static const struct hw_capture *capture_of(struct hw_batch *batch, const struct hw_regs *regs,
					   const uint64_t *copy, uint64_t python_words, size_t size)
{
	struct hw_python_words python = hw_take_python_words(copy, python_words, &size);
	struct hw_capture *capture = hw_batch_capture(batch, regs, copy + python.count, size);
	capture->python = python;
	return capture;
}

static void take_sample(const struct hw_observation *seen, bool with_reading,
			struct hw_batch *batch)
{
	const struct hw_wire_note *note = seen->note;
	const struct hw_wire_sample *sample = (const void *)note->bytes;
	if (note->event.count < sizeof(*sample))
		return;
	struct hw_regs regs;
	hw_regs_from_context(sample->regs, &regs);
	struct hw_observation taken = *seen;
	taken.kind = HW_SAW_TIMER_SAMPLE;
	taken.cpu = (uint16_t)sample->cpu;
	taken.capture = capture_of(batch, &regs, sample->words, sample->python_words,
				   note->event.count - sizeof(*sample));
	taken.is_thinned = false;
	taken.only_lends = !note->a;
	taken.in_kernel = sample->in_kernel;
	taken.period_ns = (uint32_t)HW_MIN(HW_MAX(note->a, 1), UINT32_MAX);
	hw_vec_push(&batch->seen, taken);
	if (with_reading)
		hw_timer_take_reading(seen, HW_READ_RUNNING, batch);
}

static void take_note(const struct hw_channel_reader *reader, struct hw_wire_note *note,
		      struct hw_observation seen, struct hw_batch *batch)
{
	if (note->event.size < sizeof(*note))
		return;
	size_t size = note->event.count =
		(uint32_t)HW_MIN(note->event.count, note->event.size - sizeof(*note));
	seen.kind = HW_SAW_RUNTIME_EVENT;
	seen.note = note;
	if (note->event.kind == HW_WIRE_SAMPLE) {
		take_sample(&seen, reader->reads_totals, batch);
		return;
	}
	if (note->event.kind == HW_WIRE_PYTHON_CODE)
		seen = (struct hw_observation){.kind = HW_SAW_PYTHON_CODE, .note = note};
	const struct hw_wire_call *call = (const void *)note->bytes;
	if ((note->event.kind == HW_WIRE_CREATE || note->event.kind == HW_WIRE_CRASH) &&
	    size >= sizeof(*call)) {
		struct hw_regs regs;
		hw_regs_from_wire(&call->regs, &regs);
		seen.capture = capture_of(batch, &regs, call->words, call->python_words,
					  size - sizeof(*call));
	}
	hw_vec_push(&batch->seen, seen);
}

/** `*until`, a stamp, is no later than these events, and becomes the time that they count as. */
static void take_events(struct hw_channel_reader *reader, struct hw_cursor shared, uint64_t *until,
			uint32_t space, struct hw_observation seen, struct hw_batch *batch)
{
	unsigned dropped = reader->budget.dropped;
	if (dropped) {
		hw_filter_events(shared, dropped, &reader->kept);
		if (!reader->kept.count)
			return;
		shared = hw_cursor_over(reader->kept.at, reader->kept.count);
	}
	size_t size = hw_cursor_left(&shared), sound = 0, lock_bytes = 0, lone_bytes = 0;
	size_t taken = (size + 7) / 8 * 8;
	bool fits = taken <= reader->copy_room; // Else a quiet block has woken since we looked.
	char *events =
		memcpy(fits ? reader->copy : hw_arena_alloc(&batch->arena, size), shared.pos, size);
	reader->copy += fits ? taken : 0;
	reader->copy_room -= fits ? taken : 0;
	// The program may run while we read, so its newest event can be a little ahead of our
	// clock.
	uint64_t now = hw_now_ns(), latest = hw_channel_stamp(reader->uses_cpu_clock) + HW_SECOND;
	bool has_others = false, has_syncs = false, has_calls = false;
	while (size - sound >= sizeof(struct hw_wire_event)) {
		struct hw_wire_event *event = (void *)(events + sound);
		bool is_stamped = !(event->kind & HW_WIRE_OWN_TIME);
		if (event->size < sizeof(*event) || event->size % 8 || event->size > size - sound ||
		    (is_stamped && event->time > latest))
			break;
		sound += event->size;
		if (space)
			hw_inner_ids_rewrite(&reader->inner_ids, space,
					     (struct hw_outer_ids){seen.pid, seen.tid}, event);
		*until = is_stamped ? HW_MAX(event->time, *until) : *until;
		bool is_call = hw_wire_is_of_call(event->kind);
		has_others |= !hw_wire_stands_alone(event->kind) && event->kind != HW_WIRE_SYNC &&
			      !is_call;
		has_calls |= is_call;
		has_syncs |= event->kind == HW_WIRE_SYNC;
		if (hw_event_dropped_by(event) == HW_DROPPED_LOCKS)
			lock_bytes += event->size;
		if (hw_wire_stands_alone(event->kind)) {
			lone_bytes += event->size;
			seen.time = HW_MIN(hw_stamp_clock_ns(&reader->clock, event->time), now);
			take_note(reader, (void *)event, seen, batch);
		}
	}
	reader->budget.lock_bytes += lock_bytes;
	reader->budget.task_bytes += sound - lock_bytes - lone_bytes;
	batch->annotation_bytes += size;
	if (!has_others && !has_syncs && !has_calls)
		return;
	struct hw_seen_annotations annotations = {events,    sound,	 reader->clock,
						  has_syncs, has_others, has_calls};
	seen.time = HW_MIN(hw_stamp_clock_ns(&reader->clock, *until), now);
	seen.kind = HW_SAW_ANNOTATIONS;
	seen.annotations = hw_arena_copy(&batch->arena, &annotations, sizeof(annotations));
	hw_vec_push(&batch->seen, seen);
}

/** A thread newer than the last drain of the perf rings is not in the watch yet, so ask too. */
static bool has_ended(const struct hw_watch *watch, uint32_t pid, uint32_t tid)
{
	return !hw_watch_is_alive(watch, tid) &&
	       syscall(SYS_tgkill, (pid_t)pid, (pid_t)tid, 0) < 0 && errno != EPERM;
}

/** For all blocks before any is read, since one thread's events may name another. */
static void identify_owner(struct hw_channel_reader *reader, size_t index)
{
	struct hw_block *block = &reader->channel->blocks[index];
	uint32_t tid = hw_block_owner(block);
	if (!tid || !block->space || reader->owners[index].tid)
		return;
	reader->owners[index] = hw_inner_ids_identify(
		&reader->inner_ids, (struct hw_claimant){block->pid, tid, block->space, block->cpu},
		hw_stamp_clock_ns(&reader->clock, block->claimed_at));
	reader->channel->lost += reader->owners[index].tid == HW_NONE;
}

static void drain_block(struct hw_channel_reader *reader, size_t index,
			const struct hw_watch *watch, struct hw_batch *batch)
{
	struct hw_block *block = &reader->channel->blocks[index];
	uint32_t tid = hw_block_owner(block), pid = block->pid, space = block->space;
	if (space) {
		pid = reader->owners[index].pid;
		tid = reader->owners[index].tid;
	}
	if (!tid)
		return;
	bool is_known = tid != HW_NONE;
	bool finished = hw_block_is_sealed(block) || (is_known && has_ended(watch, pid, tid));
	uint32_t used = hw_block_used(block);
	uint32_t *taken = &reader->taken[index];
	if (!*taken)
		reader->taken_until[index] = block->claimed_at;
	if (is_known && used > *taken && used <= sizeof(block->events)) {
		take_events(reader, hw_cursor_over(block->events + *taken, used - *taken),
			    &reader->taken_until[index], space,
			    (struct hw_observation){.pid = pid, .tid = tid}, batch);
		*taken = used;
	}
	if (finished) {
		*taken = 0;
		if (space)
			reader->owners[index] = (struct hw_outer_ids){0};
		hw_channel_free(reader->channel, index);
	}
}

void hw_channel_reader_drain(struct hw_channel_reader *reader, const struct hw_watch *watch,
			     struct hw_batch *batch)
{
	reader->channel->drained_at = hw_channel_stamp(reader->uses_cpu_clock);
	// Listed downward: a thread's claims go upward meanwhile, so none is found without those
	// before it. Then read oldest first, each whole, since it was sealed before the next.
	HW_AUTO_FREE hw_keyed_ids blocks = {0};
	for (uint32_t word = (reader->block_count + 63) / 64; word-- > 0;) {
		for (uint64_t bits = reader->channel->claimed[word]; bits; bits &= bits - 1) {
			uint32_t index = word * 64 + (uint32_t)__builtin_ctzll(bits);
			const struct hw_block *block = &reader->channel->blocks[index];
			if (index < reader->block_count && block->tid)
				hw_vec_push(&blocks,
					    (struct hw_keyed_id){block->claimed_at, index});
		}
	}
	hw_sort_by_key(&blocks);
	// One allocation, not zeroed: during a burst, page faults would cost more than the copying.
	size_t size = 0;
	hw_vec_each(block, &blocks)
		size += reader->channel->blocks[block->id].used != reader->taken[block->id];
	enum { CROWDED_SHARE = 32 };
	bool drops = hw_budget_review(&reader->budget);
	reader->is_crowded = drops && size > reader->block_count / CROWDED_SHARE;
	if (drops)
		size = 0; // Few events will be kept.
	reader->copy = hw_realloc(NULL, size, HW_BLOCK_SIZE);
	reader->copy_room = size * HW_BLOCK_SIZE;
	hw_vec_push(&batch->copies, reader->copy);
	hw_inner_ids_begin_round(&reader->inner_ids, hw_now_ns());
	hw_vec_each(block, &blocks)
		identify_owner(reader, block->id);
	hw_vec_each(block, &blocks)
		drain_block(reader, block->id, watch, batch);
}
