/** @file What the names on a stack say about MPI. No MPI library is linked or wrapped. */
#pragma once
#include "profile/calls/platform.h"

/** Listed by precedence: of its frames' roles, a stack has the one that comes last here. */
enum __attribute__((packed)) hw_mpi_role {
	HW_OUTSIDE_MPI,
	HW_IN_MPI,
	HW_MPI_WAITING, ///< A call that waits for other ranks, or asks whether they are done.
	HW_MPI_ENDING,	///< MPI_Finalize, which does so too.
	HW_MPI_MOVING,	///< It copies or reduces data, which is work even inside such a call.
};

/** Whether a stack with that role is inside a call that waits for other ranks. */
static inline bool hw_is_in_waiting_call(enum hw_mpi_role role)
{
	return role == HW_MPI_WAITING || role == HW_MPI_ENDING || role == HW_MPI_MOVING;
}

/** Of a function in that module, which may be "". HW_MPI_MOVING holds only inside MPI. */
enum hw_mpi_role hw_mpi_role_of(const struct hw_library_names *platform, const char *function,
				const char *module);
