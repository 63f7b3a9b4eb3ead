#include "profile/sync/lock_names.h"

#include "base/text/strings.h"
#include "profile/model/places.h"

#include <ctype.h>

#define CRITICAL_PREFIX ".gomp_critical_user_"
/** An array with more locks than this in the report is one row. */
enum { MOST_ELEMENTS = 32 };

struct evidence {
	uint32_t used_at; ///< A node that takes it, or HW_NONE.
	uint32_t joined;  ///< For a join, a thread; or HW_NONE.
	bool is_listed, has_expression;
};

struct namer {
	struct hw_syncs *syncs;

	struct evidence *evidence;
	uint32_t *variable_of_object;
	hw_ids same_as; ///< By site: an earlier one that takes one of the same locks, or HW_NONE.
	hw_ids node_of_site;
	struct hw_interner patterns, families;
	hw_ids pattern_counts;
};

static uint32_t first_site(const struct namer *namer, uint32_t site)
{
	while (site < namer->same_as.count && namer->same_as.at[site] != HW_NONE)
		site = namer->same_as.at[site];
	return site;
}

/** Locks that `push` and `pop` both take are one family, whichever of the two came first. */
static void note_use(struct namer *namer, const struct hw_lock_wait *use)
{
	struct hw_lock_places *places = &namer->syncs->places;
	struct evidence *evidence = &namer->evidence[use->lock];
	evidence->is_listed = true;
	struct hw_lock_place place = hw_lock_place(places, use->node);
	if (use->is_retaking || !place.expression) {
		evidence->used_at = evidence->used_at == HW_NONE ? use->node : evidence->used_at;
		return;
	}
	if (!evidence->has_expression)
		evidence->used_at = use->node;
	evidence->has_expression = true;
	hw_vec_extend(&namer->same_as, (size_t)place.site + 1, 0xff);
	hw_vec_extend(&namer->node_of_site, (size_t)place.site + 1, 0xff);
	namer->node_of_site.at[place.site] = HW_MIN(namer->node_of_site.at[place.site], use->node);
	struct hw_lock_place earlier = hw_lock_place(places, evidence->used_at);
	uint32_t a = first_site(namer, earlier.site), b = first_site(namer, place.site);
	if (a != b && earlier.member == place.member)
		namer->same_as.at[HW_MAX(a, b)] = HW_MIN(a, b);
}

/**
 * C++ waits on a table of its own for what is no futex word, such as a `std::barrier`. Each library
 * calls that something else, but by a reserved name, which would tell the user nothing anyway.
 */
static bool is_stand_in(const char *variable)
{
	return hw_starts_with(variable, "std::__");
}

static void gather_evidence(struct namer *namer)
{
	const struct hw_locks *locks = namer->syncs->locks;
	const struct hw_result *result = namer->syncs->result;
	for (size_t id = 0; id < locks->all.count; id++) {
		uint32_t created = locks->all.at[id].created;
		// MPI makes thousands, which matter only if some thread waits for them.
		bool is_own = created != HW_NONE && !namer->syncs->calls->nodes.at[created].mpi;
		namer->evidence[id] = (struct evidence){HW_NONE, HW_NONE, is_own, false};
	}
	for (uint32_t id = 0; id < locks->waits.count; id++) {
		note_use(namer, &locks->waits.at[id]);
		namer->evidence[locks->waits.at[id].lock].joined =
			namer->syncs->details.at[id].owner;
	}
	hw_vec_each(hold, &locks->holds)
		note_use(namer, hold);
	// A name that found no lock still gets a row.
	HW_AUTO_FREE bool *is_used = hw_new_array(bool, result->syncs.count);
	for (int pass = 0; pass < 2; pass++) {
		for (size_t id = 0; id < locks->all.count; id++) {
			uint32_t named = locks->all.at[id].named;
			if (named == HW_NONE)
				continue;
			namer->evidence[id].is_listed |= pass && !is_used[named];
			is_used[named] |= namer->evidence[id].is_listed;
		}
	}
	for (uint32_t id = 0; id < result->variables.count; id++) {
		const struct hw_variable_row *variable = &result->variables.at[id];
		if (variable->name != HW_NONE &&
		    !is_stand_in(hw_result_text(result, variable->name)))
			namer->variable_of_object[variable->object] = id;
	}
}

/** `table[12].lock` becomes `table[*].lock`. Returns its id among the patterns. */
static uint32_t pattern_of(struct namer *namer, const char *name)
{
	HW_AUTO_FREE char *pattern = hw_strdup(name);
	char *to = pattern;
	for (const char *from = name; *from;) {
		bool is_index = *from == '[' && isdigit((unsigned char)from[1]);
		bool is_offset = hw_starts_with(from, "+0x");
		*to++ = *from++;
		if (is_index || is_offset) {
			*to++ = '*';
			from += strspn(from, is_index ? "0123456789" : "0123456789abcdefx");
		}
	}
	*to = '\0';
	uint32_t id = hw_intern(&namer->patterns, pattern);
	hw_vec_extend(&namer->pattern_counts, (size_t)id + 1, 0);
	return id;
}

static uint32_t variable_of(const struct namer *namer, const struct hw_lock *lock)
{
	return lock->object == HW_NONE || lock->named != HW_NONE
		       ? HW_NONE
		       : namer->variable_of_object[lock->object];
}

static const char *variable_name(const struct namer *namer, uint32_t variable)
{
	const struct hw_result *result = namer->syncs->result;
	return hw_result_text(result, result->variables.at[variable].name);
}

/** "queue->guard in queue_create", or with less to go by "mutex at server+0x1a2f3". */
static char *name_by_place(struct namer *namer, const char *expression, const char *kind,
			   uint32_t own)
{
	struct hw_syncs *syncs = namer->syncs;
	const struct hw_node *node = &syncs->calls->nodes.at[own];
	const struct hw_function *function = hw_calls_function(syncs->calls, own);
	if (expression && !function->is_python)
		return hw_format("%s in %s", expression, function->name);
	if (node->line)
		return hw_format("%s in %s (%s:%u)", expression ? expression : kind, function->name,
				 hw_base_name(hw_result_text(syncs->result, node->file)),
				 node->line);
	if (node->location == HW_NONE)
		return hw_format("%s in %s", kind, function->name);
	HW_AUTO_FREE char *address = hw_node_address(syncs->calls, own);
	return function->is_nameless ? hw_format("%s at %s", kind, address)
				     : hw_format("%s in %s (%s)", kind, function->name, address);
}

/** Sets all of `family` but its locks. The name is the caller's to free. */
static char *describe_by_place(struct namer *namer, const struct hw_lock *lock,
			       const struct evidence *evidence, struct hw_lock_family *family)
{
	struct hw_lock_places *places = &namer->syncs->places;
	struct hw_syncs *syncs = namer->syncs;
	family->named_by = lock->created != HW_NONE ? HW_BY_CREATION : HW_BY_USE;
	uint32_t node = lock->created != HW_NONE ? lock->created : evidence->used_at;
	if (lock->created == HW_NONE && evidence->has_expression)
		node = namer->node_of_site.at[first_site(namer, hw_lock_place(places, node).site)];
	struct hw_lock_place place = hw_lock_place(places, node);
	family->place = place.node;
	if (lock->object == HW_NONE && lock->kind == HW_LOCK_TEAM)
		return hw_strdup("idle OpenMP threads");
	bool is_pythons = hw_calls_function(syncs->calls, place.node)->is_python;
	if (lock->object == HW_NONE && lock->kind == HW_LOCK_JOIN && evidence->joined != HW_NONE &&
	    !is_pythons)
		return hw_format(
			"join of %s",
			syncs->threads->pools.at[syncs->threads->all.at[evidence->joined].pool]);
	const struct hw_lock_traits *traits = hw_lock_traits(lock->kind);
	bool is_parked = lock->object == HW_NONE && traits->is_exclusion;
	bool has_expression =
		(is_pythons ? lock->object == HW_NONE : lock->object != HW_NONE || is_parked) &&
		(lock->created != HW_NONE || evidence->has_expression);
	return name_by_place(namer, has_expression ? place.expression : NULL,
			     is_parked ? "lock" : traits->name, place.node);
}

static const char *member_at(struct namer *namer, const struct hw_lock_family *family)
{
	struct hw_lock_places *places = &namer->syncs->places;
	uint32_t member = hw_lock_place(places, family->place).member;
	return family->named_by != HW_BY_USE || member == HW_NONE
		       ? NULL
		       : hw_arena_strdup(namer->syncs->arena,
					 hw_interned(&places->members, member));
}

static void name_lock(struct namer *namer, uint32_t id)
{
	struct hw_syncs *syncs = namer->syncs;
	struct hw_lock *lock = &syncs->locks->all.at[id];
	struct hw_lock_family family = {
		.first = id, .place = HW_NONE, .variable = variable_of(namer, lock)};
	HW_AUTO_FREE char *by_place = NULL;
	const char *known_as = syncs->identities.states.at[id].known_as;
	uint32_t scope = HW_NONE;
	if (lock->named != HW_NONE) {
		family.named_by = HW_BY_USER;
		family.name = lock->name =
			hw_result_text(syncs->result, syncs->result->syncs.at[lock->named].text);
	} else if (known_as) {
		family.named_by = HW_BY_RUNTIME;
		family.name = lock->name = known_as;
		family.variable = HW_NONE;
		// Any line of Python takes the GIL, so none is its place.
		if (namer->evidence[id].used_at != HW_NONE && lock->kind != HW_LOCK_GIL)
			family.place =
				hw_lock_place(&syncs->places, namer->evidence[id].used_at).node;
	} else if (family.variable != HW_NONE) {
		lock->name = variable_name(namer, family.variable);
		bool is_critical = hw_starts_with(lock->name, CRITICAL_PREFIX);
		lock->name += is_critical ? strlen(CRITICAL_PREFIX) : 0;
		uint32_t pattern = pattern_of(namer, lock->name);
		family.named_by = is_critical ? HW_BY_USER : HW_BY_VARIABLE;
		family.name = namer->pattern_counts.at[pattern] > MOST_ELEMENTS
				      ? hw_interned(&namer->patterns, pattern)
				      : lock->name;
		const struct hw_variable_row *variable =
			&syncs->result->variables.at[family.variable];
		scope = variable->file * 31 + variable->line +
			syncs->result->objects.at[lock->object].module * 65537;
	} else {
		family.name = by_place =
			describe_by_place(namer, lock, &namer->evidence[id], &family);
		lock->member = member_at(namer, &family);
		scope = lock->kind == HW_LOCK_JOIN
				? 0
				: hw_lock_place(&syncs->places, family.place).site;
	}
	if (family.place == HW_NONE && lock->created != HW_NONE)
		family.place = hw_lock_place(&syncs->places, lock->created).node;
	HW_AUTO_FREE char *key =
		hw_format("%d %u %u %s", family.named_by, lock->kind, scope, family.name);
	lock->family = hw_intern(&namer->families, key);
	if (lock->family == syncs->locks->families.count) {
		family.name = hw_arena_strdup(syncs->arena, family.name);
		hw_vec_push(&syncs->locks->families, family);
	}
	syncs->locks->families.at[lock->family].count += lock->count;
	lock->name = by_place ? syncs->locks->families.at[lock->family].name : lock->name;
}

/**
 * A semaphore is a lock if those who post it have mostly taken it first. A row is one or the other,
 * so the locks of a family go together, the way of most of their waiting.
 */
static void tell_idle_from_contended(const struct namer *namer)
{
	struct hw_locks *locks = namer->syncs->locks;
	HW_AUTO_FREE int64_t *votes = hw_new_array(int64_t, locks->families.count);
	for (size_t id = 0; id < locks->all.count; id++)
		if (locks->all.at[id].family != HW_NONE)
			votes[locks->all.at[id].family] +=
				2 * (int64_t)namer->syncs->identities.states.at[id].taken_releases -
				(int64_t)locks->all.at[id].releases.count;
	HW_AUTO_FREE int64_t *held_ns = hw_new_array(int64_t, locks->families.count);
	hw_vec_each(wait, &locks->waits)
		held_ns[locks->all.at[wait->lock].family] +=
			(namer->syncs->identities.states.at[wait->lock].is_held ? 1 : -1) *
			(int64_t)(wait->end - wait->begin);
	hw_vec_each(lock, &locks->all) {
		bool is_held = lock->family != HW_NONE &&
			       (held_ns[lock->family] > 0 ||
				(hw_lock_traits(lock->kind)->is_posted && votes[lock->family] > 0));
		lock->is_idle = !hw_lock_traits(lock->kind)->is_exclusion && !is_held;
	}
}

void hw_name_locks(struct hw_syncs *syncs)
{
	uint32_t count = (uint32_t)syncs->locks->all.count;
	HW_AUTO_FREE struct evidence *evidence = hw_new_array(struct evidence, count);
	HW_AUTO_FREE uint32_t *variable_of_object = hw_new_ids(syncs->result->objects.count);
	struct namer namer = {syncs, evidence, .variable_of_object = variable_of_object};
	gather_evidence(&namer);
	struct hw_map counted = {0}; // Each process has its own copy of a variable.
	for (uint32_t id = 0; id < count; id++) {
		uint32_t variable = variable_of(&namer, &syncs->locks->all.at[id]);
		size_t known = counted.count;
		if (!evidence[id].is_listed || variable == HW_NONE ||
		    hw_map_number(&counted, syncs->result->variables.at[variable].name) < known)
			continue;
		uint32_t pattern = pattern_of(&namer, variable_name(&namer, variable));
		namer.pattern_counts.at[pattern]++;
	}
	for (uint32_t id = 0; id < count; id++)
		if (evidence[id].is_listed)
			name_lock(&namer, id);
	tell_idle_from_contended(&namer);
	hw_map_deinit(&counted);
	hw_vec_deinit(&namer.same_as);
	hw_vec_deinit(&namer.node_of_site);
	hw_vec_deinit(&namer.pattern_counts);
	hw_interner_deinit(&namer.patterns);
	hw_interner_deinit(&namer.families);
}
