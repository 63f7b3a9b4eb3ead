#include "profile/lock_words.h"

#include "base/memory.h"
#include "base/text.h"

char *hw_lock_expression(const char *text)
{
	const char *call = memmem(text, strcspn(text, "\n"), "(&", 2);
	size_t size = call ? strcspn(call + 2, ",)\n") : 0;
	return size && size <= HW_LONGEST_LOCK_EXPRESSION ? hw_format("%.*s", (int)size, call + 2)
							  : NULL;
}

bool hw_is_lock_wrapper(const char *function)
{
	return hw_ends_with(function, "_mutex_lock") || hw_ends_with(function, "::lock") ||
	       hw_ends_with(function, "_mutex_unlock") || hw_ends_with(function, "::unlock");
}
