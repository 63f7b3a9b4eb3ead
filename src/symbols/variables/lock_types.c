#include "symbols/variables/lock_types.h"

#include "base/text/strings.h"

enum { CONDITION_SIZE = 48 }; ///< Of pthread_cond_t, in glibc and in musl.

static bool is_c_lock(const char *name)
{
	static const char *const names[] = {
		"sem_t",      "mtx_t",		 "cnd_t",	"once_flag",  "atomic_flag",
		"omp_lock_t", "omp_nest_lock_t", "GMutex",	"GRecMutex",  "GRWLock",
		"GCond",      "QMutex",		 "QBasicMutex", "_IO_lock_t",
	};
	for (size_t i = 0; i < HW_COUNT(names); i++)
		if (hw_equal(name, names[i]))
			return true;
	return hw_starts_with(name, "pthread_") && hw_ends_with(name, "_t");
}

/** By the names of their structs, since a PDB leaves out typedefs such as SRWLOCK. */
static bool is_windows_lock(const char *name)
{
	static const char *const names[] = {
		"_RTL_CRITICAL_SECTION",
		"_RTL_SRWLOCK",
		"_RTL_CONDITION_VARIABLE",
		"_RTL_RUN_ONCE",
		"_RTL_BARRIER",
		"_Mtx_internal_imp_t",
		"_Cnd_internal_imp_t",
		"Concurrency::critical_section",
		"Concurrency::reader_writer_lock",
	};
	for (size_t i = 0; i < HW_COUNT(names); i++)
		if (hw_equal(name, names[i]))
			return true;
	return false;
}

/** The last part of a qualified name, with its template arguments. */
static const char *own_name(const char *name)
{
	const char *own = name;
	for (int depth = 0; *name; name++) {
		depth += (*name == '<') - (*name == '>');
		name += hw_starts_with(name, "->"); // In the type of a Rust function.
		if (!depth && hw_starts_with(name, "::"))
			own = name + 2;
	}
	return own;
}

static bool is_library_lock(const char *own)
{
	static const char *const templates[] = {"atomic<", "Atomic<", "counting_semaphore<",
						"barrier<", NULL};
	static const char *const words[] = {
		"mutex",       "Mutex",	  "RwLock",    "SpinLock",  "condition_variable",
		"Condvar",     "CondVar", "once_flag", "Once",	    "Atomic",
		"atomic_flag", "latch",	  "Barrier",   "semaphore",
	};
	// Any other template, such as Rust's `Mutex<T>`, holds a lock and the data that it guards.
	if (strchr(own, '<'))
		return hw_starts_with_any(own, templates);
	for (size_t i = 0; i < HW_COUNT(words); i++)
		if (strstr(own, words[i]))
			return true;
	return false;
}

struct hw_known_type hw_know_type(const char *name)
{
	static const char *const standard[] = {
		"std::",	 "__gnu_cxx::", "core::",	 "alloc::",	      "lock_api::",
		"parking_lot::", "once_cell::", "lazy_static::", "crossbeam_utils::", NULL,
	};
	static const char *const others[] = {"absl::", "boost::", "tbb::", NULL};
	static const char *const tuple_leaves[] = {"_Head_base<", "__tuple_leaf<", NULL};
	struct hw_known_type known = {.tuple_index = -1};
	const char *own = own_name(name);
	bool is_standard = hw_starts_with_any(name, standard);
	if (is_c_lock(name) || is_windows_lock(name) ||
	    ((is_standard || hw_starts_with_any(name, others)) && is_library_lock(own)))
		known.role = HW_TYPE_LOCK;
	else if (is_standard && !hw_starts_with(own, "pair<"))
		known.role = HW_TYPE_WRAPPER;
	// Its constructor is in the C++ library, so clang does not describe it.
	if (is_standard && hw_equal(own, "condition_variable"))
		known.size = CONDITION_SIZE;
	if (is_standard && hw_starts_with_any(own, tuple_leaves))
		known.tuple_index = (int32_t)strtol(strchr(own, '<') + 1, NULL, 10);
	return known;
}
