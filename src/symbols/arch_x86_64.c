#include "symbols/arch.h"

#include "base/cursor.h"

#include <elf.h>

bool hw_arch_is_native(unsigned elf_machine)
{
	return elf_machine == EM_X86_64;
}

bool hw_arch_is_ifunc_relocation(uint32_t type)
{
	return type == R_X86_64_IRELATIVE;
}

/** Consumes these bytes if they are next. */
static bool accept(struct hw_cursor *c, const char *bytes)
{
	size_t size = strlen(bytes);
	return size <= hw_cursor_left(c) && !memcmp(c->pos, bytes, size) && hw_cursor_take(c, size);
}

#define ENDBR64 "\xf3\x0f\x1e\xfa"
#define BND "\xf2"
#define JMP_THROUGH_SLOT "\xff\x25"
#define PUSH_NUMBER "\x68"
#define MOV_NUMBER_TO_R11 "\x41\xbb"

size_t hw_arch_plt_stub_size(const struct hw_code_range *section, uint64_t claimed_size)
{
	if (claimed_size == 8 || claimed_size == 16)
		return claimed_size;
	// A short stub is a bare jump and padding; a long one that starts so pushes a number next.
	struct hw_cursor c = hw_cursor_over(section->bytes, section->size);
	accept(&c, BND);
	bool is_short =
		accept(&c, JMP_THROUGH_SLOT) && hw_cursor_take(&c, 4) && !accept(&c, PUSH_NUMBER);
	return is_short ? 8 : 16;
}

struct hw_plt_target hw_arch_plt_target(const struct hw_code_range *stub)
{
	struct hw_plt_target target = {.relocation = HW_NONE};
	struct hw_cursor c = hw_cursor_over(stub->bytes, stub->size);
	accept(&c, ENDBR64);
	if (accept(&c, PUSH_NUMBER)) {
		target.relocation = hw_cursor_u32(&c);
		return target;
	}
	if (accept(&c, MOV_NUMBER_TO_R11)) // mold.
		hw_cursor_u32(&c);
	accept(&c, BND);
	if (accept(&c, JMP_THROUGH_SLOT)) {
		int64_t distance = (int32_t)hw_cursor_u32(&c);
		target.slot_addr = stub->elf_addr + (uint64_t)(c.pos - stub->bytes + distance);
	}
	return target;
}
