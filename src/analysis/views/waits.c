#include "analysis/views/waits.h"

#include "base/text/strings.h"
#include "profile/lock_names/lock_sites.h"

static const char *name_of_lock_kind(unsigned kind)
{
	return hw_lock_traits(kind)->is_exclusion ? "lock" : hw_lock_traits(kind)->name;
}

const char *hw_wait_kind_name(const struct hw_profile *profile, const struct hw_bucket *bucket)
{
	if (bucket->lock != HW_NONE)
		return name_of_lock_kind(profile->locks.all.at[bucket->lock].kind);
	if (hw_awaits_ranks(profile, bucket->innermost))
		return "mpi";
	if (bucket->caught == HW_NONE && hw_polls_at(profile, bucket->innermost))
		return "spin";
	if (bucket->caught == HW_NONE)
		return bucket->is_join ? "join" : NULL;
	unsigned kind = hw_stored_call(profile, bucket->caught).kind;
	if (kind == HW_WAIT_FUTEX)
		return bucket->is_join ? "join"
				       : name_of_lock_kind(
						 hw_futex_kind(&profile->calls, bucket->innermost));
	return hw_wait_traits(kind)->name;
}

uint32_t hw_bucket_asker(const struct hw_selection *selection, const struct hw_bucket *bucket)
{
	uint32_t asker = bucket->asked_by == HW_NONE
				 ? HW_NONE
				 : hw_selection_function(selection, bucket->asked_by);
	return asker == hw_selection_function(selection, bucket->node) ? HW_NONE : asker;
}

const char **hw_name_wakers(const struct hw_profile *profile)
{
	const char **names = hw_new_array(const char *, profile->pools.count);
	hw_vec_each(thread, &profile->threads) {
		const char **name = &names[thread->pool];
		*name = !*name || hw_equal(*name, thread->name) ? thread->name
								: profile->pools.at[thread->pool];
	}
	return names;
}

const char *hw_bucket_waker(const struct hw_profile *profile, const char *const *names,
			    const struct hw_bucket *bucket)
{
	static const char *const others[] = {[HW_ENDER_TIMER] = "[timer]",
					     [HW_ENDER_DEVICE] = "[device]",
					     [HW_ENDER_UNRECORDED] = HW_UNRECORDED_WAKER};
	return bucket->waker == HW_NONE ? others[bucket->ender]
					: names[profile->threads.at[bucket->waker].pool];
}

struct sites {
	const struct hw_selection *selection;
	bool by_object;
	struct hw_interner keys;
	const hw_buckets *buckets;
	hw_ids key_of_bucket;
};

static bool site_of(void *context, const struct hw_bucket *bucket, hw_ids *keys)
{
	struct sites *sites = context;
	const struct hw_profile *profile = sites->selection->profile;
	const struct hw_node *node = &profile->calls.nodes.at[bucket->node];
	const char *via = hw_bucket_via(sites->selection, bucket),
		   *kind = hw_wait_kind_name(profile, bucket);
	HW_AUTO_FREE char *key = hw_format(
		"%u %u %u %u %s %s\n%s", hw_selection_function(sites->selection, bucket->node),
		hw_bucket_asker(sites->selection, bucket), node->file, node->line, kind ? kind : "",
		via ? via : "", sites->by_object ? hw_bucket_object(sites->selection, bucket) : "");
	hw_vec_push(keys, hw_intern(&sites->keys, key));
	hw_vec_extend(&sites->key_of_bucket, sites->buckets->count, 0);
	sites->key_of_bucket.at[bucket - sites->buckets->at] = *hw_vec_last(keys);
	return true;
}

/** By row: whoever ended most of its waiting, or NULL if most of that is unknown. */
static const char **find_main_wakers(const struct hw_tally *tally, const hw_ids *key_of_bucket)
{
	const struct hw_profile *profile = tally->query.selection->profile;
	HW_AUTO_FREE const char **names = hw_name_wakers(profile);
	const char **wakers = hw_new_array(const char *, tally->rows.count);
	HW_AUTO_FREE double *most_ns = hw_new_array(double, tally->rows.count);
	HW_AUTO_VEC(double) sums = {0};
	hw_cleanup(hw_interner_deinit) struct hw_interner keys = {0};
	for (size_t id = 0; id < key_of_bucket->count; id++) {
		const struct hw_bucket *bucket = &tally->buckets.at[id];
		const struct hw_tally_row *found =
			hw_tally_find(tally, key_of_bucket->at[id], bucket->group);
		if (!found)
			continue;
		size_t row = (size_t)(found - tally->rows.at);
		const char *waker = hw_bucket_waker(profile, names, bucket);
		HW_AUTO_FREE char *key = hw_format("%zu %s", row, waker ? waker : "");
		uint32_t sum = hw_intern(&keys, key);
		hw_vec_extend(&sums, (size_t)sum + 1, 0);
		sums.at[sum] += bucket->times.in_state_ns[HW_BLOCKED];
		bool wins_tie = sums.at[sum] == most_ns[row] && wakers[row] &&
				strcmp(waker ? waker : "", wakers[row]) < 0;
		if (sums.at[sum] > most_ns[row] || wins_tie) {
			most_ns[row] = sums.at[sum];
			wakers[row] = waker;
		}
	}
	return wakers;
}

const char **hw_tally_waits(struct hw_tally *tally, const struct hw_query *query, bool by_object)
{
	struct sites sites = {
		.selection = query->selection, .by_object = by_object, .buckets = &tally->buckets};
	struct hw_query of_waits = *query;
	of_waits.skips_work = of_waits.skips_elapsed = true;
	hw_tally_init(tally, &of_waits, site_of, &sites);
	const char **wakers = find_main_wakers(tally, &sites.key_of_bucket);
	hw_interner_deinit(&sites.keys);
	hw_vec_deinit(&sites.key_of_bucket);
	return wakers;
}

static void fill(const struct hw_query *query, struct hw_table *table)
{
	const struct hw_profile *profile = query->selection->profile;
	hw_cleanup(hw_tally_deinit) struct hw_tally tally;
	HW_AUTO_FREE const char **wakers = hw_tally_waits(&tally, query, true);
	hw_vec_each(row, &tally.rows) {
		const struct hw_bucket *bucket = &tally.buckets.at[row->bucket];
		const struct hw_node *node = &profile->calls.nodes.at[bucket->node];
		hw_tally_emit(&tally, row, HW_NONE, table);
		hw_table_set_place(table, hw_profile_text(profile, node->file), node->line);
		hw_table_set_text(table, HW_COLUMN_KIND, hw_wait_kind_name(profile, bucket));
		hw_table_set_text(table, HW_COLUMN_OBJECT,
				  hw_bucket_object(query->selection, bucket));
		hw_table_set_text(table, HW_COLUMN_WAKER, wakers[row - tally.rows.at]);
		hw_emit_function(query->selection, HW_COLUMN_ASKED_BY,
				 hw_bucket_asker(query->selection, bucket), table);
	}
}

const struct hw_view hw_waits_view = {
	.name = "waits",
	.row_meaning = "a call that blocks, or that polls; its wall is the time in which nothing "
		       "ran because of it",
	.example = "--sort wait",
	.columns =
		HW_COLUMN_LIST(HW_COLUMN_FUNCTION, HW_COLUMN_MODULE, HW_COLUMN_FILE, HW_COLUMN_LINE,
			       HW_COLUMN_VIA, HW_COLUMN_KIND, HW_COLUMN_OBJECT,
			       HW_COLUMN_WAIT_COUNT, HW_COLUMN_WAIT, HW_COLUMN_SPIN, HW_COLUMN_WALL,
			       HW_COLUMN_THREADS, HW_COLUMN_WAKER, HW_COLUMN_ASKED_BY),
	.text_columns = HW_COLUMN_LIST(HW_COLUMN_WALL, HW_COLUMN_FUNCTION, HW_COLUMN_LINE,
				       HW_COLUMN_ASKED_BY, HW_COLUMN_VIA, HW_COLUMN_WAIT,
				       HW_COLUMN_WAKER, HW_COLUMN_SPIN, HW_COLUMN_WAIT_COUNT,
				       HW_COLUMN_KIND, HW_COLUMN_OBJECT, HW_COLUMN_FILE),
	.sort = HW_COLUMN_WALL,
	.tie_breaker = HW_COLUMN_WAIT,
	.own_keys = 1U << HW_BY_FUNCTION | 1U << HW_BY_MODULE,
	.when_empty = "No thread blocked.",
	.fill = fill,
};
