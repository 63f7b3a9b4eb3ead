/** @file Says what was recorded, and how far a report of it can be trusted. */
#pragma once
#include "base/text/phrases.h"
#include "profile/model/profile.h"
#include "report/terminal.h"

/** As in ISO 8601. */
struct hw_phrase hw_start_in_utc(uint64_t started_ns);
struct hw_phrase hw_start_in_local_time(uint64_t started_ns);
/** The command, cut to fit in a sentence. The caller frees it. */
char *hw_brief_command(const struct hw_profile *profile, const struct hw_terminal *terminal);
/** "took 1.93 s and used 1.88 s of CPU…". The caller frees it. */
char *hw_run_outcome(const struct hw_profile *profile);
/** "1,894 samples at 1000 Hz…". The caller frees it. */
char *hw_run_sampling(const struct hw_profile *profile);

/** Adds the view's own warnings, which may be NULL, and then the profile's. */
void hw_gather_warnings(const struct hw_profile *profile, const hw_texts *own, hw_texts *ret);
void hw_print_first_warnings(const hw_texts *warnings, size_t most, const char *lead,
			     const char *how_to_see_all, const struct hw_terminal *terminal);
void hw_print_warnings(const struct hw_profile *profile, const hw_texts *own,
		       const struct hw_terminal *terminal);
/** The warnings, then a line on the samples. */
void hw_print_trust(const struct hw_profile *profile, const hw_texts *own,
		    const struct hw_terminal *terminal);
