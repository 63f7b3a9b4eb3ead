#include "profile/select/selection.h"

#include "base/os/path.h"
#include "base/text/names.h"
#include "base/text/nearest.h"
#include "base/text/phrases.h"
#include "base/text/strings.h"
#include "base/text/windows_paths.h"
#include "profile/model/command_words.h"
#include "profile/select/selection_time.h"

#include <inttypes.h>

bool hw_filters_select_only_time(const struct hw_filters *filters)
{
	return !(filters->functions.count || filters->modules.count || filters->files.count ||
		 filters->threads.count || filters->processes.count || filters->ranks.count ||
		 filters->excluded_functions.count || filters->excluded_modules.count ||
		 filters->excluded_threads.count || filters->tasks.count ||
		 filters->domains.count || filters->regions.count || filters->locks.count ||
		 filters->by_working || filters->only_serial);
}

bool hw_filters_select_all(const struct hw_filters *filters)
{
	return hw_filters_select_only_time(filters) && !filters->by_time;
}

static void name_functions(struct hw_selection *selection)
{
	const struct hw_calls *calls = &selection->profile->calls;
	hw_cleanup(hw_interner_deinit) struct hw_interner merged = {0};
	hw_cleanup(hw_map_deinit) struct hw_map first_by_name = {0};
	HW_AUTO_FREE hw_buffer name = {0};
	for (uint32_t id = 0; id < calls->functions.count; id++) {
		const struct hw_function *function = &calls->functions.at[id];
		selection->names[id] =
			selection->filters->full_names ? function->full_name : function->name;
		selection->shown_as[id] = id;
		if (!selection->filters->merge_templates)
			continue;
		name.count = 0;
		hw_buffer_add_without_templates(&name, function->name, "");
		const char *text = hw_buffer_text(&name);
		if (!strstr(text, "<>"))
			continue;
		uint32_t *first = hw_map_at(&first_by_name,
					    hw_pair(function->module, hw_intern(&merged, text)));
		selection->shown_as[id] = *first = HW_MIN(*first, id);
		selection->names[id] = hw_arena_strdup(&selection->arena, text);
	}
}

/** A kind of thing that filters name. */
struct kind {
	const char *noun;
	size_t count;
	/** Adds the names that pick the item, the usual one first. */
	void (*names_of)(struct hw_selection *selection, uint32_t id, const char *pattern,
			 hw_texts *ret);
	const struct kind *otherwise; ///< Tried if none of those names matches; or NULL.
	bool names_files;
};

static bool is_from_windows(const struct hw_selection *selection)
{
	return hw_is_from_windows(selection->profile);
}

/** Windows minds neither the case of a path nor which way its slashes lean. */
static bool matches_on_windows(const char *pattern, const char *path)
{
	HW_AUTO_FREE char *wanted = hw_fold_windows_path(pattern),
			  *folded = hw_fold_windows_path(path);
	return hw_equal(wanted, folded) || hw_path_matches(wanted, folded);
}

void hw_function_places(const struct hw_calls *calls, uint32_t id, hw_texts *ret)
{
	const struct hw_function *function = &calls->functions.at[id];
	hw_vec_push(ret, calls->modules.at[function->module].name);
	for (const char *at = function->file + strlen(function->file); at-- > function->file;)
		if (at == function->file || at[-1] == '/')
			hw_vec_push(ret, at);
	if (*calls->modules.at[function->module].path)
		hw_vec_push(ret, calls->modules.at[function->module].path);
}

static void function_names(struct hw_selection *selection, uint32_t id, const char *pattern,
			   hw_texts *ret)
{
	const struct hw_calls *calls = &selection->profile->calls;
	const struct hw_function *function = &calls->functions.at[id];
	const char *const names[] = {selection->names[id], function->name, function->full_name};
	for (size_t i = 0; i < HW_COUNT(names); i++)
		hw_vec_push(ret, names[i]);
	// "PLACE:name".
	bool on_windows = strchr(pattern, ':') && is_from_windows(selection);
	size_t length = strcspn(pattern, ":");
	if (on_windows && length == 1 && pattern[2] && strchr("/\\", pattern[2])) // A drive.
		length = 2 + strcspn(pattern + 2, ":");
	if (!pattern[length] || pattern[length + 1] == ':')
		return;
	HW_AUTO_FREE char *typed = hw_format("%.*s", (int)length, pattern);
	HW_AUTO_FREE hw_texts places = {0};
	hw_function_places(calls, id, &places);
	bool is_there = false;
	hw_vec_each(place, &places)
		is_there |= hw_equal(typed, *place) || hw_path_matches(typed, *place) ||
			    (on_windows && matches_on_windows(typed, *place));
	for (size_t i = 0; is_there && i < HW_COUNT(names); i++)
		hw_vec_push(ret, hw_arena_format(&selection->arena, "%s:%s", typed, names[i]));
}

static void module_names(struct hw_selection *selection, uint32_t id, const char *pattern,
			 hw_texts *ret)
{
	hw_vec_push(ret, selection->profile->calls.modules.at[id].name);
	hw_vec_push(ret, selection->profile->calls.modules.at[id].path);
}

/** The path, and each part of it that follows a slash. */
static void add_tails(const char *path, hw_texts *ret)
{
	hw_vec_push(ret, path);
	for (; *path; path++)
		if (*path == '/')
			hw_vec_push(ret, path + 1);
}

static void file_names(struct hw_selection *selection, uint32_t id, const char *pattern,
		       hw_texts *ret)
{
	const struct hw_profile *profile = selection->profile;
	const char *file = hw_profile_text(profile, hw_stored_sources(profile)->at[id].file);
	hw_vec_push(ret, hw_base_name(file));
	add_tails(file, ret);
	HW_AUTO_FREE char *typed =
		strchr(hw_path_as_typed(pattern), '/') ? hw_path_real(pattern) : NULL;
	if (typed && (hw_equal(typed, file) ||
		      (is_from_windows(selection) &&
		       matches_on_windows(typed, file)))) // Such as ./main.c or ../src/main.c.
		hw_vec_push(ret, pattern);
}

static void thread_names(struct hw_selection *selection, uint32_t id, const char *pattern,
			 hw_texts *ret)
{
	const struct hw_thread *thread = &selection->profile->threads.at[id];
	hw_vec_push(ret, thread->name);
	hw_vec_push(ret, hw_arena_format(&selection->arena, "%u", thread->tid));
}

static void process_names(struct hw_selection *selection, uint32_t id, const char *pattern,
			  hw_texts *ret)
{
	const struct hw_process *process = &selection->profile->processes.at[id];
	hw_vec_push(ret, process->name);
	hw_vec_push(ret, hw_arena_format(&selection->arena, "%u", process->pid));
}

static void command_names(struct hw_selection *selection, uint32_t id, const char *pattern,
			  hw_texts *ret)
{
	const struct hw_process *process = &selection->profile->processes.at[id];
	hw_vec_push(ret, hw_brief_process(process, &selection->arena));
	hw_vec_push(ret, hw_process_command(process));
	hw_vec_push(ret, process->arguments ? process->arguments : "");
	size_t first = ret->count;
	hw_command_words(process, &selection->arena, ret);
	for (size_t i = first, end = ret->count; i < end; i++) {
		const char *name = hw_base_name(ret->at[i]);
		hw_vec_push(ret, name);
	}
}

static void rank_names(struct hw_selection *selection, uint32_t id, const char *pattern,
		       hw_texts *ret)
{
	uint32_t rank = selection->profile->processes.at[id].rank;
	if (rank != HW_NONE)
		hw_vec_push(ret, hw_arena_format(&selection->arena, "%u", rank));
}

static bool mark(struct hw_selection *selection, const struct kind *kind, const char *pattern,
		 bool (*matches)(const char *pattern, const char *name), bool *marks)
{
	HW_AUTO_FREE hw_texts names = {0};
	bool any = false;
	for (uint32_t id = 0; id < kind->count; id++) {
		names.count = 0;
		kind->names_of(selection, id, pattern, &names);
		hw_vec_each(name, &names)
			if (**name && matches(pattern, *name))
				any = marks[id] = true;
	}
	return any;
}

static struct hw_error *no_match(struct hw_selection *selection, const struct kind *kind,
				 const char *pattern)
{
	HW_AUTO_FREE hw_texts names = {0};
	for (uint32_t id = 0; id < kind->count; id++) {
		size_t first = names.count;
		kind->names_of(selection, id, "", &names);
		names.count = HW_MIN(names.count, first + 1);
	}
	struct hw_error *err =
		hw_error_new("no %s in this result matches '%s'", kind->noun, pattern);
	HW_AUTO_FREE char *nearest = hw_nearest_names(pattern, &names, 3);
	return names.count ? hw_error_advise(err, "did you mean %s?", nearest)
			   : hw_error_advise(err, "it has none");
}

static bool mark_somehow(struct hw_selection *selection, const struct kind *kind,
			 const char *pattern, bool *marks)
{
	HW_AUTO_FREE char *unshortened = hw_glob_for_shown(pattern);
	for (; kind; kind = kind->otherwise)
		if (mark(selection, kind, pattern, hw_equal, marks) ||
		    (unshortened && mark(selection, kind, unshortened, hw_path_matches, marks)) ||
		    mark(selection, kind, pattern, hw_path_matches, marks) ||
		    (kind->names_files && is_from_windows(selection) &&
		     mark(selection, kind, pattern, matches_on_windows, marks)))
			return true;
	return false;
}

/** A flag for each item. It marks none if there is an error already. */
static bool *match(struct hw_selection *selection, const struct kind *kind,
		   const hw_texts *patterns, struct hw_error **err)
{
	bool *marks = hw_arena_alloc(&selection->arena, kind->count);
	hw_vec_each(pattern, patterns)
		if (!*err && !mark_somehow(selection, kind, *pattern, marks) &&
		    !selection->filters->may_match_nothing)
			*err = no_match(selection, kind, *pattern);
	return marks;
}

static void select_threads(struct hw_selection *selection, struct hw_error **err)
{
	const struct hw_profile *profile = selection->profile;
	const struct hw_filters *filters = selection->filters;
	struct kind threads = {"thread", profile->threads.count, .names_of = thread_names};
	struct kind commands = {"process", profile->processes.count, .names_of = command_names,
				.names_files = true};
	struct kind processes = {"process", profile->processes.count, process_names, &commands,
				 .names_files = true};
	struct kind ranks = {"MPI rank", profile->processes.count, .names_of = rank_names};
	bool *wanted = match(selection, &threads, &filters->threads, err);
	bool *excluded = match(selection, &threads, &filters->excluded_threads, err);
	bool *wanted_processes = match(selection, &processes, &filters->processes, err);
	bool *wanted_ranks = match(selection, &ranks, &filters->ranks, err);
	for (size_t id = 0; id < profile->threads.count; id++) {
		uint32_t process = profile->threads.at[id].process;
		selection->has_thread[id] =
			(wanted[id] || !filters->threads.count) && !excluded[id] &&
			(wanted_processes[process] || !filters->processes.count) &&
			(wanted_ranks[process] || !filters->ranks.count);
	}
}

static void select_nodes(struct hw_selection *selection, struct hw_error **err)
{
	enum { FUNCTION = 1, MODULE = 2, SOURCE = 4, EXCLUDED = 8 };
	const struct hw_calls *calls = &selection->profile->calls;
	const struct hw_filters *filters = selection->filters;
	struct kind functions = {"function", calls->functions.count, .names_of = function_names};
	struct kind modules = {"module", calls->modules.count, .names_of = module_names,
			       .names_files = true};
	selection->is_asked_for = match(selection, &functions, &filters->functions, err);
	bool *excluded_functions = match(selection, &functions, &filters->excluded_functions, err);
	bool *wanted_modules = match(selection, &modules, &filters->modules, err);
	bool *excluded_modules = match(selection, &modules, &filters->excluded_modules, err);
	const struct hw_profile *profile = selection->profile;
	struct kind files = {"source file", hw_stored_sources(profile)->count,
			     .names_of = file_names, .names_files = true};
	bool *wanted_sources = match(selection, &files, &filters->files, err);
	selection->is_asked_file =
		hw_arena_alloc(&selection->arena, hw_profile_string_count(profile));
	for (size_t id = 0; id < hw_stored_sources(profile)->count; id++)
		selection->is_asked_file[hw_stored_sources(profile)->at[id].file] |=
			wanted_sources[id];
	int needed = (filters->files.count ? SOURCE : 0) |
		     (filters->functions.count ? FUNCTION : 0) |
		     (filters->modules.count ? MODULE : 0);
	selection->has_every_node = true;
	HW_AUTO_FREE int *on_stack = hw_new_array(int, calls->nodes.count);
	for (size_t id = 0; id < calls->nodes.count; id++) {
		const struct hw_node *node = &calls->nodes.at[id];
		uint32_t module = calls->functions.at[node->function].module;
		on_stack[id] =
			(node->parent == HW_NONE ? 0 : on_stack[node->parent]) |
			(selection->is_asked_for[node->function] ? FUNCTION : 0) |
			(wanted_modules[module] ? MODULE : 0) |
			(node->file != HW_NONE && selection->is_asked_file[node->file] ? SOURCE
										       : 0) |
			(excluded_functions[node->function] || excluded_modules[module] ? EXCLUDED
											: 0);
		selection->has_node[id] = on_stack[id] == needed;
		selection->has_every_node &= selection->has_node[id];
	}
}

static void task_names(struct hw_selection *selection, uint32_t id, const char *pattern,
		       hw_texts *ret)
{
	const struct hw_annotations *all = &selection->profile->annotations;
	hw_vec_push(ret, all->nodes.at[id].name);
	if (!strchr(pattern, '/'))
		return;
	HW_AUTO_FREE char *whole = hw_task_path(all, id);
	add_tails(hw_arena_strdup(&selection->arena, whole), ret);
}

static void domain_names(struct hw_selection *selection, uint32_t id, const char *pattern,
			 hw_texts *ret)
{
	const struct hw_annotations *all = &selection->profile->annotations;
	hw_vec_push(ret, id < all->nodes.count ? all->nodes.at[id].domain
					       : all->regions.at[id - all->nodes.count].domain);
}

static void region_names(struct hw_selection *selection, uint32_t id, const char *pattern,
			 hw_texts *ret)
{
	const struct hw_region *region = &selection->profile->annotations.regions.at[id];
	hw_vec_push(ret, region->name);
	if (region->line && strchr(pattern, ':'))
		hw_vec_push(ret, hw_arena_format(&selection->arena, "%s:%u", region->name,
						 region->line));
}

static void lock_names(struct hw_selection *selection, uint32_t id, const char *pattern,
		       hw_texts *ret)
{
	const struct hw_profile *profile = selection->profile;
	const struct hw_lock *lock = &profile->locks.all.at[id];
	if (lock->family == HW_NONE)
		return;
	hw_vec_push(ret, profile->locks.families.at[lock->family].name);
	hw_vec_push(ret, lock->name);
	const char *in = strstr(lock->name, " in ");
	if (in && strlen(pattern) == (size_t)(in - lock->name) &&
	    hw_starts_with(lock->name, pattern))
		hw_vec_push(ret, pattern); // Its expression alone.
	if (lock->object != HW_NONE && hw_starts_with(pattern, "0x"))
		hw_vec_push(ret, hw_arena_format(&selection->arena, "0x%" PRIx64,
						 hw_stored_object(profile, lock->object)->address));
}

static void select_annotations(struct hw_selection *selection, struct hw_error **err)
{
	const struct hw_annotations *all = &selection->profile->annotations;
	const struct hw_filters *filters = selection->filters;
	struct kind tasks = {"task", all->nodes.count, .names_of = task_names};
	struct kind domains = {"domain", all->nodes.count + all->regions.count,
			       .names_of = domain_names};
	struct kind regions = {"region", all->regions.count, .names_of = region_names};
	struct kind locks = {"lock", selection->profile->locks.all.count, .names_of = lock_names};
	selection->is_asked_task = match(selection, &tasks, &filters->tasks, err);
	selection->is_in_domain = match(selection, &domains, &filters->domains, err);
	selection->is_asked_region = match(selection, &regions, &filters->regions, err);
	selection->is_asked_lock = match(selection, &locks, &filters->locks, err);
}

struct hw_error *hw_selection_match(struct hw_selection *selection, enum hw_name_kind kind,
				    const char *pattern, const bool **ret)
{
	const struct hw_profile *profile = selection->profile;
	const struct kind kinds[] = {
		[HW_A_FUNCTION_NAME] = {"function", profile->calls.functions.count,
					.names_of = function_names},
		[HW_A_LOCK_NAME] = {"lock", profile->locks.all.count, .names_of = lock_names},
		[HW_A_REGION_NAME] = {"region", profile->annotations.regions.count,
				      .names_of = region_names}};
	struct hw_error *err = NULL;
	*ret = match(selection, &kinds[kind], &(hw_texts){&pattern, 1, 0}, &err);
	return err;
}

struct hw_error *hw_selection_init(struct hw_selection *selection, const struct hw_profile *profile,
				   const struct hw_filters *filters)
{
	*selection = (struct hw_selection){.profile = profile, .filters = filters};
	struct hw_arena *arena = &selection->arena;
	size_t function_count = profile->calls.functions.count;
	selection->names = hw_arena_alloc(arena, function_count * sizeof(const char *));
	selection->shown_as = hw_arena_alloc(arena, function_count * sizeof(uint32_t));
	selection->has_thread = hw_arena_alloc(arena, profile->threads.count);
	selection->has_node = hw_arena_alloc(arena, profile->calls.nodes.count);
	name_functions(selection);
	struct hw_error *err = NULL;
	select_threads(selection, &err);
	select_nodes(selection, &err);
	select_annotations(selection, &err);
	return err ? err : hw_select_time(selection);
}

void hw_selection_deinit(struct hw_selection *selection)
{
	hw_vec_deinit(&selection->kept);
	hw_slices_deinit(&selection->pieces);
	hw_vec_deinit(&selection->time);
	hw_region_index_deinit(&selection->regions);
	free(selection->task_numbers);
	free(selection->asked_ancestor);
	hw_arena_deinit(&selection->arena);
}

void hw_selection_sort_by_thread(const struct hw_selection *selection, hw_keyed_ids *slices)
{
	hw_sort_by_key(slices);
	hw_vec_each(item, slices)
		item->key = hw_selection_slice(selection, item->id)->thread;
	hw_sort_by_key(slices);
}
