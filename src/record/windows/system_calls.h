/** @file Tells which system call a thread is in, from the stub that it will return to. */
#pragma once
#include "record/windows/code_map.h"
#include "unwind/image/image.h"

enum { HW_STUB_LIBRARY_COUNT = 2 };

/** Starts zeroed. */
struct hw_system_calls {
	struct hw_stub_library {
		bool was_opened;
		int fd;
		struct hw_image *image;
	} libraries[HW_STUB_LIBRARY_COUNT];
};

struct hw_system_call {
	const char
		*name; ///< NULL if the thread is in none. It lasts as long as the hw_system_calls.
	bool only_waits; ///< Else it may be working.
	enum hw_wait_kind kind;
};

/** `area`, which may be NULL, holds `pc`. */
struct hw_system_call hw_system_call_at(struct hw_system_calls *calls,
					const struct hw_code_area *area, uint64_t pc);
void hw_system_calls_deinit(struct hw_system_calls *calls);
