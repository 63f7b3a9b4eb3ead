/** @file The profiler's side of hotwait.h. */
#include "runtime/events/annotate.h"
#include "runtime/events/sync.h"

#include <hotwait.h>
#include <string.h>

#define DOMAIN_NAME "hotwait"
/** A name may be in a buffer that is used again, so it is known by its text. */
#define LABEL(text) \
	(&(struct hw_label){text, DOMAIN_NAME, HW_CALL_SITE(), NULL, hw_hash_text(text)})

static hotwait_task new_handle(void)
{
	static _Atomic uint64_t last;
	return hw_mix(0x686f7477616974, ++last) | 1;
}

static void task_begin(hotwait_task parent, const char *name)
{
	hw_push_task(LABEL(name), 0, parent, HW_NOW);
}

static void task_end(void)
{
	hw_pop_task(HW_CALL_SITE(), HW_NOW);
}

static hotwait_task current_task(void)
{
	hotwait_task task = hw_task_depth ? new_handle() : HOTWAIT_NO_TASK;
	if (task)
		hw_annotate(HW_WIRE_TASK_ID, LABEL(NULL), task, 0, HW_NOW);
	return task;
}

static hotwait_task overlapped_begin(hotwait_task parent, const char *name)
{
	hotwait_task task = new_handle();
	hw_annotate(HW_WIRE_OVERLAPPED_BEGIN, LABEL(name), task, parent, HW_NOW);
	return task;
}

static void overlapped_end(hotwait_task task)
{
	hw_annotate(HW_WIRE_OVERLAPPED_END, LABEL(NULL), task, 0, HW_NOW);
}

static void metadata(hotwait_task task, const char *key, const char *value)
{
	hw_annotate_bytes(HW_WIRE_TEXT, LABEL(key), task, 0, value,
			  value ? strnlen(value, HW_WIRE_MAX_TEXT) : 0);
}

static void frame_begin(const char *name)
{
	hw_annotate(HW_WIRE_FRAME_BEGIN, LABEL(name), 0, 0, HW_NOW);
}

static void frame_end(const char *name)
{
	hw_annotate(HW_WIRE_FRAME_END, LABEL(name), 0, 0, HW_NOW);
}

static void mark(const char *name)
{
	hw_annotate(HW_WIRE_MARK, LABEL(name), 0, 0, HW_NOW);
}

static void counter(const char *name, double value)
{
	hw_annotate_counter(HW_WIRE_COUNTER_SET, LABEL(name), value, HW_NOW);
}

static void name_lock(const volatile void *lock, size_t size, const char *name)
{
	hw_sync_name(HW_SYNC_CALL(lock, HW_A_USER, false), size, name);
}

HW_EXPORT const struct hotwait_api_1 hotwait_api_1 = {
	task_begin, task_end, current_task, overlapped_begin, overlapped_end,
	metadata,   hw_pause, hw_resume,    frame_begin,      frame_end,
	mark,	    counter,  name_lock,
};

#ifndef _WIN32
#pragma weak dlsym // The header names it, and the program may not have it.
/** So that the header's constructor has nothing to look up. */
const struct hotwait_api_1 *hotwait_connected_ = &hotwait_api_1;
#endif
