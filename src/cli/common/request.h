/** @file What the words after `hotwait report` or `hotwait diff` ask for. */
#pragma once
#include "analysis/what_if/typed_edits.h"
#include "cli/common/help.h"
#include "cli/common/input.h"
#include "report/report.h"

enum hw_format { HW_AS_TEXT, HW_AS_CSV, HW_AS_JSON, HW_AS_HTML };

/** Starts zeroed. */
struct hw_request {
	struct hw_report report; ///< All but its query and table.
	struct hw_input_settings input;
	struct hw_typed_edits edits;
	unsigned group_by;
	enum hw_format format;
	const char *output; ///< Or NULL.
	bool help, names_view;
	struct hw_arguments arguments;
	struct {
		const char *format, *sort, *limit;
		hw_texts columns, group_by;
	} typed;
};

/** By hw_format: those of any table, and those of a comparison. */
extern const hw_texts hw_table_formats, hw_comparison_formats;
/** Those of any table, and with them those of `report` alone. */
extern const struct hw_option hw_table_options[], hw_report_options[];

/** Sets the view from the plain words. The others go to `results`, or with NULL name the input. */
HW_MUST_CHECK struct hw_error *hw_request_take_words(struct hw_request *request,
						     const struct hw_command *command,
						     hw_texts *results);
/** Once the options are read and the view is set. An error is wrong usage. */
HW_MUST_CHECK struct hw_error *hw_request_complete(struct hw_request *request,
						   const hw_texts *formats);
void hw_request_deinit(struct hw_request *request);
