#include "record/output/mpi_rank.h"

#include "base/memory.h"
#include "base/text/strings.h"
#include "record/observe/processes.h"
#include "result/rows.h"

#include <stdio.h>

struct launcher {
	const char *rank, *size, *job, *step;
	bool may_be_sruns;   ///< srun sets these too, for whatever it starts.
	bool starts_scripts; ///< With one task, that is a batch script or a shell, and no job.
};

/** Schedulers come after mpirun, since the ranks that it starts inherit their variables. */
static const struct launcher launchers[] = {
	{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", .job = "PMIX_NAMESPACE"},
	{"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", .job = "MPIRUN_ID"},
	{"PMI_RANK", "PMI_SIZE", .may_be_sruns = true},
	{"PMI_ID", "PMI_SIZE", .may_be_sruns = true},
	{"FLUX_TASK_RANK", "FLUX_JOB_SIZE", .starts_scripts = true},
	{"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_JOB_ID", "SLURM_STEP_ID",
	 .may_be_sruns = true, .starts_scripts = true},
	{"PALS_RANKID", .may_be_sruns = true},
	{"PMIX_RANK", .job = "PMIX_NAMESPACE", .may_be_sruns = true},
};

/** "" if it is not set, or `name` is NULL. Our own environment stands in for NULL `variables`. */
static const char *value_of(const char *const *variables, const char *name)
{
	const char *own = name && !variables ? getenv(name) : NULL;
	if (own)
		return own;
	for (; name && variables && *variables; variables++)
		if (hw_starts_with(*variables, name) && (*variables)[strlen(name)] == '=')
			return *variables + strlen(name) + 1;
	return "";
}

static uint32_t number_of(const char *const *variables, const char *name)
{
	const char *text = value_of(variables, name);
	char *rest;
	unsigned long number = strtoul(text, &rest, 10);
	return *text && !*rest && number < HW_MOST_RANKS ? (uint32_t)number : HW_NONE;
}

/**
 * `srun --pty` gives its first task a terminal. What is launched from that shell inherits the sign
 * of it, but MPICH's ranks have a variable more, and the tasks of a second srun have no terminal.
 */
static bool is_in_sruns_shell(const char *const *variables)
{
	return *value_of(variables, "SLURM_PTY_PORT") &&
	       number_of(variables, "SLURM_PROCID") == 0 &&
	       !*value_of(variables, "MPI_LOCALRANKID") &&
	       !hw_is_started_without_terminal_by("slurmstepd");
}

static bool has_launched(const struct launcher *launcher, const char *const *variables)
{
	if (number_of(variables, launcher->rank) == HW_NONE ||
	    (launcher->step && !*value_of(variables, launcher->step)) ||
	    (launcher->starts_scripts && number_of(variables, launcher->size) == 1) ||
	    (launcher->may_be_sruns && is_in_sruns_shell(variables)))
		return false;
	// PMIx gives no size, but names every job. Whether one of Slurm's counts is settled by now.
	const char *job = value_of(variables, launcher->job);
	return launcher->size || !launcher->job || (*job && !hw_starts_with(job, "slurm."));
}

static const struct launcher *launcher_of(const char *const *variables)
{
	for (size_t i = 0; i < HW_COUNT(launchers); i++)
		if (has_launched(&launchers[i], variables))
			return &launchers[i];
	return NULL;
}

uint32_t hw_rank_in(const char *const *variables)
{
	const struct launcher *launcher = launcher_of(variables);
	return launcher ? number_of(variables, launcher->rank) : HW_NONE;
}

struct hw_own_rank hw_find_own_rank(void)
{
	const struct launcher *launcher = launcher_of(NULL);
	if (!launcher)
		return (struct hw_own_rank){.number = HW_NONE};
	uint32_t size = number_of(NULL, launcher->size);
	struct hw_own_rank rank = {.number = number_of(NULL, launcher->rank),
				   .size = size == HW_NONE ? 0 : size};
	const char *job = value_of(NULL, launcher->job);
	// MPICH names no job, but its proxy on every host is told the same port of mpiexec.
	HW_AUTO_FREE char *port = *job ? NULL : hw_find_ancestors_option("--control-port");
	job = port ? port : job;
	job = *job ? job : value_of(NULL, "PALS_APID");
	job = *job ? job : value_of(NULL, "FLUX_JOB_ID");
	snprintf(rank.job, sizeof(rank.job), "%u ranks, %s %s.%s", rank.size, job,
		 value_of(NULL, "SLURM_JOB_ID"), value_of(NULL, "SLURM_STEP_ID"));
	return rank;
}
