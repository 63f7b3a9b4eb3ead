/** @file Tells apart the locks that follow each other at one address. Events come in time order. */
#pragma once
#include "base/sort.h"
#include "profile/lock_names/lock_sites.h"
#include "profile/model/locks.h"

struct hw_lock_state {
	uint32_t open_waits;
	uint32_t taken_releases; ///< By a thread that had taken it.
	uint32_t creator;	 ///< The thread that initialized it, or HW_NONE.
	uint64_t known_until;	 ///< When a wait last calls it by a name that it has had; or 0.
	bool is_still_read;	 ///< Its last release left other readers, and has let no waiter in.
	bool is_only_named;	 ///< Nothing says yet what it is.
	bool has_seen_wait;	 ///< The runtime saw one, and not only a look from outside.
	uint8_t waited_as;	 ///< If so, the kind of the call that it saw last.
	bool is_held;		 ///< Its waiters wait for a holder, whatever its kind.
	const char *known_as;	 ///< The name of a runtime's own lock, or NULL.
};

struct hw_lock_identities {
	const struct hw_result *result;
	struct hw_locks *locks; ///< It adds to `all`.
	struct hw_lock_places *places;
	uint32_t *current;		     ///< By object.
	HW_VEC(struct hw_lock_state) states; ///< By lock.
	struct hw_map objects, names;	     ///< By process and address: an object; a sync row.
	struct hw_map last_uses;	     ///< By object and name: a sync row.
	struct hw_map placeless;
	hw_keyed_ids by_address; ///< All objects, once a series has needed them.
};

void hw_lock_identities_init(struct hw_lock_identities *identities, struct hw_locks *locks,
			     struct hw_lock_places *places);
void hw_lock_identities_deinit(struct hw_lock_identities *identities);

/** For a row that inits, destroys or names an object, or a series of them. */
void hw_lock_identities_take(struct hw_lock_identities *identities, uint32_t id);
/** The lock that is there now. */
uint32_t hw_lock_in(struct hw_lock_identities *identities, uint32_t object, enum hw_lock_kind kind);
/** The lock that a row waits for. If the source calls it by another name now, it is a new one. */
uint32_t hw_lock_awaited(struct hw_lock_identities *identities, const struct hw_sync_row *row);
/** For waits that have no object: one for each kind and key. */
uint32_t hw_lock_without_object(struct hw_lock_identities *identities, enum hw_lock_kind kind,
				uint32_t key);
