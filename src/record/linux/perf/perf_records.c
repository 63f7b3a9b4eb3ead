#include "record/linux/perf/perf_records.h"

#include "base/text/strings.h"
#include "record/linux/namespaces.h"
#include "record/linux/proc.h"
#include "record/linux/x86_64/registers.h"

enum { MAX_BUILD_ID_SIZE = 20 };

static void take_thread_and_time(struct hw_cursor *record, struct hw_observation *seen)
{
	seen->pid = hw_cursor_u32(record);
	seen->tid = hw_cursor_u32(record);
	seen->time = hw_cursor_u64(record) + (uint64_t)hw_own_clock_offset();
}

static char *take_text(struct hw_cursor *record, struct hw_batch *batch)
{
	const char *text = (const char *)record->pos;
	return hw_arena_copy(&batch->arena, text, strnlen(text, hw_cursor_left(record)));
}

static const struct hw_capture *take_capture(struct hw_cursor *record, struct hw_batch *batch)
{
	struct hw_regs regs = {0};
	if (hw_cursor_u64(record) != PERF_SAMPLE_REGS_ABI_64)
		return hw_batch_capture(batch, &regs, NULL, 0);
	hw_regs_from_perf(record, &regs);
	size_t room = hw_cursor_u64(record);
	const void *stack = hw_cursor_take(record, room);
	size_t filled = room ? hw_cursor_u64(record) : 0;
	return hw_batch_capture(batch, &regs, stack, HW_MIN(filled, room));
}

static const struct hw_seen_mapping *take_mapping(struct hw_cursor *record, bool has_build_id,
						  struct hw_batch *batch)
{
	struct hw_seen_mapping *mapping = hw_arena_alloc(&batch->arena, sizeof(*mapping));
	hw_cursor_u64(record); // The thread, again.
	mapping->start = hw_cursor_u64(record);
	mapping->size = hw_cursor_u64(record);
	mapping->file_offset = hw_cursor_u64(record);
	char hex[2 * MAX_BUILD_ID_SIZE + 1] = "";
	if (has_build_id) {
		size_t size = hw_cursor_u32(record) & 0xff;
		const uint8_t *id = hw_cursor_take(record, MAX_BUILD_ID_SIZE);
		hw_put_hex(hex, id, id ? HW_MIN(size, MAX_BUILD_ID_SIZE) : 0);
	} else {
		hw_cursor_u64(record); // The device.
		mapping->inode = hw_cursor_u64(record);
		hw_cursor_u64(record); // Its generation.
	}
	hw_cursor_u64(record); // Protection and flags.
	mapping->build_id = hw_arena_strdup(&batch->arena, hex);
	hw_proc_name_mapping(mapping, take_text(record, batch));
	return mapping;
}

static enum hw_switch_kind switch_kind(uint16_t misc)
{
	if (!(misc & PERF_RECORD_MISC_SWITCH_OUT))
		return HW_SWITCH_IN;
	return misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? HW_SWITCH_PREEMPTED : HW_SWITCH_BLOCKED;
}

static uint64_t take_event_id(struct hw_cursor *record, bool comes_first)
{
	if (comes_first)
		return hw_cursor_u64(record);
	uint64_t id;
	record->end -= sizeof(id);
	memcpy(&id, record->end, sizeof(id));
	return id;
}

/**
 * A thread's two clocks do not fire together, so the one that is heard must stay the same. The
 * other takes over if it fires twice in a row, since a new thread may have the id of an old one.
 */
static bool is_second_sampler(struct hw_perf_ring *ring, uint32_t tid, uint64_t id)
{
	enum { WAS_SILENT = 1 };
	uint32_t *heard = hw_map_at(&ring->samplers, tid), own = (uint32_t)id << 1;
	bool is_second = !(*heard & WAS_SILENT) && *heard != own; // HW_NONE has that bit too.
	*heard = is_second ? *heard | WAS_SILENT : own;
	return is_second;
}

/** A thread that starts while we attach may get an event of its own besides its creator's. */
static bool is_echo(struct hw_perf_ring *ring, uint32_t tid, uint64_t id)
{
	if (tid != ring->speaking_tid) {
		ring->speaking_tid = tid;
		ring->speaking_id = id;
	}
	return id != ring->speaking_id;
}

void hw_perf_decode(struct hw_perf_ring *ring, const struct perf_event_header *header,
		    struct hw_batch *batch)
{
	enum { TRAILER_SIZE = 16 };
	struct hw_cursor record = hw_cursor_over(header + 1, header->size - sizeof(*header));
	if (hw_cursor_left(&record) < TRAILER_SIZE + ring->has_ids * sizeof(uint64_t))
		return;
	bool is_sample =
		header->type == PERF_RECORD_SAMPLE || header->type == HW_PERF_THINNED_SAMPLE;
	uint64_t id = ring->has_ids ? take_event_id(&record, is_sample) : 0;
	struct hw_observation seen = {.cpu = ring->cpu};
	struct hw_cursor trailer = hw_cursor_over(record.end - TRAILER_SIZE, TRAILER_SIZE);
	take_thread_and_time(is_sample ? &record : &trailer, &seen);
	if (is_sample)
		seen.period_ns = (uint32_t)hw_cursor_u64(&record);
	bool is_fine = is_sample && seen.period_ns < ring->period_ns;
	if (ring->has_ids && header->type != PERF_RECORD_LOST && !is_fine &&
	    (is_sample ? is_second_sampler(ring, seen.tid, id) : is_echo(ring, seen.tid, id)))
		return;
	switch (header->type) {
	case PERF_RECORD_SAMPLE:
	case HW_PERF_THINNED_SAMPLE:
		seen.kind = HW_SAW_SAMPLE;
		seen.in_kernel =
			(header->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;
		seen.is_thinned = header->type == HW_PERF_THINNED_SAMPLE;
		seen.capture = seen.is_thinned ? NULL : take_capture(&record, batch);
		// The kernel returns with interrupts off, so one that was due then comes just
		// after.
		seen.in_kernel |= seen.capture && hw_regs_follow_syscall(&seen.capture->regs);
		break;
	case PERF_RECORD_SWITCH:
		seen.kind = HW_SAW_SWITCH;
		seen.switch_kind = switch_kind(header->misc);
		break;
	case PERF_RECORD_FORK:
		seen.kind = HW_SAW_FORK;
		seen.pid = hw_cursor_u32(&record);
		hw_cursor_u32(&record); // The parent's process.
		seen.tid = hw_cursor_u32(&record);
		seen.parent.tid = hw_cursor_u32(&record);
		break;
	case PERF_RECORD_EXIT:
		seen.kind = HW_SAW_EXIT;
		break;
	case PERF_RECORD_COMM:
		seen.kind = header->misc & PERF_RECORD_MISC_COMM_EXEC ? HW_SAW_EXEC : HW_SAW_RENAME;
		seen.pid = hw_cursor_u32(&record); // One thread may rename another.
		seen.tid = hw_cursor_u32(&record);
		seen.name = take_text(&record, batch);
		break;
	case PERF_RECORD_MMAP2:
		seen.kind = HW_SAW_MAPPING;
		seen.mapping =
			take_mapping(&record, header->misc & PERF_RECORD_MISC_MMAP_BUILD_ID, batch);
		break;
	case PERF_RECORD_LOST:
		seen.kind = HW_SAW_LOSS;
		hw_cursor_u64(&record); // The event's id.
		ring->lost += seen.loss.count = hw_cursor_u64(&record);
		seen.loss.is_of_samples = ring->is_for_samples;
		seen.loss.since = ring->last_time ? ring->last_time : seen.time;
		break;
	case PERF_RECORD_UNTHROTTLE: // Over perf_event_max_sample_rate, the kernel skipped samples.
		seen.kind = HW_SAW_LOSS;
		seen.loss.count = 1;
		seen.loss.is_of_samples = true;
		seen.loss.since = ring->last_time ? ring->last_time : seen.time;
		break;
	default:
		return;
	}
	ring->last_time = seen.time;
	if (!record.overrun)
		hw_vec_push(&batch->seen, seen);
}
