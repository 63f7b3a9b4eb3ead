#include "profile/contention/turns.h"

/** A line of threads that is longer than twice this is a queue of short lives, and no pipeline. */
enum { MOST_PEELINGS = 32 };
/** Fewer sightings of the wakers than this could be chance. */
enum { FEWEST_SIGHTINGS = 8 };
/** Wakers that go on beside their waiters for under this part of the time prove nothing. */
enum { COMPANY_PART = 20 };
enum { MOST_WITNESSES = 16 };

static const struct hw_lock_wait *wait_at(const struct hw_turns *turns, size_t index)
{
	return &turns->all[turns->chosen[index].id];
}

struct link {
	uint32_t waker, waiter; ///< Numbered among these threads alone.
	uint64_t ns;
};

typedef HW_VEC(struct link) link_list;

/** Drops the links from threads that never wait, and to those that wake no one. */
static bool peel(link_list *links, size_t thread_count)
{
	HW_AUTO_FREE bool *waits = hw_new_array(bool, thread_count);
	HW_AUTO_FREE bool *wakes = hw_new_array(bool, thread_count);
	hw_vec_each(link, links)
		waits[link->waiter] = wakes[link->waker] = true;
	size_t before = links->count, kept = 0;
	hw_vec_each(link, links)
		if (waits[link->waker] && wakes[link->waiter])
			links->at[kept++] = *link;
	links->count = kept;
	return kept < before;
}

bool hw_roles_swap(const struct hw_turns *turns)
{
	struct hw_map threads = {0}, pairs = {0};
	HW_AUTO_FREE link_list links = {0};
	uint64_t all_ns = 0, mutual_ns = 0;
	for (size_t i = 0; i < turns->count; i++) {
		const struct hw_lock_wait *wait = wait_at(turns, i);
		uint32_t id = hw_map_number(&pairs, hw_pair(wait->waker, wait->thread));
		hw_vec_extend(&links, (size_t)id + 1, 0);
		links.at[id].waker = hw_map_number(&threads, wait->waker);
		links.at[id].waiter = hw_map_number(&threads, wait->thread);
		links.at[id].ns += wait->end - wait->begin;
		all_ns += wait->end - wait->begin;
	}
	for (int i = 0; i < MOST_PEELINGS && peel(&links, threads.count); i++)
		continue;
	hw_vec_each(link, &links)
		mutual_ns += link->ns;
	hw_map_deinit(&threads);
	hw_map_deinit(&pairs);
	return mutual_ns > all_ns / 2;
}

uint64_t hw_site_key(const struct hw_calls *calls, uint32_t node)
{
	const struct hw_node *at = &calls->nodes.at[node];
	return at->line ? hw_pair(at->function, at->line) : ~hw_pair(at->function, at->location);
}

/** The innermost node of that function, up to `node`; or HW_NONE. */
static uint32_t frame_of(const struct hw_calls *calls, uint32_t node, uint32_t function)
{
	while (node != HW_NONE && calls->nodes.at[node].function != function)
		node = calls->nodes.at[node].parent;
	return node;
}

/** A row such as [generated code] stands for many functions. */
static bool is_one_function(const struct hw_calls *calls, uint32_t node)
{
	return *hw_calls_function(calls, node)->name != '[';
}

struct hw_bracket hw_bracket_of(const struct hw_calls *calls, uint32_t waiter, uint32_t waker)
{
	for (uint32_t at = hw_calls_lock_user(calls, waiter); at != HW_NONE;
	     at = calls->nodes.at[at].parent) {
		uint32_t other = hw_calls_function(calls, at)->is_system
					 ? HW_NONE
					 : frame_of(calls, waker, calls->nodes.at[at].function);
		if (other == HW_NONE)
			continue;
		if (is_one_function(calls, at) &&
		    hw_site_key(calls, at) != hw_site_key(calls, other))
			return (struct hw_bracket){at, other};
		break;
	}
	return (struct hw_bracket){HW_NONE, HW_NONE};
}

enum phase {
	BEFORE, ///< The waker, up to its wake-up.
	BESIDE, ///< Other threads, in that time.
	AFTER,	///< The waker, for as long as it and its waiter both go on.
	PHASE_COUNT
};

struct site {
	double ns[PHASE_COUNT];
	size_t count[PHASE_COUNT];
};

struct tally {
	const struct hw_scene *scene;
	hw_sightings sightings;
	struct hw_map site_ids;
	HW_VEC(struct site) sites; ///< Inside the bracket.
	double ns[PHASE_COUNT];
	size_t count[PHASE_COUNT];
};

/** Returns whether the thread was seen at all. */
static bool add_sightings(struct tally *tally, const struct hw_lock_wait *wait, uint32_t thread,
			  enum phase phase, uint64_t begin, uint64_t end)
{
	const struct hw_calls *calls = tally->scene->calls;
	hw_sight_thread(tally->scene, thread, begin, end, &tally->sightings);
	if (!tally->sightings.count)
		return false;
	struct hw_bracket bracket = hw_bracket_of(calls, wait->node, wait->waker_node);
	hw_vec_each(seen, &tally->sightings) {
		tally->ns[phase] += (double)seen->ns;
		tally->count[phase]++;
		uint32_t frame =
			frame_of(calls, seen->node, calls->nodes.at[bracket.waits_at].function);
		if (frame == HW_NONE)
			continue;
		// A task that hands out more tasks wakes from inside its work, and not after it.
		uint64_t site = hw_site_key(calls, frame);
		if (site == hw_site_key(calls, bracket.waits_at) ||
		    site == hw_site_key(calls, bracket.wakes_at))
			continue;
		uint32_t id = hw_map_number(&tally->site_ids, site);
		hw_vec_extend(&tally->sites, (size_t)id + 1, 0);
		tally->sites.at[id].ns[phase] += (double)seen->ns;
		tally->sites.at[id].count[phase]++;
	}
	return true;
}

/** When the thread next waits, from `time` on; or when it ends. */
static uint64_t goes_on_until(const struct hw_scene *scene, const hw_keyed_ids *begins,
			      uint32_t thread, uint64_t time)
{
	size_t rank = hw_vec_rank(&begins[thread], key, time);
	return rank < begins[thread].count ? begins[thread].at[rank].key
					   : scene->histories->of[thread].end;
}

static enum hw_exclusion conclude(const struct tally *tally)
{
	const double *all = tally->ns;
	double inside_ns = 0, rare_ns = 0, shared_ns = 0, stayed_ns = 0;
	hw_vec_each(site, &tally->sites) {
		inside_ns += site->ns[BEFORE];
		rare_ns += site->count[BEFORE] == 1 ? site->ns[BEFORE] : 0;
		shared_ns += HW_MIN(site->ns[BEFORE], site->ns[BESIDE]);
		// A stray sample does not make a place part of what the lock guards. Several are
		// less likely to be strays, so a smaller share will do.
		double leeway = site->count[BEFORE] > 1 ? 8 : 4;
		if (site->ns[BEFORE] > 0 &&
		    leeway * site->ns[BEFORE] * all[AFTER] >= site->ns[AFTER] * all[BEFORE])
			stayed_ns += site->ns[AFTER];
	}
	// As much of the guarded code has gone unseen as was seen just once (Good and Turing).
	if (tally->count[BEFORE] < FEWEST_SIGHTINGS || rare_ns > inside_ns / 4)
		return HW_NOT_IN_TURN;
	if (inside_ns < all[BEFORE] * 2 / 3 || shared_ns > inside_ns / 4)
		return HW_NOT_IN_TURN;
	if (all[AFTER] < all[BEFORE] / COMPANY_PART)
		return HW_IN_TURN;
	// Each of two threads has a lock for at most half of the time.
	return stayed_ns > all[AFTER] / 2 ? HW_NOT_IN_TURN : HW_IN_TURN_WITH_OTHER_WORK;
}

/** Some of the threads that wait there. */
static void choose_witnesses(const struct hw_turns *turns, hw_ids *ret)
{
	struct hw_map known = {0};
	for (size_t i = 0; i < turns->count && ret->count < MOST_WITNESSES; i++)
		if (hw_map_number(&known, wait_at(turns, i)->thread) == ret->count)
			hw_vec_push(ret, wait_at(turns, i)->thread);
	hw_map_deinit(&known);
}

enum hw_exclusion hw_exclusion_of(const struct hw_scene *scene, const struct hw_turns *turns,
				  const hw_keyed_ids *begins)
{
	struct tally tally = {.scene = scene};
	HW_AUTO_FREE hw_ids witnesses = {0};
	choose_witnesses(turns, &witnesses);
	uint64_t last_woken = 0;
	for (size_t i = 0; i < turns->count; i++) {
		const struct hw_lock_wait *wait = wait_at(turns, i);
		uint64_t begin = HW_MAX(wait->begin, last_woken);
		last_woken = wait->woken_at;
		if (add_sightings(&tally, wait, wait->waker, BEFORE, begin, wait->woken_at))
			hw_vec_each(other, &witnesses)
				if (*other != wait->waker && *other != wait->thread)
					add_sightings(&tally, wait, *other, BESIDE, begin,
						      wait->woken_at);
		add_sightings(&tally, wait, wait->waker, AFTER, wait->woken_at,
			      HW_MIN(goes_on_until(scene, begins, wait->thread, wait->begin),
				     goes_on_until(scene, begins, wait->waker, wait->woken_at)));
	}
	enum hw_exclusion exclusion = conclude(&tally);
	hw_vec_deinit(&tally.sightings);
	hw_vec_deinit(&tally.sites);
	hw_map_deinit(&tally.site_ids);
	return exclusion;
}
