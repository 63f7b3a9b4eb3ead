/* Ground truth for profiler tests. A workload times its own spans and prints them at exit, one JSON
 * object a line, so a test compares a report with what happened in that run, not with nominal
 * times. Include it from one source file of a program. */
#pragma once
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Keeps a function whole and under its own name. */
#ifdef __clang__
#define KEEP __attribute__((noinline))
#else
#define KEEP __attribute__((noipa))
#endif

static inline double seconds_on(clockid_t clock)
{
	struct timespec t;
	clock_gettime(clock, &t);
	return (double)t.tv_sec + (double)t.tv_nsec * 1e-9;
}

/* Uses `seconds` of this thread's CPU time. A macro, so the time is the caller's own, on the
 * caller's line. */
#define BURN(seconds)                                                            \
	do {                                                                     \
		double until_ = seconds_on(CLOCK_THREAD_CPUTIME_ID) + (seconds); \
		unsigned long x_ = 1;                                            \
		do {                                                             \
			for (int i_ = 0; i_ < 50000; i_++) {                     \
				x_ = x_ * 6364136223846793005UL + 1;             \
				__asm__ volatile("" : "+r"(x_));                 \
			}                                                        \
		} while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < until_);          \
	} while (0)

struct span {
	const char *name;
	long tid;
	double begin, end, cpu;
};

enum { MAX_SPANS = 1 << 16 };
static struct span spans[MAX_SPANS];
static atomic_int span_count;

/* The CPU clock is read outside the span. That is a system call in which the scheduler likes to
 * preempt a thread that has just woken, for milliseconds that are no part of what is timed. */
static inline struct span span_begin(const char *name)
{
	struct span span = {name, syscall(SYS_gettid), 0, 0, seconds_on(CLOCK_THREAD_CPUTIME_ID)};
	span.begin = seconds_on(CLOCK_MONOTONIC);
	return span;
}

static inline struct span span_ended(struct span span)
{
	span.end = seconds_on(CLOCK_MONOTONIC);
	span.cpu = seconds_on(CLOCK_THREAD_CPUTIME_ID) - span.cpu;
	return span;
}

static inline void span_keep(struct span span)
{
	int index = atomic_fetch_add(&span_count, 1);
	if (index >= MAX_SPANS)
		abort();
	spans[index] = span;
}

static inline void span_end(struct span span)
{
	span_keep(span_ended(span));
}

/* Runs a statement as a span. */
#define SPAN(name, ...)                               \
	do {                                          \
		struct span span_ = span_begin(name); \
		__VA_ARGS__;                          \
		span_end(span_);                      \
	} while (0)

__attribute__((destructor)) static void print_spans(void)
{
	for (int i = 0; i < span_count; i++)
		printf("{\"name\":\"%s\",\"tid\":%ld,\"begin\":%.9f,\"end\":%.9f,\"cpu\":%.9f}\n",
		       spans[i].name, spans[i].tid, spans[i].begin, spans[i].end, spans[i].cpu);
}
