#include "base/text/strings.h"
#include "binary/pe/pe_file.h"
#include "unwind/cfi/cfi.h"
#include "unwind/image/image_private.h"
#include "unwind/pdata/pdata.h"

static struct hw_unwind_tables *create_tables(const struct hw_binary *binary)
{
#ifdef __ELF__
	if (!hw_binary_is_pe(binary))
		return hw_cfi_create(binary);
#endif
	return hw_pdata_create(binary);
}

struct hw_error *hw_image_create(int fd, struct hw_image **ret)
{
	hw_cleanup(hw_binary_destroyp) struct hw_binary *binary = NULL;
	struct hw_error *err = hw_binary_create(fd, "", &binary);
	if (err) { // Its message is built around a path, which only the caller has.
		hw_error_destroy(err);
		return hw_error_new("not a readable program or library");
	}
	if (!binary->is_native)
		return hw_error_new("built for another kind of CPU");
	struct hw_image *image = hw_new(struct hw_image);
	hw_vec_each(segment, &binary->segments) {
		if (!segment->is_writable)
			continue;
		image->data_start = image->data_end ? image->data_start : segment->elf_addr;
		image->data_end = segment->elf_addr + segment->memory_size;
	}
	image->tables = create_tables(binary);
	image->binary = hw_move(binary);
	*ret = image;
	return NULL;
}

void hw_image_destroy(struct hw_image *image)
{
	if (!image)
		return;
	hw_lookups_deinit(&image->lookups);
	hw_imports_deinit(&image->imports);
	hw_exports_deinit(&image->exports);
	hw_vec_deinit(&image->export_starts);
	image->tables->destroy(image->tables);
	hw_binary_destroy(image->binary);
	free(image);
}

const char *hw_image_build_id(const struct hw_image *image)
{
	return image->binary->build_id;
}

bool hw_image_has_damaged_table(const struct hw_image *image)
{
	return image->tables->is_damaged;
}

bool hw_image_lacked_memory(const struct hw_image *image)
{
	return image->tables->lacked_memory;
}

bool hw_image_has_data(const struct hw_image *image, uint64_t elf_addr)
{
	return elf_addr >= image->data_start && elf_addr < image->data_end;
}

const char *hw_image_export_at(struct hw_image *image, uint64_t elf_addr)
{
	hw_address_ranges *starts = &image->export_starts;
	hw_binary_read_exports(image->binary, &image->exports);
	const struct hw_exported_symbol *exports = image->exports.items.at;
	if (!starts->count) {
		for (uint32_t id = 0; id < image->exports.items.count; id++)
			if (exports[id].elf_addr)
				hw_ranges_add(starts, exports[id].elf_addr, UINT64_MAX, id);
		hw_ranges_sort(starts);
	}
	size_t rank = hw_vec_rank(starts, start, elf_addr);
	if (!rank)
		return NULL;
	const struct hw_address_range *found = &starts->at[rank - 1];
	while (!hw_starts_with(exports[found->id].name, "Nt") && found > starts->at &&
	       found[-1].start == found->start)
		found--;
	return exports[found->id].name;
}

static uint64_t distance(uint64_t a, uint64_t b)
{
	return HW_MAX(a, b) - HW_MIN(a, b);
}

bool hw_image_bias(const struct hw_image *image, uint64_t start, uint64_t size,
		   uint64_t file_offset, uint64_t *ret)
{
	if (hw_binary_is_pe(image->binary)) {
		*ret = start - file_offset - hw_pe_of(image->binary)->image_base;
		return true;
	}
	// lld and mold let segments share a page of the file, so a mapping may start before its
	// segment and show the ends of others. It belongs to the one whose pages it matches best.
	uint64_t least_misfit = UINT64_MAX;
	hw_vec_each(segment, &image->binary->segments) {
		uint64_t end = segment->file_offset + segment->file_size;
		if (!segment->is_code || file_offset >= end ||
		    file_offset + size <= segment->file_offset)
			continue;
		uint64_t misfit = distance(file_offset, segment->file_offset) +
				  distance(file_offset + size, end);
		if (misfit < least_misfit) {
			least_misfit = misfit;
			*ret = start - file_offset + segment->file_offset - segment->elf_addr;
		}
	}
	return least_misfit != UINT64_MAX;
}

bool hw_image_bias_before_code(const struct hw_image *image, uint64_t start, uint64_t file_offset,
			       uint64_t *ret)
{
	hw_vec_each(segment, &image->binary->segments) {
		if (file_offset >= segment->file_offset + segment->file_size)
			continue;
		*ret = start - file_offset + segment->file_offset - segment->elf_addr;
		return true;
	}
	return false;
}

bool hw_image_is_program(const struct hw_image *image)
{
	const struct hw_binary *binary = image->binary;
	if (hw_binary_is_pe(binary))
		return !hw_pe_of(binary)->is_dll;
	return hw_binary_section(binary, ".interp") ||
	       (hw_binary_section(binary, ".text") && !hw_binary_section(binary, ".dynamic"));
}

bool hw_image_cut_to_code(const struct hw_image *image, uint64_t *start, uint64_t *end)
{
	hw_vec_each(segment, &image->binary->segments) {
		uint64_t from = HW_MAX(*start, segment->elf_addr),
			 to = HW_MIN(*end, segment->elf_addr + segment->file_size);
		if (segment->is_code && from < to) {
			*start = from;
			*end = to;
			return true;
		}
	}
	return false;
}

bool hw_image_read(const struct hw_image *image, uint64_t elf_addr, size_t size, void *to)
{
	hw_vec_each(segment, &image->binary->segments)
		if (elf_addr - segment->elf_addr < segment->file_size)
			return hw_binary_read(image->binary,
					      elf_addr - segment->elf_addr + segment->file_offset,
					      size, to);
	return false;
}
