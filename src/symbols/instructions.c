#include "symbols/instructions.h"

#include "base/buffer.h"
#include "base/os/thread.h"
#include "symbols/x86_64/machine_code.h"

#include <stdio.h>

struct hw_decoder {
	csh handle;
	cs_insn *decoded;
};

const char *hw_instruction_kind_name(enum hw_instruction_kind kind)
{
	static const char *const names[] = {
		[HW_INSTRUCTION_OTHER] = "computation",
		[HW_INSTRUCTION_LOAD] = "memory load",
		[HW_INSTRUCTION_STORE] = "memory store",
		[HW_INSTRUCTION_MULTIPLICATION] = "multiplication",
		[HW_INSTRUCTION_DIVISION] = "division",
		[HW_INSTRUCTION_SQUARE_ROOT] = "square root",
		[HW_INSTRUCTION_ATOMIC] = "atomic operation",
		[HW_INSTRUCTION_FENCE] = "memory fence",
		[HW_INSTRUCTION_PAUSE] = "spin-wait pause",
		[HW_INSTRUCTION_BLOCK] = "block copy, fill or scan",
		[HW_INSTRUCTION_SYSTEM_CALL] = "system call",
		[HW_INSTRUCTION_CALL] = "call",
		[HW_INSTRUCTION_RETURN] = "return",
		[HW_INSTRUCTION_BRANCH] = "branch",
		[HW_INSTRUCTION_JUMP] = "jump",
		[HW_INSTRUCTION_TRAP] = "trap",
		[HW_INSTRUCTION_NOP] = "padding",
		[HW_INSTRUCTION_UNKNOWN] = "unknown instruction",
	};
	return names[kind];
}

static void *allocate(size_t size)
{
	return hw_realloc(NULL, size, 1);
}

static void *reallocate(void *old, size_t size)
{
	return hw_realloc(old, size, 1);
}

/** Capstone uses some of what it allocates unchecked. */
static void lend_allocator(void)
{
	cs_opt_mem ours = {allocate, hw_calloc, reallocate, free, vsnprintf};
	cs_option(0, CS_OPT_MEM, (size_t)&ours);
}

struct hw_error *hw_decoder_create(struct hw_decoder **ret)
{
	static struct hw_once once;
	hw_once_call(&once, lend_allocator);
	struct hw_decoder *decoder = hw_new(struct hw_decoder);
	cs_err err = hw_arch_open_disassembler(&decoder->handle);
	if (err) {
		hw_decoder_destroy(decoder);
		return hw_error_new("starting the disassembler: %s", cs_strerror(err));
	}
	decoder->decoded = cs_malloc(decoder->handle);
	*ret = decoder;
	return NULL;
}

void hw_decoder_destroy(struct hw_decoder *decoder)
{
	if (!decoder)
		return;
	if (decoder->decoded)
		cs_free(decoder->decoded, 1);
	if (decoder->handle)
		cs_close(&decoder->handle);
	free(decoder);
}

static const char *bytes_as_text(struct hw_arena *texts, const uint8_t *bytes, size_t size)
{
	HW_AUTO_FREE hw_buffer text = {0};
	for (size_t i = 0; i < size; i++)
		hw_buffer_printf(&text, "%s0x%02x", i ? ", " : ".byte ", bytes[i]);
	return hw_arena_strdup(texts, hw_buffer_text(&text));
}

static const char *decoded_as_text(struct hw_arena *texts, const cs_insn *decoded)
{
	char text[sizeof(decoded->mnemonic) + sizeof(decoded->op_str)];
	char *end = stpcpy(text, decoded->mnemonic);
	if (decoded->op_str[0])
		stpcpy(stpcpy(end, " "), decoded->op_str);
	return hw_arena_strdup(texts, text);
}

static struct hw_instruction decode_one(struct hw_decoder *decoder, struct hw_code_range code,
					struct hw_arena *texts)
{
	struct hw_instruction instruction = {
		.elf_addr = code.elf_addr, .size = 1, .kind = HW_INSTRUCTION_UNKNOWN};
	struct hw_code_range rest = code;
	cs_insn *decoded = decoder->decoded;
	bool is_known =
		cs_disasm_iter(decoder->handle, &rest.bytes, &rest.size, &rest.elf_addr, decoded);
	// A wrong length would spoil the instructions that follow, too.
	if ((!is_known || hw_arch_may_be_misread(code.bytes)) &&
	    hw_arch_measure(code.bytes, code.size, &instruction))
		is_known = is_known && decoded->size == instruction.size;
	if (!is_known) {
		instruction.text = bytes_as_text(texts, code.bytes, instruction.size);
		return instruction;
	}
	instruction.size = decoded->size;
	instruction.text = decoded_as_text(texts, decoded);
	hw_arch_classify(decoded, &instruction);
	return instruction;
}

static bool falls_through(enum hw_instruction_kind kind)
{
	return kind != HW_INSTRUCTION_JUMP && kind != HW_INSTRUCTION_RETURN &&
	       kind != HW_INSTRUCTION_TRAP;
}

static void assign_blame(struct hw_listing *listing)
{
	struct hw_instruction *all = listing->instructions.at;
	uint32_t count = (uint32_t)listing->instructions.count;
	HW_AUTO_FREE uint32_t *ways_in = hw_new_array(uint32_t, count);
	for (uint32_t i = 0; i < count; i++) {
		const struct hw_instruction *target =
			all[i].target_addr ? hw_listing_find(listing, all[i].target_addr) : NULL;
		if (target && target->elf_addr == all[i].target_addr) {
			ways_in[target - all]++;
			all[target - all].blamed = i;
		}
	}
	bool is_dead_padding = false;
	for (uint32_t i = 0; i < count; i++) {
		bool starts_range = !i || all[i - 1].elf_addr + all[i - 1].size != all[i].elf_addr;
		if (!starts_range && falls_through(all[i - 1].kind) && !is_dead_padding) {
			ways_in[i]++;
			all[i].blamed = i - 1;
		}
		is_dead_padding = all[i].kind == HW_INSTRUCTION_NOP && !ways_in[i] && !starts_range;
		// Any range may be the one that callers enter. A block instruction is interrupted
		// midway, so its samples are its own.
		if (ways_in[i] != 1 || starts_range || all[i].kind == HW_INSTRUCTION_BLOCK ||
		    all[all[i].blamed].kind == HW_INSTRUCTION_CALL ||
		    all[all[i].blamed].kind == HW_INSTRUCTION_UNKNOWN)
			all[i].blamed = HW_NONE;
	}
}

void hw_decoder_decode(struct hw_decoder *decoder, const struct hw_code_range *ranges,
		       size_t range_count, struct hw_listing *ret)
{
	hw_listing_deinit(ret);
	for (size_t i = 0; i < range_count; i++) {
		for (struct hw_code_range rest = ranges[i]; rest.size;) {
			struct hw_instruction instruction = decode_one(decoder, rest, &ret->texts);
			hw_vec_push(&ret->instructions, instruction);
			rest.elf_addr += instruction.size;
			rest.bytes += instruction.size;
			rest.size -= instruction.size;
		}
	}
	assign_blame(ret);
}

const struct hw_instruction *hw_listing_find(const struct hw_listing *listing, uint64_t elf_addr)
{
	size_t rank = hw_vec_rank(&listing->instructions, elf_addr, elf_addr);
	const struct hw_instruction *found = rank ? &listing->instructions.at[rank - 1] : NULL;
	return found && elf_addr - found->elf_addr < found->size ? found : NULL;
}

const struct hw_instruction *hw_listing_blame(const struct hw_listing *listing, uint64_t elf_addr)
{
	const struct hw_instruction *sampled = hw_listing_find(listing, elf_addr);
	// An address within an instruction shows that the decoding went astray.
	if (!sampled || sampled->elf_addr != elf_addr || sampled->blamed == HW_NONE)
		return NULL;
	return &listing->instructions.at[sampled->blamed];
}

void hw_listing_deinit(struct hw_listing *listing)
{
	hw_vec_deinit(&listing->instructions);
	hw_arena_deinit(&listing->texts);
}
