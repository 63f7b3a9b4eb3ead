/** @file Works on paths as text, since they may name files of another machine. */
#pragma once

/** `name` as seen from `dir`, without `.`, `..` or doubled slashes. The caller frees it. */
char *hw_path_resolve(const char *dir, const char *name);
/** What precedes the last slash, or ".". The caller frees it. */
char *hw_path_dir(const char *path);
