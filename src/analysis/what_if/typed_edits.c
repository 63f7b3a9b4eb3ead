#include "analysis/what_if/typed_edits.h"

#include "base/text/strings.h"
#include "base/text/windows_paths.h"
#include "profile/replay/delays.h"

#define FASTEST 1e6
#define SLOWEST 0.01
enum { MOST_CORES = 65536 };

const char *hw_any_typed_edit(const struct hw_typed_edits *typed)
{
	return typed->faster.count	  ? hw_edit_option(HW_EDIT_FUNCTION)
	       : typed->faster_self.count ? hw_edit_option(HW_EDIT_OWN_CODE)
	       : typed->locks.count	  ? hw_edit_option(HW_EDIT_LOCK)
	       : typed->waits.count	  ? hw_edit_option(HW_EDIT_WAIT)
	       : typed->regions.count	  ? hw_edit_option(HW_EDIT_REGION)
	       : typed->cores		  ? hw_edit_option(HW_EDIT_CORES)
	       : typed->curve		  ? "--curve"
					  : NULL;
}

/** The speed after the last `=`, which may end in an x; 0 if there is none in range. */
static double speed_in(const char *text)
{
	const char *equals = strrchr(text, '=');
	if (!equals || equals == text)
		return 0;
	char *end;
	double speed = strtod(equals + 1, &end);
	return speed >= SLOWEST && speed <= FASTEST && (!*end || hw_equal(end, "x")) ? speed : 0;
}

/** 0 if it is no number in range. */
static double cores_in(const char *text)
{
	return *text && !text[strspn(text, "0123456789")] && strtod(text, NULL) <= MOST_CORES
		       ? strtod(text, NULL)
		       : 0;
}

static struct hw_error *check_speeds(const hw_texts *texts, enum hw_edit_kind kind)
{
	hw_vec_each(text, texts)
		if (speed_in(*text) == 0)
			return hw_error_new(
				"%s takes a name and how many times as fast it is, from "
				"%g to %.0f, such as parse=2, not '%s'",
				hw_edit_option(kind), SLOWEST, FASTEST, *text);
	return NULL;
}

struct hw_error *hw_check_typed_edits(const struct hw_typed_edits *typed)
{
	size_t functions = typed->faster.count + typed->faster_self.count;
	if (typed->cores && cores_in(typed->cores) == 0)
		return hw_error_new("--cores takes a whole number from 1 to %d, not '%s'",
				    MOST_CORES, typed->cores);
	if (typed->curve && functions > 1)
		return hw_error_new("--curve varies the speed of one function, but %zu are given",
				    functions);
	if (typed->curve && !functions && typed->cores)
		return hw_error_new("--curve varies the cores, unless --faster names a function; "
				    "leave out --cores");
	if (typed->curve) // It needs no speed.
		return NULL;
	struct hw_error *err = check_speeds(&typed->faster, HW_EDIT_FUNCTION);
	return err ? err : check_speeds(&typed->faster_self, HW_EDIT_OWN_CODE);
}

/** For a name such as "codec.c:40". */
static struct hw_error *find_line(struct hw_what_if *what_if, const struct hw_profile *profile,
				  struct hw_edit *edit)
{
	const char *colon = strrchr(edit->name, ':');
	const char *file = hw_arena_copy(&what_if->arena, edit->name, (size_t)(colon - edit->name));
	bool folds = hw_is_from_windows(profile);
	HW_AUTO_FREE char *folded_file = folds ? hw_fold_windows_path(file) : NULL;
	file = folds ? folded_file : file;
	unsigned long line = strtoul(colon + 1, NULL, 10);
	bool *marks = hw_arena_alloc(&what_if->arena, profile->calls.nodes.count), any = false;
	for (size_t id = 0; id < profile->calls.nodes.count; id++) {
		const struct hw_node *node = &profile->calls.nodes.at[id];
		const char *path = node->line == line ? hw_profile_text(profile, node->file) : "";
		HW_AUTO_FREE char *folded = folds && *path ? hw_fold_windows_path(path) : NULL;
		path = folded ? folded : path;
		size_t before = strlen(path) - strlen(file);
		any |= marks[id] = hw_ends_with(path, file) && (!before || path[before - 1] == '/');
	}
	edit->marks = marks;
	return any ? NULL
		   : hw_error_new(
			     "no time in this result is at %s; `hotwait report lines` lists the "
			     "lines that have some",
			     edit->name);
}

static bool is_line(const char *name)
{
	const char *colon = strrchr(name, ':');
	return colon && colon > name && colon[1] && !colon[1 + strspn(colon + 1, "0123456789")];
}

/** Leaving out a wait for another thread's work would predict a run that cannot be. */
static struct hw_error *check_has_delay(const struct hw_selection *selection,
					const struct hw_edit *edit)
{
	const struct hw_profile *profile = selection->profile;
	HW_AUTO_FREE bool *nodes = hw_nodes_under(selection, edit);
	bool waits = false;
	hw_vec_each(wait, &profile->waits) {
		if (nodes[wait->node] && hw_is_delay(profile, wait))
			return NULL;
		waits |= nodes[wait->node];
	}
	return waits ? hw_error_new("%s waits only for other threads; try --faster on their work, "
				    "or --without-lock",
				    edit->name)
		     : hw_error_new("%s never waits; `hotwait report waits` lists what does",
				    edit->name);
}

static struct hw_error *check_is_contended(const struct hw_profile *profile,
					   const struct hw_edit *edit)
{
	for (size_t id = 0; id < profile->locks.all.count; id++)
		if (edit->marks[id] && !profile->locks.all.at[id].is_idle)
			return NULL;
	return hw_error_new(
		"threads wait at %s for work, and not for a holder; try --faster on the "
		"work that they wait for",
		edit->name);
}

static struct hw_error *check_has_threads(const struct hw_profile *profile,
					  const struct hw_edit *edit)
{
	hw_vec_each(instance, &profile->annotations.region_instances)
		if (edit->marks[instance->region] && instance->part_count > 1)
			return NULL;
	return hw_error_new("%s shares no work out among threads, so it cannot be balanced",
			    edit->name);
}

static struct hw_error *add_edit(struct hw_what_if *what_if, struct hw_selection *selection,
				 enum hw_edit_kind kind, const char *text)
{
	struct hw_edit edit = {kind, .name = text};
	if (kind == HW_EDIT_FUNCTION || kind == HW_EDIT_OWN_CODE)
		edit.amount = speed_in(text);
	if (edit.amount > 0)
		edit.name =
			hw_arena_copy(&what_if->arena, text, (size_t)(strrchr(text, '=') - text));
	bool is_of_line = (kind == HW_EDIT_FUNCTION || kind == HW_EDIT_WAIT) && is_line(edit.name);
	if (is_of_line)
		edit.kind = kind == HW_EDIT_WAIT ? HW_EDIT_LINE_WAIT : HW_EDIT_LINE;
	struct hw_error *err =
		is_of_line ? find_line(what_if, selection->profile, &edit)
			   : hw_selection_match(selection,
						kind == HW_EDIT_LOCK	 ? HW_A_LOCK_NAME
						: kind == HW_EDIT_REGION ? HW_A_REGION_NAME
									 : HW_A_FUNCTION_NAME,
						edit.name, &edit.marks);
	if (err)
		return err;
	hw_vec_push(&what_if->edits, edit);
	return kind == HW_EDIT_WAIT	? check_has_delay(selection, &edit)
	       : kind == HW_EDIT_LOCK	? check_is_contended(selection->profile, &edit)
	       : kind == HW_EDIT_REGION ? check_has_threads(selection->profile, &edit)
					: NULL;
}

struct hw_error *hw_what_if_init(struct hw_what_if *what_if, struct hw_selection *selection,
				 const struct hw_typed_edits *typed)
{
	if (selection->profile->rank_count)
		return hw_error_new(
			"what-if cannot replay an MPI job, since the messages between its "
			"ranks are not recorded");
	what_if->draws_curve = typed->curve;
	bool is_of_filter = typed->curve && !typed->faster.count && !typed->faster_self.count &&
			    selection->filters->functions.count == 1;
	const struct {
		const hw_texts *texts;
		enum hw_edit_kind kind;
	} lists[] = {
		{is_of_filter ? &selection->filters->functions : &typed->faster, HW_EDIT_FUNCTION},
		{&typed->faster_self, HW_EDIT_OWN_CODE},
		{&typed->locks, HW_EDIT_LOCK},
		{&typed->waits, HW_EDIT_WAIT},
		{&typed->regions, HW_EDIT_REGION}};
	for (size_t i = 0; i < HW_COUNT(lists); i++) {
		hw_vec_each(text, lists[i].texts) {
			struct hw_error *err = add_edit(what_if, selection, lists[i].kind, *text);
			if (err)
				return err;
		}
	}
	if (typed->cores)
		hw_vec_push(&what_if->edits,
			    (struct hw_edit){HW_EDIT_CORES, .amount = cores_in(typed->cores)});
	return NULL;
}

void hw_what_if_deinit(struct hw_what_if *what_if)
{
	hw_vec_deinit(&what_if->edits);
	hw_arena_deinit(&what_if->arena);
}
