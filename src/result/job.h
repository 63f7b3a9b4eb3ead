/** @file An MPI job's result: a folder with a file for each rank (docs/mpi.md). */
#pragma once
#include "result/result.h"

/** Says which job may write to the folder. */
#define HW_JOB_FILE ".job"

/** A folder that holds this file, as VTune's command line makes, is no job but stands for it. */
#define HW_SOLE_FILE "result.hw"

struct hw_rank {
	uint32_t number;
	const char *path;  ///< NULL if it is a part of one file.
	uint64_t begin_ns; ///< From the start of the first rank.
};

typedef HW_VEC(struct hw_rank) hw_ranks;

/** A zeroed one is empty. */
struct hw_job {
	hw_ranks ranks;		///< In order.
	struct hw_result facts; ///< Of the job as a whole; it has no other table.
	uint64_t busy_ns; ///< Over all ranks, the CPU time or, if that is longer, the real time.
	struct hw_arena arena;
};

/** The caller frees it. */
char *hw_rank_path(const char *folder, uint32_t rank);
/** Adds the folder's rank files in order, without opening them. Their paths live in `arena`. */
void hw_list_ranks(const char *folder, struct hw_arena *arena, hw_ranks *ret);
/** The folder's HW_SOLE_FILE if it has one, and else `path` itself. The caller frees it. */
char *hw_result_at(const char *path);
/** Adds its ranks' files, or a series' last, or else its one. Their paths live in `arena`. */
void hw_list_files(const char *path, struct hw_arena *arena, hw_texts *ret);
bool hw_is_folder(const char *path);
/** Whether it is a folder that a job has recorded into. */
bool hw_is_job(const char *path);

/** Reads only facts. It leaves out, with a warning, what is unreadable or another job's. */
HW_MUST_CHECK struct hw_error *hw_job_survey(struct hw_job *job, const char *folder);
void hw_job_deinit(struct hw_job *job);

/** The facts of a file, or of a job's or a series' folder. `ret` starts empty. */
HW_MUST_CHECK struct hw_error *hw_read_facts(const char *path, struct hw_result *ret);
/** "Rank 3" or "Ranks 0-5, 9 and 12 more", for numbers in order. The caller frees it. */
char *hw_name_ranks(const hw_ids *numbers);
