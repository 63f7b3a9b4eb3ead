#include "profile/lock_names/lock_sites.h"

#include "base/buffer.h"
#include "profile/calls/lock_calls.h"
#include "profile/lock_names/lock_expressions.h"
#include "profile/lock_names/python_expressions.h"
#include "result/excerpts.h"

#include <ctype.h>

enum { MOST_LINES = 60 };

/** The text from the node's line on. NULL unless the result holds it as it was compiled. */
static const char *source_from(struct hw_lock_places *places, const struct hw_node *node,
			       hw_buffer *room)
{
	const struct hw_result *result = places->calls->result;
	if (!places->sources.count && result->sources.count) {
		for (uint32_t id = 0; id < result->sources.count; id++)
			*hw_map_at(&places->sources,
				   hw_pair(HW_PSEUDO_COUNT + result->sources.at[id].module,
					   result->sources.at[id].file)) = id;
		hw_index_excerpts(result, &places->excerpts);
	}
	uint32_t module = places->calls->functions.at[node->function].module;
	uint32_t id = hw_map_get(&places->sources, hw_pair(module, node->file));
	if (id == HW_NONE || !node->line || result->sources.at[id].state != HW_SOURCE_CURRENT)
		return NULL;
	if (result->sources.at[id].text != HW_NONE) {
		const char *text = hw_result_text(result, result->sources.at[id].text);
		for (uint32_t line = 1; text && line < node->line; line++)
			text = (text = strchr(text, '\n')) ? text + 1 : NULL;
		return text;
	}
	HW_AUTO_FREE hw_excerpts lines = {0};
	hw_find_excerpts(result, &places->excerpts, id, node->line, node->line + MOST_LINES,
			 &lines);
	for (uint32_t i = 0; i < lines.count && lines.at[i].line == node->line + i; i++)
		hw_buffer_printf(room, "%s\n", lines.at[i].text.at);
	return hw_buffer_text(room);
}

/** Only the start of a function that ends in a tail call is known, and the call is its last. */
static char *last_expression_in_function(const char *text)
{
	const char *previous = NULL;
	for (int i = 0; i < MOST_LINES && text; i++) {
		if (*text == '}')
			return previous ? hw_lock_expression(previous) : NULL;
		const char *end = strchr(text, '\n');
		if (end && memchr(text, '(', (size_t)(end - text)))
			previous = text;
		// An excerpt stops where its function does, however that is indented.
		if (end && !end[1] && previous && memchr(text, '}', (size_t)(end - text)))
			return hw_lock_expression(previous);
		text = end ? end + 1 : NULL;
	}
	return NULL;
}

static uint32_t member_of(struct hw_lock_places *places, const char *expression)
{
	const char *end = expression + strlen(expression);
	for (int depth = 0; end > expression && (depth || end[-1] == ']' || end[-1] == ')'); end--)
		depth += (end[-1] == ']' || end[-1] == ')') - (end[-1] == '[' || end[-1] == '(');
	const char *start = end;
	while (start > expression && (isalnum((unsigned char)start[-1]) || start[-1] == '_'))
		start--;
	return hw_intern_bytes(&places->members, start, (size_t)(end - start));
}

static struct hw_lock_place read_site(struct hw_lock_places *places, uint32_t own, uint32_t site,
				      bool calls_lock)
{
	const struct hw_calls *calls = places->calls;
	const struct hw_node *node = &calls->nodes.at[own];
	HW_AUTO_FREE hw_buffer room = {0};
	const char *text = source_from(places, node, &room);
	bool is_tail_caller = node->location != HW_NONE &&
			      !calls->result->locations.at[node->location].after_call;
	bool is_python = calls->functions.at[node->function].is_python;
	HW_AUTO_FREE char *expression = !text		 ? NULL
					: is_python	 ? hw_python_awaited_in(text).expression
					: is_tail_caller ? last_expression_in_function(text)
							 : hw_lock_expression(text);
	if (text && !expression && !is_tail_caller && !is_python && calls_lock)
		expression = hw_method_receiver(text);
	return (struct hw_lock_place){
		own, site, expression ? hw_arena_strdup(places->arena, expression) : NULL,
		expression ? member_of(places, expression) : HW_NONE};
}

/** Whether the stack shows that `own` calls a lock's method, whatever its source calls that. */
static bool calls_lock_method(const struct hw_calls *calls, uint32_t node, uint32_t own)
{
	while (node != HW_NONE && calls->nodes.at[node].parent != own)
		node = calls->nodes.at[node].parent;
	const struct hw_function *callee = node == HW_NONE ? NULL : hw_calls_function(calls, node);
	return callee && callee->lock_role == HW_TAKES_MUTEX && strstr(callee->name, "::");
}

struct hw_lock_place hw_lock_place(struct hw_lock_places *places, uint32_t node)
{
	uint32_t known = hw_map_number(&places->by_node, node);
	if (known < places->of_nodes.count)
		return places->of_nodes.at[known];
	const struct hw_calls *calls = places->calls;
	uint32_t own = hw_calls_lock_user(calls, node);
	const struct hw_node *at = &calls->nodes.at[own];
	uint32_t site =
		hw_map_number(&places->sites, at->line ? hw_pair(at->function, at->line)
						       : ~hw_pair(at->function, at->location));
	if (site == places->of_sites.count)
		hw_vec_push(&places->of_sites,
			    read_site(places, own, site, calls_lock_method(calls, node, own)));
	struct hw_lock_place place = places->of_sites.at[site];
	place.node = own;
	hw_vec_push(&places->of_nodes, place);
	return place;
}

bool hw_python_line_takes_item(struct hw_lock_places *places, uint32_t node)
{
	HW_AUTO_FREE hw_buffer room = {0};
	const char *text = source_from(places, &places->calls->nodes.at[node], &room);
	struct hw_python_awaited awaited = hw_python_awaited_in(text ? text : "");
	free(awaited.expression);
	return awaited.takes_item;
}

void hw_lock_places_deinit(struct hw_lock_places *places)
{
	hw_map_deinit(&places->by_node);
	hw_map_deinit(&places->sites);
	hw_map_deinit(&places->sources);
	hw_vec_deinit(&places->excerpts);
	hw_vec_deinit(&places->of_nodes);
	hw_vec_deinit(&places->of_sites);
	hw_interner_deinit(&places->members);
}

enum hw_lock_kind hw_futex_kind(const struct hw_calls *calls, uint32_t node)
{
	static const struct {
		const char *word;
		enum hw_lock_kind kind;
	} clues[] = {
		{"rwlock", HW_LOCK_RWLOCK},	   {"lock_wait", HW_LOCK_MUTEX},
		{"mutex_lock", HW_LOCK_MUTEX},	   {"lock_contended", HW_LOCK_MUTEX},
		{"lock_slow", HW_LOCK_MUTEX},	   {"join", HW_LOCK_JOIN},
		{"barrier", HW_LOCK_BARRIER},	   {"cond_", HW_LOCK_CONDITION},
		{"condition", HW_LOCK_CONDITION},  {"condvar", HW_LOCK_CONDITION},
		{"park", HW_LOCK_CONDITION},	   {"future", HW_LOCK_CONDITION},
		{"sem_", HW_LOCK_SEMAPHORE},	   {"semop", HW_LOCK_SEMAPHORE},
		{"semtimedop", HW_LOCK_SEMAPHORE}, {"gomp_thread_start", HW_LOCK_BARRIER},
		{"semaphore", HW_LOCK_SEMAPHORE},
	};
	const struct hw_node *nodes = calls->nodes.at;
	HW_AUTO_FREE hw_texts names = {0};
	// With no frame of the program's own, only the innermost ones say anything.
	uint32_t own = nodes[node].asker == HW_NONE ? HW_NONE : hw_calls_past_wrappers(calls, node);
	for (uint32_t at = node; at != own && at != HW_NONE; at = nodes[at].parent)
		hw_vec_push(&names, hw_calls_function(calls, at)->name);
	if (nodes[node].import)
		hw_vec_push(&names, nodes[node].import);
	bool mentions_lock = false;
	hw_vec_each(name, &names) {
		for (size_t i = 0; i < HW_COUNT(clues); i++)
			if (strcasestr(*name, clues[i].word))
				return clues[i].kind;
		for (const char *at = *name; (at = strcasestr(at, "lock")); at++)
			mentions_lock |= at == *name || !strchr("bBcC", at[-1]);
	}
	return mentions_lock ? HW_LOCK_MUTEX : HW_LOCK_FUTEX;
}
