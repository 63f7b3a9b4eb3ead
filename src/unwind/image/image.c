#include "base/text/strings.h"
#include "unwind/image/image_private.h"

#include <elfutils/libdwelf.h>
#include <gelf.h>

static void read_build_id(struct hw_image *image)
{
	const void *bytes;
	ssize_t size;
	if (hw_given_memory((size = dwelf_elf_gnu_build_id(image->elf, &bytes)) > 0))
		hw_put_hex(image->build_id, bytes, HW_MIN((size_t)size, HW_MAX_BUILD_ID_SIZE));
}

static struct hw_error *read_headers(struct hw_image *image)
{
	GElf_Ehdr header;
	if (!image->elf || !gelf_getehdr(image->elf, &header))
		return hw_error_new("not a readable ELF file");
	if (header.e_machine != HW_ELF_MACHINE || header.e_ident[EI_CLASS] != ELFCLASS64 ||
	    header.e_ident[EI_DATA] != ELFDATA2LSB)
		return hw_error_new("built for another kind of CPU");
	image->entry = header.e_entry;

	GElf_Phdr segment;
	for (int i = 0;
	     i < header.e_phnum && hw_given_memory(gelf_getphdr(image->elf, i, &segment)); i++) {
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_W) {
			image->data_start = image->data_end ? image->data_start : segment.p_vaddr;
			image->data_end = segment.p_vaddr + segment.p_memsz;
		}
		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X) ||
		    segment.p_filesz > INT64_MAX || segment.p_offset > INT64_MAX - segment.p_filesz)
			continue;
		hw_vec_push(&image->file.code, (struct hw_segment){.elf_addr = segment.p_vaddr,
								   .file_offset = segment.p_offset,
								   .size = segment.p_filesz});
	}
	return NULL;
}

struct hw_error *hw_image_create(int fd, struct hw_image **ret)
{
	elf_version(EV_CURRENT);
	struct hw_image *image = hw_new(struct hw_image);
	image->file.fd = fd;
	// Not mapped: a file that is truncated during the run would raise SIGBUS.
	image->elf = hw_given_memory(elf_begin(fd, ELF_C_READ, NULL));
	struct hw_error *err = read_headers(image);
	if (err) {
		hw_image_destroy(image);
		return err;
	}
	read_build_id(image);
	hw_cfi_init(&image->cfi, image->elf);
	*ret = image;
	return NULL;
}

void hw_image_destroy(struct hw_image *image)
{
	if (!image)
		return;
	hw_lookups_deinit(&image->lookups);
	hw_linkage_deinit(&image->linkage);
	hw_cfi_deinit(&image->cfi);
	hw_vec_deinit(&image->file.code);
	elf_end(image->elf);
	free(image);
}

const char *hw_image_build_id(const struct hw_image *image)
{
	return image->build_id;
}

bool hw_image_has_damaged_table(const struct hw_image *image)
{
	return image->cfi.is_damaged;
}

bool hw_image_lacked_memory(const struct hw_image *image)
{
	return image->cfi.lacked_memory;
}

bool hw_image_has_data(const struct hw_image *image, uint64_t elf_addr)
{
	return elf_addr >= image->data_start && elf_addr < image->data_end;
}

static uint64_t distance(uint64_t a, uint64_t b)
{
	return HW_MAX(a, b) - HW_MIN(a, b);
}

bool hw_image_bias(const struct hw_image *image, uint64_t start, uint64_t size,
		   uint64_t file_offset, uint64_t *ret)
{
	// lld and mold let segments share a page of the file, so a mapping may start before its
	// segment and show the ends of others. It belongs to the one whose pages it matches best.
	uint64_t least_misfit = UINT64_MAX;
	for (size_t i = 0; i < image->file.code.count; i++) {
		const struct hw_segment *segment = &image->file.code.at[i];
		uint64_t end = segment->file_offset + segment->size;
		if (file_offset >= end || file_offset + size <= segment->file_offset)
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
