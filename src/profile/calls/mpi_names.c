#include "profile/calls/mpi_names.h"

#include "base/text/strings.h"

/** For a static link. A program may well have an `mpi_setup`, so lower case does not count. */
static const char *const reserved[] = {"MPI_", "PMPI_", "MPI::", "MPIR_",
				       "MPID", "ompi_", "opal_", NULL};
/** Of C, of the bindings for Fortran, and of the names that Open MPI gives those. */
static const char *const bindings[] = {"mpi_", "pmpi_", "ompi_", NULL};

// clang-format off
static const char *const waiting_calls[] = {
	"send", "ssend", "rsend", "recv", "mrecv", "sendrecv", "sendrecv_replace",
	"probe", "mprobe", "iprobe", "improbe", "buffer_detach",
	"wait", "waitall", "waitany", "waitsome", "test", "testall", "testany", "testsome",
	"barrier", "bcast", "gather", "gatherv", "scatter", "scatterv", "allgather", "allgatherv",
	"alltoall", "alltoallv", "alltoallw", "reduce", "allreduce", "reduce_scatter",
	"reduce_scatter_block", "scan", "exscan", "neighbor_allgather", "neighbor_allgatherv",
	"neighbor_alltoall", "neighbor_alltoallv", "neighbor_alltoallw",
	"comm_create", "comm_create_group", "comm_dup", "comm_split", "comm_split_type",
	"cart_create", "cart_sub", "intercomm_create", "intercomm_merge",
	"win_create", "win_allocate", "win_allocate_shared", "win_free", "win_fence", "win_lock",
	"win_lock_all", "win_unlock", "win_unlock_all", "win_flush", "win_flush_all", "win_start",
	"win_complete", "win_wait", "win_test", NULL,
};
// clang-format on

static const char *const movers[] = {
	"memcpy",   "memmove",	     "__memcpy",       "__memmove",	  "process_vm_",
	"ompi_op_", "MPIR_Typerep_", "MPIR_Localcopy", "opal_convertor_", "opal_datatype_copy",
	NULL,
};

/** "Allreduce" in PMPI_Allreduce, mpi_allreduce_f08_ or MPI::Comm::Allreduce; or NULL. */
static const char *call_in(const char *function)
{
	if (hw_starts_with(function, "MPI::"))
		return strrchr(function, ':') + 1;
	for (const char *const *prefix = bindings; *prefix; prefix++)
		if (strncasecmp(function, *prefix, strlen(*prefix)) == 0)
			return function + strlen(*prefix);
	return NULL;
}

static bool is_suffix(const char *text)
{
	return !*text || hw_equal(text, "_") || hw_equal(text, "__") || hw_equal(text, "_f") ||
	       hw_equal(text, "_c") || hw_starts_with(text, "_f08");
}

static bool is_call(const char *call, const char *known)
{
	return call && strncasecmp(call, known, strlen(known)) == 0 &&
	       is_suffix(call + strlen(known));
}

static bool waits(const char *function)
{
	const char *call = call_in(function);
	for (const char *const *known = waiting_calls; call && *known; known++)
		if (is_call(call, *known))
			return true;
	return hw_equal(function, "opal_progress");
}

enum hw_mpi_role hw_mpi_role_of(const struct hw_library_names *platform, const char *function,
				const char *module)
{
	if (hw_starts_with_any(function, movers) || hw_starts_with(module, "mca_op_"))
		return HW_MPI_MOVING;
	if (is_call(call_in(function), "finalize"))
		return HW_MPI_ENDING;
	if (waits(function))
		return HW_MPI_WAITING;
	return hw_is_library_among(module, platform->mpi_libraries) ||
			       hw_starts_with_any(function, reserved)
		       ? HW_IN_MPI
		       : HW_OUTSIDE_MPI;
}
