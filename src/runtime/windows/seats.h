/** @file Tells the recorder that this thread waits, so that it is not suspended there. */
#pragma once
#include "runtime/windows/connection.h"

/** `call` has HW_CALL_NAME_SIZE bytes. The frame of `regs` must last until hw_stand_up. */
void hw_sit_down(const char *call, enum hw_wire_wait_kind kind, bool may_work,
		 const struct hw_wire_regs *regs);
void hw_stand_up(void);

/** Runs the statement seated. */
#define HW_SEATED(call, kind, may_work, ...)               \
	do {                                               \
		struct hw_wire_regs regs_;                 \
		hw_capture_regs(&regs_);                   \
		hw_sit_down(call, kind, may_work, &regs_); \
		__VA_ARGS__;                               \
		hw_stand_up();                             \
	} while (0)
