/** @file Marks the fields that an MPI job's profile lacks in part, so that no view can use them. */
#pragma once

#if defined(HW_INSIDE_PROFILE) || !__has_attribute(unavailable)
#define HW_PROFILE_ONLY
#else
#define HW_PROFILE_ONLY __attribute__((unavailable("see profile/model/stored.h")))
#endif
