/** @file Binds an ITT client's calls to ours. It may run on any thread, at any time, many times. */
#include "runtime/events/send.h"
#include "runtime/itt/itt.h"

#include <string.h>

enum {
	OLDEST_BUILD = 20101002, ///< Before it, a slot had another layout.
	FSYNC_GROUP = 0x20,	 ///< A second set of the sync calls, under the same names.
};
#define PREFIX "__itt_"

static bool has_slot(const struct hw_itt_global *client, const char *name)
{
	for (const struct hw_itt_slot *slot = client->slots; slot->name; slot++)
		if (strcmp(slot->name, name) == 0)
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
	if (has_slot(client, PREFIX "counter_create_typed"))
		client->counters = NULL;
	if (has_slot(client, PREFIX "histogram_create"))
		client->histograms = NULL;
	if (has_slot(client, PREFIX "bind_context_metadata_to_counter"))
		client->counter_metadata = NULL;
}

static void *find_call(const struct hw_itt_call *calls, const char *name)
{
	for (; calls && calls->name; calls++)
		if (strcmp(calls->name, name) == 0)
			return (void *)calls->function;
	return NULL;
}

static void *function_for(const struct hw_itt_slot *slot, bool only_names_threads,
			  const struct hw_itt_call *more)
{
	if (only_names_threads && strcmp(slot->name, PREFIX "thr_name_set") != 0 &&
	    strcmp(slot->name, PREFIX "thread_set_name") != 0)
		return slot->declined;
	if (!hw_channel() || slot->group == FSYNC_GROUP ||
	    strncmp(slot->name, PREFIX, strlen(PREFIX)) != 0)
		return slot->declined;
	void *function = find_call(hw_itt_calls, slot->name + strlen(PREFIX));
	function = function ? function : find_call(more, slot->name + strlen(PREFIX));
	return function ? function : slot->declined;
}

void hw_itt_shake_hands(struct hw_itt_global *client, bool only_names_threads,
			const struct hw_itt_call *more)
{
	static const unsigned char magic[] = {0xed, 0xab, 0xab, 0xec, 0x0d, 0xee, 0xda, 0x30};
	if (!client || memcmp(client->magic, magic, sizeof(magic)) != 0 ||
	    client->build_date < OLDEST_BUILD)
		return;
	adopt_objects(client);
	hw_send_value(HW_WIRE_CONNECTED, 0);
	hw_itt_note_handshake();
	// Last, as other threads call through a slot once it is written. None may keep its stub.
	for (struct hw_itt_slot *slot = client->slots; slot->name; slot++)
		__atomic_store_n(slot->function, function_for(slot, only_names_threads, more),
				 __ATOMIC_RELEASE);
}
