#include "profile/calls/lock_roles.h"

#include "base/text/strings.h"
#include "profile/calls/lock_vocabulary.h"
#include "profile/calls/lock_wrappers.h"

/** Names that a standard or a virtual machine fixes. One that ends in `*` is a beginning. */
static const struct {
	enum hw_lock_role role;
	const char *const *names;
} fixed[] = {
	{HW_RUNS_ONCE,
	 (const char *const[]){"__cxa_guard_acquire", "pthread_once", "__pthread_once*",
			       "___pthread_once", "call_once", "std::sys::sync::once::*",
			       "std::sys_common::once::*", "std::sync::once::Once::*", NULL}},
	{HW_ALLOCATES, (const char *const[]){"malloc",
					     "calloc",
					     "realloc",
					     "reallocarray",
					     "free",
					     "cfree",
					     "memalign",
					     "posix_memalign",
					     "aligned_alloc",
					     "malloc_trim",
					     "__libc_malloc",
					     "__libc_calloc",
					     "__libc_realloc",
					     "__libc_free",
					     "_int_free*",
					     "arena_get*",
					     "tcache_thread_shutdown",
					     "operator new",
					     "operator new[]",
					     "operator delete",
					     "operator delete[]",
					     NULL}},
	{HW_ENTERS_JAVA_MONITOR,
	 (const char *const[]){"ObjectMonitor::enter*", "ObjectMonitor::EnterI",
			       "ObjectMonitor::ReenterI", "ObjectMonitor::reenter*", NULL}},
	{HW_LEAVES_JAVA_MONITOR,
	 (const char *const[]){"ObjectMonitor::exit*", "ObjectMonitor::ExitEpilog", NULL}},
};

static enum hw_lock_role fixed_role(const char *function)
{
	for (size_t i = 0; i < HW_COUNT(fixed); i++) {
		for (const char *const *name = fixed[i].names; *name; name++) {
			size_t size = strcspn(*name, "*");
			if (!strncmp(function, *name, size) && ((*name)[size] || !function[size]))
				return fixed[i].role;
		}
	}
	return HW_NO_LOCK_ROLE;
}

/** `LockAcquireExtended` does more than wrap a lock, but all of it to take one. */
static bool acquires_lock(const struct hw_words *words)
{
	for (size_t i = 1; i < words->count; i++)
		if (words->meanings[i - 1] & HW_WORD_LOCK && words->meanings[i] & HW_WORD_ACQUIRES)
			return !(words->all & HW_WORD_PURPOSE);
	return false;
}

enum hw_lock_role hw_lock_role_of(const char *function)
{
	enum hw_lock_role role = fixed_role(function);
	if (role)
		return role;
	struct hw_lock_name name = hw_lock_name_of(function);
	unsigned verbs = name.own.all, nouns = verbs | name.lock_class;
	// `LockWhenWithTimeout` has too many words for a wrapper.
	if (name.lock_class & (HW_WORD_OWNED | HW_WORD_CONDITION) &&
	    (verbs & HW_WORD_WHEN || name.own.meanings[0] & HW_WORD_WAITS) &&
	    !(verbs & HW_WORD_LETS_GO))
		return HW_AWAITS_CONDITION;
	// What a guard's constructor waits for depends on its arguments.
	if (name.is_constructor || !(name.is_wrapper || acquires_lock(&name.own)) ||
	    !(nouns & (HW_WORD_OWNED | HW_WORD_CONDITION | HW_WORD_LOCK)))
		return HW_NO_LOCK_ROLE;
	if (name.is_destructor || verbs & HW_WORD_LETS_GO)
		return HW_LETS_GO;
	if (verbs & HW_WORD_WAITS && !(verbs & HW_WORD_ACQUIRES))
		return nouns & (HW_WORD_OWNED | HW_WORD_CONDITION) ? HW_AWAITS_CONDITION
								   : HW_NO_LOCK_ROLE;
	bool takes = name.own.count ? verbs & (HW_WORD_LOCKS | HW_WORD_ACQUIRES | HW_WORD_ENTERS)
				    : verbs & HW_WORD_ACCESS;
	if (!takes || verbs & HW_WORD_CREATES || !(nouns & (HW_WORD_OWNED | HW_WORD_LOCK)))
		return HW_NO_LOCK_ROLE;
	return nouns & (HW_WORD_OWNED | HW_WORD_ACCESS | HW_WORD_SPIN) ? HW_TAKES_MUTEX
								       : HW_TAKES_LOCK;
}
