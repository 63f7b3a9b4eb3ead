#include "record/linux/perf/perf.h"

#include "base/clock.h"
#include "record/linux/free_memory.h"
#include "record/linux/perf/perf_records.h"
#include "record/linux/perf/ring_sizes.h"
#include "record/linux/x86_64/registers.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	/** Enough for a sample without its stack, or an exit, with the record of a loss. */
	SMALL_RECORD = 256,
	SPILLS_SHARE = 8,     ///< Of the memory that is left.
	FORMAT_LOST = 1 << 4, ///< PERF_FORMAT_LOST, of Linux 6.0.
};

static size_t page_size(void)
{
	return (size_t)sysconf(_SC_PAGESIZE);
}

static void close_rings(hw_perf_rings *rings)
{
	hw_vec_each(ring, rings) {
		if (ring->page)
			munmap(ring->page, page_size() + ring->size);
		close(ring->fd);
		hw_map_deinit(&ring->samplers);
	}
	rings->count = 0;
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
		else if (errno == EINVAL && hw_perf_has_flag(attr, HW_PERF_BUILD_ID))
			hw_perf_set_flag(attr, HW_PERF_BUILD_ID, false);
		else
			return -1;
	}
}

/** For an event that writes to the ring. */
static struct perf_event_attr attr_for(const struct hw_perf *perf, const struct hw_perf_ring *ring)
{
	struct perf_event_attr attr = perf->attrs[ring->is_for_samples];
	attr.sample_type |= ring->has_ids ? PERF_SAMPLE_IDENTIFIER : 0;
	// Samples wake the collector less often, where their ring can bear that.
	attr.wakeup_watermark =
		(uint32_t)(ring->is_for_samples && ring->size >= HW_FULL_RING ? ring->size / 2
									      : ring->size / 4);
	if (ring->is_for_samples)
		attr.sample_stack_user = hw_stack_copy_size(ring->size, attr.sample_period);
	return attr;
}

/** With a `pid` of 0, its event is never enabled, and only owns it. Returns 0 or an errno. */
static int open_ring(struct hw_perf *perf, struct hw_perf_ring ring, pid_t pid, hw_perf_rings *ret)
{
	ring.is_only_owned = !pid;
	ring.has_small_copies =
		ring.is_for_samples &&
		2 * hw_stack_copy_size(ring.size, perf->attrs[true].sample_period) <
			hw_deep_copy_size(ring.size, perf->attrs[true].sample_period);
	ring.has_ids = ring.is_only_owned || ring.has_small_copies;
	struct perf_event_attr attr = attr_for(perf, &ring),
			       *kept = &perf->attrs[ring.is_for_samples];
	attr.inherit = attr.enable_on_exec = pid != 0;
	ring.fd = open_event(&attr, pid, ring.cpu);
	if (ring.fd < 0)
		return errno == ENODEV ? 0 : errno; // That CPU is offline.
	kept->exclude_kernel = attr.exclude_kernel;
	kept->read_format = attr.read_format;
	hw_perf_set_flag(kept, HW_PERF_BUILD_ID, hw_perf_has_flag(&attr, HW_PERF_BUILD_ID));
	ring.usual_record = attr.sample_stack_user + SMALL_RECORD;
	ring.period_ns = (uint32_t)attr.sample_period;
	hw_vec_push(ret, ring);
	return 0;
}

static int open_rings(struct hw_perf *perf, const struct hw_cpus *cpus, size_t size, pid_t pid,
		      hw_perf_rings *ret)
{
	for (int for_samples = 0; for_samples < 2; for_samples++) {
		hw_each_cpu(cpu, cpus) {
			int cause = open_ring(
				perf,
				(struct hw_perf_ring){.cpu = (uint16_t)cpu,
						      .is_for_samples = for_samples,
						      .size = for_samples ? size : size / 2},
				pid, ret);
			if (cause)
				return cause;
		}
	}
	return 0;
}

static int map_rings(hw_perf_rings *rings)
{
	hw_vec_each(ring, rings) {
		void *page = mmap(NULL, page_size() + ring->size, PROT_READ | PROT_WRITE,
				  MAP_SHARED, ring->fd, 0);
		if (page == MAP_FAILED)
			return errno;
		ring->page = page;
	}
	return 0;
}

/** Deputies may be going through the rings, so those stay in place, and are whole when counted. */
static void publish(struct hw_perf *perf, const struct hw_perf_ring *ring)
{
	perf->rings.at[perf->rings.count] = *ring;
	__atomic_store_n(&perf->rings.count, perf->rings.count + 1, __ATOMIC_RELEASE);
	perf->pinned_bytes += page_size() + ring->size;
	hw_cpus_add(&perf->cpus, ring->cpu);
	hw_vec_push(&perf->source.alarms, ring->fd);
}

/** Gives rings to those of the CPUs that have none. Returns 0 or an errno. */
static int add_rings(struct hw_perf *perf, const struct hw_cpus *wanted, pid_t pid)
{
	struct hw_cpus cpus = {0};
	hw_each_cpu(cpu, wanted)
		if (!hw_cpus_has(&perf->cpus, cpu))
			hw_cpus_add(&cpus, cpu);
	if (perf->rings.count + 2 * (size_t)hw_cpus_count(&cpus) > perf->rings.capacity)
		return ERANGE;
	size_t best = hw_ring_size((struct hw_ring_plan){
		perf->pinned_bytes, hw_cpus_count(&perf->cpus), hw_cpus_count(&cpus),
		(uint32_t)sysconf(_SC_NPROCESSORS_ONLN)});
	HW_AUTO_FREE hw_perf_rings rings = {0};
	// A user's recorders share one allowance of locked memory, so only trying tells what is
	// left.
	for (perf->ring_size = best;; perf->ring_size /= 2) {
		int refusal = open_rings(perf, &cpus, perf->ring_size, pid, &rings);
		int cause = refusal ? refusal : map_rings(&rings);
		if (!cause)
			break;
		close_rings(&rings);
		perf->lacks_memory = !refusal && perf->ring_size <= HW_FULL_RING;
		if (refusal || perf->ring_size <= HW_SMALLEST_RING)
			return cause;
	}
	hw_vec_each(ring, &rings)
		publish(perf, ring);
	return 0;
}

static void describe_events(struct hw_perf *perf, uint32_t period_ns)
{
	struct perf_event_attr *others = &perf->attrs[false], *samples = &perf->attrs[true];
	*others = *samples = (struct perf_event_attr){
		.size = sizeof(*samples),
		.type = PERF_TYPE_SOFTWARE,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
		.read_format = FORMAT_LOST,
		.sample_id_all = 1,
		.disabled = 1,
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
	others->mmap = others->mmap2 = 1;
	hw_perf_set_flag(others, HW_PERF_BUILD_ID, true);
	others->comm = others->comm_exec = 1;
	others->task = others->context_switch = 1;
}

struct hw_error *hw_perf_init(struct hw_perf *perf, pid_t pid, const struct hw_cpus *cpus,
			      uint32_t period_ns)
{
	*perf = (struct hw_perf){.possible_cpus = hw_possible_cpus(),
				 .new_cpus.began_at = hw_now_ns(),
				 .spills.most_bytes = hw_room_now().left / SPILLS_SHARE};
	describe_events(perf, period_ns);
	struct hw_cpus allowed = cpus ? *cpus : (struct hw_cpus){0};
	if (!hw_cpus_count(&allowed) && !hw_cpus_add_allowed(&allowed, (uint32_t)pid))
		hw_cpus_add_all(&allowed);
	hw_vec_reserve(&perf->rings,
		       2 * (size_t)HW_MAX(perf->possible_cpus, hw_cpus_count(&allowed)));
	int cause = add_rings(perf, &allowed, pid);
	perf->samples_kernel = !perf->attrs[true].exclude_kernel;
	if (cause && perf->lacks_memory)
		return hw_error_advise(hw_error_os(cause, "cannot lock memory for samples"),
				       "end your other recordings, or raise `ulimit -l`");
	if (!cause && perf->rings.count)
		return NULL;
	return hw_error_os(cause ? cause : ENODEV, "cannot open perf events");
}

int hw_perf_add_cpus(struct hw_perf *perf, const struct hw_cpus *cpus)
{
	return add_rings(perf, cpus, 0);
}

/** Returns the descriptor, or -1 with errno set. */
static int open_into(const struct hw_perf_ring *ring, struct perf_event_attr *attr, pid_t tid)
{
	attr->inherit = 1;
	attr->disabled = 0;
	int fd = open_event(attr, tid, (int)ring->cpu);
	if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) == 0)
		return fd;
	int cause = errno;
	close(fd);
	errno = cause;
	return -1;
}

int hw_perf_attach(struct hw_perf *perf, pid_t tid, size_t first_ring)
{
	for (size_t index = first_ring; index < perf->rings.count; index++) {
		struct perf_event_attr attr = attr_for(perf, &perf->rings.at[index]);
		int fd = open_into(&perf->rings.at[index], &attr, tid);
		if (fd < 0)
			return errno;
		hw_vec_push(&perf->attached, (struct hw_attached_event){fd, (uint32_t)index});
	}
	return 0;
}

int hw_perf_open_deep(const struct hw_perf *perf, const struct hw_perf_ring *ring, pid_t tid)
{
	struct perf_event_attr attr = attr_for(perf, ring);
	attr.sample_stack_user = hw_deep_copy_size(ring->size, attr.sample_period);
	return open_into(ring, &attr, tid);
}

int hw_perf_open_fine(const struct hw_perf *perf, const struct hw_perf_ring *ring, pid_t tid,
		      uint32_t period_ns)
{
	struct perf_event_attr attr = attr_for(perf, ring);
	attr.sample_period = period_ns;
	// Half the usual slack: a cut stack costs more than waking the recorder sooner.
	attr.sample_stack_user = hw_stack_copy_size(ring->size, 2 * (uint64_t)period_ns);
	hw_perf_set_flag(&attr, HW_PERF_INHERIT_THREAD, true);
	hw_perf_set_flag(&attr, HW_PERF_REMOVE_ON_EXEC, true);
	return open_into(ring, &attr, tid);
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
	hw_deep_copies_deinit(&perf->deep_copies);
	hw_new_cpus_deinit(&perf->new_cpus);
	close_rings(&perf->rings);
	hw_vec_deinit(&perf->rings);
	hw_spills_deinit(&perf->spills);
	hw_vec_deinit(&perf->source.alarms);
}

// Samples come last, so that no sample comes in a later batch than its thread's exit.
void hw_perf_drain(struct hw_perf *perf, struct hw_batch *batch)
{
	for (int for_samples = 0; for_samples < 2; for_samples++)
		hw_vec_each(ring, &perf->rings)
			if (ring->is_for_samples == for_samples)
				hw_spills_drain(&perf->spills, ring, batch);
}

void hw_perf_follow(struct hw_perf *perf, struct hw_batch *batch, uint64_t drained_until)
{
	hw_observations_sort(batch->seen.at, batch->seen.count);
	hw_channel_reader_follow(perf->reader, batch, drained_until);
	hw_fine_clock_follow(&perf->fine_clock, perf, batch);
	hw_watch_follow(perf->watch, batch);
}

static void drain_channel(struct hw_perf *perf, struct hw_batch *batch)
{
	hw_channel_reader_drain(perf->reader, perf->watch, batch);
	hw_watch_follow_gil(perf->watch, batch);
}

/** Makes room in the rings, and keeps their records for hw_perf_drain. */
static void rescue(struct hw_source *source, uint32_t deputy)
{
	struct hw_perf *perf = (struct hw_perf *)source;
	size_t count = __atomic_load_n(&perf->rings.count, __ATOMIC_ACQUIRE);
	// The outsider comes more often and has more room, so the others leave it what they can.
	for (struct hw_perf_ring *ring = perf->rings.at; ring < perf->rings.at + count; ring++)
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
	hw_perf_follow(perf, batch, drained_until);
	if (!round.is_last) {
		hw_new_cpus_follow(&perf->new_cpus, perf, batch);
		hw_deep_copies_follow(&perf->deep_copies, perf, batch);
	}
	if (round.is_last && round.all_have_ended)
		hw_watch_end_all(perf->watch, batch);
	// Looks come first, since waits end meanwhile; but those for a GIL need none.
	bool drains_first = perf->watch->has_gil && !round.is_last;
	if (drains_first)
		drain_channel(perf, batch);
	hw_watch_look(perf->watch, batch);
	if (round.is_last)
		hw_watch_read_all(perf->watch, batch);
	if (!drains_first)
		drain_channel(perf, batch);
}

static void stop(struct hw_source *source)
{
	hw_perf_deinit((struct hw_perf *)source);
}

struct hw_source *hw_perf_as_source(struct hw_perf *perf, struct hw_channel_reader *reader,
				    struct hw_watch *watch)
{
	perf->source = (struct hw_source){gather, rescue, stop, perf->source.alarms,
					  .sees_switches = true};
	perf->reader = reader;
	perf->watch = watch;
	return &perf->source;
}
