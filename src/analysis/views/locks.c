#include "analysis/views/locks.h"

#include "analysis/table/groups.h"
#include "profile/calls/lock_calls.h"

#include <inttypes.h>
#include <math.h>

void hw_stack_texts(const struct hw_selection *selection, uint32_t node, struct hw_arena *arena,
		    hw_texts *ret)
{
	const struct hw_node *nodes = selection->profile->calls.nodes.at;
	bool has_own = node != HW_NONE && nodes[node].entry != HW_NONE;
	for (; node != HW_NONE && (!has_own || nodes[node].entry != HW_NONE);
	     node = nodes[node].parent) {
		HW_AUTO_FREE char *place = hw_node_place(&selection->profile->calls, node);
		hw_vec_push(ret, hw_arena_strdup(arena, place));
	}
}

/** `callee`, unless it is NULL, goes on top. */
static void set_stack(const struct hw_selection *selection, enum hw_column_id column, uint32_t node,
		      const char *callee, struct hw_table *table)
{
	HW_AUTO_FREE hw_texts frames = {0};
	if (callee)
		hw_vec_push(&frames, callee);
	if (table->slots[column])
		hw_stack_texts(selection, node, &table->arena, &frames);
	if (table->slots[column] && frames.count)
		hw_table_set_list(table, column, &frames);
}

struct hw_lock_origin hw_lock_origin_of(const struct hw_profile *profile,
					const struct hw_lock_family *family)
{
	struct hw_lock_origin origin = {HW_NONE, HW_NONE, 0};
	if (family->place != HW_NONE) {
		const struct hw_node *node = &profile->calls.nodes.at[family->place];
		origin = (struct hw_lock_origin){hw_function_at(profile, family->place)->module,
						 node->file, node->line};
	}
	if (family->variable != HW_NONE) {
		const struct hw_variable_row *variable =
			hw_stored_variable(profile, family->variable);
		origin.file = variable->line ? variable->file : origin.file;
		origin.line = variable->line ? variable->line : origin.line;
		uint32_t holding = hw_stored_object(profile, variable->object)->module;
		origin.module = holding == HW_NONE ? origin.module : HW_PSEUDO_COUNT + holding;
	}
	return origin;
}

static void set_origin(const struct hw_profile *profile, const struct hw_lock_family *family,
		       struct hw_table *table)
{
	if (family->place != HW_NONE) {
		HW_AUTO_FREE char *place = hw_node_place(&profile->calls, family->place);
		hw_table_copy_text(table, HW_COLUMN_CREATED_AT, place);
	}
	struct hw_lock_origin origin = hw_lock_origin_of(profile, family);
	if (origin.module != HW_NONE)
		hw_table_set_text(table, HW_COLUMN_MODULE,
				  profile->calls.modules.at[origin.module].name);
	hw_table_set_place(table, hw_profile_text(profile, origin.file), origin.line);
}

static void describe(const struct hw_profile *profile, const struct hw_lock_row *row,
		     struct hw_table *table)
{
	static const char *const sources[] = {[HW_BY_USER] = "user",
					      [HW_BY_VARIABLE] = "variable",
					      [HW_BY_CREATION] = "creation",
					      [HW_BY_USE] = "use",
					      [HW_BY_RUNTIME] = "runtime"};
	const struct hw_lock_family *family = &profile->locks.families.at[row->key.family];
	const struct hw_lock *lock = hw_lock_of_row(profile, row);
	uint32_t count = row->key.lock == HW_NONE ? family->count : lock->count;
	hw_table_set_text(table, HW_COLUMN_LOCK,
			  row->key.lock == HW_NONE ? family->name : lock->name);
	hw_table_set_text(table, HW_COLUMN_KIND, hw_lock_traits(lock->kind)->name);
	hw_table_set_text(table, HW_COLUMN_NAMED_BY, sources[family->named_by]);
	hw_table_set_number(table, HW_COLUMN_IDLE, lock->is_idle);
	hw_table_set_number(table, HW_COLUMN_LOCK_COUNT, count);
	if (count == 1 && lock->object != HW_NONE &&
	    hw_stored_object(profile, lock->object)->address < HW_FIRST_HANDLE_ADDRESS)
		hw_table_set_text(
			table, HW_COLUMN_LOCK_ADDRESS,
			hw_arena_format(&table->arena, "0x%" PRIx64,
					hw_stored_object(profile, lock->object)->address));
	set_origin(profile, family, table);
}

static void set_groups(const struct hw_query *query, const struct hw_lock_row *row,
		       struct hw_table *table)
{
	const struct hw_selection *selection = query->selection;
	if (row->thread == HW_NONE)
		return;
	hw_emit_thread(selection->profile, row->thread, table);
	hw_emit_task(selection, row->task, table);
	hw_emit_function(selection, HW_COLUMN_FUNCTION, row->key.waiter, table);
	if (row->key.module != HW_NONE)
		hw_table_set_text(table, HW_COLUMN_MODULE,
				  selection->profile->calls.modules.at[row->key.module].name);
	hw_table_set_text(table, HW_COLUMN_HOLDER, "[unknown]");
	hw_emit_function(selection, HW_COLUMN_HOLDER, row->key.holder, table);
}

/** A line that frees or allocates need not look like one that takes a lock. NULL for any other. */
static const char *allocator_called(const struct hw_selection *selection,
				    const struct hw_lock_row *row)
{
	if (row->waiter.node == HW_NONE || selection->filters->system_frames)
		return NULL;
	struct hw_lock_call call = hw_lock_call_at(&selection->profile->calls, row->waited_at);
	return call.role == HW_ALLOCATES ? call.name : NULL;
}

static void add_row(const struct hw_query *query, const struct hw_lock_row *row,
		    struct hw_table *table)
{
	const struct hw_selection *selection = query->selection;
	const struct hw_profile *profile = selection->profile;
	const struct hw_lock *lock = hw_lock_of_row(profile, row);
	struct hw_row *added = hw_table_add_row(table, HW_NONE);
	added->is_minor =
		!row->wait_count && row->waited_ns == 0 && !selection->filters->locks.count;
	added->section = !row->wait_count && row->waited_ns == 0 ? 2 : lock->is_idle;
	describe(profile, row, table);
	set_groups(query, row, table);
	hw_table_set_number(table, HW_COLUMN_LOCK_WAITS, (double)row->wait_count);
	hw_table_set_time(table, HW_COLUMN_WAITED, row->waited_ns);
	double count = (double)HW_MAX(row->wait_count, 1), mean_ns = row->waited_ns / count;
	hw_table_set_time(table, HW_COLUMN_STDDEV,
			  sqrt(HW_MAX(row->squares / count - mean_ns * mean_ns, 0)));
	hw_table_set_time(table, HW_COLUMN_MAX_WAITED, row->longest_ns);
	hw_table_set_time(table, HW_COLUMN_LOCK_CRITICAL, row->critical_ns);
	if (row->waiter.node != HW_NONE)
		hw_emit_function(selection, HW_COLUMN_TOP_WAITER,
				 hw_selection_function(selection, row->waiter.node), table);
	if (row->holder.node != HW_NONE)
		hw_emit_function(selection, HW_COLUMN_TOP_HOLDER,
				 hw_selection_function(selection, row->holder.node), table);
	if (hw_profile_number(profile, HW_FACT_LOCK_STATS) && (row->acquired || !lock->is_idle)) {
		hw_table_set_number(table, HW_COLUMN_ACQUIRED, (double)row->acquired);
		hw_table_set_time(table, HW_COLUMN_HELD, row->held_ns);
		hw_table_set_time(table, HW_COLUMN_MAX_HELD, row->longest_hold_ns);
	}
	set_stack(selection, HW_COLUMN_CREATION_STACK,
		  lock->created == HW_NONE ? HW_NONE
					   : hw_calls_lock_user(&profile->calls, lock->created),
		  NULL, table);
	set_stack(selection, HW_COLUMN_WAITER_STACK, row->waiter.node,
		  allocator_called(selection, row), table);
	set_stack(selection, HW_COLUMN_HOLDER_STACK, row->holder.node, NULL, table);
	if (row->is_estimated && !lock->is_idle)
		hw_table_warn(
			table,
			"Some locks are bare futexes, seen only from outside: their short waits "
			"are estimated, and their holders unknown.");
}

static void fill(const struct hw_query *query, struct hw_table *table)
{
	HW_AUTO_FREE hw_lock_rows rows = {0};
	hw_sum_locks(query, &rows);
	static const char *const sections[] = {
		"Contended", "Waiting for work, which is not contention", "Never waited for"};
	table->sections = sections;
	hw_vec_each(row, &rows)
		add_row(query, row, table);
}

const struct hw_view hw_locks_view = {
	.name = "locks",
	.row_meaning =
		"a lock or another thing that threads wait for each other on; contended ones first",
	.example = "--group-by holder",
	.columns = HW_COLUMN_LIST(
		HW_COLUMN_LOCK, HW_COLUMN_KIND, HW_COLUMN_NAMED_BY, HW_COLUMN_LOCK_ADDRESS,
		HW_COLUMN_CREATED_AT, HW_COLUMN_MODULE, HW_COLUMN_FILE, HW_COLUMN_LINE,
		HW_COLUMN_LOCK_COUNT, HW_COLUMN_IDLE, HW_COLUMN_LOCK_WAITS, HW_COLUMN_WAITED,
		HW_COLUMN_MAX_WAITED, HW_COLUMN_LOCK_CRITICAL, HW_COLUMN_TOP_WAITER,
		HW_COLUMN_TOP_HOLDER, HW_COLUMN_ACQUIRED, HW_COLUMN_HELD, HW_COLUMN_MAX_HELD),
	.text_columns = HW_COLUMN_LIST(
		HW_COLUMN_WAITED, HW_COLUMN_LOCK, HW_COLUMN_LOCK_WAITS, HW_COLUMN_TOP_HOLDER,
		HW_COLUMN_LOCK_CRITICAL, HW_COLUMN_ACQUIRED, HW_COLUMN_HELD, HW_COLUMN_MAX_WAITED,
		HW_COLUMN_TOP_WAITER, HW_COLUMN_KIND, HW_COLUMN_LOCK_COUNT, HW_COLUMN_CREATED_AT),
	.stack_columns = HW_COLUMN_LIST(HW_COLUMN_CREATION_STACK, HW_COLUMN_WAITER_STACK,
					HW_COLUMN_HOLDER_STACK),
	.sort = HW_COLUMN_WAITED,
	.tie_breaker = HW_COLUMN_LOCK,
	.refused_keys = 1U << HW_BY_REGION,
	.own_keys = 1U << HW_BY_LOCK,
	.has_holders = true,
	.needs = HW_DROPPED_LOCKS,
	.when_empty = "No thread waited for a lock.",
	.fill = fill,
};
