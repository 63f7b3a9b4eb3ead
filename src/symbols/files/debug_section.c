#include "symbols/files/debug_section.h"

#include "symbols/files/inflate.h"

#include <zstd.h>
#include <zstd_errors.h>

enum { BY_ZLIB = 1, BY_ZSTD = 2 }; ///< As ELF numbers them.

enum {
	BLOCK_SIZE = 32 << 10,
	/** Each step copies the 32 KiB window, so it should yield several times that. */
	INPUT_STEP = 128 << 10,
	OUTPUT_STEP = 256 << 10,
	MAX_RATIO = 4096, ///< A header that claims more is damaged; zlib cannot pass 1032.
};

struct hw_inflater {
	struct hw_inflate *zlib;
	ZSTD_DStream *zstd;
	bool failed;
	uint64_t done; ///< Bytes of output.
	ZSTD_inBuffer input;
	uint8_t block[INPUT_STEP];
};

/** `is_gnu` is the form from before SHF_COMPRESSED: "ZLIB" and a big-endian size. */
static bool read_compression_header(struct hw_section *section, bool is_gnu)
{
	uint8_t bytes[3 * sizeof(uint64_t)];
	size_t word = section->elf->is_64_bit ? 8 : 4, size = is_gnu ? 12 : 3 * word;
	if (section->size < size ||
	    !hw_binary_read(section->elf, section->file_offset, size, bytes))
		return false;
	section->file_offset += size;
	struct hw_cursor c = hw_cursor_over(bytes, size);
	if (is_gnu) {
		hw_cursor_take(&c, 4);
		section->compression = BY_ZLIB;
		section->size = __builtin_bswap64(hw_cursor_u64(&c));
		return !memcmp(bytes, "ZLIB", 4);
	}
	section->compression = (uint32_t)hw_cursor_uint(&c, word);
	section->size = hw_cursor_uint(&c, word);
	return section->compression == BY_ZLIB || section->compression == BY_ZSTD;
}

bool hw_section_init(struct hw_section *section, const struct hw_binary *elf, const char *name)
{
	HW_AUTO_FREE char *plain_name = hw_format(".debug_%s", name);
	HW_AUTO_FREE char *gnu_name = hw_format(".zdebug_%s", name);
	const struct hw_binary_section *gnu = hw_binary_section(elf, gnu_name);
	const struct hw_binary_section *found = gnu ? gnu : hw_binary_section(elf, plain_name);
	*section = (struct hw_section){0};
	if (!found)
		return true;
	if (found->file_offset > elf->status.size ||
	    found->size > elf->status.size - found->file_offset)
		return false;
	struct hw_section made = {.elf = elf,
				  .size = found->size,
				  .file_offset = found->file_offset,
				  .file_end = found->file_offset + found->size};
	if ((gnu || found->is_compressed) && !read_compression_header(&made, gnu))
		return false;
	if (made.size / MAX_RATIO > found->size)
		return false;
	*section = made;
	return true;
}

void hw_section_deinit(struct hw_section *section)
{
	if (section->inflater) {
		hw_inflate_destroy(section->inflater->zlib);
		ZSTD_freeDStream(section->inflater->zstd);
	}
	free(section->inflater);
	free(section->block_read);
	free(section->bytes);
}

static bool read_blocks(struct hw_section *section, uint64_t start, uint64_t end)
{
	if (!section->block_read)
		section->block_read = hw_new_array(bool, section->size / BLOCK_SIZE + 1);
	for (uint64_t at = start - start % BLOCK_SIZE; at < end; at += BLOCK_SIZE) {
		bool *read = &section->block_read[at / BLOCK_SIZE];
		if (*read)
			continue;
		hw_admit_memory(BLOCK_SIZE);
		if (!hw_binary_read(section->elf, section->file_offset + at,
				    HW_MIN(section->size - at, BLOCK_SIZE), section->bytes + at))
			return false;
		*read = true;
	}
	return true;
}

static struct hw_inflater *create_inflater(uint32_t compression)
{
	struct hw_inflater *inflater = hw_new(struct hw_inflater);
	if (compression == BY_ZSTD) {
		inflater->zstd = ZSTD_createDStream();
		if (!inflater->zstd)
			hw_out_of_memory();
	} else {
		inflater->zlib = hw_inflate_create();
	}
	return inflater;
}

static bool step_zlib(struct hw_inflate *zlib, ZSTD_inBuffer *in, ZSTD_outBuffer *out)
{
	struct hw_inflate_step step = {(uint8_t *)in->src + in->pos, out->dst,
				       (uint32_t)(in->size - in->pos), (uint32_t)out->size};
	bool is_sound = hw_inflate_step(zlib, &step);
	in->pos = in->size - step.input_left;
	out->pos = out->size - step.room_left;
	return is_sound;
}

static bool step_zstd(struct hw_section *section, ZSTD_inBuffer *in, ZSTD_outBuffer *out)
{
	size_t status = ZSTD_decompressStream(section->inflater->zstd, out, in);
	section->lacked_memory = ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation;
	return !ZSTD_isError(status);
}

/** Decompresses up to one more block. False if it cannot. */
static bool inflate_more(struct hw_section *section)
{
	struct hw_inflater *inflater = section->inflater;
	ZSTD_inBuffer *in = &inflater->input;
	if (in->pos == in->size) {
		size_t size = HW_MIN(section->file_end - section->file_offset, INPUT_STEP);
		if (!hw_binary_read(section->elf, section->file_offset, size, inflater->block))
			return false;
		section->file_offset += size;
		*in = (ZSTD_inBuffer){inflater->block, size, 0};
	}
	ZSTD_outBuffer out = {section->bytes + inflater->done,
			      HW_MIN(section->size - inflater->done, OUTPUT_STEP), 0};
	size_t consumed = in->pos;
	hw_admit_memory(out.size);
	if (inflater->zstd ? !step_zstd(section, in, &out) : !step_zlib(inflater->zlib, in, &out))
		return false;
	inflater->done += out.pos;
	return out.pos || in->pos > consumed;
}

static bool inflate_to(struct hw_section *section, uint64_t end)
{
	if (!section->inflater) {
		section->inflater = create_inflater(section->compression);
		// Unlike a plain section, it is filled with no gaps.
		hw_with_huge_pages(section->bytes);
	}
	struct hw_inflater *inflater = section->inflater;
	while (inflater->done < end && !inflater->failed)
		inflater->failed = !inflate_more(section);
	return inflater->done >= end;
}

struct hw_cursor hw_section_read(struct hw_section *section, uint64_t offset, uint64_t size)
{
	static const uint8_t nothing[1];
	const struct hw_cursor missing = {.pos = nothing, .end = nothing, .overrun = true};
	if (offset >= section->size)
		return missing;
	size = HW_MIN(size, section->size - offset);
	// Untouched pages cost nothing. The size is the file's claim, so a refusal is not fatal.
	if (!section->bytes && !section->lacked_memory)
		section->lacked_memory = !(section->bytes = malloc(section->size));
	if (!section->bytes)
		return missing;
	bool read = section->compression ? inflate_to(section, offset + size)
					 : read_blocks(section, offset, offset + size);
	return read ? hw_cursor_over(section->bytes + offset, size) : missing;
}

const char *hw_section_text(struct hw_section *section, uint64_t offset)
{
	enum { STEP = 256 };
	for (uint64_t at = offset;; at += STEP) {
		struct hw_cursor c = hw_section_read(section, at, STEP);
		if (c.overrun)
			return NULL;
		if (memchr(c.pos, 0, hw_cursor_left(&c)))
			return (const char *)section->bytes + offset;
	}
}
