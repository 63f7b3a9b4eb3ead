/**
 * @file Which programs may be given the runtime. The loader of a 32-bit program would complain of
 * it on standard error, and musl's would refuse to start. All of this is safe after vfork, and
 * makes only the system calls that a loader makes too.
 */
#pragma once
#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/** Besides LD_PRELOAD, these name our libraries to the program. */
#define HW_ITT_VARIABLE "INTEL_LIBITTNOTIFY64"
#define HW_JIT_VARIABLE "INTEL_JIT_PROFILER64"

/** As much of a script's first line as the kernel reads. */
enum { HW_SCRIPT_HEAD_SIZE = 256 };

static inline bool hw_read_exactly(long fd, void *to, size_t size, uint64_t offset)
{
	return syscall(SYS_pread64, fd, to, size, offset) == (long)size;
}

static inline bool hw_has_foreign_loader(long fd, const Elf64_Ehdr *header)
{
	Elf64_Phdr segment;
	for (size_t i = 0;
	     i < header->e_phnum &&
	     hw_read_exactly(fd, &segment, sizeof(segment), header->e_phoff + i * sizeof(segment));
	     i++) {
		if (segment.p_type != PT_INTERP)
			continue;
		char end[32] = "";
		size_t size = segment.p_filesz < sizeof(end) ? segment.p_filesz : sizeof(end) - 1;
		return hw_read_exactly(fd, end, size, segment.p_offset + segment.p_filesz - size) &&
		       !strstr(end, "ld-linux");
	}
	return false; // A static program ignores the variable, and its children may use it.
}

/** libc declares that a path is not NULL, but leaves it to the kernel to refuse. */
static inline bool hw_is_null_path(const char *path)
{
	__asm__("" : "+r"(path));
	return !path;
}

/** Whether the program, or the interpreter of the script, is known not to run on 64-bit glibc. */
static inline bool hw_is_foreign_program(int folder, const char *path)
{
	enum { MOST_INTERPRETERS = 5 };
	if (hw_is_null_path(path))
		return false;
	union {
		Elf64_Ehdr elf;
		char text[HW_SCRIPT_HEAD_SIZE + 1];
	} head;
	for (int depth = 0; depth < MOST_INTERPRETERS; depth++, folder = AT_FDCWD) {
		bool is_open = !*path;
		long fd = is_open ? folder
				  : syscall(SYS_openat, folder, path,
					    O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
		long size = syscall(SYS_pread64, fd, head.text, HW_SCRIPT_HEAD_SIZE, 0);
		bool is_foreign = size >= (long)sizeof(head.elf) &&
				  memcmp(head.text, ELFMAG, SELFMAG) == 0 &&
				  (head.elf.e_ident[EI_CLASS] != ELFCLASS64 ||
				   hw_has_foreign_loader(fd, &head.elf));
		if (!is_open && fd >= 0)
			syscall(SYS_close, fd);
		if (size < 2 || memcmp(head.text, "#!", 2) != 0)
			return is_foreign;
		head.text[size] = '\0';
		char *interpreter = head.text + 2 + strspn(head.text + 2, " \t");
		interpreter[strcspn(interpreter, " \t\n")] = '\0';
		path = interpreter;
	}
	return false;
}

/** As hw_is_foreign_program, for a name that execvp would look for in PATH. */
static inline bool hw_is_foreign_command(const char *name)
{
	if (hw_is_null_path(name) || strchr(name, '/'))
		return hw_is_foreign_program(AT_FDCWD, name);
	const char *folders = getenv("PATH");
	size_t name_size = strlen(name) + 1;
	for (folders = folders ? folders : "/bin:/usr/bin"; name_size <= NAME_MAX + 1; folders++) {
		char path[2 * (NAME_MAX + 1)]; // Well short of PATH_MAX, for a small stack's sake.
		size_t length = strcspn(folders, ":");
		if (length + 1 + name_size <= sizeof(path)) {
			memcpy(path, folders, length);
			path[length] = '/';
			memcpy(path + length + (length > 0), name, name_size);
			if (syscall(SYS_access, path, X_OK) == 0)
				return hw_is_foreign_program(AT_FDCWD, path);
		}
		folders += length;
		if (!*folders)
			break;
	}
	return false;
}
