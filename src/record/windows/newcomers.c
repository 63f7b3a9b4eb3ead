#include "record/windows/newcomers.h"

#include "record/windows/pacing.h"
#include "record/windows/remote.h"

#include <tlhelp32.h>

/** A process exists for a while before its creator knows its id, and can say that it made it. */
enum { ANNOUNCED_WITHIN_MS = 500 };

bool hw_is_of_program(const struct hw_newcomers *newcomers, uint32_t pid)
{
	if (!newcomers->job)
		return false;
	HW_AUTO_HANDLE process = OpenProcess(HW_PROCESS_RIGHTS, FALSE, pid);
	if (!process) // One that has gone can show us nothing.
		return GetLastError() == ERROR_INVALID_PARAMETER;
	BOOL is_in_job = FALSE; // One that has left the job has asked to be left alone.
	return IsProcessInJob(process, newcomers->job, &is_in_job) && is_in_job;
}

static bool is_listed(const hw_ids *ids, uint32_t id)
{
	hw_vec_each(listed, ids)
		if (*listed == id)
			return true;
	return false;
}

static bool is_alive(uint32_t tid)
{
	HW_AUTO_HANDLE thread = OpenThread(SYNCHRONIZE, FALSE, tid);
	return thread && !hw_has_ended(thread);
}

/** With the runtime, a thread is admitted at its second listing, so that its creator comes first.
 */
static void find_threads(struct hw_roster *roster, struct hw_roster_process *process,
			 struct hw_batch *batch)
{
	uint64_t now = hw_now_ns();
	HW_AUTO_FREE hw_ids tids = {0};
	HW_AUTO_FREE hw_ids earlier = process->strangers;
	process->strangers = (hw_ids){0};
	hw_remote_list_threads(process->map.process, &tids);
	hw_vec_each(tid, &tids) {
		if (hw_roster_find_thread(process, *tid) || !is_alive(*tid))
			continue;
		if (process->has_runtime && !is_listed(&earlier, *tid))
			hw_vec_push(&process->strangers, *tid);
		else
			hw_roster_admit(roster, (struct hw_birth){process->map.pid, *tid, 0, now},
					batch);
	}
	process->list_at = hw_next_poll(now);
}

bool hw_admit_process(struct hw_roster *roster, uint32_t pid, uint64_t time, struct hw_batch *batch)
{
	HW_AUTO_HANDLE handle = OpenProcess(HW_PROCESS_RIGHTS, FALSE, pid);
	HW_AUTO_FREE hw_ids tids = {0};
	if (handle)
		hw_remote_list_threads(handle, &tids);
	const struct hw_roster_process *parent = hw_roster_find(roster, hw_remote_parent(handle));
	hw_vec_each(tid, &tids)
		if (is_alive(*tid))
			hw_roster_admit(roster,
					(struct hw_birth){pid, *tid,
							  parent && !hw_roster_find(roster, pid)
								  ? parent->main_tid
								  : 0,
							  time},
					batch);
	return hw_roster_find(roster, pid);
}

static void list_job(HANDLE job, hw_ids *ret)
{
	enum { MOST_PROCESSES = 4096 };
	static struct {
		JOBOBJECT_BASIC_PROCESS_ID_LIST list;
		ULONG_PTR room[MOST_PROCESSES];
	} answer;
	answer.list.NumberOfProcessIdsInList = 0;
	QueryInformationJobObject(job, JobObjectBasicProcessIdList, &answer, sizeof(answer), NULL);
	const ULONG_PTR *pids = answer.list.ProcessIdList;
	for (size_t i = 0; i < answer.list.NumberOfProcessIdsInList; i++)
		hw_vec_push(ret, (uint32_t)pids[i]);
}

/** A process that is older than its parent had an earlier one with the same id. */
static void list_children(const struct hw_roster *roster, hw_ids *ret)
{
	HW_AUTO_HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
	PROCESSENTRY32W entry = {.dwSize = sizeof(entry)};
	for (BOOL more = Process32FirstW(snapshot, &entry); more;
	     more = Process32NextW(snapshot, &entry)) {
		const struct hw_roster_process *parent =
			hw_roster_find(roster, entry.th32ParentProcessID);
		if (!parent || entry.th32ProcessID == GetCurrentProcessId())
			continue;
		HW_AUTO_HANDLE child =
			OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, entry.th32ProcessID);
		if (hw_remote_start_date(child) >= parent->started)
			hw_vec_push(ret, entry.th32ProcessID);
	}
}

static void consider(struct hw_newcomers *newcomers, struct hw_roster *roster, uint32_t pid,
		     struct hw_batch *batch)
{
	HW_AUTO_HANDLE process = OpenProcess(HW_PROCESS_RIGHTS, FALSE, pid);
	if (!process && GetLastError() == ERROR_ACCESS_DENIED)
		hw_map_number(&newcomers->refused, pid);
	if (!process || hw_has_ended(process))
		return;
	const struct hw_roster_process *parent = hw_roster_find(roster, hw_remote_parent(process));
	uint32_t now_ms = (uint32_t)(hw_now_ns() / HW_MS) & INT32_MAX,
		 *first = hw_map_at(&newcomers->first_seen, pid);
	*first = *first == HW_NONE ? now_ms : *first;
	HW_AUTO_FREE char *program =
		hw_remote_program_path(process); // None while it is being made.
	if (!program || (parent && parent->has_runtime && now_ms - *first < ANNOUNCED_WITHIN_MS))
		newcomers->has_pending = true;
	else
		hw_admit_process(roster, pid, hw_now_ns(), batch);
}

static void find_processes(struct hw_newcomers *newcomers, struct hw_roster *roster,
			   struct hw_batch *batch)
{
	uint64_t now = hw_now_ns();
	HW_AUTO_FREE hw_ids pids = {0};
	if (newcomers->job)
		list_job(newcomers->job, &pids);
	else
		list_children(roster, &pids);
	newcomers->list_at = hw_next_poll(now);
	newcomers->has_pending = false;
	hw_vec_each(pid, &pids)
		if (!hw_roster_find(roster, *pid))
			consider(newcomers, roster, *pid, batch);
	if (!newcomers->has_pending)
		hw_map_deinit(&newcomers->first_seen);
}

void hw_find_newcomers(struct hw_newcomers *newcomers, struct hw_roster *roster, bool at_once,
		       struct hw_batch *batch)
{
	if (at_once || hw_now_ns() >= newcomers->list_at)
		find_processes(newcomers, roster, batch);
	hw_vec_each(process, &roster->processes)
		if ((*process)->map.process && !(*process)->is_32_bit &&
		    hw_now_ns() >= (*process)->list_at)
			find_threads(roster, *process, batch);
}

void hw_newcomers_deinit(struct hw_newcomers *newcomers)
{
	hw_map_deinit(&newcomers->first_seen);
	hw_map_deinit(&newcomers->refused);
}
