/**
 * @file Where one build of CPython keeps what we read. Each member is an offset in bytes into the
 * structure that its name begins with, unless it says otherwise. One that a version lacks is 0, as
 * is a first member.
 */
#pragma once
#include <stdbool.h>
#include <stdint.h>

struct hw_python_layout {
	uint8_t minor; ///< Of version 3.
	bool is_free_threaded;

	uint16_t object_type, type_size, type_flags, type_dict_offset, type_keys;
	/** From 3.13 each is the place in `_PyRuntime` where the interpreter publishes the offset.
	 */
	uint16_t runtime_interpreters, interpreter_next, interpreter_states;
	uint16_t state_next, state_thread, state_frame, state_cframe;
	uint16_t cframe_previous, cframe_frame;

	uint16_t frame_previous, frame_code, frame_instruction, frame_is_entry, frame_owner;
	uint16_t frame_copy; ///< Which of the threads' copies of the bytecode it runs.
	uint16_t frame_locals;
	uint16_t owner_of_entries; ///< From this value of the owner up, a frame is an evaluator's.

	uint16_t code_size; ///< From 3.11 the bytecode follows.
	uint16_t code_name, code_file, code_first_line, code_table, code_version;
	uint16_t code_start; ///< A frame that has not got this far is still being set up.
	uint16_t code_copies, copies_items;

	uint16_t text_length, text_state, text_ascii_data, text_other_data;
	uint16_t text_kind_bit, text_compact_bit, text_ascii_bit; ///< In the state.
	uint16_t bytes_size, bytes_data;

	uint16_t dict_keys, dict_values, values_items;
	uint16_t keys_index_size, keys_kind, keys_count, keys_index;
	uint16_t dict_before_object; ///< How far before an instance its dictionary is pointed to.
};

/** It ends with one whose `minor` is 0. */
extern const struct hw_python_layout hw_python_layouts[];
