#include "runtime/linux/openmp/openmp.h"

HW_THREAD_LOCAL uint32_t hw_omp_open_teams;

/** Only its addresses are used. */
static HW_THREAD_LOCAL char team_addresses[256];

static const void *innermost_team(void)
{
	return &team_addresses[hw_omp_open_teams % sizeof(team_addresses)];
}

const void *hw_omp_fork(const void *function, const void *site, const void *frame)
{
	hw_omp_open_teams++;
	hw_sync_send(HW_ON_FORK,
		     &(struct hw_sync_call){innermost_team(), site, frame, HW_A_TEAM, 0},
		     (uintptr_t)function);
	return innermost_team();
}

void hw_omp_join(void)
{
	hw_omp_send(HW_ON_JOIN, innermost_team());
	hw_omp_open_teams--;
}

static HW_THREAD_LOCAL uint64_t inherited;

static uint64_t new_task_id(void)
{
	enum { BATCH = 1024 };
	static _Atomic uint64_t batches;
	static HW_THREAD_LOCAL uint64_t next;
	if (next % BATCH == 0)
		next = ++batches * BATCH;
	return next++ % (UINT64_C(1) << HW_OMP_TASK_ID_BITS);
}

uint64_t hw_omp_creator(void)
{
	if (!hw_task_depth)
		return inherited;
	uint64_t id = new_task_id();
	hw_annotate(HW_WIRE_TASK_ID, &(struct hw_label){0}, id, 0, HW_NOW);
	return id;
}

void hw_omp_inherit(uint64_t creator)
{
	inherited = creator;
}

void hw_omp_task_begin(const void *code, uint64_t creator)
{
	hw_omp_send(HW_ON_WORK, NULL);
	hw_push_task(&(struct hw_label){NULL, "OpenMP", (const char *)code + 1, code,
					hw_mix(2, (uintptr_t)code)},
		     0, creator, HW_NOW);
}

void hw_omp_task_end(void)
{
	hw_pop_task(NULL, HW_NOW);
	hw_omp_send(HW_ON_WORKED, NULL);
}

static _Atomic uint64_t kinds[HW_OMP_KIND_COUNT];

uint32_t hw_omp_number_kind(uint64_t kind)
{
	enum { MOST_PROBES = 64 };
	uint32_t start = (uint32_t)hw_mix(0, kind);
	for (uint32_t i = 0; i < MOST_PROBES; i++) {
		uint32_t number = (start + i) % HW_OMP_KIND_COUNT;
		uint64_t there = kinds[number];
		if ((!there && atomic_compare_exchange_strong(&kinds[number], &there, kind)) ||
		    there == kind)
			return number;
	}
	return HW_OMP_KIND_COUNT;
}

uint64_t hw_omp_kind(uint32_t number)
{
	return number < HW_OMP_KIND_COUNT ? kinds[number] : 0;
}
