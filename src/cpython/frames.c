#include "cpython/frames.h"

/** Beyond any sane recursion. It only ends a walk round a loop. */
enum { MOST_STEPS = 50000, LARGEST_FRAME_HEAD = 128 };

struct walk {
	struct hw_python_reader *reader;
	const struct hw_python_layout *layout;
	struct hw_python_stack *stack;
	uint64_t state, frame, cframe;
	uint64_t last_marker; ///< At first the stack pointer.
	bool awaits_marker;
};

static void add_frame(struct walk *walk, const uint8_t *head)
{
	const struct hw_python_layout *layout = walk->layout;
	struct hw_python_stack *stack = walk->stack;
	walk->awaits_marker = true;
	stack->outermost = walk->frame;
	stack->is_cut = stack->count + 2 > sizeof(stack->frames) / sizeof(*stack->frames);
	if (!stack->is_cut)
		stack->frames[stack->count++] = (struct hw_python_frame){
			hw_untagged(hw_word_in(head, layout->frame_code)),
			layout->code_start ? hw_word_in(head, layout->frame_instruction)
					   : (uint64_t)hw_int_in(head, layout->frame_instruction),
			layout->frame_copy ? (uint32_t)hw_int_in(head, layout->frame_copy) : 0};
}

static bool add_marker(struct walk *walk, uint64_t marker)
{
	struct hw_python_stack *stack = walk->stack;
	if (marker < walk->last_marker)
		return false;
	if (walk->awaits_marker && stack->count && stack->frames[stack->count - 1].code)
		stack->frames[stack->count++] = (struct hw_python_frame){0, marker, 0};
	walk->last_marker = marker + 1;
	walk->awaits_marker = false;
	return true;
}

/** In 3.11 and 3.12, and not in the thread's state. */
static bool is_frame_in_cframe(const struct hw_python_layout *layout)
{
	return !layout->state_frame;
}

/** The outermost `cframe` is none of an evaluator's, but a part of the thread's state. */
static bool is_evaluators(const struct walk *walk)
{
	enum { LARGEST_STATE = 512 };
	return walk->cframe - walk->state >= LARGEST_STATE;
}

static uint64_t outer_cframe(const struct walk *walk, uint64_t cframe)
{
	return hw_python_word(walk->reader, cframe + walk->layout->cframe_previous);
}

/** To 3.12 each evaluator has a `cframe`, which knows the frame that the evaluator is in. */
static bool leave_cframe(struct walk *walk, uint64_t caller)
{
	const struct hw_python_layout *layout = walk->layout;
	if (!layout->state_cframe)
		return true;
	walk->cframe = is_evaluators(walk) ? outer_cframe(walk, walk->cframe) : 0;
	return walk->cframe &&
	       (!is_frame_in_cframe(layout) ||
		hw_python_word(walk->reader, walk->cframe + layout->cframe_frame) == caller);
}

static bool step(struct walk *walk)
{
	const struct hw_python_layout *layout = walk->layout;
	uint8_t head[LARGEST_FRAME_HEAD];
	size_t size = layout->frame_locals < sizeof(head) ? layout->frame_locals : sizeof(head);
	if (!hw_python_read(walk->reader, walk->frame, head, size))
		return false;
	uint64_t marker;
	if (layout->owner_of_entries)
		marker = head[layout->frame_owner] >= layout->owner_of_entries ? walk->frame : 0;
	else
		marker = !layout->frame_is_entry || head[layout->frame_is_entry] ? walk->cframe : 0;
	if (marker != walk->frame) {
		if (!hw_untagged(hw_word_in(head, layout->frame_code)))
			return false;
		add_frame(walk, head);
	}
	walk->frame = hw_word_in(head, layout->frame_previous);
	return !marker || (add_marker(walk, marker) && leave_cframe(walk, walk->frame));
}

static bool walk_from(struct walk walk)
{
	struct hw_python_stack *stack = walk.stack;
	stack->count = 0;
	stack->is_cut = false;
	for (size_t steps = 0; walk.frame; steps++) {
		if (steps == MOST_STEPS || !step(&walk))
			return false;
		if (stack->is_cut && !walk.awaits_marker)
			return true;
	}
	// 3.10 links a frame and its `cframe` apart, so the two chains must end together.
	return !walk.awaits_marker && (!walk.layout->state_cframe || !stack->count ||
				       is_frame_in_cframe(walk.layout) || !is_evaluators(&walk));
}

bool hw_python_walk(struct hw_python_reader *reader, uint64_t state, uint64_t sp,
		    struct hw_python_stack *ret)
{
	const struct hw_python_layout *layout = reader->python.layout;
	struct walk walk = {reader, layout, ret, state, .last_marker = sp};
	if (layout->state_cframe)
		walk.cframe = hw_python_word(reader, state + layout->state_cframe);
	if (!is_frame_in_cframe(layout)) {
		walk.frame = hw_python_word(reader, state + layout->state_frame);
		return walk_from(walk);
	}
	// A new evaluator links its `cframe` before it fills that in. Its caller's is then whole.
	for (int attempt = 0; attempt < 2 && walk.cframe; attempt++) {
		walk.frame = hw_python_word(reader, walk.cframe + layout->cframe_frame);
		if ((walk.frame || !is_evaluators(&walk)) && walk_from(walk))
			return true;
		walk.cframe = is_evaluators(&walk) ? outer_cframe(&walk, walk.cframe) : 0;
	}
	return false;
}
