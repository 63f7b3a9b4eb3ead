#include "record/linux/launch.h"

#include "base/os/file.h"
#include "base/text/strings.h"
#include "wire/channel.h"
#include "wire/linux/preload.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define RUNTIME "lib/hotwait/libhotwait-runtime.so"
#define LIBRARY "hotwait's runtime library"

/** As the loader would find, but without running its code here; or NULL. */
static const char *why_unloadable(const char *path)
{
	hw_cleanup(hw_closep) int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct stat status;
	if (fd < 0 || fstat(fd, &status) < 0)
		return LIBRARY " is unreadable";
	if (status.st_size < (off_t)sizeof(Elf64_Ehdr))
		return LIBRARY " is damaged";
	const Elf64_Ehdr *header =
		mmap(NULL, sizeof(*header), PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
	if (header == MAP_FAILED)
		return LIBRARY " is on a file system that lets nothing run";
	bool is_whole = memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
			header->e_shoff <= (uint64_t)status.st_size;
	munmap((void *)header, sizeof(*header));
	return is_whole ? NULL : LIBRARY " is damaged";
}

char *hw_find_runtime(const char **ret_fault)
{
	*ret_fault = LIBRARY " is not installed beside it";
	HW_AUTO_FREE char *folder = realpath("/proc/self/exe", NULL);
	if (!folder)
		return NULL;
	*strrchr(folder, '/') = '\0';
	HW_AUTO_FREE char *built = hw_format("%s/" RUNTIME, folder);
	HW_AUTO_FREE char *installed = hw_format("%s/../" RUNTIME, folder);
	char *found = realpath(built, NULL);
	found = found ? found : realpath(installed, NULL);
	if (found && (*ret_fault = why_unloadable(found)))
		free(hw_move(found));
	return found;
}

static void add_to_variable(const char *name, const char *value, bool first)
{
	const char *old = getenv(name);
	HW_AUTO_FREE char *joined =
		!old || !*old ? hw_strdup(value)
			      : hw_format("%s:%s", first ? value : old, first ? old : value);
	setenv(name, joined, 1);
}

/** The loader splits LD_PRELOAD at spaces and colons, so such a path goes by our descriptor. */
static char *preload_name(const char *runtime_path)
{
	if (!strpbrk(runtime_path, " :$"))
		return hw_strdup(runtime_path);
	int fd = open(runtime_path, O_RDONLY | O_CLOEXEC); // Open until we exit.
	return fd < 0 ? NULL : hw_format("/proc/%d/fd/%d", getpid(), fd);
}

/**
 * An ITT client that is told of a collector and cannot load it frees objects that it still uses.
 */
static void offer_library(const char *variable, const char *runtime_path, const char *name)
{
	int folder_length = (int)(hw_base_name(runtime_path) - runtime_path);
	HW_AUTO_FREE char *path = hw_format("%.*s%s", folder_length, runtime_path, name);
	if (!why_unloadable(path))
		setenv(variable, path, 1);
}

static _Noreturn void run_child(int socket, char *const *command, const char *runtime_path,
				const char *preload, const char *channel_address)
{
	if (preload) {
		add_to_variable("LD_PRELOAD", preload, false);
		// Else GCC's AddressSanitizer refuses to start after any preloaded library.
		add_to_variable("ASAN_OPTIONS", "verify_asan_link_order=0", true);
		setenv(HW_CHANNEL_VARIABLE, channel_address, 1);
		offer_library(HW_ITT_VARIABLE, runtime_path, "libhotwait-itt.so");
		offer_library(HW_JIT_VARIABLE, runtime_path, "libhotwait-jit.so");
	}
	char go;
	if (TEMP_FAILURE_RETRY(read(socket, &go, 1)) == 1) {
		execvp(command[0], command);
		int cause = errno;
		send(socket, &cause, sizeof(cause), MSG_NOSIGNAL);
	}
	_exit(127);
}

struct hw_error *hw_launch_prepare(struct hw_launch *launch, char *const *command,
				   const char *runtime_path, const char *channel_address)
{
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return hw_error_os(errno, "cannot start a process");
	HW_AUTO_FREE char *preload = runtime_path ? preload_name(runtime_path) : NULL;
	*launch = (struct hw_launch){.pid = fork(), .socket = ends[0]};
	if (launch->pid == 0) {
		close(ends[0]);
		run_child(ends[1], command, runtime_path, preload, channel_address);
	}
	hw_closep(&ends[1]);
	if (launch->pid > 0)
		return NULL;
	hw_closep(&ends[0]);
	return hw_error_os(errno, "cannot start a process");
}

void hw_launch_cancel(struct hw_launch *launch)
{
	close(launch->socket);
	TEMP_FAILURE_RETRY(waitpid(launch->pid, NULL, 0));
}

int hw_launch_release(struct hw_launch *launch)
{
	int cause = 0;
	send(launch->socket, "", 1, MSG_NOSIGNAL);
	TEMP_FAILURE_RETRY(read(launch->socket, &cause, sizeof(cause)));
	if (cause)
		hw_launch_cancel(launch);
	else
		close(launch->socket);
	return cause;
}
