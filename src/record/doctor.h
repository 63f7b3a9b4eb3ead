/** @file Tries each thing that a recording needs of the machine, as the user who asks. */
#pragma once
#include "base/arena.h"
#include "base/vector.h"

struct hw_capability {
	const char *name;
	bool works;
	const char *meaning; ///< What it gives; or, if it does not work, why and what is lost.
	const char *cure;    ///< A shell command that would make it work, or NULL.
};

/** Starts zeroed. */
struct hw_doctor {
	HW_VEC(struct hw_capability) capabilities;
	struct hw_arena arena;
};

/** It forks, so call it in a process that has no other thread. */
void hw_doctor_examine(struct hw_doctor *doctor);
void hw_doctor_deinit(struct hw_doctor *doctor);
