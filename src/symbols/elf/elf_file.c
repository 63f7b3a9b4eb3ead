#include "symbols/elf/elf_file.h"

#include "base/text/strings.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

static void start_libelf(void)
{
	elf_version(EV_CURRENT);
}

static void read_sections(struct hw_elf *elf)
{
	size_t count, names;
	if (!hw_given_memory(elf_getshdrnum(elf->handle, &count) == 0 &&
			     elf_getshdrstrndx(elf->handle, &names) == 0))
		return;
	for (size_t i = 0; i < count; i++) {
		GElf_Shdr header;
		if (!hw_given_memory(gelf_getshdr(elf_getscn(elf->handle, i), &header)))
			return;
		const char *name = hw_elf_text(elf, names, header.sh_name);
		hw_vec_push(&elf->sections, (struct hw_elf_section){name ? name : "", header});
		if (header.sh_flags & SHF_EXECINSTR)
			hw_ranges_add(&elf->code, header.sh_addr, header.sh_addr + header.sh_size,
				      (uint32_t)i);
	}
}

static void read_segments(struct hw_elf *elf)
{
	bool code_known = elf->code.count;
	GElf_Phdr segment;
	for (int i = 0; hw_given_memory(gelf_getphdr(elf->handle, i, &segment)); i++) {
		hw_vec_push(&elf->segments, segment);
		if (!code_known && segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			hw_ranges_add(&elf->code, segment.p_vaddr,
				      segment.p_vaddr + segment.p_memsz, HW_NONE);
	}
}

static void take_build_id(struct hw_elf *elf, Elf_Data *notes)
{
	GElf_Nhdr note;
	size_t at = 0, name_at, id_at;
	while (notes && (at = gelf_getnote(notes, at, &note, &name_at, &id_at))) {
		const uint8_t *bytes = notes->d_buf;
		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(bytes + name_at, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)))
			elf->build_id = hw_elf_hex(elf, bytes + id_at, note.n_descsz);
	}
}

static void read_build_id(struct hw_elf *elf)
{
	elf->build_id = "";
	hw_vec_each(section, &elf->sections)
		if (!elf->build_id[0] && section->header.sh_type == SHT_NOTE)
			take_build_id(elf, hw_elf_data(elf, section));
	hw_vec_each(segment, &elf->segments)
		if (!elf->build_id[0] && segment->p_type == PT_NOTE)
			take_build_id(elf, hw_given_memory(elf_getdata_rawchunk(
						   elf->handle, (int64_t)segment->p_offset,
						   segment->p_filesz, ELF_T_NHDR)));
}

struct hw_error *hw_elf_create(int fd, const char *path, struct hw_elf **ret)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, start_libelf);

	struct stat status;
	if (fstat(fd, &status))
		return hw_error_os(errno, "reading %s", path);
	if (!S_ISREG(status.st_mode))
		return hw_error_new("%s is not a regular file", path);
	hw_cleanup(hw_elf_destroyp) struct hw_elf *elf = hw_new(struct hw_elf);
	elf->fd = fd;
	elf->path = hw_arena_strdup(&elf->arena, path);
	elf->file_size = (uint64_t)status.st_size;
	elf->modified = status.st_mtim;
	elf->handle = hw_given_memory(elf_begin(fd, ELF_C_READ, NULL));
	GElf_Ehdr header;
	if (!gelf_getehdr(elf->handle, &header))
		return hw_error_new("%s is not an ELF file", path);
	elf->is_64_bit = gelf_getclass(elf->handle) == ELFCLASS64;
	elf->machine = header.e_machine;
	read_sections(elf);
	read_segments(elf);
	hw_ranges_sort(&elf->code);
	read_build_id(elf);
	*ret = hw_move(elf);
	return NULL;
}

struct hw_error *hw_elf_open(const char *path, struct hw_elf **ret)
{
	// The path may come from a binary's contents, and opening a FIFO would wait for ever.
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (fd < 0)
		return hw_error_os(errno, "opening %s", path);
	struct hw_error *err = hw_elf_create(fd, path, ret);
	if (err)
		close(fd);
	else
		(*ret)->owns_fd = true;
	return err;
}

void hw_elf_close(struct hw_elf *elf)
{
	if (elf->handle)
		elf_cntl(elf->handle, ELF_C_FDDONE);
	if (elf->owns_fd)
		hw_closep(&elf->fd);
	elf->fd = -1;
}

void hw_elf_destroy(struct hw_elf *elf)
{
	if (!elf)
		return;
	hw_elf_close(elf);
	elf_end(elf->handle);
	hw_vec_deinit(&elf->sections);
	hw_vec_deinit(&elf->segments);
	hw_vec_deinit(&elf->code);
	hw_arena_deinit(&elf->arena);
	free(elf);
}

bool hw_elf_has_changed(const struct hw_elf *elf)
{
	struct stat status;
	return !fstat(elf->fd, &status) && ((uint64_t)status.st_size != elf->file_size ||
					    status.st_mtim.tv_sec != elf->modified.tv_sec ||
					    status.st_mtim.tv_nsec != elf->modified.tv_nsec);
}

const struct hw_elf_section *hw_elf_section(const struct hw_elf *elf, const char *name)
{
	// In a .dwo file, gcc puts sections of type units before their namesake with the code.
	for (size_t i = elf->sections.count; i-- > 0;) {
		const struct hw_elf_section *section = &elf->sections.at[i];
		if (section->header.sh_type != SHT_NOBITS && !strcmp(section->name, name))
			return section;
	}
	return NULL;
}

const struct hw_elf_section *hw_elf_section_of_type(const struct hw_elf *elf, uint32_t type)
{
	for (size_t i = 0; i < elf->sections.count; i++)
		if (elf->sections.at[i].header.sh_type == type)
			return &elf->sections.at[i];
	return NULL;
}

Elf_Data *hw_elf_data(const struct hw_elf *elf, const struct hw_elf_section *section)
{
	if (!section)
		return NULL;
	Elf_Scn *handle = elf_getscn(elf->handle, (size_t)(section - elf->sections.at));
	Elf_Data *data = hw_given_memory(elf_getdata(handle, NULL));
	return data && data->d_buf ? data : NULL;
}

const char *hw_elf_text(const struct hw_elf *elf, size_t section, size_t offset)
{
	return hw_given_memory(elf_strptr(elf->handle, section, offset));
}

const struct hw_elf_section *hw_elf_linked(const struct hw_elf *elf,
					   const struct hw_elf_section *section)
{
	uint32_t link = section->header.sh_link;
	return link && link < elf->sections.count ? &elf->sections.at[link] : NULL;
}

bool hw_elf_read(const struct hw_elf *elf, uint64_t file_offset, size_t size, void *ret)
{
	for (size_t done = 0; done < size;) {
		ssize_t got = pread(elf->fd, (char *)ret + done, size - done,
				    (off_t)(file_offset + done));
		if (got > 0)
			done += (size_t)got;
		else if (!got || errno != EINTR)
			return false;
	}
	return true;
}

const uint8_t *hw_elf_loaded_bytes(struct hw_elf *elf, uint64_t elf_addr, uint64_t size)
{
	hw_vec_each(segment, &elf->segments) {
		uint64_t offset = elf_addr - segment->p_vaddr;
		if (segment->p_type != PT_LOAD || offset >= segment->p_filesz ||
		    size > segment->p_filesz - offset || size > elf->file_size)
			continue;
		uint8_t *bytes = hw_arena_alloc(&elf->arena, size);
		return hw_elf_read(elf, segment->p_offset + offset, size, bytes) ? bytes : NULL;
	}
	return NULL;
}

const char *hw_elf_hex(struct hw_elf *elf, const uint8_t *bytes, size_t size)
{
	char *hex = hw_arena_alloc(&elf->arena, 2 * size + 1);
	hw_put_hex(hex, bytes, size);
	return hex;
}
