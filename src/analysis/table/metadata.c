#include "analysis/table/metadata.h"

#include "base/text/strings.h"

/** The result is untrusted, and these go into JSON as they are. */
static bool are_numbers(const char *text)
{
	bool is_list = *text == '[';
	for (text += is_list; *text && *text != ']';
	     text += hw_starts_with(text, ", ") && is_list ? 2 : 0) {
		size_t length = hw_starts_with(text, "null") ? strlen("null")
							     : strspn(text, "0123456789+-.e");
		if (!length)
			return false;
		text += length;
	}
	return hw_equal(text, is_list ? "]" : "");
}

void hw_metadata_of(const struct hw_profile *profile, enum hw_metadata_owner kind, uint32_t owner,
		    hw_metadata *ret)
{
	const hw_keyed_ids *all = &profile->annotations.metadata;
	uint64_t key = hw_pair(kind, owner);
	for (size_t i = key ? hw_vec_rank(all, key, key - 1) : 0;
	     i < all->count && all->at[i].key == key; i++) {
		struct hw_metadata_note note = hw_stored_note(profile, all->at[i].id);
		struct hw_metadata_entry entry = {hw_label_name(&profile->calls, note.label),
						  hw_profile_text(profile, note.text), false};
		entry.is_numeric = note.has_numbers && *entry.value && are_numbers(entry.value);
		size_t at = 0;
		while (at < ret->count && ret->at[at].key != entry.key)
			at++;
		hw_vec_extend(ret, at + 1, 0);
		ret->at[at] = entry;
	}
}

void hw_emit_metadata(const struct hw_profile *profile, enum hw_metadata_owner kind, uint32_t owner,
		      struct hw_table *table)
{
	HW_AUTO_FREE hw_metadata entries = {0};
	hw_metadata_of(profile, kind, owner, &entries);
	hw_table_set_metadata(table, &entries);
}
