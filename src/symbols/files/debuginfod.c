// The client is loaded on demand: it is optional, and its libraries take long to load.
#include "symbols/files/debuginfod.h"

#include "base/os/file.h"
#include "base/os/process.h"
#include "base/os/thread.h"

#include <errno.h>

static struct {
	void *(*begin)(void);
	int (*find_debuginfo)(void *client, const char *hex_id, int zero, char **path);
	void (*end)(void *client);
} library;

static void load_library(void)
{
	void *handle = hw_library_load("libdebuginfod.so.1");
	if (!handle)
		return;
	library.begin = hw_library_function(handle, "debuginfod_begin");
	library.find_debuginfo = hw_library_function(handle, "debuginfod_find_debuginfo");
	library.end = hw_library_function(handle, "debuginfod_end");
}

char *hw_debuginfod_fetch(const char *build_id, struct hw_warnings *warnings)
{
	const char *urls = getenv("DEBUGINFOD_URLS");
	if (!urls || !urls[strspn(urls, " ")] || !build_id[0])
		return NULL;
	static struct hw_once once;
	hw_once_call(&once, load_library);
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
		hw_closep(&fd);
		return path;
	}
	if (fd != -ENOENT)
		hw_warnings_add(warnings, "Downloading debug files from %s failed: %s.", urls,
				strerror(-fd));
	return NULL;
}
