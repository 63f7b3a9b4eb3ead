/**
 * @file What the recorder tells its guard, through a little shared memory of their own.
 *
 * A thread that the recorder has suspended would stay so for good if the recorder were killed. So
 * the recorder first notes what it is about to do, and the guard, a process of its own, undoes that
 * if the recorder ends without saying that all is well.
 */
#pragma once
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define HW_GUARD_FILE "hotwait-guard.exe"
/** Each follows the name of the channel's mapping, in the name of the note or of an event. */
#define HW_NOTE_SUFFIX L"-note"
#define HW_READY_SUFFIX L"-ready"
#define HW_DONE_SUFFIX L"-done"

struct hw_guard_note {
	uint32_t recorder_pid;
	_Atomic uint32_t guard_pid;
	_Atomic bool is_launching;    ///< A child of the recorder's may have yet to be resumed.
	_Atomic uint32_t tid;	      ///< It may be suspended once more than `usual_count`; or 0.
	_Atomic uint32_t usual_count; ///< How often the program itself had suspended it.
};
