#include "vtune/folders.h"

#include "base/text.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define RESULT_FILE "result.hw"
#define TYPE_FIELD "{at}"

/** A folder's name, split around its counter. */
struct pattern {
	const char *parent, *before, *after; ///< `parent` ends with a slash.
	int digits;			     ///< 0 if it has no counter.
};

const char *hw_vtune_absolute(struct hw_arena *arena, const char *path)
{
	HW_AUTO_FREE char *here = *path == '/' ? NULL : getcwd(NULL, 0);
	return here ? hw_arena_format(arena, "%s/%s", hw_equal(here, "/") ? "" : here, path) : path;
}

static struct pattern pattern_of(struct hw_vtune_arguments *arguments)
{
	struct hw_arena *arena = &arguments->arena;
	const char *name = hw_vtune_value(arguments, HW_VT_RESULT_DIR),
		   *base = hw_vtune_value(arguments, HW_VT_USER_DATA_DIR),
		   *type = hw_vtune_value(arguments, HW_VT_COLLECT);
	name = name ? name : "r@@@" TYPE_FIELD;
	const char *field = strstr(name, TYPE_FIELD);
	if (field && type)
		name = hw_arena_format(arena, "%.*s%s%s", (int)(field - name), name,
				       hw_equal(type, "threading") ? "tr" : "hs",
				       field + strlen(TYPE_FIELD));
	if (base && *name != '/')
		name = hw_arena_format(arena, "%s/%s", base, name);
	char *path = hw_arena_strdup(arena, hw_vtune_absolute(arena, name));
	for (size_t length = strlen(path); length > 1 && path[length - 1] == '/';)
		path[--length] = '\0';
	const char *last = hw_base_name(path);
	size_t before = strcspn(last, "@"), digits = strspn(last + before, "@");
	return (struct pattern){hw_arena_copy(arena, path, (size_t)(last - path)),
				hw_arena_copy(arena, last, before), last + before + digits,
				(int)digits};
}

/** Whether `tail` follows the counter as the pattern says. Any two letters stand for a type. */
static bool is_tail(const char *tail, const char *wanted)
{
	for (; *wanted; tail++, wanted++) {
		bool is_type = hw_starts_with(wanted, TYPE_FIELD);
		if (is_type ? !islower((unsigned char)tail[0]) || !islower((unsigned char)tail[1])
			    : *tail != *wanted)
			return false;
		tail += is_type;
		wanted += is_type ? strlen(TYPE_FIELD) - 1 : 0;
	}
	return !*tail;
}

/** The highest counter among the folders that fit, or -1. With `ret`, the tail must fit too. */
static long highest_number(const struct pattern *pattern, struct hw_arena *arena, const char **ret)
{
	long highest = -1;
	DIR *folder = opendir(pattern->parent);
	for (struct dirent *entry; folder && (entry = readdir(folder));) {
		if (!hw_starts_with(entry->d_name, pattern->before))
			continue;
		const char *counter = entry->d_name + strlen(pattern->before);
		size_t digits = strspn(counter, "0123456789");
		long number = strtol(counter, NULL, 10);
		if (digits < (size_t)pattern->digits || number <= highest || number > INT32_MAX ||
		    (ret && !is_tail(counter + digits, pattern->after)))
			continue;
		highest = number;
		if (ret)
			*ret = hw_arena_format(arena, "%s%s", pattern->parent, entry->d_name);
	}
	if (folder)
		closedir(folder);
	return highest;
}

/** A failure shows when the folder itself is made. */
static void make_parents(const char *parent)
{
	HW_AUTO_FREE char *path = hw_strdup(parent);
	for (char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0777);
		*slash = '/';
	}
}

static struct hw_error *check_is_empty(const char *path)
{
	DIR *folder = opendir(path);
	if (!folder)
		return hw_error_os(errno, "cannot use %s as a result folder", path);
	bool is_empty = true;
	for (struct dirent *entry; is_empty && (entry = readdir(folder));)
		is_empty = hw_equal(entry->d_name, ".") || hw_equal(entry->d_name, "..");
	closedir(folder);
	return is_empty ? NULL
			: hw_error_new("%s is not empty; delete it, or name another with -r", path);
}

struct hw_error *hw_vtune_make_folder(struct hw_vtune_arguments *arguments,
				      struct hw_vtune_folder *ret)
{
	struct hw_arena *arena = &arguments->arena;
	struct pattern pattern = pattern_of(arguments);
	make_parents(pattern.parent);
	long number = pattern.digits ? highest_number(&pattern, arena, NULL) : -1;
	do { // With no digits, %.*ld prints 0 as nothing.
		ret->path = hw_arena_format(arena, "%s%s%.*ld%s", pattern.parent, pattern.before,
					    pattern.digits, ++number, pattern.after);
		ret->is_new = mkdir(ret->path, 0777) == 0;
	} while (!ret->is_new && errno == EEXIST && pattern.digits);
	if (!ret->is_new && errno != EEXIST)
		return hw_error_os(errno, "cannot make %s", ret->path);
	ret->result = hw_arena_format(arena, "%s/" RESULT_FILE, ret->path);
	return ret->is_new ? NULL : check_is_empty(ret->path);
}

struct hw_error *hw_vtune_find_folder(struct hw_vtune_arguments *arguments,
				      struct hw_vtune_folder *ret)
{
	struct hw_arena *arena = &arguments->arena;
	struct pattern pattern = pattern_of(arguments);
	*ret = (struct hw_vtune_folder){
		.path = hw_arena_format(arena, "%s%s", pattern.parent, pattern.before)};
	if (pattern.digits && highest_number(&pattern, arena, &ret->path) < 0)
		return hw_error_new("no numbered result in %s; name one with -r", pattern.parent);
	ret->result = hw_arena_format(arena, "%s/" RESULT_FILE, ret->path);
	if (access(ret->result, F_OK) < 0)
		ret->result = ret->path;
	return NULL;
}
