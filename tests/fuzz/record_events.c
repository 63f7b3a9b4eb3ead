/** @file The runtime's events, as a program may have scribbled them, through reader and row
 * builder. */
#include "recording.h"

#include "record/linux/channel.h"
#include "wire/jit.h"

enum { THREADS = 2, CODE_ADDR = 0x1000, CODE_SIZE = 0x1000 };

static void add_threads_and_code(struct hw_batch *batch)
{
	static const struct hw_seen_mapping code = {.kind = HW_MAPPED_GENERATED,
						    .start = CODE_ADDR,
						    .size = CODE_SIZE,
						    .build_id = "",
						    .path = "//anon"};
	for (uint32_t i = 0; i < THREADS; i++)
		hw_vec_push(&batch->seen, (struct hw_observation){.kind = HW_SAW_SWITCH,
								  .pid = NO_PROCESS,
								  .tid = NO_PROCESS + i});
	hw_vec_push(&batch->seen, (struct hw_observation){.kind = HW_SAW_MAPPING,
							  .pid = NO_PROCESS,
							  .tid = NO_PROCESS,
							  .mapping = &code});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct hw_channel_reader *reader;
	if (!reader) {
		assert_ok(hw_channel_reader_create(&reader));
		// Stamps are nanoseconds, so that an input means the same every time.
		reader->uses_cpu_clock = false;
		reader->clock = (struct hw_stamp_clock){0};
	}
	struct hw_batch *batch = hw_new(struct hw_batch);
	add_threads_and_code(batch);
	for (uint32_t i = 0; i < THREADS; i++) {
		struct hw_block *block = hw_channel_claim(
			reader->channel, HW_BLOCK_COUNT, true,
			(struct hw_claimant){.pid = NO_PROCESS, .tid = NO_PROCESS + i},
			hw_channel_stamp(reader->uses_cpu_clock));
		assert(block);
		memcpy(block->events, data, HW_MIN(size, sizeof(block->events)));
		block->claimed_at = i;
		block->used = (uint32_t)(size >> i); // The second is cut anywhere.
		block->sealed = true;
	}
	hw_channel_reader_drain(reader, &(struct hw_watch){0}, batch);
	check_recording(batch);
	hw_batch_destroy(batch);
	return 0;
}

static void put_note(hw_buffer *file, unsigned kind, uint64_t a, uint64_t b, const void *bytes,
		     size_t size)
{
	size_t padded = sizeof(struct hw_wire_note) + (size + 7) / 8 * 8,
	       end = file->count + padded;
	struct hw_wire_note note = {
		{end, (uint16_t)padded, (uint8_t)kind, 0, (uint32_t)size}, a, b};
	hw_buffer_add(file, &note, sizeof(note));
	hw_buffer_add(file, bytes, size);
	hw_vec_extend(file, end, 0);
}

static void put_method(hw_buffer *file)
{
	const struct {
		uint64_t part;
		char names[8];
	} load = {HW_WIRE_JIT_LOAD, "fn\0a.js"};
	const uint64_t lines[] = {HW_WIRE_JIT_LINES, UINT64_C(5) << 32 | 4},
		       code[] = {HW_WIRE_JIT_CODE, UINT64_C(0xc390909090909090)};
	put_note(file, HW_WIRE_JIT, CODE_ADDR, sizeof(code[1]), &load, sizeof(load));
	put_note(file, HW_WIRE_JIT, CODE_ADDR, 0, lines, sizeof(lines));
	put_note(file, HW_WIRE_JIT, CODE_ADDR, 0, code, sizeof(code));
}

/** One for each kind of event, inside a task. Its bytes suit a call, and pass for numbers. */
static void add_seeds(void)
{
	const uint64_t call[] = {CODE_ADDR + 1, 0x8000, 0x8000, 0, 0, 0, 0, 0, 0, CODE_ADDR + 5};
	for (unsigned kind = 1; kind < HW_WIRE_KIND_COUNT; kind++) {
		HW_AUTO_FREE hw_buffer file = {0};
		put_method(&file);
		put_note(&file, HW_WIRE_LABEL, CODE_ADDR, 0, "name\0domain",
			 sizeof("name\0domain"));
		put_note(&file, HW_WIRE_PUSH, 1, 0, "", 0);
		put_note(&file, kind, CODE_ADDR, HW_DOUBLE, call, sizeof(call));
		put_note(&file, HW_WIRE_POP, 0, 0, "", 0);
		add_seed(&file);
	}
}
