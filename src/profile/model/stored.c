#include "profile/model/stored.h"

#include "profile/model/profile.h"
#include "result/dropped.h"

#define DEFINE_STORED(table)                   \
	HW_STORED_TABLE(table)                 \
	{                                      \
		return &profile->result.table; \
	}
HW_STORED_TABLES(DEFINE_STORED)

const char *hw_profile_text(const struct hw_profile *profile, uint32_t string)
{
	return hw_result_text(&profile->result, string);
}

struct hw_bytes hw_profile_bytes(const struct hw_profile *profile, uint32_t string)
{
	return profile->result.strings.items.at[string];
}

size_t hw_profile_string_count(const struct hw_profile *profile)
{
	return profile->result.strings.items.count;
}

const struct hw_fact_row *hw_profile_fact(const struct hw_profile *profile, enum hw_fact_key key)
{
	return hw_result_fact(&profile->result, key);
}

uint64_t hw_profile_number(const struct hw_profile *profile, enum hw_fact_key key)
{
	return hw_result_number(&profile->result, key);
}

const char *hw_profile_fact_text(const struct hw_profile *profile, enum hw_fact_key key)
{
	return hw_result_fact_text(&profile->result, key);
}

struct hw_platform hw_profile_platform(const struct hw_profile *profile)
{
	return hw_result_platform(&profile->result);
}

bool hw_profile_is_truncated(const struct hw_profile *profile)
{
	return profile->result.truncated;
}

bool hw_profile_lacks_tasks(const struct hw_profile *profile)
{
	return profile->result.lacks_tasks;
}

bool hw_profile_has_dropped(const struct hw_profile *profile, unsigned kinds)
{
	return hw_has_dropped(&profile->result, kinds);
}

const struct hw_object_row *hw_stored_object(const struct hw_profile *profile, uint32_t id)
{
	return &profile->result.objects.at[id];
}

const struct hw_variable_row *hw_stored_variable(const struct hw_profile *profile, uint32_t id)
{
	return &profile->result.variables.at[id];
}

struct hw_blocking_call hw_stored_call(const struct hw_profile *profile, uint32_t caught)
{
	const struct hw_catch_row *row = &profile->result.catches.at[caught];
	return (struct hw_blocking_call){row->kind, row->call};
}

struct hw_lock_sum hw_stored_sum(const struct hw_profile *profile, uint32_t sum)
{
	const struct hw_sync_row *row = &profile->result.syncs.at[sum];
	return (struct hw_lock_sum){row->ns, row->longest_ns, row->count,
				    row->action == HW_SYNC_HELD};
}

struct hw_metadata_note hw_stored_note(const struct hw_profile *profile, uint32_t id)
{
	const struct hw_note_row *row = &profile->result.notes.at[id];
	return (struct hw_metadata_note){row->label, row->text, row->kind == HW_NOTE_NUMBERS};
}

bool hw_stored_command_escaped(const struct hw_profile *profile)
{
	hw_vec_each(event, &profile->result.events)
		if (event->kind == HW_EVENT_ESCAPE &&
		    profile->result.threads.at[event->thread].process == 0)
			return true;
	return false;
}

void hw_stored_index_excerpts(const struct hw_profile *profile, hw_keyed_ids *ret)
{
	hw_index_excerpts(&profile->result, ret);
}

void hw_stored_excerpts(const struct hw_profile *profile, const hw_keyed_ids *index,
			uint32_t source, hw_excerpts *ret)
{
	hw_find_excerpts(&profile->result, index, source, 1, UINT32_MAX, ret);
}

struct hw_wanted_source hw_stored_source_wanted(const struct hw_profile *profile,
						const struct hw_source_row *row)
{
	return hw_source_wanted(&profile->result, row);
}

enum hw_language hw_stored_source_language(const struct hw_profile *profile,
					   const struct hw_source_row *row)
{
	return hw_source_language(&profile->result, row);
}

void hw_stored_cutter_init(const struct hw_profile *profile, struct hw_cutter *ret)
{
	hw_cutter_init(ret, &profile->result);
}
