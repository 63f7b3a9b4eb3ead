#include "runtime/linux/openmp/openmp_locks.h"

#include "runtime/events/annotate.h"
#include "runtime/events/sync.h"
#include "runtime/events/uses.h"
#include "runtime/linux/openmp/openmp_entries.h"

#define ALWAYS_INLINE __attribute__((always_inline)) static inline
#define OMP_LOCK(lock) HW_SYNC_CALL(lock, HW_A_OMP_LOCK, false)

_Static_assert(HW_OMP_omp_test_lock == HW_OMP_omp_set_lock - 1, "a lock's test precedes its set");

ALWAYS_INLINE void set(enum hw_omp_entry entry, const struct hw_sync_call *call, void *lock)
{
	void (*real)(void *) = hw_omp_real[entry];
	int (*test)(void *) = hw_omp_real[entry - 1];
	if (__builtin_expect(!test(lock), 0)) {
		hw_waiters_add(lock, 1);
		hw_sync_wait(call, NULL, 0);
		real(lock);
		hw_sync_waited(call, true);
		hw_waiters_add(lock, -1);
	}
	hw_sync_taken(lock, call->site, call->frame);
	hw_count_hold(lock, HW_USED_HOLD);
}

ALWAYS_INLINE void unset(void (*real)(void *), const struct hw_sync_call *call, void *lock)
{
	bool has_waiters = hw_has_waiters(lock);
	if (hw_sync_release_quietly(lock, has_waiters)) {
		real(lock);
		return;
	}
	struct hw_releasing release = hw_sync_releasing(lock, has_waiters);
	real(lock);
	if (!hw_sync_is_held(lock)) // Else it is nested.
		hw_sync_released(call, &release);
}

#define INIT(name)                                           \
	static void name(void *lock)                         \
	{                                                    \
		HW_OMP_REAL(name)(lock);                     \
		hw_sync_send(HW_ON_INIT, OMP_LOCK(lock), 0); \
	}
#define DESTROY(name)                                             \
	static void name(void *lock)                              \
	{                                                         \
		HW_OMP_REAL(name)(lock);                          \
		hw_sync_send_bare(HW_ON_DESTROY, OMP_LOCK(lock)); \
	}
#define TEST(name)                                                                            \
	static int name(void *lock)                                                           \
	{                                                                                     \
		int depth = HW_OMP_REAL(name)(lock);                                          \
		if (depth)                                                                    \
			hw_sync_taken(lock, __builtin_return_address(0), HW_CALLERS_FRAME()); \
		return depth;                                                                 \
	}
#define SET(name)                                         \
	static void name(void *lock)                      \
	{                                                 \
		set(HW_OMP_##name, OMP_LOCK(lock), lock); \
	}
#define UNSET(name)                                             \
	static void name(void *lock)                            \
	{                                                       \
		unset(HW_OMP_REAL(name), OMP_LOCK(lock), lock); \
	}

/** A critical section cannot be tried, so we count the threads that are in it or want to be. */
struct section {
	_Alignas(64) const void *_Atomic name;
	_Atomic int threads;
	_Atomic uint32_t entries;
	_Atomic uint64_t second_came_at;
};

enum { SECTION_COUNT = 512, MOST_PROBES = 16, MOST_NESTED = 8 };

/** NULL if there is no room. */
static struct section *section_for(const void *name)
{
	static struct section sections[SECTION_COUNT];
	size_t start = hw_mix(0, (uintptr_t)name);
	for (size_t i = 0; i < MOST_PROBES; i++) {
		struct section *section = &sections[(start + i) % SECTION_COUNT];
		const void *there = section->name;
		if ((!there && atomic_compare_exchange_strong(&section->name, &there, name)) ||
		    there == name)
			return section;
	}
	return NULL;
}

static HW_THREAD_LOCAL struct {
	struct {
		struct section *section;
		const void *runtime;
	} at[MOST_NESTED];
	uint32_t count;
	bool is_in_runtime; ///< LLVM's GOMP_critical_start calls its own __kmpc_critical.
} entered;

const void *hw_omp_critical_runtime(const void *otherwise)
{
	return entered.count - 1 < MOST_NESTED ? entered.at[entered.count - 1].runtime : otherwise;
}

/** GCC passes a name first, if there is one, and Clang third. */
typedef void critical_fn(void *a, void *b, void *c, void *d);

static const char unnamed_critical;

ALWAYS_INLINE const void *name_in(enum hw_omp_entry entry, void *a, void *c)
{
	if (entry == HW_OMP_GOMP_critical_start || entry == HW_OMP_GOMP_critical_end)
		return &unnamed_critical;
	return entry >= HW_OMP___kmpc_critical ? c : a;
}

ALWAYS_INLINE void name_once(const struct hw_sync_call *call)
{
	static _Atomic uint32_t named_by;
	if (call->lock == &unnamed_critical && (!named_by || named_by != *hw_own_pid)) {
		hw_sync_name(call, sizeof(unnamed_critical), "omp critical");
		named_by = *hw_own_pid;
	}
}

ALWAYS_INLINE void enter(critical_fn *real, const struct hw_sync_call *call, void *a, void *b,
			 void *c, void *d)
{
	struct section *section = NULL;
	if (entered.count < MOST_NESTED) {
		section = section_for((const void *)call->lock);
		entered.at[entered.count].section = section;
		entered.at[entered.count].runtime = real;
	}
	entered.count++;
	name_once(call);
	int others = section ? section->threads++ : 0;
	uint32_t entries = section ? section->entries : 0;
	if (others == 1)
		section->second_came_at = hw_stamp();
	if (others)
		hw_sync_wait(call, NULL, 0);
	entered.is_in_runtime = true;
	real(a, b, c, d);
	entered.is_in_runtime = false;
	// The first to come may have been overtaken on the way in.
	bool was_overtaken =
		section && section->entries++ != entries && !others && section->second_came_at;
	if (was_overtaken)
		hw_sync_wait_since(call, section->second_came_at);
	if (others || was_overtaken)
		hw_sync_waited(call, true);
	hw_sync_taken(call->lock, call->site, call->frame);
	hw_count_hold(call->lock, HW_USED_HOLD);
}

ALWAYS_INLINE void leave(critical_fn *real, const struct hw_sync_call *call, void *a, void *b,
			 void *c, void *d)
{
	struct section *section = entered.count && --entered.count < MOST_NESTED
					  ? entered.at[entered.count].section
					  : NULL;
	bool has_waiters = section && --section->threads > 0;
	bool is_quiet = hw_sync_release_quietly(call->lock, has_waiters);
	struct hw_releasing release;
	if (!is_quiet)
		release = hw_sync_releasing(call->lock, has_waiters);
	entered.is_in_runtime = true;
	real(a, b, c, d);
	entered.is_in_runtime = false;
	if (!is_quiet)
		hw_sync_released(call, &release);
}

#define WRAP_CRITICAL(name, how)                                                                 \
	static void name(void *a, void *b, void *c, void *d)                                     \
	{                                                                                        \
		if (entered.is_in_runtime)                                                       \
			HW_OMP_REAL(name)(a, b, c, d);                                           \
		else                                                                             \
			how(HW_OMP_REAL(name),                                                   \
			    HW_SYNC_CALL(name_in(HW_OMP_##name, a, c), HW_A_CRITICAL, false), a, \
			    b, c, d);                                                            \
	}
#define CRITICAL(name) WRAP_CRITICAL(name, enter)
#define CRITICAL_END(name) WRAP_CRITICAL(name, leave)

#define DEFINE(name, version, shape) shape(name)
HW_OMP_LOCK_ENTRIES(DEFINE)

void *const hw_omp_lock_wrappers[] = {HW_OMP_LOCK_ENTRIES(HW_OMP_WRAPPER)};
