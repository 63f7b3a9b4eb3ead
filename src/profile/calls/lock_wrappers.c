#include "profile/calls/lock_wrappers.h"

#include "base/interner.h"
#include "base/text/strings.h"
#include "profile/calls/lock_vocabulary.h"

/** Finds a function's own name and the one before it, without template arguments or parameters. */
static void split_name(const char *function, struct hw_bytes *owner, struct hw_bytes *own)
{
	// Rust writes a trait's method as `<Type as Trait>::method`.
	bool in_impl = *function == '<';
	int depth = 0;
	for (const char *at = function + in_impl; *at && (depth || !strchr("@.", *at));) {
		size_t size = strcspn(at, "<>(){}[]:@. ");
		if (size && !depth) {
			*owner = *own;
			*own = (struct hw_bytes){at, size};
		} else if (in_impl && !depth && hw_starts_with(at, " as ")) {
			depth++;
		} else if (!size) {
			depth += strchr("<([", *at) ? 1 : depth && strchr(">)]", *at) ? -1 : 0;
		}
		at += size ? size : 1;
	}
}

/** `Mutex`, `SpinLock`, `MutexGuard`, `QReadLocker`. */
static bool is_lock_class(struct hw_bytes name)
{
	struct hw_words words = hw_words_of(name.at, name.size);
	if (words.last & HW_WORD_GUARD)
		return words.all & (HW_WORD_NOUN | HW_WORD_ACCESS);
	return words.last & HW_WORD_NOUN;
}

static bool is_lock_method(struct hw_bytes owner, struct hw_bytes own, const struct hw_words *words)
{
	size_t tilde = *own.at == '~';
	if (own.size - tilde == owner.size && !memcmp(own.at + tilde, owner.at, owner.size))
		return true;
	if (!words->count)
		return words->all & HW_WORD_ACCESS;
	// Whatever follows the verb says how: `wait_for`, `LockWhen`.
	for (size_t i = 1; i < words->count; i++)
		if (!words->meanings[i])
			return false;
	return words->meanings[0] & HW_WORD_VERB;
}

static bool acts_on(unsigned verb, unsigned noun, const struct hw_words *words)
{
	if (verb & HW_WORD_SETS)
		return noun & HW_WORD_LOCK && words->all & HW_WORD_SYSTEM;
	if (noun & HW_WORD_PRIMITIVE)
		return verb & HW_WORD_VERB;
	if (noun & HW_WORD_SPIN)
		return verb & (HW_WORD_LOCKS | HW_WORD_ACQUIRES);
	if (!(noun & HW_WORD_LOCK))
		return false;
	// `cache_lock_init` sets up one particular lock, and is where its name is to be found.
	bool is_general = words->count == 2 ||
			  words->all & (HW_WORD_SYSTEM | HW_WORD_PRIMITIVE | HW_WORD_SPIN);
	return verb & (HW_WORD_LOCKS | HW_WORD_ACQUIRES) ||
	       (is_general && verb & (HW_WORD_USES | HW_WORD_CREATES));
}

static bool is_lock_function(const struct hw_words *words)
{
	if (words->all & HW_WORD_PURPOSE)
		return false;
	if (words->last & HW_WORD_LOCKS &&
	    (words->count == 1 || words->before_last & HW_WORD_SYSTEM))
		return true;
	return acts_on(words->last, words->before_last, words) ||
	       acts_on(words->before_last, words->last, words);
}

bool hw_is_lock_wrapper(const char *function)
{
	struct hw_bytes owner = {"", 0}, own = {"", 0};
	split_name(function, &owner, &own);
	struct hw_words words = hw_words_of(own.at, own.size);
	if (is_lock_class(owner) && is_lock_method(owner, own, &words))
		return true;
	// `Account::lock` may do anything.
	return !(owner.size && words.count == 1) && is_lock_function(&words);
}
