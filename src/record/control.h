/**
 * @file The socket or pipe through which `hotwait control` steers a recording. It has no file: its
 * name comes from a random key in the result, and each end checks the other's user.
 */
#pragma once
#include "base/error.h"

enum { HW_CONTROL_MESSAGE_SIZE = 4096 };

/** Returns a listener, which on Linux is a descriptor; or -1. */
int hw_control_listen(uint64_t key);
/** `listener` may be -1. */
void hw_control_close(int listener);
/** Returns a connection whose request is in `request`, or -1 if there is none from our user. */
int hw_control_accept(int listener, char request[HW_CONTROL_MESSAGE_SIZE]);
/** Closes the connection. */
void hw_control_reply(int connection, const char *reply);

/** Sends a request to a recorder of `owner`'s, and waits for the reply, which the caller frees. */
HW_MUST_CHECK struct hw_error *hw_control_ask(uint64_t key, uint32_t owner, const char *request,
					      char **ret);
