/**
 * @file What each process was asked to do: its arguments, and any title that it writes over them.
 * The runtime sends the arguments. The rest is asked of the system, less and less often.
 */
#pragma once
#include "record/rows/row_builder.h"

/** For a process that has just been born, or has started another program. */
void hw_watch_command(struct hw_row_builder *builder, uint32_t process, uint64_t time);
/** For an HW_WIRE_ARGUMENTS. */
void hw_note_arguments(struct hw_row_builder *builder, uint32_t thread,
		       const struct hw_observation *seen);
/** Everything up to `time` has been taken. */
void hw_poll_commands(struct hw_row_builder *builder, uint64_t time);
