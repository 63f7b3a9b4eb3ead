/** @file Serves ITT's clients, which on Windows have a second form of each call that takes text. */
#include "runtime/events/annotate.h"
#include "runtime/itt/task_groups.h"
#include "runtime/windows/text.h"

typedef const struct hw_itt_domain *domain_t;
typedef const struct hw_itt_string *string_t;

_Static_assert(offsetof(struct hw_itt_global, slots) == 96, "ITT's layout");

/** The text as UTF-8, until the end of the block. A length of 0 or less is none. */
#define NARROW(text) NARROW_PART(text, 0)
#define NARROW_PART(text, length) \
	hw_narrow(&(struct hw_narrow_text){""}, text, (length) > 0 ? (size_t)(length) : SIZE_MAX)

/** Defines the wide form of a call, in terms of the narrow one, which takes the same types. */
#define WIDE(type, name, parameters, narrow_parameters, arguments)      \
	static type name parameters                                     \
	{                                                               \
		static void *_Atomic narrow;                            \
		if (!narrow)                                            \
			narrow = hw_itt_find_call(hw_itt_calls, #name); \
		return ((type(*) narrow_parameters)narrow)arguments;    \
	}

// clang-format off
#define WIDE_TEXT const wchar_t *
#define BYTES const char *
WIDE(void *, domain_create, (WIDE_TEXT name), (BYTES), (NARROW(name)))
WIDE(void *, frame_create, (WIDE_TEXT name), (BYTES), (NARROW(name)))
WIDE(void *, string_handle_create, (WIDE_TEXT name), (BYTES), (NARROW(name)))
WIDE(void, thread_set_name, (WIDE_TEXT name), (BYTES), (NARROW(name)))
WIDE(int, thr_name_set, (WIDE_TEXT name, int length), (BYTES, int), (NARROW_PART(name, length), 0))
WIDE(int, event_create, (WIDE_TEXT name, int length), (BYTES, int), (NARROW_PART(name, length), 0))
WIDE(void, metadata_str_add, (domain_t domain, struct hw_itt_id id, string_t key, WIDE_TEXT text, size_t length),
     (domain_t, struct hw_itt_id, string_t, BYTES, size_t), (domain, id, key, NARROW_PART(text, length), 0))
WIDE(void, metadata_str_add_with_scope, (domain_t domain, int scope, string_t key, WIDE_TEXT text, size_t length),
     (domain_t, int, string_t, BYTES, size_t), (domain, scope, key, NARROW_PART(text, length), 0))
WIDE(void *, counter_create, (WIDE_TEXT name, WIDE_TEXT domain), (BYTES, BYTES), (NARROW(name), NARROW(domain)))
WIDE(void *, counter_create_typed, (WIDE_TEXT name, WIDE_TEXT domain, int type), (BYTES, BYTES, int),
     (NARROW(name), NARROW(domain), type))
WIDE(void *, counter_create_v3, (domain_t domain, WIDE_TEXT name, int type), (domain_t, BYTES, int),
     (domain, NARROW(name), type))
WIDE(void, sync_create, (const void *lock, WIDE_TEXT type, WIDE_TEXT name, int attribute),
     (const void *, BYTES, BYTES, int), (lock, NULL, NARROW(name), attribute))
WIDE(void, sync_rename, (const void *lock, WIDE_TEXT name), (const void *, BYTES), (lock, NARROW(name)))

#define CALL(name) {#name "W", (void (*)(void))(name)}
static const struct hw_itt_call wide_calls[] = {
	CALL(domain_create), CALL(frame_create), CALL(string_handle_create), CALL(thread_set_name),
	CALL(thr_name_set), CALL(event_create), CALL(metadata_str_add),
	CALL(metadata_str_add_with_scope), CALL(counter_create), CALL(counter_create_typed),
	{"counter_createW_v3", (void (*)(void))counter_create_v3}, CALL(sync_create), CALL(sync_rename),
	{0},
};
// clang-format on

static void fill_name(const char **name, const wchar_t *wide)
{
	string_t kept = !*name && wide ? hw_itt_string_create(NARROW(wide)) : NULL;
	*name = kept ? kept->text : *name;
}

/** What a client has made before it loaded us may have only a wide name. */
static void fill_names(struct hw_itt_global *client)
{
	for (struct hw_itt_domain *domain = client->domains; domain; domain = domain->next)
		fill_name(&domain->name, domain->wide_name);
	for (struct hw_itt_string *string = client->strings; string; string = string->next)
		fill_name(&string->text, string->wide_text);
	if (!hw_itt_has_slot(client, "__itt_counter_create_typed"))
		return;
	for (struct hw_itt_counter *counter = client->counters; counter; counter = counter->next) {
		fill_name(&counter->name, counter->wide_name);
		fill_name(&counter->domain, counter->wide_domain);
	}
}

// NOLINTNEXTLINE(bugprone-reserved-identifier): the name that clients look for.
HW_EXPORT void __itt_api_init(struct hw_itt_global *client, int groups)
{
	if (!hw_itt_is_known(client))
		return;
	fill_names(client);
	hw_itt_shake_hands(
		client, false,
		(const struct hw_itt_call *[]){wide_calls, hw_itt_task_group_calls(groups), NULL});
}
