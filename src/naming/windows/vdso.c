#include "naming/vdso.h"

int hw_open_vdso(void)
{
	return -1; // Only a result from Linux asks for it.
}
