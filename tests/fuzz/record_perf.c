/** @file The kernel's records, through the decoder and the row builder. */
#include "recording.h"

#include "record/linux/perf/perf_records.h"
#include "record/linux/x86_64/registers.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct hw_batch *batch = hw_new(struct hw_batch);
	struct hw_perf_ring ring = {0};
	for (struct perf_event_header header; size >= sizeof(header);
	     data += header.size, size -= header.size) {
		memcpy(&header, data, sizeof(header));
		if (header.size < sizeof(header) || header.size > size)
			break;
		// In a block of its own, so that reading past a record is caught.
		HW_AUTO_FREE void *record = memcpy(hw_calloc(header.size, 1), data, header.size);
		hw_perf_decode(&ring, record, batch);
	}
	hw_vec_each(seen, &batch->seen) {
		seen->pid |= NO_PROCESS;
		seen->tid |= NO_PROCESS;
	}
	check_recording(batch);
	hw_batch_destroy(batch);
	return 0;
}

enum { PID = NO_PROCESS, TID, CODE_ADDR = 0x1000 };

/** The record is `body`, between a header and the thread and time. It empties `body`. */
static void put_record(hw_buffer *file, uint32_t type, uint16_t misc, hw_buffer *body)
{
	struct {
		uint32_t pid, tid;
		uint64_t time;
	} who = {PID, type == PERF_RECORD_COMM ? PID : TID, file->count + 1};
	struct perf_event_header header = {type, misc,
					   (uint16_t)(sizeof(header) + sizeof(who) + body->count)};
	hw_buffer_add(file, &header, sizeof(header));
	hw_buffer_add(file, &who, type == PERF_RECORD_SAMPLE ? sizeof(who) : 0);
	hw_buffer_add(file, body->at, body->count);
	hw_buffer_add(file, &who, type == PERF_RECORD_SAMPLE ? 0 : sizeof(who));
	body->count = 0;
}

static void add_seeds(void)
{
	static const char paths[][16] = {"//anon", "[vdso]", "/gone/lib.so", "/gone/jit-1.dump"};
	for (size_t i = 0; i < HW_COUNT(paths); i++) {
		HW_AUTO_FREE hw_buffer seed = {0};
		HW_AUTO_FREE hw_buffer body = {0};
		hw_buffer *file = &body;
		PUT(uint32_t, PID, PID);
		hw_buffer_add(file, "fifteen-letters", 16);
		put_record(&seed, PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, file);
		PUT(uint32_t, PID, PID, TID, PID);
		put_record(&seed, PERF_RECORD_FORK, 0, file);
		PUT(uint64_t, 0, CODE_ADDR, 0x2000, 0, 20, 0, 0, 0);
		hw_buffer_add(file, paths[i], sizeof(paths[i]));
		PUT(uint64_t, 0);
		put_record(&seed, PERF_RECORD_MMAP2, i == 2 ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0,
			   file);
		PUT(uint64_t, 1000000, PERF_SAMPLE_REGS_ABI_64);
		for (int left = __builtin_popcountll(hw_perf_regs_mask()); left > 0; left--)
			PUT(uint64_t, CODE_ADDR + 0x900);
		PUT(uint64_t, 16, CODE_ADDR + 0x910, CODE_ADDR + 8, 16);
		put_record(&seed, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, file);
		put_record(&seed, PERF_RECORD_SWITCH, PERF_RECORD_MISC_SWITCH_OUT, file);
		PUT(uint64_t, 0, 3);
		put_record(&seed, PERF_RECORD_LOST, 0, file);
		put_record(&seed, PERF_RECORD_UNTHROTTLE, 0, file);
		put_record(&seed, PERF_RECORD_EXIT, 0, file);
		add_seed(&seed);
	}
}
