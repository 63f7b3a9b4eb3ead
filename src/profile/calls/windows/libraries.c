#include "profile/calls/platform.h"

#include "base/text/strings.h"

#include <ctype.h>

static const char *const libraries[] = {
	"ntdll.dll", "kernel32.dll", "kernelbase.dll", "win32u.dll",	"ucrtbase",  "msvcrt.dll",
	"msvcr1",    "msvcr9",	     "vcruntime",      "msvcp",		"concrt",    "vcomp",
	"libomp",    "libiomp",	     "libgomp",	       "libwinpthread", "libstdc++", "libc++",
	"libgcc_s",  "libgfortran",  "ws2_32.dll",     "mswsock.dll",	NULL,
};
static const char *const openmp_libraries[] = {"vcomp", "libgomp", "libomp", "libiomp", NULL};
static const char *const mpi_libraries[] = {"msmpi", "impi.", NULL};
/** What the start-up code and the static C libraries of MSVC and of mingw-w64 are called. */
static const char *const linked_prefixes[] = {
	"__scrt_", "__acrt_",  "__tmainCRTStartup", "_Mtx_", "_Cnd_",
	"_Thrd_",  "pthread_", "thread_start<",	    NULL,
};
static const char *const linked_names[] = {
	"mainCRTStartup", "wmainCRTStartup", "WinMainCRTStartup", "wWinMainCRTStartup",
	"invoke_main",	  "_beginthreadex",  "_beginthread",	  NULL,
};

static bool is_header(const char *path)
{
	// Microsoft's headers; where it built its C and C++ libraries; mingw-w64's, Clang's and
	// Rust's.
	static const char *const folders[] = {
		"/VC/Tools/MSVC/",
		"/Windows Kits/",
		"/vctools/crt/",
		"minkernel/crts/",
		"/mingw-w64-crt/",
		"/mingw-w64-libraries/",
		"/mingw-w64/include/",
		"-w64-mingw32/include/",
		"/include/c++/",
		"/libstdc++-v3/",
		"/rustc/",
		"/rustlib/src/rust/library/",
	};
	for (size_t i = 0; i < sizeof(folders) / sizeof(*folders); i++)
		if (strcasestr(path, folders[i]))
			return true;
	return false;
}

/** With a drive's letter, or on another machine. */
static bool is_file(const char *module_path)
{
	return module_path[0] == '/' ||
	       (isalpha((unsigned char)module_path[0]) && module_path[1] == ':');
}

const struct hw_library_names hw_windows_platform = {
	libraries,	 openmp_libraries, mpi_libraries, is_header,
	linked_prefixes, linked_names,	   NULL,	  is_file,
};
