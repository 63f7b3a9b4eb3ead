/** @file Paths from Windows, as text. Any system may meet them in a result. */
#pragma once
#include <stdbool.h>

/** Whether it starts as C:/ or //server does. */
bool hw_is_windows_path(const char *path);
/** The same for every way to type it: in lower case, with forward slashes. To be freed. */
char *hw_fold_windows_path(const char *path);
