/** @file Splits an identifier into words, and says what each means where locks are concerned. */
#pragma once
#include "base/memory.h"

/** A word may have several meanings. */
enum {
	HW_WORD_PRIMITIVE = 1 << 0, ///< `mutex`, `cond`: nothing but a kind of lock.
	HW_WORD_LOCK = 1 << 1,	    ///< `lock` as a noun, which programs use for much else.
	HW_WORD_LOCKS = 1 << 2,	    ///< `lock` as a verb, `unlock`, `rdlock`.
	HW_WORD_ACQUIRES = 1 << 3,  ///< `acquire`, `release`.
	HW_WORD_WAITS = 1 << 4,	    ///< `wait`, `notify`.
	HW_WORD_USES = 1 << 5,	    ///< `init`, `enter`: a verb that says nothing without its noun.
	HW_WORD_CREATES = 1 << 6,   ///< `new`, `open`: the lock is returned.
	HW_WORD_ACCESS = 1 << 7,    ///< `read`, `write`.
	HW_WORD_MANNER = 1 << 8,    ///< `timed`, `slow`.
	HW_WORD_GUARD = 1 << 9,	    ///< `guard`, `locker`.
	HW_WORD_SYSTEM = 1 << 10,   ///< `thread`, `omp`: a layer that offers locks.
	HW_WORD_PURPOSE = 1 << 11,  ///< `test`, `with`: the function does more than lock.
	HW_WORD_SPIN = 1 << 12,	    ///< A lock in `spin_lock`, but a loop in `spin_wait`.
	HW_WORD_SETS = 1 << 13,	    ///< OpenMP's verbs, which mean something else anywhere else.
	// Each of these narrows one of the above.
	HW_WORD_OWNED = 1 << 14,     ///< `mutex`, `rwlock`: only its holder releases it.
	HW_WORD_CONDITION = 1 << 15, ///< `cond`, `cv`.
	HW_WORD_ENTERS = 1 << 16,    ///< `enter`.
	HW_WORD_LETS_GO = 1 << 17,   ///< `unlock`, `release`, `signal`.
	HW_WORD_WHEN = 1 << 18,	     ///< `when`, as in `LockWhen`.

	HW_WORD_NOUN = HW_WORD_PRIMITIVE | HW_WORD_LOCK | HW_WORD_SPIN,
	HW_WORD_VERB =
		HW_WORD_LOCKS | HW_WORD_ACQUIRES | HW_WORD_WAITS | HW_WORD_USES | HW_WORD_CREATES,
};

enum { HW_MOST_WORDS = 8 };

/** The words of an identifier, less those that only qualify another, such as `timed` or `read`. */
struct hw_words {
	unsigned meanings[HW_MOST_WORDS]; ///< 0 for any other word.
	size_t count;			  ///< 0 if there are too many.
	unsigned all;			  ///< Every meaning, those of the qualifiers too.
	unsigned last, before_last;	  ///< Or 0.
};

/** Splits at underscores, digits and changes of case. */
struct hw_words hw_words_of(const char *identifier, size_t size);
