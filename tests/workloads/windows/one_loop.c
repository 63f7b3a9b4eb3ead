/* One busy function, in a file with text beyond ASCII: déjà vu, 日本. */
#include "truth_win.h"

KEEP static void spin(void)
{
	BURN(0.3); /* 5 µs */
}

int main(void)
{
	spin();
	return 0;
}
