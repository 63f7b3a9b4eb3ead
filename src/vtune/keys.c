#include "vtune/keys.h"

#include "analysis/views/waits.h"
#include "base/text/nearest.h"
#include "base/text/strings.h"
#include "profile/select/selection_time.h"

#define UNKNOWN "[Unknown]"

const char *hw_vtune_key_title(enum hw_vtune_key key)
{
	static const char *const titles[] = {
		"Function",  "Function", "Module",	 "Thread",	"TID",
		"Process",   "PID",	 "Source File",	 "Source Line", "Sync Object",
		"Task Type", "Frame",	 "Frame Domain", "Address"};
	return titles[key];
}

static bool is_shown(const struct hw_vtune_scope *scope, uint32_t id)
{
	const struct hw_node *node = &scope->selection.profile->calls.nodes.at[id];
	return scope->stack_mode == HW_VT_ALL_FRAMES || node->asker == HW_NONE ||
	       node->asker == id ||
	       (scope->stack_mode == HW_VT_USER_PLUS_ONE && node->asker == node->parent);
}

uint32_t hw_vtune_caller(const struct hw_vtune_scope *scope, uint32_t node)
{
	do
		node = hw_selection_caller(&scope->selection, node);
	while (node != HW_NONE && !is_shown(scope, node));
	return node;
}

uint32_t hw_vtune_leaf(const struct hw_vtune_scope *scope, const struct hw_bucket *bucket)
{
	uint32_t shown =
		is_shown(scope, bucket->node) ? HW_NONE : hw_vtune_caller(scope, bucket->node);
	return shown == HW_NONE ? bucket->node : shown;
}

static void add_function(const struct hw_function *function, hw_buffer *to)
{
	const char *offset = function->is_nameless ? strstr(function->name, "+0x") : NULL;
	if (offset)
		hw_buffer_printf(to, "func@%s", offset + 1);
	else
		hw_buffer_add_text(to, function->name);
}

static void add_process(const struct hw_process *process, hw_buffer *to)
{
	hw_cleanup(hw_arena_deinit) struct hw_arena arena = {0};
	hw_buffer_add_text(to, hw_process_title(process, &arena));
}

static void add_sync_object(const struct hw_selection *selection, const struct hw_bucket *bucket,
			    hw_buffer *to)
{
	const char *kind = hw_wait_kind_name(selection->profile, bucket),
		   *object = hw_bucket_object(selection, bucket);
	kind = kind ? kind : UNKNOWN;
	// An object may name its kind already, as "join of worker" does.
	if (!hw_starts_with(object, kind) || object[strlen(kind)] != ' ')
		hw_buffer_printf(to, "%s%s", kind, *object ? " " : "");
	hw_buffer_add_text(to, object);
}

static void add_task(const struct hw_annotations *all, uint32_t task, hw_buffer *to)
{
	uint32_t node = task == HW_NONE ? HW_NONE : all->tasks.at[task].node;
	hw_buffer_add_text(to, node == HW_NONE ? "[Outside any task]" : all->nodes.at[node].name);
}

static void add_frame(const struct hw_annotations *all, enum hw_vtune_key key, uint32_t instance,
		      hw_buffer *to)
{
	if (instance == HW_NONE)
		hw_buffer_add_text(to, "[Outside any frame]");
	else if (key == HW_VT_FRAME)
		hw_buffer_printf(to, "%u", all->region_instances.at[instance].number);
	else
		hw_buffer_add_text(to,
				   all->regions.at[all->region_instances.at[instance].region].name);
}

static const char *file_of(const struct hw_profile *profile, uint32_t node)
{
	return hw_profile_text(profile, profile->calls.nodes.at[node].file);
}

void hw_vtune_add_key(const struct hw_vtune_scope *scope, enum hw_vtune_key key,
		      const struct hw_bucket *bucket, uint32_t node, hw_buffer *to)
{
	const struct hw_profile *profile = scope->selection.profile;
	const struct hw_thread *thread = &profile->threads.at[bucket->thread];
	const struct hw_process *process = &profile->processes.at[thread->process];
	uint32_t line = profile->calls.nodes.at[node].line;
	size_t before = to->count;
	if (key == HW_VT_FUNCTION || key == HW_VT_FUNCTION_ONLY)
		add_function(hw_function_at(profile, node), to);
	else if (key == HW_VT_MODULE)
		hw_buffer_add_text(to, hw_module_at(profile, node)->name);
	else if (key == HW_VT_THREAD)
		hw_buffer_printf(to, "%s (TID: %u)", thread->name, thread->tid);
	else if (key == HW_VT_THREAD_ID || key == HW_VT_PROCESS_ID)
		hw_buffer_printf(to, "%u", key == HW_VT_THREAD_ID ? thread->tid : process->pid);
	else if (key == HW_VT_PROCESS)
		add_process(process, to);
	else if (key == HW_VT_SOURCE_FILE)
		hw_buffer_add_text(to, hw_base_name(file_of(profile, node)));
	else if (key == HW_VT_SOURCE_LINE && line)
		hw_buffer_printf(to, "%u", line);
	else if (key == HW_VT_SYNC_OBJECT)
		add_sync_object(&scope->selection, bucket, to);
	else if (key == HW_VT_TASK)
		add_task(&profile->annotations, bucket->task, to);
	else if (key == HW_VT_FRAME || key == HW_VT_FRAME_DOMAIN)
		add_frame(&profile->annotations, key, bucket->region, to);
	if (to->count == before)
		hw_buffer_add_text(to, UNKNOWN);
}

void hw_vtune_add_identity(const struct hw_vtune_scope *scope, enum hw_vtune_key key,
			   const struct hw_bucket *bucket, uint32_t node, hw_buffer *to)
{
	const struct hw_profile *profile = scope->selection.profile;
	const struct hw_node *place = &profile->calls.nodes.at[node];
	uint32_t id = key == HW_VT_FUNCTION				     ? place->function
		      : key == HW_VT_SOURCE_FILE || key == HW_VT_SOURCE_LINE ? place->file
		      : key == HW_VT_MODULE  ? hw_function_at(profile, node)->module
		      : key == HW_VT_THREAD  ? bucket->thread
		      : key == HW_VT_PROCESS ? profile->threads.at[bucket->thread].process
					     : 0;
	hw_buffer_add(to, &id, sizeof(id));
	if (key != HW_VT_FUNCTION) // Names can be long, and stacks deep.
		hw_vtune_add_key(scope, key, bucket, node, to);
	hw_buffer_add(to, "", 1);
}

/** A second name that a filter may use. */
static const char *alias_of(const struct hw_profile *profile, enum hw_vtune_key key,
			    uint32_t thread, uint32_t node)
{
	switch (key) {
	case HW_VT_FUNCTION:
	case HW_VT_FUNCTION_ONLY:
		return hw_function_at(profile, node)->full_name;
	case HW_VT_MODULE:
		return hw_module_at(profile, node)->path;
	case HW_VT_THREAD:
		return profile->threads.at[thread].name;
	case HW_VT_PROCESS:
		return profile->processes.at[profile->threads.at[thread].process].name;
	case HW_VT_SOURCE_FILE:
		return file_of(profile, node);
	default:
		return "";
	}
}

struct sieve {
	const struct hw_vtune_scope *scope;
	const hw_vtune_filters *filters;
	unsigned wanted_keys, found_keys;	///< A bit for each key.
	struct hw_interner seen[HW_VT_ADDRESS]; ///< By key: its values, to suggest.
	hw_buffer text;
};

static bool passes(void *context, const struct hw_slice *slice)
{
	struct sieve *sieve = context;
	const struct hw_selection *selection = &sieve->scope->selection;
	struct hw_bucket bucket = hw_bucket_for(selection, slice);
	uint32_t node = hw_vtune_leaf(sieve->scope, &bucket);
	unsigned found = 0;
	bool is_excluded = false;
	hw_vec_each(filter, sieve->filters) {
		sieve->text.count = 0;
		hw_vtune_add_key(sieve->scope, filter->key, &bucket, node, &sieve->text);
		const char *text = hw_buffer_text(&sieve->text);
		bool matches = hw_equal(filter->value, text) ||
			       hw_equal(filter->value, alias_of(selection->profile, filter->key,
								slice->thread, node));
		is_excluded |= matches && filter->excludes;
		found |= (unsigned)(matches && !filter->excludes) << filter->key;
		if (sieve->wanted_keys & ~sieve->found_keys & 1U << filter->key)
			hw_intern(&sieve->seen[filter->key], text);
	}
	sieve->found_keys |= found;
	return !is_excluded && found == sieve->wanted_keys;
}

static struct hw_error *no_match(const struct hw_vtune_filter *filter,
				 const struct hw_interner *seen)
{
	HW_AUTO_FREE hw_texts names = {0};
	hw_vec_each(item, &seen->items)
		hw_vec_push(&names, item->at);
	HW_AUTO_FREE char *nearest = hw_nearest_names(filter->value, &names, 3);
	struct hw_error *err = hw_error_new("no %s '%s' has time of its own in this result",
					    hw_vtune_key_title(filter->key), filter->value);
	return names.count ? hw_error_advise(err, "did you mean %s?", nearest) : err;
}

struct hw_error *hw_vtune_narrow(struct hw_vtune_scope *scope, const hw_vtune_filters *filters)
{
	if (!filters->count)
		return NULL;
	struct sieve sieve = {.scope = scope, .filters = filters};
	hw_vec_each(filter, filters)
		sieve.wanted_keys |= (unsigned)!filter->excludes << filter->key;
	hw_selection_narrow(&scope->selection, passes, &sieve);
	struct hw_error *err = NULL;
	hw_vec_each(filter, filters)
		if (!err && !filter->excludes && !(sieve.found_keys & 1U << filter->key))
			err = no_match(filter, &sieve.seen[filter->key]);
	for (size_t key = 0; key < HW_COUNT(sieve.seen); key++)
		hw_interner_deinit(&sieve.seen[key]);
	hw_vec_deinit(&sieve.text);
	return err;
}

void hw_vtune_scope_deinit(struct hw_vtune_scope *scope)
{
	hw_selection_deinit(&scope->selection);
}
