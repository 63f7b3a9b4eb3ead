#include "analysis/what_if/edits.h"

#include "analysis/table/suggest.h"
#include "base/text/phrases.h"
#include "base/text/strings.h"
#include "profile/calls/lock_calls.h"
#include "profile/calls/lock_wrappers.h"
#include "profile/replay/delays.h"

#include <math.h>

static const struct {
	const char *option, *noun;
	bool has_speed;
} kinds[] = {
	[HW_EDIT_FUNCTION] = {"--faster", "function", true},
	[HW_EDIT_OWN_CODE] = {"--faster-self", "function", true},
	[HW_EDIT_LINE] = {"--faster", "line", true},
	[HW_EDIT_LOCK] = {"--without-lock", "lock", false},
	[HW_EDIT_WAIT] = {"--without-wait", "wait", false},
	[HW_EDIT_LINE_WAIT] = {"--without-wait", "wait", false},
	[HW_EDIT_REGION] = {"--balanced", "region", false},
	[HW_EDIT_CORES] = {"--cores", "cores", false},
};

const char *hw_edit_option(enum hw_edit_kind kind)
{
	return kinds[kind].option;
}

const char *hw_edit_noun(enum hw_edit_kind kind)
{
	return kinds[kind].noun;
}

void hw_add_edit_words(hw_buffer *words, const struct hw_edit *edit)
{
	HW_AUTO_FREE char *value = !edit->name ? hw_format("%g", edit->amount)
				   : kinds[edit->kind].has_speed
					   ? hw_format("%s=%g", edit->name, edit->amount)
					   : hw_strdup(edit->name);
	hw_buffer_printf(words, "%s%s ", words->count ? " " : "", kinds[edit->kind].option);
	hw_buffer_add_typed_word(words, value);
}

struct hw_edit hw_edit_function(const struct hw_selection *selection, enum hw_edit_kind kind,
				uint32_t function, struct hw_arena *arena)
{
	size_t count = selection->profile->calls.functions.count;
	bool *marks = hw_arena_alloc(arena, count);
	for (size_t id = 0; id < count; id++)
		marks[id] = selection->shown_as[id] == function;
	HW_AUTO_FREE char *name = hw_function_selector(selection, function);
	return (struct hw_edit){kind, hw_arena_strdup(arena, name), 2, marks};
}

struct hw_edit hw_edit_own_time(const struct hw_selection *selection,
				const struct hw_tally_row *row, struct hw_arena *arena)
{
	bool is_mostly_own =
		row->self.in_state_ns[HW_RUNNING] >= 0.8 * row->total.in_state_ns[HW_RUNNING];
	return hw_edit_function(selection, is_mostly_own ? HW_EDIT_FUNCTION : HW_EDIT_OWN_CODE,
				row->key, arena);
}

static bool are_delays_mostly_own(const struct hw_selection *selection, const struct hw_edit *edit,
				  uint32_t function)
{
	const struct hw_profile *profile = selection->profile;
	HW_AUTO_FREE bool *is_under = hw_nodes_under(selection, edit);
	double own_ns = 0, total_ns = 0;
	for (size_t i = 0; i < selection->slice_count; i++) {
		const struct hw_slice *slice = hw_selection_slice(selection, i);
		if (slice->wait == HW_NONE || !is_under[slice->node] ||
		    !hw_is_delay(profile, &profile->waits.at[slice->wait]))
			continue;
		total_ns += slice->thread_ns;
		if (hw_selection_function(selection, hw_selection_node(selection, slice)) ==
		    function)
			own_ns += slice->thread_ns;
	}
	return own_ns >= 0.95 * total_ns;
}

struct hw_edit hw_edit_own_waits(const struct hw_selection *selection, uint32_t node,
				 struct hw_arena *arena)
{
	uint32_t function = hw_selection_function(selection, node);
	struct hw_edit edit = hw_edit_function(selection, HW_EDIT_WAIT, function, arena);
	if (are_delays_mostly_own(selection, &edit, function))
		return edit;
	const struct hw_calls *calls = &selection->profile->calls;
	const struct hw_node *site = &calls->nodes.at[node];
	bool *marks = hw_arena_alloc(arena, calls->nodes.count);
	hw_vec_each(other, &calls->nodes)
		marks[other - calls->nodes.at] =
			other->function == site->function &&
			(site->line ? other->file == site->file && other->line == site->line
				    : other->location == site->location);
	const char *name = hw_arena_format(
		arena, "%s:%u", hw_profile_text(selection->profile, site->file), site->line);
	return (struct hw_edit){HW_EDIT_LINE_WAIT, name, .marks = marks};
}

struct hw_edit hw_edit_lock(const struct hw_profile *profile, uint32_t family,
			    struct hw_arena *arena)
{
	bool *marks = hw_arena_alloc(arena, profile->locks.all.count);
	for (size_t id = 0; id < profile->locks.all.count; id++)
		marks[id] = profile->locks.all.at[id].family == family;
	return (struct hw_edit){HW_EDIT_LOCK, profile->locks.families.at[family].name,
				.marks = marks};
}

struct hw_edit hw_edit_region(const struct hw_profile *profile, uint32_t region,
			      struct hw_arena *arena)
{
	bool *marks = hw_arena_alloc(arena, profile->annotations.regions.count);
	marks[region] = true;
	return (struct hw_edit){
		HW_EDIT_REGION,
		hw_region_selector(profile, &profile->annotations.regions.at[region], arena),
		.marks = marks};
}

bool *hw_nodes_under(const struct hw_selection *selection, const struct hw_edit *edit)
{
	const struct hw_calls *calls = &selection->profile->calls;
	bool is_by_node = edit->kind == HW_EDIT_LINE || edit->kind == HW_EDIT_LINE_WAIT;
	bool *is_under = hw_new_array(bool, calls->nodes.count);
	for (uint32_t id = 0; id < calls->nodes.count; id++) {
		const struct hw_node *node = &calls->nodes.at[id];
		is_under[id] = (node->parent != HW_NONE && is_under[node->parent]) ||
			       edit->marks[is_by_node ? id : node->function];
	}
	return is_under;
}

struct editor {
	const struct hw_selection *selection;
	struct hw_arena *arena;
	float *work_left, *own_work_left;
	bool *drops_wait, *frees_lock, *balances;
};

static void divide(struct editor *editor, float **shares, const bool *marks, size_t count,
		   double by)
{
	bool is_new = !*shares;
	*shares = is_new ? hw_arena_alloc(editor->arena, count * sizeof(float)) : *shares;
	for (size_t id = 0; id < count; id++)
		(*shares)[id] = (float)((is_new ? 1 : (*shares)[id]) / (marks[id] ? by : 1));
}

static void unite(struct editor *editor, bool **flags, const bool *marks, size_t count)
{
	*flags = *flags ? *flags : hw_arena_alloc(editor->arena, count);
	for (size_t id = 0; id < count; id++)
		(*flags)[id] |= marks[id];
}

/** The program's function and the library's that it called, or 0 if the node is not in such a call.
 */
static uint64_t call_at(const struct hw_calls *calls, uint32_t node)
{
	const struct hw_node *at = node == HW_NONE ? NULL : &calls->nodes.at[node];
	if (!at || at->asker == HW_NONE || at->asker == node || at->via == HW_NONE)
		return 0;
	// Python's library does work of its own, and may wait for the GIL anywhere in that.
	for (uint32_t callee = HW_NONE; at->python == HW_UNDER_PYTHON && node != at->asker;
	     callee = calls->nodes.at[node].function, node = calls->nodes.at[node].parent)
		if (hw_calls_function(calls, node)->is_python)
			return callee == HW_NONE ? 0
						 : hw_pair(calls->nodes.at[node].function, callee);
	return hw_pair(calls->nodes.at[at->asker].function, at->via);
}

/** Takes all CPU time out of the calls that the marked nodes are in. It changes `marks`. */
static void drop_calls(struct editor *editor, bool *marks)
{
	const struct hw_calls *calls = &editor->selection->profile->calls;
	hw_cleanup(hw_map_deinit) struct hw_map dropped = {0};
	for (uint32_t node = 0; node < calls->nodes.count; node++)
		if (marks[node] && call_at(calls, node))
			hw_map_number(&dropped, call_at(calls, node));
	for (uint32_t node = 0; node < calls->nodes.count; node++)
		marks[node] = hw_map_get(&dropped, call_at(calls, node)) != HW_NONE;
	divide(editor, &editor->work_left, marks, calls->nodes.count, HUGE_VAL);
}

/** The node's function and its caller's. */
static uint64_t edge_at(const struct hw_calls *calls, uint32_t node)
{
	uint32_t parent = calls->nodes.at[node].parent;
	return hw_pair(parent == HW_NONE ? HW_NONE : calls->nodes.at[parent].function,
		       calls->nodes.at[node].function);
}

/** The same for the calls into a library's own lock, which may spin for long before it sleeps. */
static void drop_library_locks(struct editor *editor, const bool *marks)
{
	const struct hw_calls *calls = &editor->selection->profile->calls;
	hw_cleanup(hw_map_deinit) struct hw_map entries = {0};
	for (uint32_t node = 0; node < calls->nodes.count; node++) {
		if (!marks[node])
			continue;
		uint32_t user = hw_calls_lock_user(calls, node);
		for (uint32_t at = node; at != user && at != HW_NONE;
		     at = calls->nodes.at[at].parent) {
			const struct hw_function *function = hw_calls_function(calls, at);
			// The program's own code runs under a `once`.
			if (function->lock_role && function->lock_role != HW_RUNS_ONCE &&
			    !function->is_system)
				hw_map_number(&entries, edge_at(calls, at));
		}
	}
	HW_AUTO_FREE bool *is_inside = hw_new_array(bool, calls->nodes.count);
	for (uint32_t node = 0; entries.count && node < calls->nodes.count; node++) {
		uint32_t parent = calls->nodes.at[node].parent;
		is_inside[node] = (parent != HW_NONE && is_inside[parent]) ||
				  hw_map_get(&entries, edge_at(calls, node)) != HW_NONE;
	}
	divide(editor, &editor->work_left, is_inside, calls->nodes.count, HUGE_VAL);
}

/** With no one to wait or to wake, the lock's calls need no system call and take next to no time.
 */
static void drop_lock_calls(struct editor *editor, const bool *locks)
{
	const struct hw_profile *profile = editor->selection->profile;
	HW_AUTO_FREE bool *marks = hw_new_array(bool, profile->calls.nodes.count);
	hw_vec_each(wait, &profile->locks.waits)
		marks[wait->node] |= locks[wait->lock];
	for (size_t id = 0; id < profile->locks.all.count; id++)
		hw_vec_each(release, &profile->locks.all.at[id].releases)
			marks[release->node] |= locks[id];
	drop_library_locks(editor, marks);
	drop_calls(editor, marks);
}

/** A call that does little but wait, as a sync to disk, is taken to go along with its waits. */
static void drop_waiting_calls(struct editor *editor, const bool *nodes)
{
	const struct hw_profile *profile = editor->selection->profile;
	const struct hw_calls *calls = &profile->calls;
	hw_cleanup(hw_map_deinit) struct hw_map numbers = {0};
	HW_AUTO_VEC(double) excess_ns = {0}; // By call: its delays, less its other time.
	for (size_t id = 0; id < hw_slices_count(&profile->slices); id++) {
		const struct hw_slice *slice = hw_slices_get(&profile->slices, id);
		if (!nodes[slice->node] || !call_at(calls, slice->node) || slice->state == HW_READY)
			continue;
		uint32_t call = hw_map_number(&numbers, call_at(calls, slice->node));
		hw_vec_extend(&excess_ns, (size_t)call + 1, 0);
		bool is_delay = slice->wait != HW_NONE &&
				hw_is_delay(profile, &profile->waits.at[slice->wait]);
		excess_ns.at[call] += is_delay ? slice->thread_ns : -slice->thread_ns;
	}
	HW_AUTO_FREE bool *marks = hw_new_array(bool, calls->nodes.count);
	for (uint32_t node = 0; node < calls->nodes.count; node++) {
		uint32_t call = hw_map_get(&numbers, call_at(calls, node));
		marks[node] = call != HW_NONE && excess_ns.at && excess_ns.at[call] > 0;
	}
	drop_calls(editor, marks);
}

static void apply(struct editor *editor, const struct hw_edit *edit)
{
	const struct hw_profile *profile = editor->selection->profile;
	if (edit->kind == HW_EDIT_OWN_CODE) {
		divide(editor, &editor->own_work_left, edit->marks, profile->calls.functions.count,
		       edit->amount);
	} else if (edit->kind == HW_EDIT_LOCK) {
		unite(editor, &editor->frees_lock, edit->marks, profile->locks.all.count);
		drop_lock_calls(editor, edit->marks);
	} else if (edit->kind == HW_EDIT_REGION) {
		unite(editor, &editor->balances, edit->marks, profile->annotations.regions.count);
	} else if (edit->kind == HW_EDIT_WAIT || edit->kind == HW_EDIT_LINE_WAIT) {
		HW_AUTO_FREE bool *nodes = hw_nodes_under(editor->selection, edit);
		unite(editor, &editor->drops_wait, nodes, profile->calls.nodes.count);
		drop_waiting_calls(editor, nodes);
	} else {
		HW_AUTO_FREE bool *nodes = hw_nodes_under(editor->selection, edit);
		divide(editor, &editor->work_left, nodes, profile->calls.nodes.count, edit->amount);
	}
}

struct hw_replay_change hw_change_of(const struct hw_selection *selection,
				     const struct hw_edit *edits, size_t count,
				     struct hw_arena *arena)
{
	struct editor editor = {selection, .arena = arena};
	double cores = 0;
	for (size_t i = 0; i < count; i++) {
		if (edits[i].kind == HW_EDIT_CORES)
			cores = edits[i].amount;
		else
			apply(&editor, &edits[i]);
	}
	return (struct hw_replay_change){editor.work_left,  editor.own_work_left, editor.drops_wait,
					 editor.frees_lock, editor.balances,	  cores};
}
