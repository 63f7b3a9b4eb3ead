#include "symbols/common/path.h"

#include "base/memory.h"

#include <string.h>

char *hw_path_resolve(const char *dir, const char *name)
{
	char *path = name[0] == '/' || !dir[0] ? hw_strdup(name) : hw_format("%s/%s", dir, name);
	char *root = path + (path[0] == '/'), *out = root;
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
