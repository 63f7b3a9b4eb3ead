#include "record/linux/perf/perf.h"

#include "base/clock.h"
#include "record/linux/free_memory.h"
#include "record/linux/perf/perf_records.h"
#include "record/linux/x86_64/registers.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

enum {
	SMALLEST_RING = 32 << 10,
	LARGEST_RING = 4 << 20,
	ALL_RINGS = 128 << 20,
	LARGEST_COPY = 62 << 10,
	SMALLEST_COPY = 2 << 10,
	/** Enough for a sample without its stack, or an exit, with the record of a loss. */
	SMALL_RECORD = 256,
	SPILLS_SHARE = 8,     ///< Of the memory that is left.
	FORMAT_LOST = 1 << 4, ///< PERF_FORMAT_LOST, of Linux 6.0.
};
/** How long a ring may go unread before samples are lost. */
#define RING_SPAN_NS (33 * HW_MS)

static size_t page_size(void)
{
	return (size_t)sysconf(_SC_PAGESIZE);
}

static void close_rings(struct hw_perf *perf)
{
	hw_vec_each(ring, &perf->rings) {
		if (ring->page)
			munmap(ring->page, page_size() + ring->size);
		close(ring->fd);
		hw_map_deinit(&ring->samplers);
	}
	perf->rings.count = 0;
}

/** Asks for less until the kernel agrees, and leaves `attr` that way for the next CPU. */
static int open_event(struct perf_event_attr *attr, pid_t pid, int cpu)
{
	for (;;) {
		int fd =
			(int)syscall(SYS_perf_event_open, attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
		if (fd >= 0)
			return fd;
		if ((errno == EACCES || errno == EPERM) && !attr->exclude_kernel)
			attr->exclude_kernel = 1;
		else if (errno == EINVAL && attr->read_format)
			attr->read_format = 0;
		else if (errno == EINVAL && attr->build_id)
			attr->build_id = 0;
		else
			return -1;
	}
}

static struct hw_error *open_events(struct hw_perf *perf, bool for_samples, size_t size, pid_t pid)
{
	struct perf_event_attr *attr = &perf->attrs[for_samples];
	attr->wakeup_watermark = (uint32_t)(for_samples ? size / 2 : size / 4);
	for (int cpu = 0, cpus = get_nprocs_conf(); cpu < cpus; cpu++) {
		int fd = open_event(attr, pid, cpu);
		if (fd >= 0) {
			hw_vec_push(&perf->rings,
				    (struct hw_perf_ring){
					    fd, (uint16_t)cpu, for_samples, .size = size,
					    .usual_record = attr->sample_stack_user + SMALL_RECORD,
					    .period_ns = (uint32_t)attr->sample_period,
					    .has_ids = !pid});
		} else if (errno != ENODEV) { // That CPU is offline.
			return hw_error_os(errno, "cannot open perf events");
		}
	}
	return perf->rings.count ? NULL : hw_error_os(ENODEV, "cannot open perf events");
}

static bool map_rings(struct hw_perf *perf)
{
	hw_vec_each(ring, &perf->rings) {
		void *page = mmap(NULL, page_size() + ring->size, PROT_READ | PROT_WRITE,
				  MAP_SHARED, ring->fd, 0);
		if (page == MAP_FAILED)
			return false;
		ring->page = page;
	}
	return true;
}

static void describe_events(struct hw_perf *perf, pid_t pid, uint32_t period_ns)
{
	struct perf_event_attr *others = &perf->attrs[false], *samples = &perf->attrs[true];
	*others = *samples = (struct perf_event_attr){
		.size = sizeof(*samples),
		.type = PERF_TYPE_SOFTWARE,
		.sample_type =
			PERF_SAMPLE_TID | PERF_SAMPLE_TIME | (pid ? 0 : PERF_SAMPLE_IDENTIFIER),
		.read_format = FORMAT_LOST,
		.sample_id_all = 1,
		.disabled = 1,
		.enable_on_exec = pid != 0,
		.inherit = pid != 0,
		.exclude_hv = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
		.watermark = 1,
	};
	samples->config = PERF_COUNT_SW_CPU_CLOCK;
	samples->sample_period = period_ns;
	samples->sample_type |= HW_PERF_SAMPLE_TYPE;
	samples->sample_regs_user = hw_perf_regs_mask();
	others->config = PERF_COUNT_SW_DUMMY; // It has no timer to start at each switch.
	others->exclude_kernel = 1;
	others->mmap = others->mmap2 = others->build_id = 1;
	others->comm = others->comm_exec = 1;
	others->task = others->context_switch = 1;
}

static uint32_t copy_size(size_t ring_size, uint64_t period_ns)
{
	size_t copy = ring_size * period_ns / RING_SPAN_NS / 8 * 8;
	return (uint32_t)HW_MAX(HW_MIN(copy, LARGEST_COPY), SMALLEST_COPY);
}

struct hw_error *hw_perf_init(struct hw_perf *perf, pid_t pid, uint32_t period_ns)
{
	*perf = (struct hw_perf){.ring_size = LARGEST_RING,
				 .spills.most_bytes = hw_room_now().left / SPILLS_SHARE};
	describe_events(perf, pid, period_ns);
	while (perf->ring_size * (size_t)get_nprocs_conf() > ALL_RINGS)
		perf->ring_size /= 2;
	// A user's recorders share one allowance of locked memory, so only trying tells what is
	// left.
	for (;; perf->ring_size /= 2) {
		perf->attrs[true].sample_stack_user = copy_size(perf->ring_size, period_ns);
		struct hw_error *err = open_events(perf, false, perf->ring_size / 2, pid);
		if (!err)
			err = open_events(perf, true, perf->ring_size, pid);
		perf->samples_kernel = !perf->attrs[true].exclude_kernel;
		if (err || map_rings(perf))
			return err;
		int cause = errno;
		perf->lacks_memory = perf->ring_size <= HW_FULL_RING;
		close_rings(perf);
		if (perf->ring_size <= SMALLEST_RING)
			return hw_error_advise(hw_error_os(cause, "cannot lock memory for samples"),
					       "end your other recordings, or raise `ulimit -l`");
	}
}

int hw_perf_attach(struct hw_perf *perf, pid_t tid)
{
	hw_vec_each(ring, &perf->rings) {
		struct perf_event_attr *attr = &perf->attrs[ring->is_for_samples];
		attr->inherit = 1;
		attr->disabled = 0;
		int fd = open_event(attr, tid, (int)ring->cpu);
		if (fd < 0)
			return errno;
		hw_vec_push(&perf->attached,
			    (struct hw_attached_event){fd, (uint32_t)(ring - perf->rings.at)});
		if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) < 0)
			return errno;
	}
	return 0;
}

int hw_perf_open_fine(const struct hw_perf *perf, const struct hw_perf_ring *ring, pid_t tid,
		      uint32_t period_ns)
{
	struct perf_event_attr attr = perf->attrs[true];
	attr.sample_period = period_ns;
	// Half the usual slack: a cut stack costs more than waking the recorder sooner.
	attr.sample_stack_user = copy_size(ring->size, 2 * (uint64_t)period_ns);
	attr.disabled = attr.enable_on_exec = 0;
	attr.inherit = attr.inherit_thread = attr.remove_on_exec = 1; // Linux 5.13.
	int fd = open_event(&attr, tid, (int)ring->cpu);
	if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) == 0)
		return fd;
	close(fd);
	return -1;
}

void hw_perf_discard(struct hw_perf *perf)
{
	hw_vec_each(ring, &perf->rings) {
		ring->decoded_until = hw_ring_head(ring);
		hw_ring_release(ring, hw_ring_tail(ring), ring->decoded_until);
	}
}

void hw_perf_deinit(struct hw_perf *perf)
{
	hw_vec_each(event, &perf->attached)
		close(event->fd);
	hw_vec_deinit(&perf->attached);
	hw_fine_clock_deinit(&perf->fine_clock);
	close_rings(perf);
	hw_vec_deinit(&perf->rings);
	hw_spills_deinit(&perf->spills);
	hw_vec_deinit(&perf->source.alarms);
}

// In the order of the rings, so that no sample comes in a later batch than its thread's exit.
void hw_perf_drain(struct hw_perf *perf, struct hw_batch *batch)
{
	hw_vec_each(ring, &perf->rings)
		hw_spills_drain(&perf->spills, ring, batch);
}

/** Makes room in the rings, and keeps their records for hw_perf_drain. */
static void rescue(struct hw_source *source, uint32_t deputy)
{
	struct hw_perf *perf = (struct hw_perf *)source;
	// The outsider comes more often and has more room, so the others leave it what they can.
	hw_vec_each(ring, &perf->rings)
		if (deputy == HW_OUTSIDER ||
		    hw_ring_head(ring) > hw_ring_tail(ring) + ring->size / 6)
			hw_spills_rescue(&perf->spills, deputy, ring);
}

/** With those of the event's inherited copies. */
static uint64_t count_lost(int fd)
{
	uint64_t value_and_lost[2] = {0};
	return read(fd, value_and_lost, sizeof(value_and_lost)) > 0 ? value_and_lost[1] : 0;
}

static uint64_t count_unreported(const struct hw_perf *perf, const struct hw_perf_ring *ring)
{
	if (!perf->attrs[ring->is_for_samples].read_format)
		return 1; // It is not known.
	uint64_t lost = count_lost(ring->fd);
	hw_vec_each(event, &perf->attached)
		if (&perf->rings.at[event->ring] == ring)
			lost += count_lost(event->fd);
	return lost - HW_MIN(lost, ring->lost);
}

/** After the last drain. The kernel reports a loss with the next record, which may never come. */
static void take_last_losses(struct hw_perf *perf, struct hw_batch *batch)
{
	hw_vec_each(ring, &perf->rings) {
		bool ended_full = ring->full_at && ring->full_at == ring->decoded_until;
		uint64_t count = ended_full ? count_unreported(perf, ring) : 0;
		if (count)
			hw_vec_push(&batch->seen,
				    (struct hw_observation){.time = hw_now_ns(),
							    .kind = HW_SAW_LOSS,
							    .cpu = ring->cpu,
							    .loss = {ring->last_time, count,
								     ring->is_for_samples}});
	}
}

static void gather(struct hw_source *source, struct hw_round round, struct hw_batch *batch)
{
	struct hw_perf *perf = (struct hw_perf *)source;
	uint64_t drained_until = hw_now_ns();
	hw_perf_drain(perf, batch);
	if (round.is_last)
		take_last_losses(perf, batch);
	hw_observations_sort(batch->seen.at, batch->seen.count);
	hw_channel_reader_follow(perf->reader, batch, drained_until);
	hw_fine_clock_follow(&perf->fine_clock, perf, batch);
	hw_watch_follow(perf->watch, batch);
	if (round.is_last && round.all_have_ended)
		hw_watch_end_all(perf->watch, batch);
	hw_watch_look(perf->watch, batch);
	if (round.is_last)
		hw_watch_read_all(perf->watch, batch);
	hw_channel_reader_drain(perf->reader, perf->watch, batch);
}

static void stop(struct hw_source *source)
{
	hw_perf_deinit((struct hw_perf *)source);
}

struct hw_source *hw_perf_as_source(struct hw_perf *perf, struct hw_channel_reader *reader,
				    struct hw_watch *watch)
{
	perf->source = (struct hw_source){gather, rescue, stop, .sees_switches = true};
	perf->reader = reader;
	perf->watch = watch;
	hw_vec_each(ring, &perf->rings)
		hw_vec_push(&perf->source.alarms, ring->fd);
	return &perf->source;
}
