/** @file What -report and its options ask for, or the summary that ends -collect. */
#pragma once
#include "naming/naming.h"
#include "vtune/arguments.h"
#include "vtune/keys.h"

enum hw_vtune_report { HW_VT_SUMMARY_REPORT, HW_VT_HOTSPOTS, HW_VT_TOP_DOWN, HW_VT_CALLSTACKS };

/** Starts zeroed, and borrows from its arguments. */
struct hw_vtune_request {
	const struct hw_vtune_arguments *arguments;
	enum hw_vtune_report report;
	const char *delimiter; ///< NULL for text.
	const char *output;    ///< Or NULL.
	uint32_t limit;
	hw_ids keys; ///< Of hw_vtune_key; never empty.
	hw_vtune_filters narrowing;
	struct hw_filters filters;
	struct hw_naming_options naming;
	enum hw_vtune_stack_mode stack_mode;
	bool is_listing, shows_advice;
};

/** An error is wrong usage. */
HW_MUST_CHECK struct hw_error *hw_vtune_request_parse(struct hw_vtune_request *request,
						      struct hw_vtune_arguments *arguments);
void hw_vtune_request_deinit(struct hw_vtune_request *request);

/** Whether the option was given "?", to list its choices. */
bool hw_vtune_asks(const struct hw_vtune_arguments *arguments, enum hw_vtune_option option);

/** Applies the request, with `filters` for its own. Borrows all. Deinit after an error too. */
HW_MUST_CHECK struct hw_error *hw_vtune_scope_init(struct hw_vtune_scope *scope,
						   const struct hw_vtune_request *request,
						   const struct hw_filters *filters,
						   const struct hw_profile *profile);
