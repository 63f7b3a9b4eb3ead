// The paths are those in the GDB manual, "Debugging Information in Separate Files".
#include "symbols/files/debug_file.h"

#include "base/cursor.h"
#include "base/os/path.h"
#include "base/text/strings.h"
#include "symbols/common/path.h"
#include "symbols/files/debuginfod.h"
#include "symbols/tables/symbol_format.h"

#include <zlib.h>

#define SYSTEM_DIR "/usr/lib/debug"

/** What tells the right file from others. */
struct wanted {
	const struct hw_binary_format *format;
	const char *build_id;
	bool has_crc;
	uint32_t crc;
	bool is_shared; ///< A dwz file, which may hold nothing but strings.
};

void hw_candidates_deinit(hw_candidates *paths)
{
	hw_vec_each(path, paths)
		free(*path);
	hw_vec_deinit(paths);
}

bool hw_has_dwarf(const struct hw_binary *elf)
{
	return hw_binary_section(elf, ".debug_info") || hw_binary_section(elf, ".zdebug_info");
}

struct hw_binary *hw_open_debug_file(const struct hw_debug_search *search, const char *path)
{
	struct hw_binary *elf = NULL;
	hw_cleanup(hw_error_destroyp) struct hw_error *err = hw_binary_open(path, &elf);
	if (err && err->os_errno != ENOENT && err->os_errno != ENOTDIR)
		hw_warnings_add(search->warnings, "A debug file for %s was not used: %s.",
				search->binary->path, err->message);
	return elf;
}

static bool has_crc(const struct hw_binary *elf, uint32_t wanted)
{
	enum { STEP = 256 << 10 };
	HW_AUTO_FREE uint8_t *block = hw_calloc(STEP, 1);
	uLong crc = 0;
	for (uint64_t at = 0; at < elf->status.size; at += STEP) {
		size_t size = HW_MIN(elf->status.size - at, STEP);
		if (!hw_binary_read(elf, at, size, block))
			return false;
		crc = crc32(crc, block, (uInt)size);
	}
	return crc == wanted;
}

/** NULL if the file is the one wanted. The caller frees it. */
static char *reason_to_refuse(const struct hw_binary *elf, const struct wanted *wanted)
{
	if (!elf->sections.count)
		return hw_strdup("it is cut short or damaged");
	if (elf->format != wanted->format)
		return hw_strdup("it is for another operating system");
	// A build id settles it without reading the whole file, and survives dwz and compression.
	if (wanted->build_id[0] && elf->build_id[0])
		return strcmp(elf->build_id, wanted->build_id)
			       ? hw_format("it is from another build (its build id is %s, not %s)",
					   elf->build_id, wanted->build_id)
			       : NULL;
	if (wanted->has_crc && !has_crc(elf, wanted->crc))
		return hw_strdup("it is from another build (its CRC is not the debug link's)");
	return wanted->has_crc || !wanted->build_id[0] ? NULL : hw_strdup("it has no build id");
}

static struct hw_binary *open_if_wanted(const struct hw_debug_search *search, const char *path,
					const struct wanted *wanted)
{
	if (!strcmp(path, search->binary->path))
		return NULL;
	hw_cleanup(hw_binary_destroyp) struct hw_binary *elf = hw_open_debug_file(search, path);
	// Another stripped copy of the binary is neither a find nor worth a warning.
	if (!elf || (!wanted->is_shared && elf->sections.count && !hw_has_dwarf(elf) &&
		     !hw_symbol_format_of(elf)->has_symbols(elf)))
		return NULL;
	HW_AUTO_FREE char *reason = reason_to_refuse(elf, wanted);
	if (!reason)
		return hw_move(elf);
	hw_warnings_add(search->warnings, "The debug file %s was not used for %s: %s.", path,
			search->binary->path, reason);
	return NULL;
}

static struct hw_binary *open_first_wanted(const struct hw_debug_search *search,
					   const hw_candidates *paths, const struct wanted *wanted)
{
	struct hw_binary *symbols_only = NULL;
	for (size_t i = 0; i < paths->count; i++) {
		struct hw_binary *elf = open_if_wanted(search, paths->at[i], wanted);
		if (elf && (wanted->is_shared || hw_has_dwarf(elf))) {
			hw_binary_destroy(symbols_only);
			return elf;
		}
		if (symbols_only)
			hw_binary_destroy(elf);
		else
			symbols_only = elf;
	}
	if (symbols_only)
		return symbols_only;
	HW_AUTO_FREE char *fetched = hw_debuginfod_fetch(wanted->build_id, search->warnings);
	return fetched ? open_if_wanted(search, fetched, wanted) : NULL;
}

static void list_by_build_id(const struct hw_debug_search *search, const char *id,
			     hw_candidates *ret)
{
	if (!id[0])
		return;
	for (size_t i = 0; i < search->dirs.count; i++)
		hw_vec_push(ret, hw_format("%s/.build-id/%.2s/%s.debug", search->dirs.at[i], id,
					   id + 2));
	hw_vec_push(ret, hw_format(SYSTEM_DIR "/.build-id/%.2s/%s.debug", id, id + 2));
}

static void list_in_search_dirs(const struct hw_debug_search *search, const char *name,
				const char *suffix, hw_candidates *ret)
{
	for (size_t i = 0; i < search->dirs.count; i++)
		hw_vec_push(ret, hw_format("%s/%s%s", search->dirs.at[i], name, suffix));
}

static void list_by_debug_link(const struct hw_debug_search *search, struct wanted *wanted,
			       hw_candidates *ret)
{
	struct hw_cursor c = hw_binary_contents(search->binary, ".gnu_debuglink");
	const char *name = hw_cursor_text(&c);
	if (!name)
		return;
	hw_cursor_take(&c, 3 - strlen(name) % 4);
	wanted->crc = hw_cursor_u32(&c);
	wanted->has_crc = true;
	HW_AUTO_FREE char *dir = hw_path_dir(search->binary->path);
	hw_vec_push(ret, hw_format("%s/%s", dir, name));
	hw_vec_push(ret, hw_format("%s/.debug/%s", dir, name));
	list_in_search_dirs(search, name, "", ret);
	for (size_t i = 0; i < search->dirs.count; i++)
		hw_vec_push(ret, hw_format("%s/%s/%s", search->dirs.at[i], dir, name));
	hw_vec_push(ret, hw_format(SYSTEM_DIR "/%s/%s", dir, name));
}

struct hw_binary *hw_find_debug_file(const struct hw_debug_search *search)
{
	struct wanted wanted = {search->binary->format, .build_id = search->binary->build_id};
	hw_cleanup(hw_candidates_deinit) hw_candidates paths = {0};
	list_by_build_id(search, wanted.build_id, &paths);
	list_by_debug_link(search, &wanted, &paths);
	if (wanted.build_id[0]) {
		const char *name = hw_base_name(search->binary->path);
		hw_vec_push(&paths, hw_format("%s.debug", search->binary->path));
		list_in_search_dirs(search, name, ".debug", &paths);
		list_in_search_dirs(search, name, "", &paths);
	}
	struct hw_binary *found = open_first_wanted(search, &paths, &wanted);
	const struct hw_symbol_format *format = hw_symbol_format_of(search->binary);
	return found || !format->open_inner_debug_file
		       ? found
		       : format->open_inner_debug_file(search->binary, search->warnings);
}

struct hw_binary *hw_find_shared_debug_file(const struct hw_debug_search *search,
					    struct hw_binary *debug)
{
	struct wanted wanted = {debug->format, .build_id = "", .is_shared = true};
	struct hw_cursor c = hw_binary_contents(debug, ".gnu_debugaltlink");
	const char *name = hw_cursor_text(&c);
	if (name) {
		char *hex = hw_arena_alloc(&debug->arena, 2 * hw_cursor_left(&c) + 1);
		hw_put_hex(hex, c.pos, hw_cursor_left(&c));
		wanted.build_id = hex;
	} else {
		c = hw_binary_contents(debug, ".debug_sup"); // DWARF 5, section 7.3.6.
		hw_cursor_take(&c, 3);
		name = hw_cursor_text(&c);
	}
	if (!name || !name[0])
		return NULL;

	hw_cleanup(hw_candidates_deinit) hw_candidates paths = {0};
	// A relative name starts at the file itself, not at a link to it in a build-id folder.
	HW_AUTO_FREE char *real_path = hw_path_real(debug->path);
	HW_AUTO_FREE char *dir = hw_path_dir(real_path ? real_path : debug->path);
	hw_vec_push(&paths, hw_path_resolve(dir, name));
	list_by_build_id(search, wanted.build_id, &paths);
	list_in_search_dirs(search, hw_base_name(name), "", &paths);
	if (hw_starts_with(name, SYSTEM_DIR "/"))
		list_in_search_dirs(search, name + sizeof(SYSTEM_DIR), "", &paths);
	struct hw_binary *shared = open_first_wanted(search, &paths, &wanted);
	if (!shared)
		hw_warnings_add(search->warnings,
				"The shared debug file %s was not found, so some inlined functions "
				"and lines of %s are missing.",
				name, search->binary->path);
	return shared;
}

void hw_list_dwo_paths(const struct hw_debug_search *search, const char *compile_dir,
		       const char *name, hw_candidates *ret)
{
	HW_AUTO_FREE char *dir = hw_path_dir(search->binary->path);
	const char *base = hw_base_name(name);
	// Not normalized: `..` may follow a symbolic link.
	bool is_whole = name[0] == '/' || !compile_dir[0];
	hw_vec_push(ret, is_whole ? hw_strdup(name) : hw_format("%s/%s", compile_dir, name));
	if (name[0] != '/' && base != name) {
		hw_vec_push(ret, hw_format("%s/%s", dir, name));
		list_in_search_dirs(search, name, "", ret);
	}
	hw_vec_push(ret, hw_format("%s/%s", dir, base));
	list_in_search_dirs(search, base, "", ret);
}

void hw_list_dwp_paths(const struct hw_debug_search *search, const struct hw_binary *debug,
		       hw_candidates *ret)
{
	hw_vec_push(ret, hw_format("%s.dwp", search->binary->path));
	if (debug != search->binary)
		hw_vec_push(ret, hw_format("%s.dwp", debug->path));
	list_in_search_dirs(search, hw_base_name(search->binary->path), ".dwp", ret);
	hw_vec_push(ret, hw_format(SYSTEM_DIR "/%s.dwp", search->binary->path));
}
