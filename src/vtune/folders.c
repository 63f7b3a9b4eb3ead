#include "vtune/folders.h"

#include "base/os/path.h"
#include "base/text/strings.h"
#include "record/output/job_folder.h"
#include "result/job.h"

#include <ctype.h>
#include <errno.h>

#define TYPE_FIELD "{at}"

/** A folder's name, split around its counter. */
struct pattern {
	const char *parent, *before, *after; ///< `parent` ends with a slash.
	int digits;			     ///< 0 if it has no counter.
};

const char *hw_vtune_absolute(struct hw_arena *arena, const char *path)
{
	HW_AUTO_FREE char *here = hw_path_is_absolute(path) ? NULL : hw_folder_current();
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
	if (base && !hw_path_is_absolute(name))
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
	hw_cleanup(hw_folder_closep) struct hw_folder *folder = hw_folder_open(pattern->parent);
	for (const char *name; (name = hw_folder_next(folder));) {
		if (!hw_starts_with(name, pattern->before))
			continue;
		const char *counter = name + strlen(pattern->before);
		size_t digits = strspn(counter, "0123456789");
		long number = strtol(counter, NULL, 10);
		if (digits < (size_t)pattern->digits || number <= highest || number > INT32_MAX ||
		    (ret && !is_tail(counter + digits, pattern->after)))
			continue;
		highest = number;
		if (ret)
			*ret = hw_arena_format(arena, "%s%s", pattern->parent, name);
	}
	return highest;
}

/** A failure shows when the folder itself is made. */
static void make_parents(const char *parent)
{
	HW_AUTO_FREE char *path = hw_strdup(parent);
	for (char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		hw_folder_make(path, false);
		*slash = '/';
	}
}

/** False if it is no folder, too. */
static bool is_empty(const char *path)
{
	hw_cleanup(hw_folder_closep) struct hw_folder *folder = hw_folder_open(path);
	bool has_nothing = folder;
	for (const char *name; has_nothing && (name = hw_folder_next(folder));)
		has_nothing = hw_equal(name, ".") || hw_equal(name, "..");
	return has_nothing;
}

static const char *path_for(const struct pattern *pattern, long number, struct hw_arena *arena)
{
	// With no digits, %.*ld prints 0 as nothing.
	return hw_arena_format(arena, "%s%s%.*ld%s", pattern->parent, pattern->before,
			       pattern->digits, number, pattern->after);
}

static struct hw_error *in_use(const char *path)
{
	return hw_error_new("%s is not an empty folder; delete it, or name another with -r", path);
}

static struct hw_error *make_own(const struct pattern *pattern, long highest,
				 struct hw_arena *arena, struct hw_vtune_folder *ret)
{
	do {
		ret->path = path_for(pattern, ++highest, arena);
		ret->is_new = hw_folder_make(ret->path, false);
	} while (!ret->is_new && errno == EEXIST && pattern->digits);
	if (!ret->is_new && errno != EEXIST)
		return hw_error_os(errno, "cannot make %s", ret->path);
	ret->output = hw_arena_format(arena, "%s/" HW_SOLE_FILE, ret->path);
	return ret->is_new || is_empty(ret->path) ? NULL : in_use(ret->path);
}

/** Another rank may have made the highest folder just now, or one below it before other jobs. */
static struct hw_error *claim_for_job(const struct pattern *pattern, long highest,
				      const struct hw_own_rank *rank, struct hw_arena *arena,
				      struct hw_vtune_folder *ret)
{
	for (long number = HW_MAX(highest - HW_MOST_JOBS_SINCE, 0);; number++) {
		ret->output = ret->path = path_for(pattern, number, arena);
		HW_AUTO_FREE char *result = hw_result_at(ret->path);
		bool is_ours = false,
		     may_be = number > highest || (number == highest && hw_is_folder(ret->path)) ||
			      hw_job_folder_state(ret->path, rank) == HW_FOLDER_OURS;
		struct hw_error *err =
			may_be && hw_equal(result, ret->path)
				? hw_job_folder_claim(ret->path, rank, false, &is_ours)
				: NULL;
		if (err || is_ours)
			return err;
		if (!pattern->digits)
			return in_use(ret->path);
	}
}

struct hw_error *hw_vtune_make_folder(struct hw_vtune_arguments *arguments,
				      const struct hw_own_rank *rank, struct hw_vtune_folder *ret)
{
	struct hw_arena *arena = &arguments->arena;
	struct pattern pattern = pattern_of(arguments);
	const char *name = hw_vtune_value(arguments, HW_VT_RESULT_DIR);
	if (name && (strstr(name, "{mpi") || strstr(name, "{host")))
		return hw_error_new("hotwait does not support the field in -result-dir %s; all "
				    "ranks and hosts share one folder",
				    name);
	make_parents(pattern.parent);
	long highest = pattern.digits ? highest_number(&pattern, arena, NULL) : -1;
	*ret = (struct hw_vtune_folder){0};
	return rank->number == HW_NONE ? make_own(&pattern, highest, arena, ret)
				       : claim_for_job(&pattern, highest, rank, arena, ret);
}

struct hw_error *hw_vtune_find_result(struct hw_vtune_arguments *arguments, const char **ret)
{
	struct pattern pattern = pattern_of(arguments);
	*ret = path_for(&pattern, 0, &arguments->arena);
	if (pattern.digits && highest_number(&pattern, &arguments->arena, ret) < 0)
		return hw_error_new("no numbered result in %s; name one with -r", pattern.parent);
	return NULL;
}
