#include "unwind_elf.h"

#include "binary/cpu.h"

enum { ADDR = 0x1000, SP = HW_REG_SP, FP = HW_REG_FP, RBX = HW_REG_RBX, R12 = HW_REG_R12 };

/** Also checks that the instruction takes all of its bytes, and needs them. */
static struct hw_insn decode(const char *name, struct hw_bytes code)
{
	struct hw_insn insn = {0};
	const uint8_t *bytes = (const uint8_t *)code.at;
	if (hw_insn_decode(bytes, code.size - 1, ADDR, &insn) ||
	    !hw_insn_decode(bytes, code.size, ADDR, &insn) || insn.size != code.size)
		fail_msg("%s: wrong size", name);
	return insn;
}

static void other_instructions_say_what_they_write(void **state)
{
	static const struct {
		const char *name;
		struct hw_bytes code;
		uint32_t written;
	} cases[] = {
		{"xor %ebp, %ebp", BYTES("\x31\xed"), 1 << FP},
		{"cmp $1, %rbx", BYTES("\x48\x83\xfb\x01"), 0},
		{"mov $1, %bh", BYTES("\xb7\x01"), 1 << RBX},
		{"mov $1, %ah", BYTES("\xb4\x01"), 0},
		{"mov $1, %bpl", BYTES("\x40\xb5\x01"), 1 << FP},
		{"mov $1, %bx", BYTES("\x66\xbb\x01\0"), 1 << RBX},
		{"movabs $1, %r12", BYTES("\x49\xbc\x01\0\0\0\0\0\0\0"), 1 << R12},
		{"test $1, %ebx", BYTES("\xf7\xc3\x01\0\0\0"), 0},
		{"neg %ebx", BYTES("\xf7\xdb"), 1 << RBX},
		{"lea (%rsp,%rax), %rbx", BYTES("\x48\x8d\x1c\x04"), 1 << RBX},
		{"mov %fs:0x28, %rbx", BYTES("\x64\x48\x8b\x1c\x25\x28\0\0\0"), 1 << RBX},
		{"cpuid", BYTES("\x0f\xa2"), 1 << RBX},
		{"endbr64", BYTES("\xf3\x0f\x1e\xfa"), 0},
		{"pshufd $0, %xmm4, %xmm5", BYTES("\x66\x0f\x70\xec\0"), 0},
		{"vzeroupper", BYTES("\xc5\xf8\x77"), 0},
		{"vpmovmskb %ymm0, %r12d", BYTES("\xc5\x7d\xd7\xe0"), 1 << R12},
		{"mulx %rax, %rbp, %rbx", BYTES("\xc4\xe2\xd3\xf6\xd8"), 1 << FP | 1 << RBX},
		{"vmovups 64(%rsp), %zmm4", BYTES("\x62\xf1\x7c\x48\x10\x64\x24\x01"), 0},
	};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		struct hw_insn insn = decode(cases[i].name, cases[i].code);
		if (insn.kind != HW_INSN_OTHER ||
		    (insn.written & (HW_CALLEE_SAVED | 1U << SP)) != cases[i].written)
			fail_msg("%s", cases[i].name);
	}
}

static void moves_have_their_operands(void **state)
{
	static const struct {
		const char *name;
		struct hw_bytes code;
		enum hw_insn_kind kind;
		int to, from, offset;
	} cases[] = {
		{"mov %rsp, %rbp", BYTES("\x48\x89\xe5"), HW_INSN_MOVE, FP, SP, 0},
		{"sub $256, %rsp", BYTES("\x48\x81\xec\0\1\0\0"), HW_INSN_MOVE, SP, SP, -256},
		{"add $-128, %rsp", BYTES("\x48\x83\xc4\x80"), HW_INSN_MOVE, SP, SP, -128},
		{"lea -16(%rbp), %rsp", BYTES("\x48\x8d\x65\xf0"), HW_INSN_MOVE, SP, FP, -16},
		{"mov 8(%rsp), %r12", BYTES("\x4c\x8b\x64\x24\x08"), HW_INSN_LOAD, R12, SP, 8},
		{"mov %rbx, (%r12)", BYTES("\x49\x89\x1c\x24"), HW_INSN_STORE, R12, RBX, 0},
		{"push %r12", BYTES("\x41\x54"), HW_INSN_PUSH, R12, R12, 0},
		{"push $1", BYTES("\x6a\x01"), HW_INSN_PUSH, HW_NO_REG, HW_NO_REG, 0},
		{"and $-32, %rsp", BYTES("\x48\x83\xe4\xe0"), HW_INSN_GROW, HW_NO_REG, HW_NO_REG,
		 0},
	};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		struct hw_insn insn = decode(cases[i].name, cases[i].code);
		if (insn.kind != cases[i].kind || insn.to != cases[i].to ||
		    insn.from != cases[i].from || insn.offset != cases[i].offset)
			fail_msg("%s", cases[i].name);
	}
}

static void jumps_have_their_targets(void **state)
{
	static const struct {
		const char *name;
		struct hw_bytes code;
		enum hw_insn_kind kind;
		struct hw_target target;
	} cases[] = {
		{"call",
		 BYTES("\xe8\xf0\xff\xff\xff"),
		 HW_INSN_CALL,
		 {HW_TARGET_DIRECT, ADDR - 11}},
		{"call *8(%rax)", BYTES("\xff\x50\x08"), HW_INSN_CALL, {HW_TARGET_COMPUTED, 0}},
		{"bnd jmp *1(%rip)",
		 BYTES("\xf2\xff\x25\1\0\0\0"),
		 HW_INSN_JUMP,
		 {HW_TARGET_POINTER, ADDR + 8}},
		{"short jne", BYTES("\x75\xfe"), HW_INSN_BRANCH, {HW_TARGET_DIRECT, ADDR}},
		{"near jne",
		 BYTES("\x0f\x85\1\0\0\0"),
		 HW_INSN_BRANCH,
		 {HW_TARGET_DIRECT, ADDR + 7}},
		{"rep ret", BYTES("\xf3\xc3"), HW_INSN_RETURN, {0}},
		{"ud2", BYTES("\x0f\x0b"), HW_INSN_TRAP, {0}},
	};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		struct hw_insn insn = decode(cases[i].name, cases[i].code);
		if (insn.kind != cases[i].kind ||
		    memcmp(&insn.target, &cases[i].target, sizeof(insn.target)) != 0)
			fail_msg("%s", cases[i].name);
	}
}

static void random_bytes_stay_within_bounds(void **state)
{
	uint64_t seed = 4;
	for (int round = 0; round < 200000; round++) {
		size_t size = 1 + random_below(&seed, 20);
		HW_AUTO_FREE uint8_t *bytes = hw_calloc(size, 1);
		for (size_t i = 0; i < size; i++)
			bytes[i] = (uint8_t)random_below(&seed, 256);
		struct hw_insn insn;
		if (!hw_insn_decode(bytes, size, ADDR, &insn))
			continue;
		assert_in_range(insn.size, 1, HW_MIN(size, HW_MAX_INSN_SIZE));
		assert_true(insn.to <= HW_NO_REG && insn.from <= HW_NO_REG);
		assert_true(insn.written < 1U << HW_REG_PC);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(other_instructions_say_what_they_write),
		cmocka_unit_test(moves_have_their_operands),
		cmocka_unit_test(jumps_have_their_targets),
		cmocka_unit_test(random_bytes_stay_within_bounds),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
