// The client is loaded on demand: it is optional, and its libraries take long to load.
#include "symbols/elf/debuginfod.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <unistd.h>

static struct {
	void *(*begin)(void);
	int (*find_debuginfo)(void *client, const char *hex_id, int zero, char **path);
	void (*end)(void *client);
} library;

static void load_library(void)
{
	void *handle = dlopen("libdebuginfod.so.1", RTLD_NOW | RTLD_LOCAL);
	if (!handle)
		return;
	library.begin = dlsym(handle, "debuginfod_begin");
	library.find_debuginfo = dlsym(handle, "debuginfod_find_debuginfo");
	library.end = dlsym(handle, "debuginfod_end");
}

char *hw_debuginfod_fetch(const char *build_id, struct hw_warnings *warnings)
{
	const char *urls = getenv("DEBUGINFOD_URLS");
	if (!urls || !urls[strspn(urls, " ")] || !build_id[0])
		return NULL;
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, load_library);
	void *client = NULL;
	if (!library.begin || !library.find_debuginfo || !library.end ||
	    !(client = library.begin())) {
		hw_warnings_add(warnings, "DEBUGINFOD_URLS is set, but libdebuginfod.so.1 could "
					  "not be loaded, so no debug files were downloaded.");
		return NULL;
	}
	char *path = NULL;
	int fd = library.find_debuginfo(client, build_id, 0, &path);
	library.end(client);
	if (fd >= 0) {
		close(fd);
		return path;
	}
	if (fd != -ENOENT)
		hw_warnings_add(warnings, "Downloading debug files from %s failed: %s.", urls,
				strerror(-fd));
	return NULL;
}
