#include "analysis/views/waits.h"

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

struct sites {
	const struct hw_selection *selection;
	bool by_object;
	struct hw_interner keys;
};

static bool site_of(void *context, const struct hw_bucket *bucket, hw_ids *keys)
{
	struct sites *sites = context;
	const struct hw_profile *profile = sites->selection->profile;
	const struct hw_node *node = &profile->calls.nodes.at[bucket->node];
	const char *via = hw_bucket_via(sites->selection, bucket),
		   *kind = hw_wait_kind_name(profile, bucket);
	HW_AUTO_FREE char *key = hw_format(
		"%u %u %u %s %s\n%s", hw_selection_function(sites->selection, bucket->node),
		node->file, node->line, kind ? kind : "", via ? via : "",
		sites->by_object ? hw_bucket_object(sites->selection, bucket) : "");
	hw_vec_push(keys, hw_intern(&sites->keys, key));
	return true;
}

void hw_tally_waits(struct hw_tally *tally, const struct hw_query *query, bool by_object)
{
	struct sites sites = {.selection = query->selection, .by_object = by_object};
	struct hw_query of_waits = *query;
	of_waits.skips_work = of_waits.skips_elapsed = true;
	hw_tally_init(tally, &of_waits, site_of, &sites);
	hw_interner_deinit(&sites.keys);
}

static void fill(const struct hw_query *query, struct hw_table *table)
{
	const struct hw_profile *profile = query->selection->profile;
	hw_cleanup(hw_tally_deinit) struct hw_tally tally;
	hw_tally_waits(&tally, query, true);
	hw_vec_each(row, &tally.rows) {
		const struct hw_bucket *bucket = &tally.buckets.at[row->bucket];
		const struct hw_node *node = &profile->calls.nodes.at[bucket->node];
		hw_tally_emit(&tally, row, HW_NONE, table);
		hw_table_set_place(table, hw_profile_text(profile, node->file), node->line);
		hw_table_set_text(table, HW_COLUMN_KIND, hw_wait_kind_name(profile, bucket));
		hw_table_set_text(table, HW_COLUMN_OBJECT,
				  hw_bucket_object(query->selection, bucket));
	}
}

const struct hw_view hw_waits_view = {
	.name = "waits",
	.row_meaning = "a call that blocks, or that polls; its wall is the time in which nothing "
		       "ran because of it",
	.example = "--sort wait",
	.columns = HW_COLUMN_LIST(HW_COLUMN_FUNCTION, HW_COLUMN_MODULE, HW_COLUMN_FILE,
				  HW_COLUMN_LINE, HW_COLUMN_VIA, HW_COLUMN_KIND, HW_COLUMN_OBJECT,
				  HW_COLUMN_WAIT_COUNT, HW_COLUMN_WAIT, HW_COLUMN_SPIN,
				  HW_COLUMN_WALL, HW_COLUMN_THREADS),
	.text_columns =
		HW_COLUMN_LIST(HW_COLUMN_WALL, HW_COLUMN_FUNCTION, HW_COLUMN_LINE, HW_COLUMN_VIA,
			       HW_COLUMN_WAIT, HW_COLUMN_SPIN, HW_COLUMN_WAIT_COUNT, HW_COLUMN_KIND,
			       HW_COLUMN_OBJECT, HW_COLUMN_FILE),
	.sort = HW_COLUMN_WALL,
	.tie_breaker = HW_COLUMN_WAIT,
	.own_keys = 1U << HW_BY_FUNCTION | 1U << HW_BY_MODULE,
	.when_empty = "No thread blocked.",
	.fill = fill,
};
