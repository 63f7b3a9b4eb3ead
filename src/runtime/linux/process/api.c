/** @file The ITT collectors that the runtime offers by name. */
#include "runtime/itt/jit_api.h"
#include "runtime/itt/task_groups.h"
#include "runtime/linux/openmp/ompt.h"

HW_EXPORT void hotwait_itt_init(struct hw_itt_global *client, int groups)
{
	// The regions and locks of a client that OMPT hears would count twice.
	hw_itt_shake_hands(client, hw_ompt_hears(client),
			   (const struct hw_itt_call *[]){hw_itt_task_group_calls(groups), NULL});
}

HW_EXPORT void hotwait_jit_notify(unsigned event, const void *data)
{
	hw_jit_notify(event, data);
}
