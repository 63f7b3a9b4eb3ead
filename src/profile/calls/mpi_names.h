/** @file What the names on a stack say about MPI. No MPI library is linked or wrapped. */
#pragma once

/** A stack has the greatest role of its frames. */
enum __attribute__((packed)) hw_mpi_role {
	HW_OUTSIDE_MPI,
	HW_IN_MPI,
	HW_MPI_WAITING, ///< A call that waits for other ranks, or asks whether they are done.
	HW_MPI_ENDING,	///< MPI_Finalize, which does so too.
	HW_MPI_MOVING,	///< It copies or reduces data, which is work even inside such a call.
};

/** Of a function in that module, which may be "". HW_MPI_MOVING holds only inside MPI. */
enum hw_mpi_role hw_mpi_role_of(const char *function, const char *module);
