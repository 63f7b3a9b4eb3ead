#include "record/windows/process_cpu.h"

#include "base/windows/clock.h"

static uint64_t total_ns(HANDLE process)
{
	FILETIME kernel = {0}, user = {0}, unused;
	GetProcessTimes(process, &unused, &unused, &kernel, &user);
	return hw_filetime_ns(kernel) + hw_filetime_ns(user);
}

static void add_up_threads(struct hw_process_cpu *cpu, HANDLE process)
{
	HW_AUTO_FREE hw_ids tids = {0};
	hw_remote_list_threads(process, &tids);
	hw_vec_each(tid, &tids) {
		HW_AUTO_HANDLE thread = OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, *tid);
		uint32_t ms = (uint32_t)(hw_remote_cpu_ns(thread) / HW_MS),
			 *known = hw_map_at(&cpu->ms_by_tid, *tid),
			 before_ms = *known == HW_NONE ? 0 : *known;
		*known = HW_MAX(ms, before_ms);
		cpu->threads_ns += (*known - before_ms) * HW_MS;
	}
}

/**
 * GetProcessTimes is documented to count every thread, even one that has ended. Wine 8 answers for
 * the process that asks, so an answer that could be our own gives way to the sum of the threads.
 */
void hw_process_cpu_read(struct hw_process_cpu *cpu, HANDLE process)
{
	uint64_t own_ns = total_ns(GetCurrentProcess()), ns = total_ns(process);
	if (ns >= own_ns && ns <= total_ns(GetCurrentProcess())) {
		add_up_threads(cpu, process);
		ns = cpu->threads_ns;
	}
	cpu->ns = HW_MAX(cpu->ns, ns);
}

void hw_process_cpu_deinit(struct hw_process_cpu *cpu)
{
	hw_map_deinit(&cpu->ms_by_tid);
}
