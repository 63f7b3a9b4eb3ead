#include "record/doctor.h"

#include "base/os/path.h"
#include "record/windows/guard.h"
#include "record/windows/remote.h"
#include "record/windows/shared_memory.h"

static void add(struct hw_doctor *doctor, const char *name, const char *gain, const char *loss)
{
	hw_vec_push(&doctor->capabilities,
		    (struct hw_capability){name, !loss,
					   loss ? hw_arena_strdup(&doctor->arena, loss) : gain,
					   NULL});
}

static void try_guard(struct hw_doctor *doctor)
{
	HW_AUTO_FREE struct hw_windows_channel *channel = hw_new(struct hw_windows_channel);
	struct hw_guard guard = {0};
	hw_cleanup(hw_error_destroyp) struct hw_error *err = hw_windows_channel_init(channel);
	err = err ? err : hw_guard_start(&guard, channel->reader.name, false);
	add(doctor, "sampling",
	    "Running threads are suspended briefly, and a guard resumes them if hotwait is killed.",
	    err ? err->message : NULL);
	hw_guard_dismiss(&guard);
	hw_windows_channel_deinit(channel);
}

void hw_doctor_examine(struct hw_doctor *doctor)
{
	try_guard(doctor);
	HW_AUTO_FREE char *runtime = hw_path_beside_us(HW_RUNTIME_FILE);
	add(doctor, "runtime",
	    "Locks have names and holders, waits are exact, and tasks and pauses work.",
	    hw_path_exists(runtime) ? NULL
				    : HW_RUNTIME_FILE
		    " is not beside hotwait.exe, so locks, tasks and pauses go unseen.");
	HW_AUTO_FREE hw_ids tids = {0};
	hw_remote_list_threads(GetCurrentProcess(), &tids);
	add(doctor, "attaching", "--pid finds the threads of any 64-bit process of yours.",
	    tids.count ? NULL
		       : "This Windows will not list a process's threads, so --pid finds none.");
	add(doctor, "cycle counts",
	    "The end of a wait that the runtime does not see is noticed at once.",
	    QueryThreadCycleTime(GetCurrentThread(), &(ULONG64){0})
		    ? NULL
		    : "Without them, the end of a wait that the runtime does not see may be "
		      "noticed 16 ms late.");
}

void hw_doctor_deinit(struct hw_doctor *doctor)
{
	hw_vec_deinit(&doctor->capabilities);
	hw_arena_deinit(&doctor->arena);
}
