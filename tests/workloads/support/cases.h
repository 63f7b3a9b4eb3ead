/* For a workload that holds several small programs. Run: ./PROGRAM CASE */
#pragma once
#include "truth.h"
#include <pthread.h>
#include <string.h>

struct named_case {
	const char *name;
	void (*run)(void);
};

// clang-format off
#define CASE(name) {#name, name}
// clang-format on

/* `cases` ends with a null name. Returns the exit status. */
static inline int run_case(const struct named_case *cases, const char *name)
{
	for (; name && cases->name; cases++) {
		if (strcmp(cases->name, name) == 0) {
			cases->run();
			return 0;
		}
	}
	return 2;
}

static inline void on_another_thread(void *(*start)(void *))
{
	pthread_t thread;
	if (pthread_create(&thread, NULL, start, NULL) != 0 || pthread_join(thread, NULL) != 0)
		abort();
}

/* Defines a function that computes for `seconds`, as a span of its own name. */
#define WORK(name, seconds)                 \
	KEEP static void name(void)         \
	{                                   \
		SPAN(#name, BURN(seconds)); \
	}
