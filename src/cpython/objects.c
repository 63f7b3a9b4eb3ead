#include "cpython/objects.h"

enum { WORD = 8, LONGEST_UTF8 = 4 };

static size_t encode(uint32_t point, char *to)
{
	// Python stands these in for the bytes of a file's name that are no UTF-8.
	bool is_escaped_byte = point >= 0xdc80 && point <= 0xdcff;
	size_t size = point < 0x80 || is_escaped_byte ? 1
		      : point < 0x800		      ? 2
		      : point < 0x10000		      ? 3
						      : 4;
	for (size_t i = size - 1; i > 0; i--, point >>= 6)
		to[i] = (char)(0x80 | (point & 0x3f));
	to[0] = (char)(size == 1 ? point : 0xf00U >> size | point);
	return size;
}

size_t hw_python_text(struct hw_python_reader *reader, uint64_t text, char *to, size_t room)
{
	const struct hw_python_layout *layout = reader->python.layout;
	uint64_t state = hw_python_word(reader, text + layout->text_state),
		 length = hw_python_word(reader, text + layout->text_length),
		 width = state >> layout->text_kind_bit & 7,
		 data = text + (state >> layout->text_ascii_bit & 1 ? layout->text_ascii_data
								    : layout->text_other_data);
	if (!(state >> layout->text_compact_bit & 1) || (width != 1 && width != 2 && width != 4))
		return 0;
	size_t size = 0;
	for (uint64_t i = 0; i < length && size + LONGEST_UTF8 <= room; i++) {
		uint32_t point = 0;
		if (!hw_python_read(reader, data + i * width, &point, width))
			return 0;
		if (!point)
			break;
		size += encode(point, to + size);
	}
	return size;
}

bool hw_python_text_is(struct hw_python_reader *reader, uint64_t text, const char *wanted)
{
	char found[32 + LONGEST_UTF8];
	size_t size = hw_python_text(reader, text, found, sizeof(found)), same = 0;
	while (same < size && found[same] == wanted[same])
		same++;
	return same == size && !wanted[same];
}

/** Instances of a class share their keys, and may keep their values apart from them. */
struct attributes {
	uint64_t keys, values; ///< `values` is 0 if each is beside its key.
};

static struct attributes attributes_of(struct hw_python_reader *reader, uint64_t instance)
{
	enum { HAS_INLINE_VALUES = 1 << 2, HAS_MANAGED_DICT = 1 << 4 };
	const struct hw_python_layout *layout = reader->python.layout;
	uint64_t type = hw_python_word(reader, instance + layout->object_type),
		 flags = hw_python_word(reader, type + layout->type_flags), dict, values = 0;
	if (!layout->dict_before_object || !(flags & HAS_MANAGED_DICT)) {
		uint64_t offset = hw_python_word(reader, type + layout->type_dict_offset);
		dict = (int64_t)offset > 0 ? hw_python_word(reader, instance + offset) : 0;
	} else {
		dict = hw_python_word(reader, instance - layout->dict_before_object);
		// Until a dictionary is asked for there is none, and each version has its own way.
		if (layout->minor == 11)
			values = hw_python_word(reader,
						instance - layout->dict_before_object - WORD);
		else if (layout->minor == 12)
			values = dict & 1 ? dict + 1 : 0;
		else if (!dict && flags & HAS_INLINE_VALUES)
			values = instance + hw_python_word(reader, type + layout->type_size);
	}
	if (values)
		return (struct attributes){hw_python_word(reader, type + layout->type_keys),
					   values};
	return (struct attributes){hw_python_word(reader, dict + layout->dict_keys),
				   hw_python_word(reader, dict + layout->dict_values)};
}

struct entries {
	uint64_t first_key, count, size;
};

static struct entries entries_of(struct hw_python_reader *reader, uint64_t keys)
{
	const struct hw_python_layout *layout = reader->python.layout;
	if (!layout->keys_index) { // No header of 3.10 describes this structure.
		enum { SLOTS = 8, COUNT = 32, INDEX = 40 };
		uint64_t slots = hw_python_word(reader, keys + SLOTS);
		return (struct entries){keys + INDEX + (slots > UINT8_MAX ? 2 : 1) * slots + WORD,
					hw_python_word(reader, keys + COUNT), 3 * (uint64_t)WORD};
	}
	uint64_t index_size = UINT64_C(1)
			      << (hw_python_word(reader, keys + layout->keys_index_size) & 31);
	uint64_t hash_size = (uint8_t)hw_python_word(reader, keys + layout->keys_kind) ? 0 : WORD;
	return (struct entries){keys + layout->keys_index + index_size + hash_size,
				hw_python_word(reader, keys + layout->keys_count),
				hash_size + 2 * (uint64_t)WORD};
}

uint64_t hw_python_attribute(struct hw_python_reader *reader, uint64_t instance, const char *name)
{
	enum { MOST_ATTRIBUTES = 64 };
	struct attributes attributes = attributes_of(reader, instance);
	struct entries entries = entries_of(reader, attributes.keys);
	uint64_t values = attributes.values + reader->python.layout->values_items;
	for (uint64_t i = 0; i < entries.count && i < MOST_ATTRIBUTES; i++) {
		uint64_t key = entries.first_key + i * entries.size;
		if (hw_python_text_is(reader, hw_python_word(reader, key), name))
			return hw_python_word(reader,
					      attributes.values ? values + i * WORD : key + WORD);
	}
	return 0;
}
