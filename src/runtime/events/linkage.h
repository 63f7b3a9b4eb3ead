/** @file How the symbols of a library that runs inside the program are bound. */
#pragma once

#define HW_EXPORT __attribute__((visibility("default")))
#define HW_HIDDEN __attribute__((visibility("hidden")))
/** Other models of thread-local storage may allocate on first use, and crash a static program. */
#define HW_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
