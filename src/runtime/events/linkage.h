/** @file How the symbols of a library that runs inside the program are bound. */
#pragma once

#ifdef _WIN32
#define HW_EXPORT __declspec(dllexport)
#else
#define HW_EXPORT __attribute__((visibility("default")))
#endif
#define HW_HIDDEN __attribute__((visibility("hidden")))
/** Other models of thread-local storage may allocate on first use, and crash a static program. */
#define HW_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/**
 * For what every wrapped call reads. Some kernels empty the TLB at each system call, so these
 * variables share a page. The linker sorts them by `order`.
 */
#define HW_HOT(order) __attribute__((section(".bss.hot." #order)))
