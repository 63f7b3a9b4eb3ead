#include "runtime/linux/process/seccomp_filter.h"

#include "runtime/events/own_memory.h"
#include "runtime/linux/own_calls.h"

#include <linux/seccomp.h>
#include <stddef.h>

/** -1 for a comparison that is not followed here. */
static int compare(const struct sock_filter *step, uint32_t value)
{
	switch (step->code) {
	case BPF_JMP | BPF_JEQ | BPF_K:
		return value == step->k;
	case BPF_JMP | BPF_JGT | BPF_K:
		return value > step->k;
	case BPF_JMP | BPF_JGE | BPF_K:
		return value >= step->k;
	case BPF_JMP | BPF_JSET | BPF_K:
		return (value & step->k) != 0;
	default:
		return -1;
	}
}

/** Runs the filter, and gives up where it looks at more than the call's number and CPU. */
static bool always_allows(const struct sock_fprog *filter, uint32_t number)
{
	uint32_t value = 0;
	for (size_t at = 0; at < filter->len; at++) {
		const struct sock_filter *step = &filter->filter[at];
		bool loads = step->code == (BPF_LD | BPF_W | BPF_ABS);
		uint32_t action = step->k & SECCOMP_RET_ACTION_FULL;
		if (step->code == (BPF_RET | BPF_K))
			return action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG;
		if (loads && step->k == offsetof(struct seccomp_data, nr))
			value = number;
		else if (loads && step->k == offsetof(struct seccomp_data, arch))
			value = HW_AUDIT_ARCH;
		else if (step->code == (BPF_JMP | BPF_JA))
			at += step->k;
		else if (compare(step, value) >= 0)
			at += compare(step, value) ? step->jt : step->jf;
		else
			return false;
	}
	return false;
}

static bool is_all_readable(const void *start, size_t size)
{
	for (size_t at = 0; at < size; at += HW_PAGE_SIZE)
		if (!hw_is_readable((const char *)start + at))
			return false;
	return size && hw_is_readable((const char *)start + size - 1);
}

uint64_t hw_calls_refused_by(const struct sock_fprog *filter)
{
#define NUMBER(call) call,
	static const uint32_t numbers[] = {HW_OWN_CALLS(NUMBER)};
	if (!is_all_readable(filter, sizeof(*filter)) ||
	    !is_all_readable(filter->filter, filter->len * sizeof(*filter->filter)))
		return UINT64_MAX;
	uint64_t refused = 0;
	for (size_t call = 0; call < HW_OWN_CALL_COUNT; call++)
		refused |= (uint64_t)!always_allows(filter, numbers[call]) << call;
	return refused;
}
