#include "unwind/x86_64/stubs.h"

#include <string.h>

static bool matches(struct hw_code *code, uint64_t elf_addr, const uint8_t *pattern, size_t size)
{
	const uint8_t *bytes;
	return hw_code_read(code, elf_addr, size, &bytes) == size &&
	       memcmp(bytes, pattern, size) == 0;
}

static uint64_t skip_endbr(struct hw_code *code, uint64_t elf_addr)
{
	static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa};
	return elf_addr + (matches(code, elf_addr, endbr64, sizeof(endbr64)) ? sizeof(endbr64) : 0);
}

int32_t hw_stub_binder_arguments(struct hw_code *code, uint64_t elf_addr,
				 const struct hw_insn *jump)
{
	// Every linker's first entry ends in "push GOT+8; jmp *GOT+16", with an index pushed
	// before.
	enum { PUSH_SIZE = 6 };
	struct hw_insn push;
	bool is_binder = hw_code_decode(code, elf_addr - PUSH_SIZE, &push) &&
			 push.kind == HW_INSN_PUSH && push.target.kind == HW_TARGET_POINTER &&
			 push.target.elf_addr + HW_WORD_SIZE == jump->target.elf_addr;
	return is_binder ? 2 * HW_WORD_SIZE : 0;
}

bool hw_stub_is_plt_entry(struct hw_code *code, uint64_t elf_addr, struct hw_target *ret)
{
	static const uint8_t mov_r11d[] = {0x41, 0xbb}; // How mold passes the index.
	elf_addr = skip_endbr(code, elf_addr);
	if (matches(code, elf_addr, mov_r11d, sizeof(mov_r11d)))
		elf_addr += sizeof(mov_r11d) + sizeof(uint32_t);
	struct hw_insn jump;
	if (!hw_code_decode(code, elf_addr, &jump) || jump.kind != HW_INSN_JUMP ||
	    jump.target.kind != HW_TARGET_POINTER)
		return false;
	*ret = jump.target;
	return true;
}

bool hw_stub_follows_clone(struct hw_code *code, uint64_t elf_addr)
{
	// "mov $SYS_clone, %eax; syscall", and the same for clone3. A test and two branches follow.
	static const uint8_t calls[][7] = {{0xb8, 0x38, 0x00, 0, 0, 0x0f, 0x05},
					   {0xb8, 0xb3, 0x01, 0, 0, 0x0f, 0x05}};
	enum { TEST_AND_BRANCH_SIZE = 9 };
	for (size_t distance = 0; distance <= TEST_AND_BRANCH_SIZE; distance++)
		for (size_t i = 0; i < HW_COUNT(calls); i++)
			if (matches(code, elf_addr - distance - sizeof(calls[i]), calls[i],
				    sizeof(calls[i])))
				return true;
	return false;
}

bool hw_stub_is_context_end(struct hw_code *code, uint64_t elf_addr)
{
	// How glibc's __start_context begins: "mov %rbx, %rsp; mov (%rsp), %rdi; test %rdi, %rdi".
	static const uint8_t fetch_link[] = {0x48, 0x89, 0xdc, 0x48, 0x8b,
					     0x3c, 0x24, 0x48, 0x85, 0xff};
	enum { LAST_OFFSET = 25 };
	const uint8_t *bytes;
	size_t size = hw_code_read(code, elf_addr - LAST_OFFSET, LAST_OFFSET + sizeof(fetch_link),
				   &bytes);
	return memmem(bytes, size, fetch_link, sizeof(fetch_link)) ||
	       matches(code, skip_endbr(code, elf_addr), fetch_link, sizeof(fetch_link));
}

bool hw_stub_is_process_start(struct hw_code *code, uint64_t entry, uint64_t elf_addr)
{
	enum { MAX_SIZE = 256 };
	if (entry == 0 || elf_addr - entry >= MAX_SIZE)
		return false;
	// A library's entry may be any function. Start-up code runs straight, calls something and
	// never returns.
	bool calls = false;
	struct hw_insn insn;
	for (uint64_t at = entry; at - entry < MAX_SIZE && hw_code_decode(code, at, &insn);
	     at += insn.size) {
		if (insn.kind == HW_INSN_RETURN || insn.kind == HW_INSN_BRANCH)
			break;
		if (insn.kind == HW_INSN_JUMP || insn.kind == HW_INSN_TRAP)
			return calls && elf_addr <= at;
		calls |= insn.kind == HW_INSN_CALL;
	}
	return false;
}
