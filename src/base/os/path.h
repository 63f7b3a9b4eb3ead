/** @file Files and folders, by path. Whatever fails here with false or NULL sets errno. */
#pragma once
#include <stdbool.h>

bool hw_path_exists(const char *path);
bool hw_path_may_execute(const char *path);
bool hw_path_may_read_and_write(const char *path);

/** A path that the user typed, with the slashes that we use. It lasts as long as `typed`. */
const char *hw_path_as_typed(const char *typed);
bool hw_path_is_absolute(const char *path);
/** The absolute path with no links in it, of something that exists. To be freed. */
char *hw_path_real(const char *path);
/** Whether `text` fits a shell's pattern, in which * and ? match a slash too. */
bool hw_path_matches(const char *pattern, const char *text);

/** Sets its date to now. */
bool hw_path_touch(const char *path);
/** Removes a file, and never a folder. */
bool hw_path_remove(const char *path);
/** Puts the file `from` in the place of any at `to`, in one step. */
bool hw_path_replace(const char *from, const char *to);
/** Gives the file `from` a second name in one step. Fails with EEXIST if that is taken. */
bool hw_path_link(const char *from, const char *to);

bool hw_folder_make(const char *path, bool is_private);
/** Only if it is empty. */
bool hw_folder_remove(const char *path);
/** To be freed. */
char *hw_folder_current(void);
bool hw_folder_enter(const char *path);

struct hw_folder *hw_folder_open(const char *path);
/** Each name in turn, "." and ".." too, valid until the next call. A NULL folder has none. */
const char *hw_folder_next(struct hw_folder *folder);
void hw_folder_closep(struct hw_folder **folder);
