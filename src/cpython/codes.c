#include "cpython/codes.h"

#include "cpython/objects.h"

enum { CODE_UNIT = 2 };

static const uint8_t *head_of(const struct hw_python_reader *reader,
			      const struct hw_python_codes *codes, uint32_t index)
{
	return codes->heads + (size_t)index * reader->python.layout->code_size;
}

static void list_codes(const struct hw_python_stack *stack, struct hw_python_codes *codes)
{
	codes->count = 0;
	for (uint32_t i = 0; i < stack->count; i++) {
		uint64_t address = stack->frames[i].code;
		uint32_t index = 0;
		while (address && index < codes->count && codes->addresses[index] != address)
			index++;
		if (address && index == codes->count)
			codes->addresses[codes->count++] = address;
		codes->of_frame[i] = (uint16_t)index;
	}
}

static bool read_heads(struct hw_python_reader *reader, struct hw_python_codes *codes)
{
	const struct hw_python_layout *layout = reader->python.layout;
	for (uint32_t i = 0; i < codes->count; i++)
		codes->ranges[i] = (struct hw_remote_range){codes->addresses[i], layout->code_size};
	if (reader->gather(reader, codes->ranges, codes->count, codes->heads) !=
	    (size_t)codes->count * layout->code_size)
		return false;
	for (uint32_t i = 0; i < codes->count; i++)
		if (hw_word_in(head_of(reader, codes, i), layout->object_type) !=
		    reader->python.code_type)
			return false;
	return true;
}

/** Before 3.12 code has no version. Its name's length, hash and first letters serve for one. */
static bool read_name_prints(struct hw_python_reader *reader, struct hw_python_codes *codes)
{
	const struct hw_python_layout *layout = reader->python.layout;
	for (uint32_t i = 0; i < codes->count; i++)
		codes->ranges[i] = (struct hw_remote_range){
			hw_word_in(head_of(reader, codes, i), layout->code_name) +
				layout->text_length,
			HW_NAME_PRINT_SIZE};
	return reader->gather(reader, codes->ranges, codes->count, codes->name_prints) ==
	       (size_t)codes->count * HW_NAME_PRINT_SIZE;
}

static uint64_t key_of(const struct hw_python_reader *reader, const struct hw_python_codes *codes,
		       uint32_t index, uint64_t salt)
{
	const struct hw_python_layout *layout = reader->python.layout;
	const uint8_t *head = head_of(reader, codes, index);
	uint64_t hash = hw_python_mix(salt, codes->addresses[index]);
	hash = hw_python_mix(hash, hw_word_in(head, layout->code_name));
	hash = hw_python_mix(hash, hw_word_in(head, layout->code_file));
	hash = hw_python_mix(hash, hw_word_in(head, layout->code_table));
	hash = hw_python_mix(hash, (uint32_t)hw_int_in(head, layout->code_first_line));
	if (layout->code_version)
		hash = hw_python_mix(hash, (uint32_t)hw_int_in(head, layout->code_version));
	for (size_t at = 0; !layout->code_version && at < HW_NAME_PRINT_SIZE; at += sizeof(hash))
		hash = hw_python_mix(hash, hw_word_in(codes->name_prints,
						      (size_t)index * HW_NAME_PRINT_SIZE + at));
	return hash >> (64 - HW_CODE_KEY_BITS) | 1;
}

/** How far into its bytecode the frame is. Negative if it is still being set up. */
static int64_t unit_of(struct hw_python_reader *reader, const struct hw_python_frame *frame,
		       const uint8_t *head)
{
	const struct hw_python_layout *layout = reader->python.layout;
	if (!layout->code_start)
		return (int64_t)frame->at < 0 ? HW_UNKNOWN_UNIT : (int64_t)frame->at;
	uint64_t first = frame->code + layout->code_size;
	if (frame->copy)
		first = hw_python_word(reader, hw_word_in(head, layout->code_copies) +
						       layout->copies_items +
						       frame->copy * sizeof(first));
	int64_t unit = (int64_t)(frame->at - first) / CODE_UNIT;
	return unit < -1 ? HW_UNKNOWN_UNIT : unit < hw_int_in(head, layout->code_start) ? -1 : unit;
}

uint32_t hw_python_name_frames(struct hw_python_reader *reader, const struct hw_python_stack *stack,
			       uint64_t salt, struct hw_python_codes *codes, uint64_t *words)
{
	list_codes(stack, codes);
	if (!codes->count || !read_heads(reader, codes) ||
	    (!reader->python.layout->code_version && !read_name_prints(reader, codes)))
		return 0;
	for (uint32_t i = 0; i < codes->count; i++)
		codes->keys[i] = key_of(reader, codes, i, salt);
	uint32_t count = 0;
	for (uint32_t i = 0; i < stack->count; i++) {
		const struct hw_python_frame *frame = &stack->frames[i];
		uint32_t index = codes->of_frame[i];
		int64_t unit =
			frame->code ? unit_of(reader, frame, head_of(reader, codes, index)) : 0;
		if (!frame->code)
			words[count++] = frame->at & ~HW_IS_PYTHON_FRAME;
		else if (unit >= 0)
			words[count++] = hw_python_frame_word(codes->keys[index], (uint64_t)unit);
	}
	if (stack->is_cut)
		words[count++] = HW_PYTHON_CUT;
	return count;
}

static uint64_t table_size_of(struct hw_python_reader *reader, const uint8_t *head)
{
	const struct hw_python_layout *layout = reader->python.layout;
	uint64_t size =
		hw_python_word(reader, hw_word_in(head, layout->code_table) + layout->bytes_size);
	return size < UINT16_MAX ? size : UINT16_MAX;
}

size_t hw_python_description_size(struct hw_python_reader *reader,
				  const struct hw_python_codes *codes, uint32_t index)
{
	return HW_LEAST_CODE_ROOM + table_size_of(reader, head_of(reader, codes, index));
}

size_t hw_python_describe(struct hw_python_reader *reader, const struct hw_python_codes *codes,
			  uint32_t index, struct hw_wire_code *to, size_t room)
{
	const struct hw_python_layout *layout = reader->python.layout;
	const uint8_t *head = head_of(reader, codes, index);
	// What is written may be shared with the recorder, so no size is read back from it.
	size_t name_size = hw_python_text(reader, hw_word_in(head, layout->code_name), to->bytes,
					  HW_LONGEST_CODE_NAME);
	size_t file_size = hw_python_text(reader, hw_word_in(head, layout->code_file),
					  to->bytes + name_size, HW_LONGEST_CODE_FILE);
	size_t left = room / 8 * 8 - sizeof(*to) - name_size - file_size;
	struct hw_remote_range table = {hw_word_in(head, layout->code_table) + layout->bytes_data,
					table_size_of(reader, head)};
	table.size = table.size < left ? table.size : left;
	size_t table_size = reader->gather(reader, &table, 1, to->bytes + name_size + file_size);
	*to = (struct hw_wire_code){codes->keys[index],
				    (uint32_t)hw_int_in(head, layout->code_first_line),
				    (uint16_t)name_size,
				    (uint16_t)file_size,
				    (uint16_t)table_size,
				    layout->minor,
				    {0}};
	return hw_wire_code_size(name_size + file_size + table_size);
}

size_t hw_python_thread_name(struct hw_python_reader *reader, const struct hw_python_stack *stack,
			     char *to, size_t room)
{
	const struct hw_python_layout *layout = reader->python.layout;
	if (!stack->count || stack->is_cut)
		return 0;
	uint64_t name =
		hw_python_word(reader, stack->frames[stack->count - 2].code + layout->code_name);
	if (!hw_python_text_is(reader, name,
			       layout->code_start ? "Thread._bootstrap" : "_bootstrap"))
		return 0;
	uint64_t self =
		hw_untagged(hw_python_word(reader, stack->outermost + layout->frame_locals));
	return hw_python_text(reader, hw_python_attribute(reader, self, "_name"), to, room);
}
