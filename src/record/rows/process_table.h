/** @file The row builder's processes and threads, through their forks, execs, mappings and exits.
 */
#pragma once
#include "record/rows/row_builder.h"

static inline struct hw_known_process *hw_process_of(const struct hw_row_builder *builder,
						     uint32_t thread)
{
	return &builder->processes.at[builder->result->threads.at[thread].process];
}

static inline void hw_add_event(struct hw_row_builder *builder, const struct hw_observation *seen,
				uint32_t thread, enum hw_event_kind kind, uint32_t text,
				uint32_t other)
{
	hw_vec_push(&builder->result->events,
		    (struct hw_event_row){hw_row_builder_time(builder, seen->time), thread, kind,
					  text, other, 0});
}

/** With its process, if that is new. `creator` may be HW_NONE. */
uint32_t hw_add_thread(struct hw_row_builder *builder, const struct hw_observation *seen,
		       uint32_t creator);
/** The thread that the system saw on a CPU. It is new at the launch, or after lost records. */
uint32_t hw_active_thread(struct hw_row_builder *builder, const struct hw_observation *seen);
void hw_note_exec(struct hw_row_builder *builder, uint32_t thread,
		  const struct hw_observation *seen);
void hw_note_mapping(struct hw_row_builder *builder, const struct hw_observation *seen);
void hw_note_exit(struct hw_row_builder *builder, uint32_t thread,
		  const struct hw_observation *seen);
void hw_note_reaped(struct hw_row_builder *builder, const struct hw_observation *seen);
void hw_process_table_deinit(struct hw_row_builder *builder);
