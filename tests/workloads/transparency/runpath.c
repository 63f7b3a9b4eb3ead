/* As LIBRARY, opens a plug-in by its bare name; as PLUGIN, works; else calls the library. */
#include <dlfcn.h>
#include <stdio.h>

#if defined(PLUGIN)
#include "truth.h"

void plugged_in(void)
{
	BURN(0.05);
}
#elif defined(LIBRARY)
void open_plugin(void)
{
	void *plugin = dlopen("libbare.so", RTLD_NOW);
	if (plugin)
		((void (*)(void))dlsym(plugin, "plugged_in"))();
	puts(plugin && dlclose(plugin) == 0 ? "loaded" : dlerror());
}
#else
void open_plugin(void);

int main(void)
{
	open_plugin();
}
#endif
