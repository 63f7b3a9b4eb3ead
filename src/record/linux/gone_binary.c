#include "record/linux/gone_binary.h"

#include "base/os/file.h"
#include "base/text/strings.h"
#include "naming/binaries.h"
#include "record/linux/proc.h"

#include <dirent.h>
#include <elf.h>
#include <limits.h>
#include <unistd.h>

enum { PAGE = 4096, MOST_SEGMENTS = 32, MOST_DYNAMIC_TAGS = 128, COPY_STEP = 256 << 10 };
#define LARGEST_FILE (UINT64_C(1) << 30)

/** A binary in a process's memory. Its contents are untrusted. */
struct loaded {
	uint32_t pid;
	uint64_t bias;
	Elf64_Ehdr header;
	Elf64_Phdr segments[MOST_SEGMENTS];
};

static bool read_all(const struct loaded *loaded, uint64_t runtime_addr, void *to, size_t size)
{
	return hw_proc_memory(loaded->pid, runtime_addr, to, size) == size;
}

/** Whether headers are at `base`, and would put code where the mapping is. */
static bool read_headers(struct loaded *loaded, uint64_t base,
			 const struct hw_seen_mapping *mapping)
{
	const Elf64_Ehdr *header = &loaded->header;
	if (!read_all(loaded, base, &loaded->header, sizeof(*header)) ||
	    memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
	    header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_phnum > MOST_SEGMENTS ||
	    !read_all(loaded, base + header->e_phoff, loaded->segments,
		      header->e_phnum * sizeof(Elf64_Phdr)))
		return false;
	bool has_bias = false;
	for (const Elf64_Phdr *at = loaded->segments; at < loaded->segments + header->e_phnum;
	     at++) {
		if (at->p_type != PT_LOAD)
			continue;
		loaded->bias = has_bias ? loaded->bias : base - (at->p_vaddr - at->p_offset);
		has_bias = true;
		if (at->p_flags & PF_X && loaded->bias + at->p_vaddr - at->p_offset ==
						  mapping->start - mapping->file_offset)
			return true;
	}
	return false;
}

static bool find_loaded(struct loaded *loaded, const struct hw_seen_mapping *mapping)
{
	// lld and mold load code a page or two further on than it is in the file.
	for (uint64_t gap = 0; gap <= 2 * PAGE; gap += PAGE)
		if (read_headers(loaded, mapping->start - mapping->file_offset - gap, mapping))
			return true;
	return false;
}

int hw_open_by_descriptor(uint32_t pid, const struct hw_seen_mapping *mapping)
{
	// A JIT may map thousands of buffers, which are not worth a search each.
	if (mapping->kind == HW_MAPPED_MEMORY_FILE &&
	    !find_loaded(&(struct loaded){.pid = pid}, mapping))
		return -1;
	HW_AUTO_FREE char *folder = hw_format("/proc/%u/fd", pid);
	HW_AUTO_FREE char *deleted = hw_format("%s (deleted)", mapping->path);
	hw_areas areas = {0};
	uint64_t inode = mapping->inode; // Files in memory may all have one name.
	if (!inode)
		hw_proc_read_areas(pid, &areas);
	hw_vec_each(area, &areas)
		inode = area->start <= mapping->start && mapping->start < area->end ? area->inode
										    : inode;
	hw_vec_deinit(&areas);
	DIR *entries = opendir(folder);
	int fd = -1;
	for (const struct dirent *entry; entries && fd < 0 && (entry = readdir(entries));) {
		char leads_to[PATH_MAX + 1] = "";
		if (readlinkat(dirfd(entries), entry->d_name, leads_to, PATH_MAX) < 0 ||
		    !hw_equal(leads_to, deleted))
			continue;
		HW_AUTO_FREE char *path = hw_format("%s/%s", folder, entry->d_name);
		struct hw_file_status status;
		fd = hw_open_regular(path, &status);
		if (fd >= 0 && inode && status.inode != inode)
			hw_closep(&fd);
	}
	if (entries)
		closedir(entries);
	return fd;
}

static bool write_at(int fd, const void *bytes, size_t size, uint64_t offset)
{
	return offset < LARGEST_FILE && pwrite(fd, bytes, size, (off_t)offset) == (ssize_t)size;
}

/** Copies the segments that cannot have changed. Returns where the last ends, or 0. */
static uint64_t copy_segments(const struct loaded *loaded, int fd)
{
	HW_AUTO_FREE char *block = hw_calloc(COPY_STEP, 1);
	uint64_t end = 0;
	for (size_t i = 0; i < loaded->header.e_phnum; i++) {
		const Elf64_Phdr *segment = &loaded->segments[i];
		if (segment->p_type != PT_LOAD || (segment->p_flags & (PF_W | PF_X)) == PF_W)
			continue;
		for (uint64_t done = 0; done < segment->p_filesz; done += COPY_STEP) {
			size_t size = HW_MIN(segment->p_filesz - done, COPY_STEP);
			if (!read_all(loaded, loaded->bias + segment->p_vaddr + done, block,
				      size) ||
			    !write_at(fd, block, size, segment->p_offset + done))
				return 0;
		}
		end = HW_MAX(end, segment->p_offset + segment->p_filesz);
	}
	return end;
}

/** The value of a tag in the dynamic section, or 0. */
static uint64_t tag_value(const Elf64_Dyn *tags, int64_t tag)
{
	for (size_t i = 0; i < MOST_DYNAMIC_TAGS && tags[i].d_tag != DT_NULL; i++)
		if (tags[i].d_tag == tag)
			return tags[i].d_un.d_val;
	return 0;
}

/** Where the table that a tag points to is in the file, or 0. The loader may have added the bias.
 */
static uint64_t table_offset(const struct loaded *loaded, const Elf64_Dyn *tags, int64_t tag)
{
	uint64_t addr = tag_value(tags, tag);
	addr -= addr >= loaded->bias ? loaded->bias : 0;
	for (size_t i = 0; addr && i < loaded->header.e_phnum; i++) {
		const Elf64_Phdr *segment = &loaded->segments[i];
		if (segment->p_type == PT_LOAD && addr - segment->p_vaddr < segment->p_filesz)
			return addr - segment->p_vaddr + segment->p_offset;
	}
	return 0;
}

/** Section headers are not loaded, so this writes those of the dynamic symbols anew, at `end`. */
static void add_symbol_sections(struct loaded *loaded, int fd, uint64_t end)
{
	Elf64_Dyn tags[MOST_DYNAMIC_TAGS] = {0};
	for (size_t i = 0; i < loaded->header.e_phnum; i++)
		if (loaded->segments[i].p_type == PT_DYNAMIC)
			read_all(loaded, loaded->bias + loaded->segments[i].p_vaddr, tags,
				 HW_MIN(loaded->segments[i].p_filesz, sizeof(tags)));
	uint64_t symbols = table_offset(loaded, tags, DT_SYMTAB),
		 strings = table_offset(loaded, tags, DT_STRTAB), symbols_end = end;
	// No tag gives the symbols' size, but every linker puts one of these next.
	static const int64_t others[] = {DT_STRTAB, DT_VERSYM,	 DT_VERDEF, DT_VERNEED,
					 DT_HASH,   DT_GNU_HASH, DT_RELA,   DT_JMPREL};
	for (size_t i = 0; i < HW_COUNT(others); i++) {
		uint64_t offset = table_offset(loaded, tags, others[i]);
		symbols_end = offset > symbols ? HW_MIN(symbols_end, offset) : symbols_end;
	}
	enum { STRINGS = 1 };
	const Elf64_Shdr sections[] = {
		[STRINGS] = {.sh_type = SHT_STRTAB,
			     .sh_offset = strings,
			     .sh_size = tag_value(tags, DT_STRSZ)},
		{.sh_type = SHT_DYNSYM,
		 .sh_offset = symbols,
		 .sh_size = (symbols_end - symbols) / sizeof(Elf64_Sym) * sizeof(Elf64_Sym),
		 .sh_link = STRINGS,
		 .sh_entsize = sizeof(Elf64_Sym)}};
	uint64_t offset = (end + 7) / 8 * 8;
	bool is_written = symbols && strings && write_at(fd, sections, sizeof(sections), offset);
	loaded->header.e_shoff = is_written ? offset : 0;
	loaded->header.e_shnum = is_written ? HW_COUNT(sections) : 0;
	loaded->header.e_shstrndx = is_written ? STRINGS : SHN_UNDEF; // Every name is "".
	loaded->header.e_shentsize = sizeof(Elf64_Shdr);
}

int hw_rebuild_from_memory(uint32_t pid, const struct hw_seen_mapping *mapping)
{
	struct loaded loaded = {.pid = pid};
	int fd = find_loaded(&loaded, mapping) ? hw_file_open_unnamed("binary") : -1;
	uint64_t end = fd < 0 ? 0 : copy_segments(&loaded, fd);
	if (end)
		add_symbol_sections(&loaded, fd, end);
	if (!end || !write_at(fd, &loaded.header, sizeof(loaded.header), 0))
		hw_closep(&fd);
	return fd;
}
