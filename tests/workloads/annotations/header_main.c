/* A second file that includes hotwait.h, for header_calls.c. */
#include <hotwait.h>
#include <stdio.h>

int call_everything(void);

int main(void)
{
	HOTWAIT_TASK("main");
	puts(call_everything() ? "profiled" : "alone");
	return 0;
}
