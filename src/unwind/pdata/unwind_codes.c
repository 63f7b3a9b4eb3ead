// learn.microsoft.com/cpp/build/exception-handling-x64, "struct UNWIND_CODE" and "Unwind
// procedure". The codes undo the prologue from its end, so each moves further up the frame.
#include "unwind/pdata/unwind_codes.h"

enum operation {
	PUSH_NONVOL,
	ALLOC_LARGE,
	ALLOC_SMALL,
	SET_FPREG,
	SAVE_NONVOL,
	SAVE_NONVOL_FAR,
	EPILOG, ///< In version 2, where an epilogue is. They are found from the code instead.
	SAVE_XMM128 = 8,
	SAVE_XMM128_FAR,
	PUSH_MACHFRAME,
};

enum { LARGEST_FRAME = 1 << 30, SP_IN_MACHINE_FRAME = 24 };

struct code {
	uint8_t done_at; ///< The offset of the instruction after the one that it describes.
	uint8_t operation, info;
	int64_t bytes; ///< What it allocates, or where it saves.
};

/** Heights count in bytes from where SP is when the prologue's work so far is done. */
struct frame {
	int64_t height;
	uint8_t base;	      ///< SP, or the frame pointer.
	int64_t base_height;  ///< Where that points.
	int64_t fixed_height; ///< With a frame pointer, where SP was when it was set.
	bool is_machine_frame;
	uint32_t saved; ///< A bit for each register that has a slot.
	struct slot {
		int64_t floor, offset;
		bool is_by_move; ///< With a frame pointer, its floor is `fixed_height` instead.
	} slots[HW_REG_PC];
};

static struct code take_code(struct hw_cursor *c, unsigned version)
{
	struct code code = {.done_at = hw_cursor_u8(c)};
	uint8_t byte = hw_cursor_u8(c);
	code.operation = byte & 15;
	code.info = byte >> 4;
	switch (code.operation) {
	case ALLOC_SMALL:
		code.bytes = (code.info + 1LL) * HW_WORD_SIZE;
		break;
	case ALLOC_LARGE:
		code.bytes =
			code.info ? hw_cursor_u32(c) : (int64_t)hw_cursor_uint(c, 2) * HW_WORD_SIZE;
		break;
	case SAVE_NONVOL:
	case SAVE_XMM128:
		code.bytes = (int64_t)hw_cursor_uint(c, 2) * HW_WORD_SIZE;
		break;
	case SAVE_NONVOL_FAR:
	case SAVE_XMM128_FAR:
		code.bytes = hw_cursor_u32(c);
		break;
	case PUSH_NONVOL:
	case SET_FPREG:
	case PUSH_MACHFRAME:
		break;
	default:
		c->overrun |= code.operation != EPILOG || version < 2;
	}
	return code;
}

static void save(struct frame *frame, unsigned hardware_reg, struct slot slot)
{
	uint8_t reg = hw_reg_from_hardware(hardware_reg);
	frame->saved |= HW_CALLEE_SAVED_ON_WINDOWS & 1U << reg;
	frame->slots[reg] = slot;
}

/** `floor` is the height at which the codes of `info` began. */
static void undo(struct frame *frame, const struct hw_pe_unwind_info *info, int64_t floor,
		 const struct code *code)
{
	switch (code->operation) {
	case PUSH_NONVOL:
		save(frame, code->info, (struct slot){.floor = frame->height});
		frame->height += HW_WORD_SIZE;
		break;
	case ALLOC_SMALL:
	case ALLOC_LARGE:
		frame->height += code->bytes;
		break;
	case SET_FPREG:
		frame->base = hw_reg_from_hardware(info->frame_reg);
		frame->fixed_height = frame->height;
		frame->base_height = frame->height + info->frame_offset;
		break;
	case SAVE_NONVOL:
	case SAVE_NONVOL_FAR:
		save(frame, code->info, (struct slot){floor, code->bytes, .is_by_move = true});
		break;
	case PUSH_MACHFRAME:
		frame->height += code->info ? HW_WORD_SIZE : 0; // An error code.
		frame->is_machine_frame = true;
		break;
	default:
		break;
	}
}

static bool undo_prologue(struct frame *frame, const struct hw_pe_unwind_info *info,
			  uint64_t offset)
{
	int64_t floor = frame->height;
	struct hw_cursor c = info->codes;
	while (hw_cursor_left(&c) && !frame->is_machine_frame) {
		struct code code = take_code(&c, info->version);
		if (c.overrun || (code.operation == SET_FPREG && !info->frame_reg))
			return false;
		if (offset >= info->prologue_size || offset >= code.done_at)
			undo(frame, info, floor, &code);
	}
	return true;
}

static void write_rule(const struct frame *frame, struct hw_rule *ret)
{
	int64_t cfa = frame->height + HW_WORD_SIZE;
	ret->kind = frame->is_machine_frame ? HW_RULE_SIGNAL : HW_RULE_CALL;
	ret->cfa = (struct hw_formula){HW_FORMULA_REG, 0, frame->base,
				       (int32_t)(cfa - frame->base_height)};
	ret->unchanged = HW_CALLEE_SAVED_ON_WINDOWS & ~frame->saved;
	hw_rule_add(ret, (struct hw_formula){HW_FORMULA_AT_CFA, HW_REG_PC, 0, -HW_WORD_SIZE});
	if (frame->is_machine_frame)
		hw_rule_add(ret, (struct hw_formula){HW_FORMULA_AT_CFA, HW_REG_SP, 0,
						     SP_IN_MACHINE_FRAME - HW_WORD_SIZE});
	for (uint32_t left = frame->saved; left; left &= left - 1) {
		uint8_t reg = (uint8_t)__builtin_ctz(left);
		const struct slot *slot = &frame->slots[reg];
		int64_t floor = slot->is_by_move && frame->base != HW_REG_SP ? frame->fixed_height
									     : slot->floor;
		hw_rule_add(ret, (struct hw_formula){HW_FORMULA_AT_CFA, reg, 0,
						     (int32_t)(floor + slot->offset - cfa)});
	}
}

bool hw_unwind_codes_rule(const struct hw_binary *binary, const struct hw_pe_function *part,
			  uint64_t offset, struct hw_rule *ret)
{
	*ret = (struct hw_rule){0};
	struct frame frame = {.base = HW_REG_SP};
	struct hw_pe_unwind_info info = {.is_chained = true, .parent = *part};
	// The prologues further along the chain have run to their ends.
	for (int links = 0; info.is_chained; links++, offset = UINT64_MAX) {
		struct hw_pe_function next = info.parent;
		if (links == HW_PE_LONGEST_CHAIN || !hw_pe_read_unwind_info(binary, &next, &info) ||
		    !undo_prologue(&frame, &info, offset) || frame.height > LARGEST_FRAME)
			return false;
	}
	write_rule(&frame, ret);
	return true;
}
