/* Stacks that pass through every kind of frame. Each function named `in_...` computes for a while,
 * and main reaches it through the one named `via_...`.
 * Build: x86_64-w64-mingw32-gcc -O2 -g frames.c -o frames.exe */
#include "truth_win.h"

#include <malloc.h>

#define SECONDS 0.2

static volatile int sink = 100;

KEEP static void in_alloca(volatile char *bytes)
{
	BURN(SECONDS);
}
KEEP static void via_alloca(void)
{
	in_alloca(_alloca((size_t)sink));
}

/* Most of its time is in the routine that probes the stack, which its prologue calls. */
KEEP static void in_large_frame(void)
{
	volatile char bytes[40000];
	bytes[sink] = 0;
}
KEEP static void via_large_frame(void)
{
	for (double until = seconds_now() + SECONDS; seconds_now() < until;)
		for (int i = 0; i < 20000; i++)
			in_large_frame();
}

/* Most of its time is in prologues and epilogues. */
KEEP static int in_recursion(int depth, int a, int b, int c)
{
	return depth ? in_recursion(depth - 1, b, c, a) * a + in_recursion(depth - 1, c, a, b) * b +
			       c
		     : a;
}
KEEP static void via_recursion(void)
{
	for (double until = seconds_now() + SECONDS; seconds_now() < until;)
		in_recursion(14, sink, sink, sink);
}

KEEP static LONG CALLBACK in_handler(EXCEPTION_POINTERS *exception)
{
	BURN(SECONDS);
	exception->ContextRecord->Rip += 2;
	return EXCEPTION_CONTINUE_EXECUTION;
}
KEEP static void via_handler(void)
{
	__asm__ volatile("ud2");
}

KEEP static void CALLBACK in_apc(ULONG_PTR unused)
{
	BURN(SECONDS);
}
KEEP static void via_apc(void)
{
	QueueUserAPC(in_apc, GetCurrentThread(), 0);
	SleepEx(0, TRUE);
}

/* Under Wine, much of this is in code that belongs to no module. */
KEEP static void in_clock(void)
{
	for (double until = seconds_now() + SECONDS; seconds_now() < until;)
		continue;
}
KEEP static void via_clock(void)
{
	in_clock();
}

KEEP static void in_tail_call(void)
{
	BURN(SECONDS);
}
__attribute__((noinline)) void via_tail_call(void)
{
	sink++;
	in_tail_call();
}

int main(void)
{
	AddVectoredExceptionHandler(1, in_handler);
	via_alloca();
	via_large_frame();
	via_recursion();
	via_handler();
	via_apc();
	via_clock();
	via_tail_call();
	return 0;
}
