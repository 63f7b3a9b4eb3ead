#include "record/linux/perf/perf_spill.h"

#include "record/linux/perf/perf_records.h"
#include "record/linux/x86_64/registers.h"

#include <sys/mman.h>

/** Records that followed each other in a ring. Each comes after its position there. */
struct chunk {
	struct hw_perf_ring *ring; ///< NULL if it only pads the end of a spill.
	uint64_t begin, end;	   ///< Positions in the ring.
	uint64_t size;		   ///< With this header.
};

enum {
	SPILL = 2 << 20,
	OUTSIDERS_SPILL = 64 << 20, ///< It may do the work of all.
	LARGEST_ENTRY = sizeof(uint64_t) + (1 << 16),
	/** Room for a header and any one record, and then for a header that pads. */
	LEAST_ROOM = 2 * sizeof(struct chunk) + LARGEST_ENTRY,
	/** A thread that loses its CPU in the middle of a chunk may have copied it in vain. */
	LARGEST_CHUNK = LEAST_ROOM + (32 << 10),
};

static inline void copy_out(const struct hw_perf_ring *ring, uint64_t position, void *to,
			    size_t size)
{
	const uint8_t *data = (const uint8_t *)ring->page + ring->page->data_offset;
	size_t offset = position & (ring->size - 1), to_end = ring->size - offset;
	if (size <= to_end) {
		memcpy(to, data + offset, size);
		return;
	}
	memcpy(to, data + offset, to_end);
	memcpy((uint8_t *)to + to_end, data, size - to_end);
}

static uint64_t word_at(const struct hw_perf_ring *ring, uint64_t position)
{
	uint64_t word;
	copy_out(ring, position, &word, sizeof(word));
	return word;
}

/** Of a thread's samples, one in this many keeps its stack; or none, if it is 0. */
static uint32_t stride_at(size_t filled, size_t size)
{
	enum { LONGEST_STRIDE = 64 };
	if (filled < size / 2)
		return 1;
	uint32_t stride = 2U << (filled - size / 2) / (size / 16);
	return stride <= LONGEST_STRIDE ? stride : 0; // The last eighth is for smaller records.
}

static bool keeps_stack(struct hw_spills *spills, uint32_t tid, uint32_t stride)
{
	return stride == 1 ||
	       (stride && spills->turns[tid % HW_COUNT(spills->turns)]++ % stride == 0);
}

/** The ring has room for a whole copy of the stack in each sample, however little was there. */
static void copy_sample(struct hw_spills *spills, const struct hw_perf_ring *ring,
			uint64_t position, uint32_t stride, struct perf_event_header *header)
{
	enum { WORD = sizeof(uint64_t) };
	size_t who_at = sizeof(*header) + (ring->has_ids ? WORD : 0), abi_at = who_at + 3 * WORD;
	size_t stack_at = abi_at + WORD * (2 + (size_t)__builtin_popcountll(hw_perf_regs_mask()));
	uint64_t size = header->size, stack_size = 0;
	bool has_stack = size > stack_at + WORD &&
			 word_at(ring, position + abi_at) == PERF_SAMPLE_REGS_ABI_64;
	if (has_stack &&
	    keeps_stack(spills, (uint32_t)(word_at(ring, position + who_at) >> 32), stride)) {
		stack_size = HW_MIN(word_at(ring, position + size - WORD), size - stack_at - WORD);
		stack_size -= stack_size % WORD;
		size = stack_at + stack_size + WORD;
	} else if (has_stack) {
		header->type = HW_PERF_THINNED_SAMPLE;
		size = abi_at;
	}
	copy_out(ring, position + sizeof(*header), header + 1, size - sizeof(*header));
	header->size = (uint16_t)size;
	if (has_stack && header->type == PERF_RECORD_SAMPLE) {
		memcpy((uint8_t *)header + stack_at - WORD, &stack_size, WORD);
		memcpy((uint8_t *)header + size - WORD, &stack_size, WORD);
	}
}

/**
 * Copies the oldest records before `head` into `room` bytes at `ret`. False if there are none, or
 * if another thread released them meanwhile, and so the kernel may have written over them.
 */
static bool copy_chunk(struct hw_spills *spills, struct hw_perf_ring *ring, uint64_t head,
		       uint32_t stride, size_t room, struct chunk *ret)
{
	uint64_t tail = hw_ring_tail(ring);
	*ret = (struct chunk){ring, tail, tail, sizeof(*ret)};
	while (ret->end < head && ret->size + LARGEST_ENTRY + sizeof(*ret) <= room) {
		uint64_t *entry = (void *)((uint8_t *)ret + ret->size);
		struct perf_event_header *header = (void *)(entry + 1);
		copy_out(ring, *entry = ret->end, header, sizeof(*header));
		if (header->size < sizeof(*header) || header->size % 8 ||
		    header->size > ring->size) {
			ret->end = head; // It has been overwritten.
			break;
		}
		ret->end += header->size;
		if (header->type == PERF_RECORD_SAMPLE)
			copy_sample(spills, ring, *entry, stride, header);
		else
			copy_out(ring, *entry + sizeof(*header), header + 1,
				 header->size - sizeof(*header));
		ret->size += sizeof(*entry) + header->size;
	}
	uint64_t newest = hw_ring_head(ring);
	atomic_thread_fence(memory_order_acquire);
	if (hw_ring_tail(ring) != tail)
		return false;
	if (newest - tail + ring->usual_record > ring->size)
		ring->full_at = newest;
	return ret->end > tail;
}

static bool map_spill(struct hw_spills *spills, uint32_t deputy)
{
	struct hw_spill *spill = &spills->queues[deputy];
	if (spill->bytes)
		return true;
	// Half is for the outsider, and half for the rest.
	size_t allowed = spills->most_bytes / 2 / SPILL * SPILL;
	if (allowed < (deputy == HW_OUTSIDER ? 1 : deputy + 1) * (size_t)SPILL)
		return false;
	spill->size = deputy == HW_OUTSIDER ? HW_MIN(allowed, OUTSIDERS_SPILL) : SPILL;
	void *bytes =
		mmap(NULL, spill->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	spill->bytes = bytes == MAP_FAILED ? NULL : bytes;
	return spill->bytes;
}

void hw_spills_rescue(struct hw_spills *spills, uint32_t deputy, struct hw_perf_ring *ring)
{
	struct hw_spill *spill = &spills->queues[deputy];
	for (uint64_t head = hw_ring_head(ring);
	     hw_ring_tail(ring) < head && map_spill(spills, deputy);) {
		size_t filled = spill->head - spill->taken, offset = spill->head % spill->size;
		size_t to_end = spill->size - offset, room = HW_MIN(to_end, spill->size - filled);
		struct chunk *chunk = (void *)(spill->bytes + offset);
		if (room < LEAST_ROOM && room < to_end)
			return;
		if (room < LEAST_ROOM) {
			*chunk = (struct chunk){.size = to_end};
			spill->head += to_end;
			continue;
		}
		if (!copy_chunk(spills, ring, head, stride_at(filled, spill->size),
				HW_MIN(room, LARGEST_CHUNK), chunk))
			return;
		// In this order, every record before a ring's tail can be found in some spill.
		uint64_t begin = chunk->begin, end = chunk->end;
		spill->head += chunk->size;
		hw_ring_release(ring, begin, end);
	}
}

static void decode_chunk(const struct chunk *chunk, struct hw_batch *batch)
{
	struct hw_perf_ring *ring = chunk->ring;
	for (size_t at = sizeof(*chunk); at < chunk->size;) {
		const uint64_t *entry = (const void *)((const uint8_t *)chunk + at);
		const struct perf_event_header *header = (const void *)(entry + 1);
		if (*entry >= ring->decoded_until)
			hw_perf_decode(ring, header, batch);
		at += sizeof(*entry) + header->size;
	}
	ring->decoded_until = HW_MAX(ring->decoded_until, chunk->end);
}

/** Takes the spill's oldest chunk, unless records that come before it are in another spill. */
static bool take_chunk(struct hw_spill *spill, struct hw_batch *batch)
{
	if (spill->taken == spill->head)
		return false;
	const struct chunk *chunk = (const void *)(spill->bytes + spill->taken % spill->size);
	if (chunk->ring && chunk->begin > chunk->ring->decoded_until)
		return false;
	if (chunk->ring)
		decode_chunk(chunk, batch);
	spill->taken += chunk->size;
	return true;
}

/**
 * `position` was once the ring's tail, so every record before it is in some spill. The loop gets
 * there, since the oldest chunk of all never has to wait for another.
 */
static void catch_up(struct hw_spills *spills, const struct hw_perf_ring *ring, uint64_t position,
		     struct hw_batch *batch)
{
	for (bool took = true; took && ring->decoded_until < position;) {
		took = false;
		for (size_t i = 0; i < HW_COUNT(spills->queues); i++)
			took |= take_chunk(&spills->queues[i], batch);
	}
}

void hw_spills_drain(struct hw_spills *spills, struct hw_perf_ring *ring, struct hw_batch *batch)
{
	if (!spills->own)
		spills->own = hw_realloc(NULL, LARGEST_CHUNK, 1);
	struct chunk *chunk = (void *)spills->own;
	for (uint64_t head = hw_ring_head(ring); ring->decoded_until < head;) {
		bool is_copied = copy_chunk(spills, ring, head, 1, LARGEST_CHUNK, chunk);
		if (is_copied)
			hw_ring_release(ring, chunk->begin, chunk->end);
		catch_up(spills, ring, chunk->begin, batch);
		if (is_copied)
			decode_chunk(chunk, batch);
	}
}

void hw_spills_deinit(struct hw_spills *spills)
{
	for (size_t i = 0; i < HW_COUNT(spills->queues); i++)
		if (spills->queues[i].bytes)
			munmap(spills->queues[i].bytes, spills->queues[i].size);
	free(spills->own);
	memset(spills, 0, sizeof(*spills));
}
