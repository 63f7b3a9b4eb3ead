/** @file Who ended a wait, as far as that was seen or can be inferred. */
#pragma once
#include "base/sort.h"
#include "profile/model/activity.h"
#include "profile/model/profile.h"

struct hw_links {
	const struct hw_profile *profile;
	const struct hw_activity *activities;
	struct hw_process_index *processes;
};

void hw_links_init(struct hw_links *links, const struct hw_profile *profile,
		   const struct hw_activity *activities);
void hw_links_deinit(struct hw_links *links);

struct hw_link {
	uint32_t thread; ///< HW_NONE if no thread ended the wait.
	uint32_t child;	 ///< The process whose end it was, or HW_NONE.
	uint64_t time;
	bool is_inferred;
};

/** An inferred waker has run after `since`. */
struct hw_link hw_link_of(const struct hw_links *links, const struct hw_wait *wait, uint64_t since);
/** The thread whose end was the end of that process. */
uint32_t hw_ender_of(const struct hw_links *links, uint32_t id);

/** The steps of building a profile that follow the links, in this order. */
void hw_blame_lulls(struct hw_profile *profile, const struct hw_links *links);
void hw_find_critical_path(struct hw_profile *profile, const struct hw_links *links);
