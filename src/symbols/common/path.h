/** @file Works on paths as text, since they may name files of another machine. */
#pragma once
#include <stdbool.h>

/** Whether it starts with a slash, or as only Windows' do: `C:\`, `C:/` or `\\server`. */
bool hw_path_has_root(const char *path);
/**
 * `name` as seen from `dir`, without `.`, `..` or doubled slashes. One of Windows becomes `C:/a` or
 * `//server/a`. The caller frees it.
 */
char *hw_path_resolve(const char *dir, const char *name);
/** What precedes the last slash, or ".". The caller frees it. */
char *hw_path_dir(const char *path);
