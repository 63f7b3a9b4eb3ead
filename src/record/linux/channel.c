#include "record/linux/channel.h"

#include "base/clock.h"
#include "base/os/file.h"
#include "record/linux/cpu_clock.h"
#include "record/linux/free_memory.h"
#include "record/linux/namespaces.h"
#include "record/linux/proc.h"
#include "record/linux/x86_64/registers.h"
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
	channel->space = hw_namespace_of((uint32_t)getpid(), "pid");
	channel->clock_offset_ns = hw_own_clock_offset();
	struct hw_linux_channel *own = hw_new(struct hw_linux_channel);
	struct hw_channel_reader *reader = &own->reader;
	hw_channel_reader_init(reader, channel, block_count, random_number(), random_number());
	reader->uses_cpu_clock = channel->uses_cpu_clock = hw_cpu_clock_is_steady();
	hw_channel_reader_update_clock(reader);
	char status[HW_STATUS_SIZE];
	hw_proc_read(status, sizeof(status), "/proc/self/status");
	uint32_t depth = hw_sandbox_depth(status);
	own->door = hw_door_open(reader->name);
	own->address = hw_format("%" PRIx64 ":%0*u:%u:%" PRIx64 ":/proc/%d/fd/%d", reader->name,
				 HW_DEPTH_DIGITS, depth, depth, channel->key, getpid(), fd);
	own->fd = fd;
	fd = -1; // NOLINT(clang-analyzer-deadcode.DeadStores): its cleanup reads it.
	*ret = reader;
	return NULL;
}

void hw_channel_reader_destroy(struct hw_channel_reader *reader)
{
	if (!reader)
		return;
	struct hw_linux_channel *own = hw_linux_channel(reader);
	hw_channel_reader_deinit(reader);
	munmap(reader->channel, hw_channel_size(reader->block_count));
	close(own->fd);
	hw_closep(&own->door);
	hw_inner_ids_deinit(&own->inner_ids);
	free(own->address);
	free(own);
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
	hw_inner_ids_follow(&hw_linux_channel(reader)->inner_ids,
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

struct linux_senders {
	struct hw_senders senders;
	struct hw_linux_channel *own;
	const struct hw_watch *watch;
};

static struct hw_linux_channel *channel_of(const struct hw_senders *senders)
{
	return ((const struct linux_senders *)senders)->own;
}

static void take_sample(const struct hw_senders *senders, const struct hw_observation *seen,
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
	taken.capture = hw_capture_of_copy(batch, &regs, sample->words, sample->python_words,
					   note->event.count - sizeof(*sample));
	taken.is_thinned = false;
	taken.only_lends = !note->a;
	taken.in_kernel = sample->in_kernel;
	taken.period_ns = (uint32_t)HW_MIN(HW_MAX(note->a, 1), UINT32_MAX);
	hw_vec_push(&batch->seen, taken);
	if (channel_of(senders)->reads_totals)
		hw_timer_take_reading(seen, HW_READ_RUNNING, batch);
}

/** A thread newer than the last drain of the perf rings is not in the watch yet, so ask too. */
static bool has_ended(const struct hw_senders *senders, uint32_t pid, uint32_t tid)
{
	return !hw_watch_is_alive(((const struct linux_senders *)senders)->watch, tid) &&
	       syscall(SYS_tgkill, (pid_t)pid, (pid_t)tid, 0) < 0 && errno != EPERM;
}

static struct hw_claimant identify(const struct hw_senders *senders, size_t index)
{
	struct hw_linux_channel *own = channel_of(senders);
	struct hw_block *block = &own->reader.channel->blocks[index];
	struct hw_claimant inner = {block->pid, block->tid, block->space, block->cpu};
	struct hw_outer_ids *outer = &own->owners[index];
	if (!outer->tid) {
		*outer = hw_inner_ids_identify(
			&own->inner_ids, inner,
			hw_stamp_clock_ns(&own->reader.clock, block->claimed_at));
		own->reader.channel->lost += outer->tid == HW_NONE;
	}
	return (struct hw_claimant){outer->pid, outer->tid, inner.space, 0};
}

static void rewrite_ids(const struct hw_senders *senders, struct hw_claimant owner,
			struct hw_wire_event *event)
{
	hw_inner_ids_rewrite(&channel_of(senders)->inner_ids, owner.space,
			     (struct hw_outer_ids){owner.pid, owner.tid}, event);
}

static void forget(const struct hw_senders *senders, size_t index)
{
	channel_of(senders)->owners[index] = (struct hw_outer_ids){0};
}

void hw_channel_reader_drain(struct hw_channel_reader *reader, const struct hw_watch *watch,
			     struct hw_batch *batch)
{
	const struct linux_senders own = {{has_ended, take_sample, identify, rewrite_ids, forget},
					  hw_linux_channel(reader),
					  watch};
	hw_inner_ids_begin_round(&own.own->inner_ids, hw_now_ns());
	hw_channel_reader_take(reader, &own.senders, batch);
}
