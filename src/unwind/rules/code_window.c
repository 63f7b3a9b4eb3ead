#include "unwind/rules/code_window.h"

/** Loops and calls lie a little behind the address in hand. */
enum { LOOK_BEHIND = 64 };

static const struct hw_binary_segment *segment_at(const struct hw_binary *binary, uint64_t elf_addr)
{
	hw_vec_each(segment, &binary->segments)
		if (segment->is_code && elf_addr - segment->elf_addr < segment->file_size)
			return segment;
	return NULL;
}

static void move_window(struct hw_code *code, uint64_t elf_addr)
{
	const struct hw_binary_segment *segment = segment_at(code->binary, elf_addr);
	code->size = 0;
	if (!segment)
		return;
	uint64_t offset = elf_addr - segment->elf_addr;
	offset -= HW_MIN(offset, LOOK_BEHIND);
	size_t wanted = HW_MIN(sizeof(code->bytes), segment->file_size - offset);
	int64_t got = hw_file_read_at(code->binary->fd, code->bytes, wanted,
				      segment->file_offset + offset);
	code->truncated |= got < (int64_t)wanted;
	code->elf_addr = segment->elf_addr + offset;
	code->size = got < 0 ? 0 : (size_t)got;
}

static size_t bytes_from(const struct hw_code *code, uint64_t elf_addr)
{
	uint64_t offset = elf_addr - code->elf_addr;
	return offset < code->size ? code->size - offset : 0;
}

size_t hw_code_read(struct hw_code *code, uint64_t elf_addr, size_t size, const uint8_t **ret)
{
	if (bytes_from(code, elf_addr) < size)
		move_window(code, elf_addr);
	size_t available = bytes_from(code, elf_addr);
	*ret = code->bytes + (code->size - available);
	return HW_MIN(size, available);
}

bool hw_code_decode(struct hw_code *code, uint64_t elf_addr, struct hw_insn *ret)
{
	const uint8_t *bytes;
	size_t size = hw_code_read(code, elf_addr, HW_MAX_INSN_SIZE, &bytes);
	return hw_insn_decode(bytes, size, elf_addr, ret);
}

bool hw_code_call_before(struct hw_code *code, uint64_t elf_addr, struct hw_target *ret)
{
	// Longest first: the tail of a long call may read as a short one, which says less.
	for (size_t size = HW_MAX_CALL_SIZE; size > 0; size--) {
		struct hw_insn insn;
		if (!hw_code_decode(code, elf_addr - size, &insn) || insn.kind != HW_INSN_CALL ||
		    insn.size != size)
			continue;
		if (insn.target.kind != HW_TARGET_DIRECT ||
		    segment_at(code->binary, insn.target.elf_addr)) {
			*ret = insn.target;
			return true;
		}
	}
	return false;
}
