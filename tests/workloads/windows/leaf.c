/* A hot function whose header and whose variable's declaration have no line in a PDB. */
#include <windows.h>

volatile unsigned sink;

__attribute__((noinline)) void stir(void)
{
	unsigned i;
	for (i = 0; i < 1000000; i++) {
		sink = sink * 3 + i;
	}
	/* Its end is well after the loop's. */
}

int main(void)
{
	FILETIME unused, user = {0};
	while (user.dwLowDateTime < 3000000) { /* 0.3 s */
		stir();
		GetThreadTimes(GetCurrentThread(), &unused, &unused, &unused, &user);
	}
	return 0;
}
