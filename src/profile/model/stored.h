/**
 * @file What higher layers may read of the result that a profile was made from.
 *
 * An MPI job's result has no stacks, threads, samples or switches, and only a part of some other
 * tables. So the result itself is closed to them, by HW_PROFILE_ONLY. All that is here holds for a
 * job too: to add something, first see that profile/job carries it over.
 */
#pragma once
#include "naming/cutter.h"
#include "naming/sources.h"
#include "result/platform.h"

struct hw_profile;

/** "" for HW_NONE. */
const char *hw_profile_text(const struct hw_profile *profile, uint32_t string);
struct hw_bytes hw_profile_bytes(const struct hw_profile *profile, uint32_t string);
size_t hw_profile_string_count(const struct hw_profile *profile);

/** The latest such fact, its number, and its text; or NULL, 0 and "". */
const struct hw_fact_row *hw_profile_fact(const struct hw_profile *profile, enum hw_fact_key key);
uint64_t hw_profile_number(const struct hw_profile *profile, enum hw_fact_key key);
const char *hw_profile_fact_text(const struct hw_profile *profile, enum hw_fact_key key);
struct hw_platform hw_profile_platform(const struct hw_profile *profile);

static inline bool hw_is_from_windows(const struct hw_profile *profile)
{
	return hw_profile_platform(profile).system == HW_SYSTEM_WINDOWS;
}

bool hw_profile_is_truncated(const struct hw_profile *profile);
/** Whether it has tasks that were not read. */
bool hw_profile_lacks_tasks(const struct hw_profile *profile);
/** Whether the recorder dropped any of these kinds of event: bits of hw_dropped. */
bool hw_profile_has_dropped(const struct hw_profile *profile, unsigned kinds);

/** The tables of names, code and source. Each has a function, such as hw_stored_places. */
// clang-format off
#define HW_STORED_TABLES(X) X(modules) X(locations) X(functions) X(frames) X(instructions) \
	X(bodies) X(ranges) X(places) X(stretches) X(callees) X(sources) X(line_facts) X(labels)
// clang-format on
#define HW_STORED_TABLE(table)                                                                     \
	__attribute__((pure)) const __typeof__(((struct hw_result *)0)->table) *hw_stored_##table( \
		const struct hw_profile *profile)
#define HW_DECLARE_STORED(table) HW_STORED_TABLE(table);
HW_STORED_TABLES(HW_DECLARE_STORED)

/** Of the other tables a job keeps only the rows whose ids the profile has. */
const struct hw_object_row *hw_stored_object(const struct hw_profile *profile, uint32_t id);
const struct hw_variable_row *hw_stored_variable(const struct hw_profile *profile, uint32_t id);

/** What a wait was blocked in. */
struct hw_blocking_call {
	unsigned kind; ///< An hw_wait_kind.
	uint32_t name; ///< A string, or HW_NONE.
};

/** Brief waits for a lock, or holds of it. */
struct hw_lock_sum {
	uint64_t ns, longest_ns;
	uint32_t count;
	bool is_hold;
};

struct hw_metadata_note {
	uint32_t label, text;
	bool has_numbers;
};

/** By a wait's `caught`, a lock wait's `sum`, and an id in the annotations' `metadata`. */
struct hw_blocking_call hw_stored_call(const struct hw_profile *profile, uint32_t caught);
struct hw_lock_sum hw_stored_sum(const struct hw_profile *profile, uint32_t sum);
struct hw_metadata_note hw_stored_note(const struct hw_profile *profile, uint32_t id);

/** Whether the command ran on where it could not be recorded, so that its end is unknown. */
bool hw_stored_command_escaped(const struct hw_profile *profile);

/** hw_index_excerpts, hw_find_excerpts of every line, and what naming tells of a source. */
void hw_stored_index_excerpts(const struct hw_profile *profile, hw_keyed_ids *ret);
void hw_stored_excerpts(const struct hw_profile *profile, const hw_keyed_ids *index,
			uint32_t source, hw_excerpts *ret);
struct hw_wanted_source hw_stored_source_wanted(const struct hw_profile *profile,
						const struct hw_source_row *row);
enum hw_language hw_stored_source_language(const struct hw_profile *profile,
					   const struct hw_source_row *row);
void hw_stored_cutter_init(const struct hw_profile *profile, struct hw_cutter *ret);
