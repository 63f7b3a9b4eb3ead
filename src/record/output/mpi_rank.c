#include "record/output/mpi_rank.h"

#include "base/memory.h"
#include "base/text/strings.h"
#include "record/observe/processes.h"
#include "result/rows.h"

#include <stdio.h>

struct launcher {
	const char *rank, *size, *job, *step;
};

/** Slurm is last, since ranks that mpirun starts inside an allocation inherit its variables. */
static const struct launcher launchers[] = {
	{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "PMIX_NAMESPACE", NULL},
	{"PMI_RANK", "PMI_SIZE", NULL, NULL},
	{"PMI_ID", "PMI_SIZE", NULL, NULL},
	{"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_JOB_ID", "SLURM_STEP_ID"},
	{"PMIX_RANK", NULL, "PMIX_NAMESPACE", NULL},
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

static const struct launcher *launcher_of(const char *const *variables)
{
	for (const struct launcher *launcher = launchers;
	     launcher < launchers + HW_COUNT(launchers); launcher++) {
		// A batch script has Slurm's rank too, and so has the one task of `srun --pty
		// bash`.
		bool is_no_job = launcher->step && (!*value_of(variables, launcher->step) ||
						    number_of(variables, launcher->size) == 1);
		if (number_of(variables, launcher->rank) != HW_NONE && !is_no_job)
			return launcher;
	}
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
	// MPICH names no job, but its proxy on every host is told the same port of mpiexec.
	HW_AUTO_FREE char *port = launcher->job ? NULL : hw_find_ancestors_option("--control-port");
	snprintf(rank.job, sizeof(rank.job), "%u ranks, %s %s.%s", rank.size,
		 port ? port : value_of(NULL, launcher->job), value_of(NULL, "SLURM_JOB_ID"),
		 value_of(NULL, "SLURM_STEP_ID"));
	return rank;
}
