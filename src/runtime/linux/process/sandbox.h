/**
 * @file Follows the program as it restricts itself: by a seccomp filter, which may kill it for any
 * system call that it does not make itself, or by forbidding itself the CPU's clock.
 *
 * A filter that allows all of our calls changes nothing. Before any other is installed, the timer
 * and the crash handler go, and own_calls.h stops making what it could refuse. Locks and tasks need
 * no system call, and are still sent.
 */
#pragma once

/** Makes a seccomp system call for the program. */
long hw_on_seccomp(long operation, long flags, long filter);
