#include "naming/vdso.h"

#include "base/os/file.h"

#include <elf.h>
#include <sys/auxv.h>

int hw_open_vdso(void)
{
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
	int fd = header ? hw_file_open_unnamed("vdso") : -1;
	if (fd < 0)
		return -1;
	size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
	if (hw_write_all(fd, header, size) != 0)
		hw_closep(&fd);
	return fd;
}
