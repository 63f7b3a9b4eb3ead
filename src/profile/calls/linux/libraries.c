#include "profile/calls/platform.h"

#include "base/text/strings.h"

#include <ctype.h>

static const char *const libraries[] = {
	"libc.so",	"libc-2.",	"ld-linux", "ld-2.",	    "ld-musl",
	"libpthread",	"libdl.so",	"librt.so", "libm.so",	    "libstdc++.so",
	"libc++.so",	"libc++abi.so", "libgcc_s", "libgfortran.", "libgomp",
	"libomp",	"libiomp",	"libstd-",  "libasan.so",   "libtsan.so",
	"libatomic.so", "libdl-2.",	"librt-2.", "libm-2.",	    NULL,
};
static const char *const openmp_libraries[] = {"libgomp", "libomp", "libiomp", NULL};
static const char *const mpi_libraries[] = {
	"libmpi.",     "libmpi_",     "libmpich", "libmpifort", "libmpicxx",
	"libopen-pal", "libopen-rte", "libpmix",  "mca_",	NULL,
};
static const char *const linked_prefixes[] = {
	"__libc_", "__pthread_", "pthread_", "__futex_",	 "__lll_",
	"_IO_",	   "__new_sem_", "__GI_",    "__syscall_cancel", "__internal_syscall_cancel",
	NULL,
};
static const char *const linked_names[] = {
	"start_thread", "clone",  "clone3",  "syscall",	   "poll",
	"ppoll",	"select", "pselect", "epoll_wait", "read",
	"write",	"sleep",  "usleep",  "nanosleep",  "clock_nanosleep",
	"pause",	"wait",	  "waitpid", "wait4",	   "sem_wait",
	"accept",	"recv",	  "send",    "fsync",	   NULL,
};

/** A tool chain may be installed under any prefix, but is laid out alike below it. */
static bool is_header(const char *path)
{
	// The last two are glibc's own, where a static libpthread has debug information.
	static const char *const roots[] = {"/usr/include/x86_64-linux-gnu/",
					    "/rustc/",
					    "/usr/src/rustc-",
					    "nptl/",
					    "sysdeps/",
					    NULL};
	static const char *const folders[] = {"/usr/include/bits/", "/include/g++-v",
					      "/libstdc++-v3/", "/rustlib/src/rust/library/"};
	for (size_t i = 0; i < sizeof(folders) / sizeof(*folders); i++)
		if (strstr(path, folders[i]))
			return true;
	// include/c++/12, include/TARGET/c++/12, include/c++/v1, or lib/gcc/TARGET/12/include/c++.
	const char *include = strstr(path, "/include/");
	const char *version = include ? strstr(include, "/c++/") : NULL;
	if (!version)
		return hw_starts_with_any(path, roots);
	version += strlen("/c++/");
	return isdigit((unsigned char)*version) || hw_starts_with(version, "v1/") ||
	       strstr(path, "/lib/gcc/");
}

static bool is_file(const char *module_path)
{
	return module_path[0] == '/';
}

const struct hw_library_names hw_linux_platform = {
	libraries,	 openmp_libraries, mpi_libraries, is_header,
	linked_prefixes, linked_names,	   "iou-sqp-",	  is_file,
};
