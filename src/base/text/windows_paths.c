#include "base/text/windows_paths.h"

#include "base/os/unicode.h"
#include "base/text/strings.h"

#include <ctype.h>

bool hw_is_windows_path(const char *path)
{
	return hw_starts_with(path, "//") ||
	       (isalpha((unsigned char)*path) && hw_starts_with(path + 1, ":/"));
}

char *hw_fold_windows_path(const char *path)
{
	char *folded = hw_lower_case(path);
	for (char *at = folded; (at = strchr(at, '\\'));)
		*at = '/';
	return folded;
}
