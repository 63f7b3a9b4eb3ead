#include "base/error.h"

#include <string.h>

#define FORMATTED(format)                                \
	({                                               \
		va_list args_;                           \
		va_start(args_, format);                 \
		char *text_ = hw_vformat(format, args_); \
		va_end(args_);                           \
		text_;                                   \
	})

static struct hw_error *reword(struct hw_error *err, char *message)
{
	free(err->message);
	err->message = message;
	return err;
}

struct hw_error *hw_error_new(const char *format, ...)
{
	return reword(hw_new(struct hw_error), FORMATTED(format));
}

struct hw_error *hw_error_os(int os_errno, const char *format, ...)
{
	HW_AUTO_FREE char *doing = FORMATTED(format);
	struct hw_error *err = hw_error_new("%s: %s", doing, strerror(os_errno));
	err->os_errno = os_errno;
	return err;
}

struct hw_error *hw_error_wrap(struct hw_error *err, const char *format, ...)
{
	HW_AUTO_FREE char *doing = FORMATTED(format);
	return reword(err, hw_format("%s: %s", doing, err->message));
}

struct hw_error *hw_error_advise(struct hw_error *err, const char *format, ...)
{
	HW_AUTO_FREE char *advice = FORMATTED(format);
	return reword(err, hw_format("%s; %s", err->message, advice));
}

void hw_error_destroy(struct hw_error *err)
{
	if (err)
		free(err->message);
	free(err);
}
