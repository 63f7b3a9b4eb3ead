/** @file A result in memory: its tables, and the reader of its file. A zeroed one is empty. */
#pragma once
#include "base/error.h"
#include "base/interner.h"
#include "result/rows.h"

struct hw_result {
	struct hw_interner strings;
	HW_VEC(struct hw_fact_row) facts;
	HW_VEC(struct hw_module_row) modules;
	HW_VEC(struct hw_location_row) locations;
	HW_VEC(struct hw_stack_row) stacks;
	HW_VEC(struct hw_process_row) processes;
	HW_VEC(struct hw_thread_row) threads;
	HW_VEC(struct hw_object_row) objects;
	HW_VEC(struct hw_event_row) events;
	HW_VEC(struct hw_switch_row) switches;
	HW_VEC(struct hw_reading_row) readings;
	HW_VEC(struct hw_loss_row) losses;
	HW_VEC(struct hw_sample_row) samples;
	HW_VEC(struct hw_catch_row) catches;
	HW_VEC(struct hw_function_row) functions;
	HW_VEC(struct hw_frame_row) frames;
	HW_VEC(struct hw_instruction_row) instructions;
	HW_VEC(struct hw_body_row) bodies;
	HW_VEC(struct hw_range_row) ranges;
	HW_VEC(struct hw_place_row) places;
	HW_VEC(struct hw_stretch_row) stretches;
	HW_VEC(struct hw_source_row) sources;
	HW_VEC(struct hw_line_fact_row) line_facts;
	HW_VEC(struct hw_label_row) labels;
	HW_VEC(struct hw_step_row) steps;
	HW_VEC(struct hw_note_row) notes;
	HW_VEC(struct hw_sync_row) syncs;
	HW_VEC(struct hw_variable_row) variables;
	HW_VEC(struct hw_sync_row) patterns; ///< What repeats stand for. Their time is 0.
	HW_VEC(struct hw_repeat_row) repeats;
	HW_VEC(struct hw_excerpt_row) excerpts;
	HW_VEC(struct hw_transfer_row) transfers;
	HW_VEC(struct hw_use_row) uses;
	HW_VEC(struct hw_hop_row) hops;
	HW_VEC(struct hw_callee_row) callees;
	bool truncated; ///< The file ends early or is damaged; all before that is here.
	bool is_damaged, is_being_recorded; ///< Why it is truncated, if for either reason.
	bool lacks_tasks;		    ///< The file has steps, which were not read.
};

enum hw_read_extent {
	HW_READ_ALL,
	HW_READ_FEW_TASKS, ///< All, but no task if there are over a million.
	HW_READ_FACTS,
};

/**
 * Fills an empty result. Every row number in it is then in range, or HW_NONE where optional, and
 * the secrets in its command are masked.
 */
HW_MUST_CHECK struct hw_error *hw_result_read(struct hw_result *result, const char *path,
					      enum hw_read_extent extent);
/** Whether the file begins as a result does. */
bool hw_is_result(const char *path);
void hw_result_deinit(struct hw_result *result);

/** Moves the repeats into `syncs`, in order. Its rows follow `syncs_before` others of the file. */
void hw_spell_out_repeats(struct hw_result *result, const struct hw_sync_row *patterns,
			  uint64_t syncs_before);

static inline void hw_result_spell_out_repeats(struct hw_result *result)
{
	hw_spell_out_repeats(result, result->patterns.at, 0);
}

/** "" for HW_NONE. */
const char *hw_result_text(const struct hw_result *result, uint32_t string);
/** HW_NONE for NULL or "". */
uint32_t hw_result_add_text(struct hw_result *result, const char *text);

/** The latest such fact, or NULL. */
const struct hw_fact_row *hw_result_fact(const struct hw_result *result, enum hw_fact_key key);
/** 0 if there is no such fact. */
uint64_t hw_result_number(const struct hw_result *result, enum hw_fact_key key);
/** "" if there is no such fact. */
const char *hw_result_fact_text(const struct hw_result *result, enum hw_fact_key key);
void hw_result_set_number(struct hw_result *result, enum hw_fact_key key, uint64_t number);
void hw_result_set_text(struct hw_result *result, enum hw_fact_key key, const char *text);
void hw_result_copy_fact(struct hw_result *result, const struct hw_result *from,
			 const struct hw_fact_row *fact);
/** Adds a sentence for the user, unless the result has it already. */
void hw_result_warn(struct hw_result *result, const char *format, ...) HW_PRINTF(2, 3);
