/**
 * @file For code that finds libc's functions without meeting ours: a library opened with
 * RTLD_DEEPBIND, or a caller of dlsym.
 */
#pragma once

/**
 * Has libc's own table of symbols lead to our wrapper, whose next function is `real`. Else a thread
 * that such code starts would have no timer, and libc would take the timer's signal from all
 * others. `versions` ends with NULL. It does nothing where there is no timer, or `real` is not
 * libc's.
 */
void hw_redirect_to_wrapper(const char *name, const char *const *versions, void *real,
			    void *wrapper);
/** Tells the recorder if the library of this handle has gone past our wrappers of locks. */
void hw_check_for_bypass(void *handle);
