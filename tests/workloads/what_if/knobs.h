/* For programs that can really be changed, by variables of the environment.
 * LOOP(f) defines f(us), a counted loop of about that many microseconds. SPEED_f=N makes it N times
 * as fast, and SCALE=N makes all loops and sleeps N times as long. PIN=1 keeps each of two working
 * threads on a core of its own. At its exit the program prints how long it took.
 * Built with -DBY_CLOCK, f uses that much CPU time however fast the machine is. */
#pragma once
#include "cases.h"

#include <sched.h>
#include <sys/wait.h>

static double began, scale;
static cpu_set_t allowed;
enum { TURNS_PER_US = 900 };

static inline double knob(const char *name, double otherwise)
{
	const char *text = getenv(name);
	return text ? atof(text) : otherwise;
}

static inline void pin(long number)
{
	if (!knob("PIN", 0))
		return;
	number %= CPU_COUNT(&allowed);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (!CPU_ISSET(cpu, &allowed) || number--)
			continue;
		cpu_set_t one;
		CPU_ZERO(&one);
		CPU_SET(cpu, &one);
		sched_setaffinity(0, sizeof(one), &one);
	}
}

#ifdef BY_CLOCK
#define SPEND(us) BURN((us)*1e-6)
#else
#define SPEND(us)                                                                               \
	for (unsigned long x = 1, turns = (unsigned long)((us)*TURNS_PER_US); turns; turns--) { \
		x = x * 6364136223846793005UL + 1;                                              \
		__asm__ volatile("" : "+r"(x));                                                 \
	}
#endif

#define LOOP(f)                                                 \
	static double speed_##f;                                \
	__attribute__((constructor)) static void read_##f(void) \
	{                                                       \
		speed_##f = knob("SPEED_" #f, 1);               \
	}                                                       \
	KEEP static void f(double us)                           \
	{                                                       \
		SPEND(us *scale / speed_##f);                   \
	}

/* Defines f(us), which sleeps unless NO_SLEEP is set. */
#define SLEEP(f)                                          \
	KEEP static void f(double us)                     \
	{                                                 \
		if (!knob("NO_SLEEP", 0))                 \
			usleep((useconds_t)(us * scale)); \
		__asm__ volatile("");                     \
	}

/* From 0.5 to 1.5, and the same for one `n` in every run. */
static inline double vary(unsigned long n)
{
	n = (n + 1) * 0x9e3779b97f4a7c15UL;
	n = (n ^ n >> 31) * 0xbf58476d1ce4e5b9UL;
	return 0.5 + (double)(n >> 40) / (1 << 24);
}

/* Gives each its number, and joins them. */
static inline void run_threads(long count, void *(*body)(void *))
{
	pthread_t threads[16];
	for (long i = 0; i < count; i++)
		pthread_create(&threads[i], NULL, body, (void *)i);
	for (long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

__attribute__((constructor)) static void begin(void)
{
	sched_getaffinity(0, sizeof(allowed), &allowed);
	scale = knob("SCALE", 1);
	began = seconds_on(CLOCK_MONOTONIC);
}

__attribute__((destructor)) static void end(void)
{
	printf("{\"time\": %f}\n", seconds_on(CLOCK_MONOTONIC) - began);
}
