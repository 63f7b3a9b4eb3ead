#include "record/rows/modules.h"

#include "base/clock.h"
#include "base/text/strings.h"
#include "naming/binaries.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#define DELETED " (deleted)"

/** Returns whether the identity is new; the caller then fills the module in. */
static bool find_or_add(struct hw_modules *modules, const char *identity, const char *path,
			enum hw_module_kind kind, uint32_t *ret)
{
	*ret = hw_intern(&modules->identities, identity);
	if (*ret < modules->open.count)
		return false;
	hw_vec_push(&modules->open, (struct hw_open_module){.fd = -1});
	hw_vec_push(&modules->result->modules,
		    (struct hw_module_row){.path = hw_result_add_text(modules->result, path),
					   .build_id = HW_NONE,
					   .kind = (uint8_t)kind});
	return true;
}

static uint32_t module_without_file(struct hw_modules *modules, const char *name)
{
	uint32_t id;
	find_or_add(modules, name, name, HW_MODULE_GENERATED, &id);
	return id;
}

static uint32_t module_of_jit_buffers(struct hw_modules *modules)
{
	uint32_t id = module_without_file(modules, "[generated code]");
	if (!modules->open.at[id].is_jit_buffer) // Source that changes after this is stale.
		modules->result->modules.at[id].modified = hw_date_ns();
	modules->open.at[id].is_jit_buffer = true;
	return id;
}

/** Binaries stay open, and must leave some descriptors for reading /proc and debug files. */
static bool is_short_of_descriptors(int fd)
{
	enum { SPARE = 6 };
	return fd < 0 ? errno == EMFILE : fd >= sysconf(_SC_OPEN_MAX) - SPARE;
}

/** Takes `fd`, and keeps it if it is an ELF file with that build id, or any if that is "". */
static bool adopt(struct hw_modules *modules, uint32_t id, int fd, const char *build_id)
{
	struct hw_image *image = NULL;
	struct stat status;
	if (is_short_of_descriptors(fd))
		hw_result_warn(modules->result,
			       "The program has more binaries than hotwait may keep open, so some "
			       "are [unreadable]. Raise `ulimit -Hn`.");
	else if (fd >= 0 && fstat(fd, &status) == 0)
		hw_error_destroy(hw_image_create(fd, &image));
	if (!image || (*build_id && !hw_equal(build_id, hw_image_build_id(image)))) {
		hw_image_destroy(image);
		hw_closep(&fd);
		return false;
	}
	modules->open.at[id].fd = fd;
	modules->open.at[id].image = image;
	struct hw_module_row *row = &modules->result->modules.at[id];
	row->build_id = hw_result_add_text(modules->result, hw_image_build_id(image));
	row->size = (uint64_t)status.st_size;
	row->modified = hw_modified_ns(&status);
	return true;
}

enum { ROUTE_COUNT = 4 };

/** The path may lead to another file by now, or only in the program's mount namespace. */
static int open_by_route(int route, uint32_t pid, const struct hw_seen_mapping *seen,
			 const char *path, struct stat *status)
{
	HW_AUTO_FREE char *candidate =
		route == 0   ? hw_strdup(path)
		: route == 1 ? hw_format("/proc/%u/root%s", pid, path)
		: route == 2 ? hw_format("/proc/%u/exe", pid)
			     : hw_format("/proc/%u/map_files/%" PRIx64 "-%" PRIx64, pid,
					 seen->start, seen->start + seen->size);
	int fd = hw_open_regular(candidate, status);
	if (fd >= 0 && seen->inode && status->st_ino != seen->inode) {
		close(fd);
		return -1;
	}
	return fd;
}

static const char *build_id_of(struct hw_modules *modules, const char *file, int fd)
{
	uint32_t id = hw_intern(&modules->files, file);
	if (id == modules->build_ids.count) {
		struct hw_image *image = NULL;
		hw_error_destroy(hw_image_create(fd, &image));
		hw_vec_push(
			&modules->build_ids,
			hw_result_add_text(modules->result, image ? hw_image_build_id(image) : ""));
		hw_image_destroy(image);
	}
	return hw_result_text(modules->result, modules->build_ids.at[id]);
}

/**
 * /proc gives no build id, though the file may have one. Without one, a file rewritten in place
 * shows only in its date.
 */
static char *identity_of(struct hw_modules *modules, uint32_t pid,
			 const struct hw_seen_mapping *seen, const char *path)
{
	if (*seen->build_id)
		return hw_format("%s %s", seen->build_id, path);
	for (int route = 0; route < ROUTE_COUNT; route++) {
		struct stat status;
		hw_cleanup(hw_closep) int fd = open_by_route(route, pid, seen, path, &status);
		if (fd < 0)
			continue;
		HW_AUTO_FREE char *file = hw_format("%" PRIu64 ":%" PRIu64 " %s", seen->inode,
						    hw_modified_ns(&status), path);
		const char *build_id = build_id_of(modules, file, fd);
		return *build_id ? hw_format("%s %s", build_id, path) : hw_move(file);
	}
	return hw_format("%" PRIu64 " %s", seen->inode, path);
}

static uint32_t module_of_file(struct hw_modules *modules, uint32_t pid,
			       const struct hw_seen_mapping *seen)
{
	HW_AUTO_FREE char *path = hw_strdup(seen->path);
	if (hw_ends_with(path, DELETED))
		path[strlen(path) - strlen(DELETED)] = '\0';
	HW_AUTO_FREE char *identity = identity_of(modules, pid, seen, path);
	// Our other libraries are in the runtime's folder.
	bool is_runtime =
		modules->runtime_path && hw_starts_with(hw_base_name(path), "libhotwait-") &&
		strncmp(path, modules->runtime_path, (size_t)(hw_base_name(path) - path)) == 0;
	uint32_t id;
	if (find_or_add(modules, identity, path, is_runtime ? HW_MODULE_RUNTIME : HW_MODULE_FILE,
			&id))
		modules->result->modules.at[id].build_id =
			hw_result_add_text(modules->result, seen->build_id);
	struct stat status;
	for (int route = 0; route < ROUTE_COUNT && !modules->open.at[id].image; route++)
		adopt(modules, id, open_by_route(route, pid, seen, path, &status), seen->build_id);
	return id;
}

static uint32_t module_of(struct hw_modules *modules, uint32_t pid,
			  const struct hw_seen_mapping *seen)
{
	static const char *const anonymous[] = {"//anon", "/dev/zero", "/anon_hugepage", "/SYSV",
						NULL};
	uint32_t id;
	if (hw_equal(seen->path, "[vdso]")) {
		if (find_or_add(modules, seen->path, seen->path, HW_MODULE_VDSO, &id))
			adopt(modules, id, hw_open_vdso(), "");
		return id;
	}
	if (seen->path[0] != '/' || hw_starts_with_any(seen->path, anonymous))
		return module_of_jit_buffers(modules);
	id = module_of_file(modules, pid, seen);
	bool is_jit_buffer = !modules->open.at[id].image && hw_starts_with(seen->path, "/memfd:");
	return is_jit_buffer ? module_of_jit_buffers(modules) : id;
}

bool hw_modules_map(struct hw_modules *modules, uint32_t pid, const struct hw_seen_mapping *seen,
		    struct hw_space *space)
{
	struct hw_mapping mapping = {.start = seen->start,
				     .end = seen->start + seen->size,
				     .module = module_of(modules, pid, seen)};
	mapping.image = modules->open.at[mapping.module].image;
	if (!mapping.image || !hw_image_bias(mapping.image, seen->start, seen->size,
					     seen->file_offset, &mapping.bias)) {
		// With no way to an ELF address, any name would be a guess.
		const struct hw_module_row *row = &modules->result->modules.at[mapping.module];
		if (mapping.image) {
			mapping.module = module_without_file(modules, "[unknown code]");
		} else if (row->kind != HW_MODULE_GENERATED) {
			const char *path = hw_result_text(modules->result, row->path);
			HW_AUTO_FREE char *name = hw_format("[unreadable %s]", hw_base_name(path));
			mapping.module = module_without_file(modules, name);
		}
		mapping.image = NULL;
		mapping.bias = 0;
	}
	hw_space_map(space, &mapping);
	return modules->open.at[mapping.module].is_jit_buffer;
}

/** A table is checked when a walk first needs it, and that walk brings a new location. */
static void warn_of_damage(struct hw_modules *modules, uint32_t id)
{
	const struct hw_image *image = modules->open.at[id].image;
	if (image && hw_image_lacked_memory(image))
		hw_result_warn(
			modules->result,
			"There was too little memory for the unwind table of %s, so stacks that "
			"pass through it may be cut or wrong.",
			hw_result_text(modules->result, modules->result->modules.at[id].path));
	if (image && hw_image_has_damaged_table(image))
		hw_result_warn(
			modules->result,
			"The unwind table of %s is damaged and was not used, so stacks that "
			"pass through it may be cut or wrong.",
			hw_result_text(modules->result, modules->result->modules.at[id].path));
}

uint32_t hw_modules_location(struct hw_modules *modules, const struct hw_mapping *mapping,
			     uint64_t runtime_addr, bool after_call)
{
	struct hw_location_row row = {
		.elf_addr = runtime_addr - (mapping ? mapping->bias : 0),
		.module =
			mapping ? mapping->module : module_without_file(modules, "[unknown code]"),
		.after_call = after_call,
	};
	uint32_t *id =
		hw_map_at(&modules->open.at[row.module].locations, row.elf_addr << 1 | after_call);
	if (*id == HW_NONE) {
		*id = (uint32_t)modules->result->locations.count;
		hw_vec_push(&modules->result->locations, row);
		warn_of_damage(modules, row.module);
	}
	return *id;
}

void hw_modules_deinit(struct hw_modules *modules)
{
	hw_vec_each(module, &modules->open) {
		hw_image_destroy(module->image);
		hw_closep(&module->fd);
		hw_map_deinit(&module->locations);
	}
	hw_vec_deinit(&modules->open);
	hw_interner_deinit(&modules->identities);
	hw_interner_deinit(&modules->files);
	hw_vec_deinit(&modules->build_ids);
}
