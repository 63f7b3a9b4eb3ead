#include "symbols/pdb/sources.h"

#include "base/text/strings.h"
#include "symbols/common/checksum.h"
#include "symbols/common/path.h"

#include <ctype.h>

void hw_pdb_sources_deinit(struct hw_pdb_sources *sources)
{
	hw_vec_deinit(&sources->items);
	hw_interner_deinit(&sources->keys);
}

/** Modules may spell one path of Windows in different cases. The first spelling is kept. */
static uint32_t add_source(struct hw_pdb_sources *sources, const char *recorded,
			   struct hw_bytes checksum)
{
	HW_AUTO_FREE char *slashed = hw_strdup(recorded);
	// The two that begin a server's name are for hw_path_resolve to see.
	for (char *at = slashed + (hw_starts_with(slashed, "\\\\") ? 2 : 0);
	     (at = strchr(at, '\\'));)
		*at = '/';
	HW_AUTO_FREE char *path = hw_path_resolve("", slashed), *key = hw_strdup(path);
	if (isalpha((unsigned char)path[0]) && path[1] == ':')
		for (char *at = key; *at; at++)
			*at = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
	uint32_t id = hw_intern(&sources->keys, key);
	if (id == sources->items.count)
		hw_vec_push(&sources->items,
			    (struct hw_pdb_source){hw_arena_strdup(&sources->keys.arena, path),
						   checksum});
	return id;
}

const char *hw_pdb_source_path(struct hw_pdb_sources *sources, struct hw_pdb_module *module,
			       uint32_t file)
{
	uint32_t *id = hw_map_at(&module->path_by_file, file);
	if (*id == HW_NONE) {
		struct hw_cursor c = hw_pdb_from(module->checksums, file);
		uint32_t name = hw_cursor_u32(&c);
		uint8_t size = hw_cursor_u8(&c);
		hw_cursor_u8(&c); // Its kind.
		struct hw_bytes checksum = {hw_cursor_take(&c, size), size};
		if (c.overrun || !hw_is_checksum(checksum))
			checksum = (struct hw_bytes){0};
		module->file->is_damaged |= c.overrun;
		*id = add_source(sources, c.overrun ? "" : hw_pdb_string(module->file, name),
				 checksum);
	}
	return sources->items.at[*id].path;
}

struct hw_bytes hw_pdb_source_checksum(const struct hw_pdb_sources *sources, const char *path)
{
	hw_vec_each(source, &sources->items)
		if (hw_equal(source->path, path))
			return source->checksum;
	return (struct hw_bytes){0};
}
