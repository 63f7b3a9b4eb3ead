#include "symbols/common/path.h"

#include "base/memory.h"

#include <ctype.h>
#include <string.h>

/** The length of `C:\`, `C:/` or `\\` at the start, or 0. */
static size_t windows_root_size(const char *path)
{
	if (isalpha((unsigned char)path[0]) && path[1] == ':' &&
	    (path[2] == '\\' || path[2] == '/'))
		return 3;
	return path[0] == '\\' && path[1] == '\\' ? 2 : 0;
}

bool hw_path_has_root(const char *path)
{
	return path[0] == '/' || windows_root_size(path);
}

/** Gives a path of Windows our form, and returns where its root ends. Elsewhere `\` is a letter. */
static char *settle_root(char *path)
{
	size_t size = windows_root_size(path);
	if (!size)
		return path + (path[0] == '/');
	path[0] = (char)toupper((unsigned char)path[0]);
	for (char *at = path; (at = strchr(at, '\\'));)
		*at = '/';
	return path + size;
}

char *hw_path_resolve(const char *dir, const char *name)
{
	char *path =
		hw_path_has_root(name) || !dir[0] ? hw_strdup(name) : hw_format("%s/%s", dir, name);
	char *root = settle_root(path), *out = root;
	size_t depth = 0; // How many of the parts written a `..` can cancel.
	for (const char *part = root; *part;) {
		size_t size = strcspn(part, "/");
		const char *next = part + size + (part[size] == '/');
		bool here = !size || (size == 1 && part[0] == '.');
		bool up = size == 2 && part[0] == '.' && part[1] == '.';
		if (up && depth) {
			char *slash = memrchr(root, '/', (size_t)(out - root));
			out = slash ? slash : root;
			depth--;
		} else if (!here && !(up && root > path)) {
			if (out > root)
				*out++ = '/';
			memmove(out, part, size);
			out += size;
			depth += !up;
		}
		part = next;
	}
	*out = '\0';
	return path;
}

char *hw_path_dir(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? hw_format("%.*s", (int)HW_MAX(slash - path, 1), path) : hw_strdup(".");
}
