/** @file How commands end, and what they borrow from each other. definitions.h lists them. */
#pragma once
#include "base/error.h"
#include "base/vector.h"

enum { HW_EXIT_ERROR = 1, HW_EXIT_USAGE = 2 };

/** `hint` is what the first word may have been meant as, if it is no program; or NULL. */
int hw_record_command(char **words, const char *hint);
int hw_report_command(char **words);
int hw_export_command(char **words);
/**
 * The export of a page that `open` begins with. Gives its path, to be freed, if it saved a file.
 */
int hw_save_page(char **words, char **ret_path);

/** Sends a request to the recorder of a result, and gives its reply, to be freed. */
HW_MUST_CHECK struct hw_error *hw_steer_result(const char *path, const char *request, char **ret);

/** Prints the error as one line, destroys it, and returns `status`. */
int hw_fail(struct hw_error *err, int status);
/** Flushes standard output. Returns 0, or the status of a failure that it has printed. */
int hw_finish_output(void);
