/**
 * @file Errors are values: NULL is success. Each caller adds what it was doing; only cli prints.
 */
#pragma once
#include "base/memory.h"

#define HW_MUST_CHECK __attribute__((warn_unused_result))

struct hw_error {
	char *message; ///< One line, with no final period.
	int os_errno;  ///< 0 unless the operating system refused something.
};

HW_MUST_CHECK struct hw_error *hw_error_new(const char *format, ...) HW_PRINTF(1, 2)
	__attribute__((returns_nonnull));
/** "<format>: <strerror>". */
HW_MUST_CHECK struct hw_error *hw_error_os(int os_errno, const char *format, ...) HW_PRINTF(2, 3)
	__attribute__((returns_nonnull));
/** Puts "<format>: " before the message, and returns the same error. */
HW_MUST_CHECK struct hw_error *hw_error_wrap(struct hw_error *err, const char *format, ...)
	HW_PRINTF(2, 3) __attribute__((returns_nonnull));
/** Puts "; <format>", what the user can do, after the message, and returns the same error. */
HW_MUST_CHECK struct hw_error *hw_error_advise(struct hw_error *err, const char *format, ...)
	HW_PRINTF(2, 3) __attribute__((returns_nonnull));
void hw_error_destroy(struct hw_error *err);

static inline void hw_error_destroyp(struct hw_error **err)
{
	hw_error_destroy(*err);
}
