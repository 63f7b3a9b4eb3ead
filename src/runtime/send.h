/**
 * @file Sends events from inside the program. Nothing here waits or changes errno, and with no
 * recorder nothing happens.
 */
#pragma once
#include "wire/events.h"

#define HW_EXPORT __attribute__((visibility("default")))
/** Other models of thread-local storage may allocate on first use. */
#define HW_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

void hw_send(enum hw_wire_kind kind, uint64_t value);
/** Sends an hw_wire_call, with the caller's stack. A thread's first call may allocate. */
void hw_send_call(enum hw_wire_kind kind, uint64_t value);
/** Gives up the thread's block, when it is unlikely to send again soon. */
void hw_send_release(void);
