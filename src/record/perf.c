#include "record/perf.h"

#include "base/clock.h"
#include "record/arch.h"
#include "record/perf_records.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

enum {
	SMALLEST_RING = 32 << 10,
	ALL_RINGS = 128 << 20,
	LARGEST_COPY = 62 << 10,
	SMALLEST_COPY = 2 << 10,
	LARGEST_RECORD = 1 << 16,
};
/** How long the collector may be kept from a CPU before samples are lost. */
#define RING_SPAN_NS (50 * HW_MS)

static size_t page_size(void)
{
	return (size_t)sysconf(_SC_PAGESIZE);
}

static void close_rings(struct hw_perf *perf)
{
	hw_vec_each(ring, &perf->rings) {
		if (ring->page)
			munmap(ring->page, page_size() + perf->ring_size);
		close(ring->fd);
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
		else if (errno == EINVAL && attr->build_id)
			attr->build_id = 0;
		else
			return -1;
	}
}

static struct hw_error *open_events(struct hw_perf *perf, struct perf_event_attr *attr, pid_t pid)
{
	for (int cpu = 0, cpus = get_nprocs_conf(); cpu < cpus; cpu++) {
		int fd = open_event(attr, pid, cpu);
		if (fd >= 0) {
			hw_vec_push(&perf->rings,
				    (struct hw_perf_ring){fd, (uint32_t)cpu, .has_ids = !pid});
		} else if (errno != ENODEV) { // That CPU is offline.
			bool denied = errno == EACCES || errno == EPERM || errno == ENOSYS;
			struct hw_error *err = hw_error_os(errno, "cannot open perf events");
			return denied ? hw_error_advise(err,
							"set kernel.perf_event_paranoid to 2, or "
							"let the container call perf_event_open")
				      : err;
		}
	}
	return perf->rings.count ? NULL : hw_error_os(ENODEV, "cannot open perf events");
}

static bool map_rings(struct hw_perf *perf)
{
	hw_vec_each(ring, &perf->rings) {
		void *page = mmap(NULL, page_size() + perf->ring_size, PROT_READ | PROT_WRITE,
				  MAP_SHARED, ring->fd, 0);
		if (page == MAP_FAILED)
			return false;
		ring->page = page;
	}
	return true;
}

struct hw_error *hw_perf_init(struct hw_perf *perf, pid_t pid, uint32_t period_ns)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = period_ns,
		.sample_type = HW_PERF_SAMPLE_TYPE | (pid ? 0 : PERF_SAMPLE_IDENTIFIER),
		.sample_regs_user = hw_perf_regs_mask(),
		.sample_id_all = 1,
		.disabled = 1,
		.enable_on_exec = pid != 0,
		.inherit = pid != 0,
		.exclude_hv = 1,
		.mmap = 1,
		.mmap2 = 1,
		.build_id = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
		.context_switch = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
		.watermark = 1,
	};
	*perf = (struct hw_perf){.ring_size = HW_LARGEST_RING,
				 .scratch = hw_calloc(LARGEST_RECORD, 1)};
	while (perf->ring_size * (size_t)get_nprocs_conf() > ALL_RINGS)
		perf->ring_size /= 2;
	// A user's recorders share one allowance of locked memory, so only trying tells what is
	// left.
	for (;; perf->ring_size /= 2) {
		size_t copy = perf->ring_size * period_ns / RING_SPAN_NS / 8 * 8;
		attr.sample_stack_user =
			(uint32_t)HW_MAX(HW_MIN(copy, LARGEST_COPY), SMALLEST_COPY);
		attr.wakeup_watermark = (uint32_t)(perf->ring_size / 4);
		struct hw_error *err = open_events(perf, &attr, pid);
		perf->samples_kernel = !attr.exclude_kernel;
		perf->attr = attr;
		if (err || map_rings(perf))
			return err;
		int cause = errno;
		perf->lacks_memory = true;
		close_rings(perf);
		if (perf->ring_size <= SMALLEST_RING)
			return hw_error_advise(hw_error_os(cause, "cannot lock memory for samples"),
					       "end your other recordings, or raise `ulimit -l`");
	}
}

int hw_perf_follow(struct hw_perf *perf, pid_t tid)
{
	perf->attr.inherit = 1;
	perf->attr.disabled = 0;
	hw_vec_each(ring, &perf->rings) {
		int fd = open_event(&perf->attr, tid, (int)ring->cpu);
		if (fd < 0)
			return errno;
		hw_vec_push(&perf->followers, fd);
		if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) < 0)
			return errno;
	}
	return 0;
}

void hw_perf_discard(struct hw_perf *perf)
{
	hw_vec_each(ring, &perf->rings)
		__atomic_store_n(&ring->page->data_tail,
				 __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE),
				 __ATOMIC_RELEASE);
}

void hw_perf_deinit(struct hw_perf *perf)
{
	hw_vec_each(fd, &perf->followers)
		close(*fd);
	hw_vec_deinit(&perf->followers);
	close_rings(perf);
	hw_vec_deinit(&perf->rings);
	free(hw_move(perf->scratch));
}

static void drain_ring(struct hw_perf *perf, struct hw_perf_ring *ring, struct hw_batch *batch)
{
	const uint8_t *data = (const uint8_t *)ring->page + ring->page->data_offset;
	uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
	for (uint64_t tail = ring->page->data_tail; tail < head;) {
		size_t offset = tail & (perf->ring_size - 1), to_end = perf->ring_size - offset;
		// Records are aligned to 8 bytes, so a header never wraps.
		const struct perf_event_header *header = (const void *)(data + offset);
		if (header->size < sizeof(*header))
			break;
		tail += header->size;
		if (header->size > to_end) {
			memcpy(perf->scratch, header, to_end);
			memcpy(perf->scratch + to_end, data, header->size - to_end);
			header = (const void *)perf->scratch;
		}
		hw_perf_decode(ring, header, batch);
	}
	__atomic_store_n(&ring->page->data_tail, head, __ATOMIC_RELEASE);
}

void hw_perf_drain(struct hw_perf *perf, struct hw_batch *batch)
{
	hw_vec_each(ring, &perf->rings)
		drain_ring(perf, ring, batch);
}
