/** @file What every unit test includes: cmocka, and a seeded source of numbers. */
#pragma once
// clang-format off
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
// clang-format on

#include "base/error.h"

#define assert_ok(call)                                    \
	do {                                               \
		struct hw_error *failure_ = (call);        \
		if (failure_)                              \
			fail_msg("%s", failure_->message); \
	} while (0)

/** A number below `bound`, the same for the same seed (splitmix64). */
static inline uint64_t random_below(uint64_t *seed, uint64_t bound)
{
	uint64_t z = *seed += 0x9e3779b97f4a7c15U;
	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
	z = (z ^ z >> 27) * 0x94d049bb133111ebU;
	return (z ^ z >> 31) % bound;
}
