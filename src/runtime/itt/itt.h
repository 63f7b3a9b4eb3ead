/** @file The objects that an ITT client shares with its collector, as the client lays them out. */
#pragma once
#include "runtime/events/linkage.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef _WIN32
typedef void *hw_itt_mutex[5]; ///< A CRITICAL_SECTION.
#else
#include <pthread.h>
typedef pthread_mutex_t hw_itt_mutex;
#endif

struct hw_itt_id {
	uint64_t words[3];
};

struct hw_itt_domain {
	volatile int flags; ///< The client makes no call while it is 0.
	const char *name;
	const void *wide_name;
	int extra1;
	void *extra2;
	struct hw_itt_domain *next;
};

struct hw_itt_string {
	const char *text;
	const void *wide_text;
	int extra1;
	void *extra2;
	struct hw_itt_string *next;
};

struct hw_itt_counter {
	const char *name;
	const void *wide_name;
	const char *domain;
	const void *wide_domain;
	int type;
	long index;
	int extra1;
	void *extra2;
	struct hw_itt_counter *next;
};

struct hw_itt_clock_info {
	uint64_t ticks_per_second, base;
};

struct hw_itt_clock {
	struct hw_itt_clock_info info;
	void (*ask)(struct hw_itt_clock_info *info, void *data);
	void *data;
	int extra1;
	uint64_t base_ns; ///< In the place of extra2: our clock when theirs read `base`.
	struct hw_itt_clock *next;
};

struct hw_itt_slot {
	const char *name; ///< NULL ends the table.
	void **function;
	void *stub, *declined;
	int group;
};

/** Older clients' is shorter. The table's entries tell which of the last three members exist. */
struct hw_itt_global {
	unsigned char magic[8];
	long major, minor, build_date, initialized, mutex_state[2];
	hw_itt_mutex mutex;
	void *library, *error_handler, *unused;
	struct hw_itt_slot *slots;
	void *next, *threads;
	struct hw_itt_domain *domains;
	struct hw_itt_string *strings;
	int state;
	struct hw_itt_counter *counters;
	unsigned traces;
	void *histograms, *counter_metadata;
};
_Static_assert(offsetof(struct hw_itt_global, counters) ==
		       offsetof(struct hw_itt_global, slots) + 48,
	       "ITT's layout");

/** Each gives the same object for the same name, and never frees it. None waits or calls malloc. */
struct hw_itt_domain *hw_itt_domain_create(const char *name);
struct hw_itt_string *hw_itt_string_create(const char *text);
/** For a name that need not end in NUL. */
struct hw_itt_string *hw_itt_string_of(const char *text, size_t length);
struct hw_itt_counter *hw_itt_counter_create(const char *name, const char *domain, int type);
/** Zeroed, or NULL. */
void *hw_itt_allocate(size_t size);

void hw_itt_sync_create(const void *lock, const char *type, const char *name, int attribute);
void hw_itt_sync_rename(const void *lock, const char *name);
void hw_itt_sync_destroy(const void *lock);
void hw_itt_sync_prepare(const void *lock);
void hw_itt_sync_acquired(const void *lock);
void hw_itt_sync_cancel(const void *lock);
void hw_itt_sync_releasing(const void *lock);

struct hw_itt_call {
	const char *name; ///< Without "__itt_". NULL ends the table.
	void (*function)(void);
};

extern const struct hw_itt_call hw_itt_calls[];
/** NULL if the table has none of that name. */
void *hw_itt_find_call(const struct hw_itt_call *calls, const char *name);
/** Notes that the call which this thread makes next has passed through a client's start-up stub. */
void hw_itt_note_handshake(void);

/** The name of the last group of tasks that the thread declared, or NULL. */
extern HW_HIDDEN HW_THREAD_LOCAL const struct hw_itt_string *hw_itt_last_group;

/** Whether it is a client whose layout we know. Only such a one may be asked for a slot. */
bool hw_itt_is_known(const struct hw_itt_global *client);
bool hw_itt_has_slot(const struct hw_itt_global *client, const char *name);
/** `more` are tables beyond hw_itt_calls, and then NULL. */
void hw_itt_shake_hands(struct hw_itt_global *client, bool only_names_threads,
			const struct hw_itt_call *const *more);
