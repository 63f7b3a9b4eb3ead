/**
 * @file One binary as the unwinder sees it: its segments and its cached unwind rules.
 * An image serves every process that maps the file. It is used from one thread.
 */
#pragma once
#include "base/error.h"

struct hw_image;

/** `fd` is borrowed until the image is destroyed. The file may be damaged, or change later. */
HW_MUST_CHECK struct hw_error *hw_image_create(int fd, struct hw_image **ret);
void hw_image_destroy(struct hw_image *image);

/** The GNU build id, or the PDB's GUID and age, in lowercase hex, or "". */
const char *hw_image_build_id(const struct hw_image *image);

/** Whether a walk has had to do without one of its unwind tables, which is damaged. */
bool hw_image_has_damaged_table(const struct hw_image *image);
/** Whether a walk has had to do without a table that may be sound, as there was no room for it. */
bool hw_image_lacked_memory(const struct hw_image *image);

bool hw_image_has_data(const struct hw_image *image, uint64_t elf_addr);
/**
 * The export nearest at or below an address, or NULL. It need not hold the address. Of ntdll's two
 * names for a system call, it is the one with `Nt`. The image owns it.
 */
const char *hw_image_export_at(struct hw_image *image, uint64_t elf_addr);

/**
 * For an executable mapping of `size` bytes at `start`, taken from `file_offset`: the number to
 * subtract from a runtime address to get the ELF address. False if no code segment is there.
 * A PE file is mapped whole, from its base, and its `file_offset` is 0.
 */
bool hw_image_bias(const struct hw_image *image, uint64_t start, uint64_t size,
		   uint64_t file_offset, uint64_t *ret);
/** As hw_image_bias, given the binary's mapping that ends just where its code begins. */
bool hw_image_bias_before_code(const struct hw_image *image, uint64_t start, uint64_t file_offset,
			       uint64_t *ret);

/** Whether it can be run by itself, unlike a library that a program may unload. */
bool hw_image_is_program(const struct hw_image *image);
/** Narrows a range of ELF addresses to the first code segment in it. False if there is none. */
bool hw_image_cut_to_code(const struct hw_image *image, uint64_t *start, uint64_t *end);
/** Copies the bytes that the file has for an address. */
bool hw_image_read(const struct hw_image *image, uint64_t elf_addr, size_t size, void *to);
