#include "analysis/diff/matching.h"

#include "base/buffer.h"
#include "base/interner.h"
#include "base/text/strings.h"

/** Each pass matches what the earlier ones left, by less than they asked for. */
struct pass {
	bool by_line; ///< Only within one build.
	bool by_module;
	unsigned path_parts; ///< How many of the file's last names count.
};

static const struct pass passes[] = {
	{true, true, UINT32_MAX}, {false, true, UINT32_MAX}, {false, false, UINT32_MAX},
	{false, true, 2},	  {false, false, 2},	     {false, true, 1},
	{false, false, 1},	  {false, true, 0},	     {false, false, 0},
};

struct member {
	const struct hw_table *table;
	uint32_t row, key;
	enum hw_side side;
	uint64_t place; ///< Orders namesakes within a file; 0 if unknown.
	bool is_large;
	const char *new_name; ///< Or NULL.
};

typedef HW_VEC(struct member) members;

/** The length of a part that a rebuild can change, at the start of `text`; or 0. */
static size_t unstable_part(const char *text, const char **ret_stand_in)
{
	static const struct {
		const char *lead, *digits, *end, *stand_in;
	} parts[] = {
		{"{lambda:", "0123456789", "}", "{lambda}"},
		{"{lambda#", "0123456789", "}", "{lambda}"},
		{")#", "0123456789", "}", ")}"}, // A lambda in a full name.
		{":", "0123456789", ")", ")"},	 // The place of a lock.
		{"+0x", "0123456789abcdef", "", "+?"},
	};
	for (size_t i = 0; i < HW_COUNT(parts); i++) {
		size_t lead = strlen(parts[i].lead);
		size_t digits = hw_starts_with(text, parts[i].lead)
					? strspn(text + lead, parts[i].digits)
					: 0;
		*ret_stand_in = parts[i].stand_in;
		if (digits && hw_starts_with(text + lead + digits, parts[i].end))
			return lead + digits + strlen(parts[i].end);
	}
	enum { RUST_HASH = 16 };
	*ret_stand_in = "";
	bool is_hash = hw_starts_with(text, "::h") &&
		       strspn(text + 3, "0123456789abcdef") == RUST_HASH && !text[3 + RUST_HASH];
	return is_hash ? 3 + RUST_HASH : 0;
}

char *hw_stable_name(const char *name)
{
	HW_AUTO_FREE hw_buffer stable = {0};
	while (*name) {
		const char *stand_in;
		size_t length = strchr("{):+", *name) ? unstable_part(name, &stand_in) : 0;
		if (length)
			hw_buffer_add_text(&stable, stand_in);
		else
			hw_buffer_add(&stable, name, 1);
		name += HW_MAX(length, 1);
	}
	return hw_strdup(hw_buffer_text(&stable));
}

/** Stripped code is called after its module, which a rebuild may rename. */
static void drop_module_names(const struct hw_matching *matching, char *stable)
{
	char *offset = strstr(stable, "+?");
	hw_vec_each(module, &matching->rebuilds) {
		size_t length = strlen(*module);
		char *start =
			offset && (size_t)(offset - stable) >= length ? offset - length : NULL;
		if (start && hw_starts_with(start, *module) &&
		    (start == stable || strchr(" (", start[-1]))) {
			memmove(start, offset, strlen(offset) + 1);
			return;
		}
		if (*stable == '[' && hw_starts_with(stable + 1, *module) &&
		    hw_equal(stable + 1 + length, "]")) {
			memcpy(stable, "+?", sizeof("+?"));
			return;
		}
	}
}

bool hw_is_same_build(const struct hw_matching *matching, const char *module)
{
	hw_vec_each(name, &matching->same_builds)
		if (hw_equal(*name, module))
			return true;
	return !matching->rebuilds.count;
}

static const char *last_parts(const char *path, unsigned count)
{
	const char *start = path + strlen(path);
	while (count && start > path && (start[-1] != '/' || --count))
		start--;
	return start;
}

static void add_key_part(hw_buffer *key, const char *text)
{
	hw_buffer_add(key, text, strlen(text) + 1);
}

/** A process and its main thread are called after the program, which a rebuild may rename. */
static bool is_programs_name(const struct hw_matching *matching, const struct member *member,
			     enum hw_column_id column, const char *name)
{
	enum { LONGEST_THREAD_NAME = 15 };
	return (column == HW_COLUMN_THREAD || column == HW_COLUMN_POOL ||
		column == HW_COLUMN_PROCESS) &&
	       strncmp(name, matching->programs[member->side], LONGEST_THREAD_NAME) == 0;
}

static void add_name(const struct hw_matching *matching, hw_buffer *key,
		     const struct member *member, enum hw_column_id column, bool is_exact)
{
	struct hw_cell cell = hw_table_cell(member->table, member->row, column);
	if (member->new_name && column == matching->names.at[0])
		cell.text = member->new_name;
	if (!cell.is_set) {
		add_key_part(key, "");
	} else if (!hw_column_is_text(column)) {
		hw_buffer_add(key, &cell.number, sizeof(cell.number));
	} else if (is_programs_name(matching, member, column, cell.text)) {
		add_key_part(key, "[program]");
	} else if (is_exact || column == HW_COLUMN_NODE_PATH || column == HW_COLUMN_TASK_PATH) {
		add_key_part(key, cell.text); // A task's name is the program's own.
	} else {
		HW_AUTO_FREE char *stable = hw_stable_name(cell.text);
		drop_module_names(matching, stable);
		add_key_part(key, stable);
	}
}

/** False if the pass does not apply to the member. */
static bool make_key(const struct hw_matching *matching, const struct pass *pass,
		     const struct member *member, hw_buffer *key)
{
	const char *module = hw_table_text(member->table, member->row, HW_COLUMN_MODULE);
	bool is_exact = hw_is_same_build(matching, module);
	if (pass->by_line && !is_exact)
		return false;
	// Only the row's own name is from its module. A thread's or a holder's may be from any.
	hw_vec_each(column, &matching->names)
		add_name(matching, key, member, *column,
			 column == matching->names.at ? is_exact : !matching->rebuilds.count);
	if (pass->by_line)
		add_name(matching, key, member, HW_COLUMN_LINE, true);
	add_key_part(key, last_parts(hw_table_text(member->table, member->row, HW_COLUMN_FILE),
				     pass->path_parts));
	const char *version = strstr(module, ".so.");
	if (pass->by_module)
		hw_buffer_add(key, module,
			      version ? (size_t)(version - module) + strlen(".so")
				      : strlen(module));
	return true;
}

static int compare_members(const void *first, const void *second)
{
	const struct member *a = first, *b = second;
	if (a->key != b->key)
		return HW_COMPARE(a->key, b->key);
	if (a->side != b->side)
		return HW_COMPARE(a->side, b->side);
	if (a->is_large != b->is_large)
		return HW_COMPARE(b->is_large, a->is_large);
	return a->place != b->place ? HW_COMPARE(a->place, b->place) : HW_COMPARE(a->row, b->row);
}

static void add_match(const struct member *old, size_t old_count, const struct member *new,
		      size_t new_count, hw_matches *ret)
{
	struct hw_match match = {.is_renamed = old_count && new_count && old->new_name};
	for (size_t i = 0; i < old_count; i++)
		hw_vec_push(&match.rows[HW_OLD], old[i].row);
	for (size_t i = 0; i < new_count; i++)
		hw_vec_push(&match.rows[HW_NEW], new[i].row);
	if (old_count + new_count)
		hw_vec_push(ret, match);
}

static bool agree(const struct member *a, const struct member *b, enum hw_column_id column)
{
	return hw_equal(hw_table_text(a->table, a->row, column),
			hw_table_text(b->table, b->row, column));
}

/** How many large ones there are, if each has its own place in one file; else 0. */
static size_t count_in_order(const struct member *first, size_t count)
{
	size_t large = 0;
	for (; large < count && first[large].is_large; large++)
		if (!first[large].place ||
		    (large && first[large].place == first[large - 1].place) ||
		    !agree(first, &first[large], HW_COLUMN_FILE) ||
		    !agree(first, &first[large], HW_COLUMN_MODULE))
			return 0;
	return large;
}

/** Edits move namesakes, such as overloads, but seldom reorder them. A sum is always safe. */
static void match_namesakes(const struct member *old, size_t old_count, const struct member *new,
			    size_t new_count, hw_matches *ret)
{
	size_t paired = count_in_order(old, old_count);
	if (paired != count_in_order(new, new_count))
		paired = 0;
	for (size_t i = 0; i < paired; i++)
		add_match(old + i, 1, new + i, 1, ret);
	add_match(old + paired, old_count - paired, new + paired, new_count - paired, ret);
}

/** Leaves in `waiting` those that it could not match. */
static void run_pass(const struct hw_matching *matching, const struct pass *pass, members *waiting,
		     hw_matches *ret)
{
	hw_cleanup(hw_interner_deinit) struct hw_interner keys = {0};
	HW_AUTO_FREE hw_buffer key = {0};
	hw_vec_each(member, waiting) {
		key.count = 0;
		member->key = make_key(matching, pass, member, &key)
				      ? hw_intern_bytes(&keys, key.at, key.count)
				      : HW_NONE;
	}
	hw_vec_sort(waiting, compare_members);
	struct member *all = waiting->at;
	size_t kept = 0;
	for (size_t first = 0, end = 0; first < waiting->count; first = end) {
		size_t old_count = 0;
		for (; end < waiting->count && all[end].key == all[first].key; end++)
			old_count += all[end].side == HW_OLD;
		if (all[first].key != HW_NONE && old_count && first + old_count < end) {
			match_namesakes(all + first, old_count, all + first + old_count,
					end - first - old_count, ret);
		} else {
			memmove(all + kept, all + first, (end - first) * sizeof(*all));
			kept += end - first;
		}
	}
	waiting->count = kept;
}

void hw_match_rows(const struct hw_matching *matching, hw_matches *ret)
{
	HW_AUTO_FREE members waiting = {0};
	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		const struct hw_table *table = matching->tables[side];
		const char *const *new_names = side == HW_OLD ? matching->new_names : NULL;
		for (uint32_t row = 0; row < table->rows.count; row++)
			if (!matching->is_left_out[side][row])
				hw_vec_push(&waiting,
					    (struct member){
						    table, row, .side = side,
						    .place = (uint64_t)hw_table_number(
							    table, row, HW_COLUMN_LINE),
						    .is_large = matching->is_large[side][row],
						    .new_name = new_names ? new_names[row] : NULL});
	}
	for (size_t i = 0; i < HW_COUNT(passes); i++)
		run_pass(matching, &passes[i], &waiting, ret);
	hw_vec_each(member, &waiting)
		add_match(member, member->side == HW_OLD, member, member->side == HW_NEW, ret);
}

void hw_matches_deinit(hw_matches *matches)
{
	hw_vec_each(match, matches) {
		hw_vec_deinit(&match->rows[HW_OLD]);
		hw_vec_deinit(&match->rows[HW_NEW]);
	}
	hw_vec_deinit(matches);
}
