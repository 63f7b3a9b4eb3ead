/** @file Which result a command reads, and which part of it: the options, and their outcome. */
#pragma once
#include "analysis/table/view.h"
#include "cli/common/options.h"
#include "profile/long_run.h"

/** Starts zeroed. */
struct hw_input_settings {
	const char *result; ///< NULL for the newest in this folder.
	/** Its commands are read later, when another result may be the newest. */
	bool always_names_result;
	struct hw_filters filters;
	struct hw_naming_options naming;
	enum hw_detail detail; ///< For the command to lower, if it needs less.
	uint64_t memory;
	struct {
		const char *time, *working, *instance, *memory;
	} typed;
};

/** For a command's own table to include, at the offset of its hw_input_settings. */
extern const struct hw_option hw_input_options[];

/** Takes a word that is no option as the result. An error is wrong usage. */
HW_MUST_CHECK struct hw_error *hw_input_take_result(struct hw_input_settings *settings,
						    const char *word);
/** Completes the settings once their options have been read. An error is wrong usage. */
HW_MUST_CHECK struct hw_error *hw_input_complete(struct hw_input_settings *settings);

/** A result, read and filtered. It points into itself, so it must not move. */
struct hw_command_input {
	const char *path;
	struct hw_profile *profile;
	struct hw_selection selection;
	struct hw_query query; ///< With no groups.
	struct hw_arena arena;
};

/** Borrows its arguments, and starts to show progress. Deinit after an error too. */
HW_MUST_CHECK struct hw_error *hw_command_input_init(struct hw_command_input *input,
						     const struct hw_input_settings *settings,
						     struct hw_arguments *arguments);
void hw_command_input_deinit(struct hw_command_input *input);
