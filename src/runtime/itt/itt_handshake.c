/** @file Binds an ITT client's calls to ours. It may run on any thread, at any time, many times. */
#include "runtime/events/send.h"
#include "runtime/itt/itt.h"

#include <string.h>

enum {
	OLDEST_BUILD = 20101002, ///< Before it, a slot had another layout.
	FSYNC_GROUP = 0x20,	 ///< A second set of the sync calls, under the same names.
};
#define PREFIX "__itt_"

/** On Windows, a call that takes text has an `A` in its name, or a `W` if that is wide. */
static bool is_called(const char *slot, const char *name)
{
	for (;; slot++, name++) {
		slot += *slot == 'A';
		if (*slot != *name || !*name)
			return *slot == *name;
	}
}

bool hw_itt_has_slot(const struct hw_itt_global *client, const char *name)
{
	for (const struct hw_itt_slot *slot = client->slots; slot->name; slot++)
		if (is_called(slot->name, name))
			return true;
	return false;
}

/** The client already holds these objects, and would free them if they stayed on its lists. */
static void adopt_objects(struct hw_itt_global *client)
{
	for (struct hw_itt_domain *domain = client->domains; domain; domain = domain->next)
		domain->flags = 1;
	client->domains = NULL;
	client->strings = NULL;
	if (hw_itt_has_slot(client, PREFIX "counter_create_typed"))
		client->counters = NULL;
	if (hw_itt_has_slot(client, PREFIX "histogram_create"))
		client->histograms = NULL;
	if (hw_itt_has_slot(client, PREFIX "bind_context_metadata_to_counter"))
		client->counter_metadata = NULL;
}

void *hw_itt_find_call(const struct hw_itt_call *calls, const char *name)
{
	for (; calls->name; calls++)
		if (is_called(name, calls->name))
			return (void *)calls->function;
	return NULL;
}

static void *function_for(const struct hw_itt_slot *slot, bool only_names_threads,
			  const struct hw_itt_call *const *more)
{
	if (only_names_threads && strcmp(slot->name, PREFIX "thr_name_set") != 0 &&
	    strcmp(slot->name, PREFIX "thread_set_name") != 0)
		return slot->declined;
	if (!hw_channel() || slot->group == FSYNC_GROUP ||
	    strncmp(slot->name, PREFIX, strlen(PREFIX)) != 0)
		return slot->declined;
	void *function = hw_itt_find_call(hw_itt_calls, slot->name + strlen(PREFIX));
	for (; !function && *more; more++)
		function = hw_itt_find_call(*more, slot->name + strlen(PREFIX));
	return function ? function : slot->declined;
}

bool hw_itt_is_known(const struct hw_itt_global *client)
{
	static const unsigned char magic[] = {0xed, 0xab, 0xab, 0xec, 0x0d, 0xee, 0xda, 0x30};
	return client && memcmp(client->magic, magic, sizeof(magic)) == 0 &&
	       client->build_date >= OLDEST_BUILD;
}

void hw_itt_shake_hands(struct hw_itt_global *client, bool only_names_threads,
			const struct hw_itt_call *const *more)
{
	if (!hw_itt_is_known(client))
		return;
	adopt_objects(client);
	hw_send_value(HW_WIRE_CONNECTED, 0);
	hw_itt_note_handshake();
	// Last, as other threads call through a slot once it is written. None may keep its stub.
	for (struct hw_itt_slot *slot = client->slots; slot->name; slot++)
		__atomic_store_n(slot->function, function_for(slot, only_names_threads, more),
				 __ATOMIC_RELEASE);
}
