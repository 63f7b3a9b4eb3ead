#include "record/rows/modules.h"

#include "base/clock.h"
#include "base/os/file.h"
#include "base/text/strings.h"
#include "record/rows/moved_code.h"

#include <inttypes.h>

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
	uint32_t id = module_without_file(modules, HW_GENERATED_CODE);
	if (!modules->open.at[id].is_jit_buffer) // Source that changes after this is stale.
		modules->result->modules.at[id].modified = hw_date_ns();
	modules->open.at[id].is_jit_buffer = true;
	return id;
}

uint32_t hw_modules_python_file(struct hw_modules *modules, const char *path)
{
	HW_AUTO_FREE char *identity = hw_format("python %s", path);
	uint32_t id;
	if (find_or_add(modules, identity, path, HW_MODULE_PYTHON, &id))
		modules->result->modules.at[id].modified = hw_date_ns();
	return id;
}

/** Takes the file, and keeps it if it is a binary with that build id, or any if that is "". */
static struct hw_error *adopt(struct hw_modules *modules, uint32_t id, struct hw_mapped_file file,
			      const char *build_id)
{
	struct hw_image *image = NULL;
	struct hw_error *err = NULL;
	if (file.lacks_descriptors)
		hw_result_warn(modules->result,
			       "The program has more binaries than hotwait may keep open, so some "
			       "are [unreadable]. Raise `ulimit -Hn`.");
	else if (file.fd >= 0)
		err = hw_image_create(file.fd, &image);
	if (!image || (*build_id && !hw_equal(build_id, hw_image_build_id(image)))) {
		hw_image_destroy(image);
		hw_closep(&file.fd);
		return err;
	}
	modules->open.at[id].fd = file.fd;
	modules->open.at[id].image = image;
	modules->open.at[id].is_rebuilt = file.is_rebuilt;
	struct hw_module_row *row = &modules->result->modules.at[id];
	row->build_id = hw_result_add_text(modules->result, hw_image_build_id(image));
	row->size = file.size;
	row->modified = file.modified_ns;
	return NULL;
}

/** A program that cannot be read has many libraries that cannot, so each cause is given once. */
static void warn_unreadable(struct hw_modules *modules, const char *path, const char *cause)
{
	size_t known = modules->causes.items.count;
	if (hw_intern(&modules->causes, cause) == known)
		hw_result_warn(modules->result,
			       "Code in %s, and in any file like it, is [unreadable]: %s.", path,
			       cause);
}

static void open_module(struct hw_modules *modules, uint32_t id, uint32_t pid,
			const struct hw_seen_mapping *seen)
{
	hw_cleanup(hw_error_destroyp) struct hw_error *first = NULL;
	struct hw_mapped_file file;
	for (int route = 0;
	     !modules->open.at[id].image && modules->target->open_binary(pid, seen, route, &file);
	     route++) {
		struct hw_error *err = adopt(modules, id, file, seen->build_id);
		if (first)
			hw_error_destroy(err);
		else
			first = err;
	}
	if (first && !modules->open.at[id].image && seen->kind != HW_MAPPED_MEMORY_FILE)
		warn_unreadable(modules, seen->path, first->message);
}

static const char *build_id_of(struct hw_modules *modules, const char *file, int fd)
{
	uint32_t id = hw_intern(&modules->files, file);
	if (id == modules->build_ids.count) {
		struct hw_image *image = NULL;
		hw_error_destroy(hw_image_create(fd, &image)); // open_module() meets it again.
		hw_vec_push(
			&modules->build_ids,
			hw_result_add_text(modules->result, image ? hw_image_build_id(image) : ""));
		hw_image_destroy(image);
	}
	return hw_result_text(modules->result, modules->build_ids.at[id]);
}

/**
 * A mapping may come with no build id, though its file has one. Without one, a file rewritten in
 * place shows only in its date.
 */
static char *identity_of(struct hw_modules *modules, uint32_t pid,
			 const struct hw_seen_mapping *seen)
{
	if (*seen->build_id)
		return hw_format("%s %s", seen->build_id, seen->path);
	struct hw_mapped_file file;
	for (int route = 0; modules->target->open_binary(pid, seen, route, &file); route++) {
		hw_cleanup(hw_closep) int fd = file.fd;
		if (fd < 0)
			continue;
		HW_AUTO_FREE char *dated = hw_format("%" PRIu64 ":%" PRIu64 " %s", seen->inode,
						     file.modified_ns, seen->path);
		const char *build_id = build_id_of(modules, dated, fd);
		return *build_id ? hw_format("%s %s", build_id, seen->path) : hw_move(dated);
	}
	return hw_format("%" PRIu64 " %s", seen->inode, seen->path);
}

static uint32_t module_of_file(struct hw_modules *modules, uint32_t pid,
			       const struct hw_seen_mapping *seen)
{
	const char *path = seen->path;
	HW_AUTO_FREE char *identity = identity_of(modules, pid, seen);
	// Our other libraries are in the runtime's folder.
	bool is_runtime =
		modules->runtime_path &&
		(hw_starts_with(hw_base_name(path), "libhotwait-") ||
		 hw_equal(path, modules->runtime_path)) &&
		strncmp(path, modules->runtime_path, (size_t)(hw_base_name(path) - path)) == 0;
	uint32_t id;
	if (find_or_add(modules, identity, path, is_runtime ? HW_MODULE_RUNTIME : HW_MODULE_FILE,
			&id))
		modules->result->modules.at[id].build_id =
			hw_result_add_text(modules->result, seen->build_id);
	open_module(modules, id, pid, seen);
	return id;
}

static uint32_t module_of(struct hw_modules *modules, uint32_t pid,
			  const struct hw_seen_mapping *seen)
{
	uint32_t id;
	switch (seen->kind) {
	case HW_MAPPED_VDSO:
		if (find_or_add(modules, seen->path, seen->path, HW_MODULE_VDSO, &id))
			open_module(modules, id, pid, seen);
		return id;
	case HW_MAPPED_FILE:
		return module_of_file(modules, pid, seen);
	case HW_MAPPED_MEMORY_FILE:
		id = module_of_file(modules, pid, seen);
		return modules->open.at[id].image ? id : module_of_jit_buffers(modules);
	default:
		return module_of_jit_buffers(modules);
	}
}

/** Adds to `ret` the parts of a range without a binary that still hold some binary's code. */
static void find_moved_code(struct hw_modules *modules, uint32_t pid,
			    const struct hw_seen_mapping *seen, const struct hw_space *space,
			    struct hw_space *ret)
{
	uint64_t end = seen->start + seen->size;
	for (size_t i = hw_vec_rank(&space->mappings, end, seen->start);
	     i < space->mappings.count && space->mappings.at[i].start < end; i++) {
		struct hw_mapping guess = space->mappings.at[i];
		guess.start = HW_MAX(guess.start, seen->start);
		guess.end = HW_MIN(guess.end, end);
		if (guess.image && hw_is_moved_code(modules->target, pid, &guess))
			hw_space_map(ret, &guess);
	}
	if (ret->mappings.count || !seen->before || seen->before->kind != HW_MAPPED_FILE)
		return;
	// The code was moved before we first looked, but the start of its file is still mapped.
	struct hw_seen_mapping before = *seen->before;
	before.kind = HW_MAPPED_MEMORY_FILE; // No warning is due if it is no binary.
	struct hw_mapping guess = {seen->start, end,
				   .module = module_of_file(modules, pid, &before)};
	guess.image = modules->open.at[guess.module].image;
	if (guess.image &&
	    hw_image_bias_before_code(guess.image, before.start, before.file_offset, &guess.bias) &&
	    hw_is_moved_code(modules->target, pid, &guess))
		hw_space_map(ret, &guess);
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
	hw_cleanup(hw_space_deinit) struct hw_space moved = {0};
	if (!mapping.image)
		find_moved_code(modules, pid, seen, space, &moved);
	hw_space_map(space, &mapping);
	hw_vec_each(part, &moved.mappings)
		hw_space_map(space, part);
	return modules->open.at[mapping.module].is_jit_buffer && !moved.mappings.count;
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

static void warn_if_rebuilt(struct hw_modules *modules, uint32_t id)
{
	if (modules->open.at[id].is_rebuilt)
		hw_result_warn(
			modules->result,
			"%s was gone before it could be opened, and was read from the "
			"program's memory. Its lines and unexported functions need a debug "
			"file, or a copy of it in a --search-dir.",
			hw_result_text(modules->result, modules->result->modules.at[id].path));
	modules->open.at[id].is_rebuilt = false;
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
		warn_if_rebuilt(modules, row.module);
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
	hw_interner_deinit(&modules->causes);
	hw_vec_deinit(&modules->build_ids);
}
