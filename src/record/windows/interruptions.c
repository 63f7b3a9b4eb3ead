#include "record/windows/interruptions.h"

#include <stdatomic.h>
#include <windows.h>

static _Atomic unsigned count, takers;

static BOOL WINAPI note_interruption(DWORD kind)
{
	count++;
	// After any other, Windows ends us when this returns, or else after some seconds.
	while (kind != CTRL_C_EVENT && kind != CTRL_BREAK_EVENT && takers)
		Sleep(10);
	return TRUE;
}

void hw_take_interruptions(void)
{
	if (!takers++)
		SetConsoleCtrlHandler(note_interruption, TRUE);
}

void hw_leave_interruptions(void)
{
	if (!--takers)
		SetConsoleCtrlHandler(note_interruption, FALSE);
}

unsigned hw_interruption_count(void)
{
	return count;
}
