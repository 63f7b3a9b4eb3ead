#include "profile/calls/lock_wrappers.h"

#include "base/interner.h"
#include "base/text/strings.h"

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

/** `Mutex`, `SpinLock`, `MutexGuard`, `QReadLocker`. 0 for any other class. */
static unsigned lock_class_meanings(struct hw_bytes name)
{
	struct hw_words words = hw_words_of(name.at, name.size);
	bool is_lock = words.last & HW_WORD_GUARD ? words.all & (HW_WORD_NOUN | HW_WORD_ACCESS)
						  : words.last & HW_WORD_NOUN;
	return is_lock ? words.all : 0;
}

static bool is_lock_method(const struct hw_words *words)
{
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

struct hw_lock_name hw_lock_name_of(const char *function)
{
	struct hw_bytes owner = {"", 0}, own = {"", 0};
	split_name(function, &owner, &own);
	size_t tilde = *own.at == '~';
	bool is_special =
		own.size - tilde == owner.size && !memcmp(own.at + tilde, owner.at, owner.size);
	struct hw_lock_name name = {hw_words_of(own.at, own.size), lock_class_meanings(owner),
				    .is_constructor = is_special && !tilde,
				    .is_destructor = is_special && tilde};
	// `Account::lock` may do anything.
	name.is_wrapper = (name.lock_class && (is_special || is_lock_method(&name.own))) ||
			  (!(owner.size && name.own.count == 1) && is_lock_function(&name.own));
	return name;
}

bool hw_is_lock_wrapper(const char *function)
{
	return hw_lock_name_of(function).is_wrapper;
}
