/** @file Wraps dlclose. */
#include "runtime/events/annotate.h"
#include "runtime/linux/interpose/next.h"
#include "runtime/linux/libc.h"
#include "runtime/linux/openmp/openmp_entries.h"
#include "runtime/linux/process/bypass.h"
#include "runtime/linux/signals/announce.h"

#include <link.h>

#define WRAPPED(X) X(dlclose, 2.34, 2.2.5)
HW_WRAP(WRAPPED)

static int unload(void *handle)
{
	hw_check_for_bypass(handle);
	hw_announce_mappings();
	hw_omp_unloading();
	hw_unloads++;
	int status = HW_REAL(dlclose)(handle);
	hw_omp_unloaded();
	hw_unloads++; // Again, for what its destructors sent.
	hw_announce_unmapped();
	return status;
}

/** A task that a library leaves open would otherwise swallow all that follow it. */
HW_EXPORT int dlclose(void *handle)
{
	HW_PASS_ON_IF_ASIDE(HW_REAL(dlclose)(handle));
	struct link_map *map = NULL;
	if (!hw_task_depth || !dlinfo || dlinfo(handle, RTLD_DI_LINKMAP, &map) != 0)
		return unload(handle);
	uintptr_t bias = map->l_addr;
	const void *inside = map->l_ld;
	int status = unload(handle), saved_errno = errno;
	Dl_info info;
	if (status == 0 && !dladdr(inside, &info))
		hw_send_value(HW_WIRE_UNLOADED, bias);
	errno = saved_errno;
	return status;
}
