/** @file The grammar of VTune's command line: one action, its options, and perhaps a target. */
#pragma once
#include "base/arena.h"
#include "base/error.h"
#include "base/vector.h"
#include "report/terminal.h"

enum hw_vtune_option {
	HW_VT_COLLECT,
	HW_VT_REPORT,
	HW_VT_COMMAND,
	HW_VT_FINALIZE,
	HW_VT_VERSION,
	HW_VT_HELP,
	HW_VT_ACTION_COUNT,
	HW_VT_RESULT_DIR = HW_VT_ACTION_COUNT,
	HW_VT_USER_DATA_DIR,
	HW_VT_QUIET,
	HW_VT_VERBOSE,
	HW_VT_SEARCH_DIR,
	HW_VT_SOURCE_SEARCH_DIR,
	HW_VT_INLINE_MODE,
	HW_VT_CALL_STACK_MODE,
	HW_VT_KNOB,
	HW_VT_START_PAUSED,
	HW_VT_RESUME_AFTER,
	HW_VT_DURATION,
	HW_VT_TARGET_PID,
	HW_VT_TARGET_PROCESS,
	HW_VT_APP_WORKING_DIR,
	HW_VT_RETURN_APP_EXITCODE,
	HW_VT_SUMMARY,
	HW_VT_AUTO_FINALIZE,
	HW_VT_FOLLOW_CHILD,
	HW_VT_TRACE_MPI,
	HW_VT_ALLOW_MULTIPLE_RUNS,
	HW_VT_ANALYZE_SYSTEM,
	HW_VT_SLOW_FRAMES,
	HW_VT_FAST_FRAMES,
	HW_VT_MRTE_MODE,
	HW_VT_FINALIZATION_MODE,
	HW_VT_DATA_LIMIT,
	HW_VT_TARGET_DURATION_TYPE,
	HW_VT_RUN_PASS_THRU,
	HW_VT_FORMAT,
	HW_VT_CSV_DELIMITER,
	HW_VT_REPORT_OUTPUT,
	HW_VT_GROUP_BY,
	HW_VT_FILTER,
	HW_VT_TIME_FILTER,
	HW_VT_COLUMN,
	HW_VT_LIMIT,
	HW_VT_SORT_ASC,
	HW_VT_SORT_DESC,
	HW_VT_SOURCE_OBJECT,
	HW_VT_REPORT_KNOB,
	HW_VT_OPTION_COUNT
};

/** Starts zeroed. */
struct hw_vtune_arguments {
	enum hw_vtune_option action;
	hw_texts values[HW_VT_OPTION_COUNT]; ///< Lists are split. A switch has "on" or "off".
	char **target;			     ///< The words after the options, until NULL.
	hw_texts warnings;		     ///< What was accepted but changes nothing.
	struct hw_arena arena;
};

/** Whether a whole command line is VTune's: by the program's name, or by an action in it. */
bool hw_vtune_is_meant(char **argv);

HW_MUST_CHECK struct hw_error *hw_vtune_parse(struct hw_vtune_arguments *arguments, char **words);
void hw_vtune_arguments_deinit(struct hw_vtune_arguments *arguments);

const char *hw_vtune_option_name(enum hw_vtune_option option);
/** The value, or NULL if the option was not given. */
const char *hw_vtune_value(const struct hw_vtune_arguments *arguments, enum hw_vtune_option option);
bool hw_vtune_switch(const struct hw_vtune_arguments *arguments, enum hw_vtune_option option,
		     bool usual);

/** The place of `typed` among choices written as "a|b|c", or an error that names `what`. */
HW_MUST_CHECK struct hw_error *hw_vtune_choose(const char *what, const char *typed,
					       const char *choices, size_t *ret);
HW_MUST_CHECK struct hw_error *hw_vtune_number(const char *what, const char *typed, double least,
					       double most, double *ret);
/** Reads an option's whole number. Leaves `*ret` alone if the option was not given. */
HW_MUST_CHECK struct hw_error *hw_vtune_count(const struct hw_vtune_arguments *arguments,
					      enum hw_vtune_option option, uint32_t least,
					      uint32_t *ret);

/** Lists the actions, or the options of the one that the arguments name. */
HW_MUST_CHECK struct hw_error *hw_vtune_print_help(const struct hw_vtune_arguments *arguments,
						   const struct hw_terminal *terminal);
