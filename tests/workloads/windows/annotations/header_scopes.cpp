// hotwait.h's scopes, in C or C++. It needs no other header, so it builds as MSVC would read it.
#ifdef WINDOWS_FIRST
#include <windows.h>
#endif
#include <hotwait.h>
#ifdef _WINDOWS_
#ifndef WINDOWS_FIRST
#error "hotwait.h has included windows.h"
#endif
#elif defined WINDOWS_LAST
#include <windows.h>
#endif

int run(int leaves_early);

int run(int leaves_early)
{
#if defined __cplusplus || defined __GNUC__ || defined __clang__
	HOTWAIT_TASK("outer");
	if (leaves_early)
		return 0;
	HOTWAIT_TASK("inner");
#endif
	hotwait_mark("late");
	return leaves_early;
}

int main(void)
{
	run(1);
	return run(0);
}
