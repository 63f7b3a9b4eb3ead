#include "unit.h"

#include "base/text/strings.h"
#include "profile/calls/lock_roles.h"
#include "profile/calls/lock_wrappers.h"
#include "profile/lock_names/lock_expressions.h"

static const struct {
	const char *text, *lock; ///< "" for none.
} statements[] = {
	{"\tpthread_mutex_init(&queue->guard, NULL);\n", "queue->guard"},
	{"if (pthread_cond_wait(&q->ready, &q->m))\n\tpthread_mutex_lock(&other);", "q->ready"},
	{"rc = pthread_cond_timedwait(\n\t&q->ready, // why\n\t&q->m, &at);", "q->ready"},
	{"} else if (pthread_rwlock_tryrdlock(&(t->rw)) == 0) {", "t->rw"},
	{"pthread_mutex_lock((pthread_mutex_t *)&s->raw);", "s->raw"},
	{"pthread_mutex_lock(static_cast<pthread_mutex_t *>(arg));", "arg"},
	{"pthread_spin_lock(locks + i);", "locks + i"},
	{"pthread_mutex_lock(&(*p).m);", "(*p).m"},
	{"pthread_mutex_lock(lock_for(table, key));", "lock_for(table, key)"},
	{"pthread_mutex_lock(&m); n++; pthread_mutex_unlock(&m);", "m"},
	{"pthread_barrier_wait( & start /* all, (at once */ );", "start"},
	{"pthread_once(&ready, set_up);", "ready"},
	{"pthread_mutex_lock(&größe);", "größe"},
	{"CHECK(mtx_lock(&m) == thrd_success, \"mtx_lock(&x)\", '\"');", "m"},
	{"cnd_wait(c, m);", "c"},
	{"while (sem_wait(&pool.slots) && errno == EINTR)", "pool.slots"},
	{"sem_t *slots = sem_open(\"/slots\", O_CREAT, 0600, 1);", "slots"},
	{"if ((s->gate = sem_open(name, 0)) == SEM_FAILED)", "s->gate"},
	{"self->lock =\n\tPyThread_allocate_lock();", "self->lock"},
	{"omp_set_nest_lock(p);", "p"},
	{"omp_init_lock(&bins[i]);", "bins[i]"},
	{"syscall(SYS_futex, &w->word, FUTEX_WAIT, 1, NULL);", "w->word"},
	{"MUTEX_LOCK(gil->mutex);", "gil->mutex"},
	{"COND_TIMED_WAIT(gil->cond, gil->mutex, interval, timed_out);", "gil->cond"},
	{"err = uv_mutex_init(&loop->wq_mutex);", "loop->wq_mutex"},
	{"mutex_lock(&item_locks[hv & mask]);", "item_locks[hv & mask]"},
	{"sqlite3_mutex_enter(db->mutex);", "db->mutex"},
	{"ACQUIRE_LOCK(self->io_lock);", "self->io_lock"},
	{"std::lock_guard<std::mutex> hold(mutex_);", "mutex_"},
	{"std::unique_lock<std::mutex> lock(this->m, std::try_to_lock);", "this->m"},
	{"const std::shared_lock<Mutex<int>>\n\tlock(*owner);", "*owner"},
	{"std::scoped_lock l{a.m};", "a.m"},
	{"auto l = std::unique_lock(m);", "m"},
	{"absl::MutexLock lock(&mu_);", "mu_"},
	{"QMutexLocker locker(&d->mutex);", "d->mutex"},
	{"std::call_once(flag, [] { go(); });", "flag"},
	{"shards[i].mu.lock();", "shards[i].mu"},
	{"if (busy) Registry::get().mu->lock_shared();", "Registry::get().mu"},
	{"return (*p).try_lock_for(1ms);", "*p"},
	{"cv_.wait(lock, [&] {\n\treturn other.try_lock();\n});", "cv_"},
	{"void lock() const { inner.lock(); }", "inner"},
	{"sync.arrive_and_wait();", "sync"},
	{"let mut state = self.state.lock().unwrap();", "self.state"},
	{"*COUNTER.lock().unwrap() += 1;", "COUNTER"},
	{"let g: Guard<'a> = pair.0.read()?;", "pair.0"},
	{"let g = self\n    .table\n    .write()\n    .unwrap();", "self.table"},
	{"log.lock().unwrap().write();", "log"},
	{"g = ready.wait_while(g, |n| *n == 0).unwrap();", "ready"},

	{"EnterCriticalSection(&cache.shards[i].lock);\r\n", "cache.shards[i].lock"},
	{"InitializeCriticalSectionAndSpinCount(&queue->guard, 4000);", "queue->guard"},
	{"AcquireSRWLockShared(&config_lock);", "config_lock"},
	{"SleepConditionVariableCS(&q->ready, &q->guard, INFINITE);", "q->ready"},
	{"if (WaitForSingleObject(job->done, 100) == WAIT_TIMEOUT)", "job->done"},
	{"WaitOnAddress(&state, &busy, sizeof state, INFINITE);", "state"},
	{"spool_mutex = CreateMutexW(NULL, FALSE, NULL);", "spool_mutex"},
	{"HANDLE done = ::CreateEvent(&security, TRUE, FALSE, nullptr);", "done"},
	{"slots[i] =\n\tCreateSemaphoreExA(NULL, 0, 9, NULL, 0, access);", "slots[i]"},
	{"start(CreateEventW(&security, TRUE, FALSE, NULL));", ""},
	{"WaitForMultipleObjects(count, handles, FALSE, INFINITE);", ""},
	{"", ""},
	{"}\npthread_mutex_lock(&next);", ""},
	{"\npthread_mutex_lock(&next);", ""},
	{"go(); // pthread_mutex_lock(&m);\npthread_mutex_lock(&next);", ""},
	{"puts(\"pthread_mutex_lock(&m)\");", ""},
	{"    .lock()\n    .unwrap();", ""},
	{"\t&q->m);", ""},
	{"pthread_mutex_lock(&cut", ""},
	{"pthread_mutex_lock(&a); pthread_mutex_lock(&b);", ""},
	{"pthread_mutex_lock(left ? &a : &b);", ""},
	{"std::scoped_lock both(a.m, b.m);", ""},
	{"std::lock(a, b);", ""},
	{"std::get<0>(locks).lock();", ""},
	{"static void mutex_lock(pthread_mutex_t *m) {", ""},
	{"pthread_mutexattr_init(&attributes);", ""},
	{"item_lock(hv);", ""},
	{"hold_mutex(20);", ""},
	{"STATS_LOCK();", ""},
	{"update_block(&block);", ""},
	{"file.read(buffer);", ""},
	{"pthread_mutex_lock(&m[\x1b]);", ""},
	{"pthread_mutex_lock(&m\xff);", ""},
	{"mtx_lock(&a123456789.b123456789.c123456789.d123456789.e123456789.f12345);", ""},
};

static void statements_give_their_lock(void **state)
{
	int failures = 0;
	for (size_t i = 0; i < HW_COUNT(statements); i++) {
		HW_AUTO_FREE char *lock = hw_lock_expression(statements[i].text);
		if (lock ? *lock && hw_equal(lock, statements[i].lock) : !*statements[i].lock)
			continue;
		print_error("%s gives %s\n", statements[i].text, lock ? lock : "nothing");
		failures++;
	}
	assert_int_equal(failures, 0);
}

static void a_known_call_gives_its_receiver(void **state)
{
	HW_AUTO_FREE char *found = hw_method_receiver("\tshards[i].mu.TAKE();\nnext();");
	assert_string_equal(found, "shards[i].mu");
	assert_null(hw_method_receiver("if (busy) mu.TAKE();"));
	assert_null(hw_method_receiver("TAKE();"));
}

static void spliced_text_is_safe(void **state)
{
	uint64_t seed = 1;
	for (int round = 0; round < 5000; round++) {
		const char *a = statements[random_below(&seed, HW_COUNT(statements))].text;
		const char *b = statements[random_below(&seed, HW_COUNT(statements))].text;
		int kept = (int)random_below(&seed, strlen(a) + 1);
		HW_AUTO_FREE char *text =
			hw_format("%.*s%s", kept, a, b + random_below(&seed, strlen(b) + 1));
		if (*text && round % 2)
			text[random_below(&seed, strlen(text))] = (char)random_below(&seed, 256);
		HW_AUTO_FREE char *lock = hw_lock_expression(text);
		if (lock)
			assert_in_range(strlen(lock), 1, HW_LONGEST_LOCK_EXPRESSION);
		hw_is_lock_wrapper(text);
		hw_lock_role_of(text);
		free(hw_method_receiver(text));
	}
}

static void check_wrappers(const char *const *names, bool expected)
{
	int failures = 0;
	for (; *names; names++) {
		if (hw_is_lock_wrapper(*names) == expected)
			continue;
		print_error("%s\n", *names);
		failures++;
	}
	assert_int_equal(failures, 0);
}

static void wrappers_are_known(void **state)
{
	static const char *const names[] = {
		"uv_mutex_lock",
		"uv_rwlock_rdlock",
		"uv_mutex_init",
		"g_cond_wait",
		"g_cond_wait_until",
		"g_rw_lock_writer_lock",
		"pthreadMutexEnter",
		"pthreadMutexAlloc",
		"sqlite3_mutex_leave",
		"PyCOND_TIMEDWAIT",
		"PyThread_acquire_lock_timed",
		"PyThread_allocate_lock",
		"CRYPTO_THREAD_write_lock",
		"CRYPTO_THREAD_lock_new",
		"__gthread_mutex_lock",
		"omp_set_lock",
		"spin_lock",
		"lock_mutex",
		"unlock",
		"uv_mutex_lock@plt",
		"absl::Mutex::Lock",
		"absl::CondVar::Wait",
		"Spin::unlock",
		"MutexLock::MutexLock",
		"boost::unique_lock<boost::mutex>::~unique_lock",
		"std::lock_guard<std::mutex>::lock_guard",
		"std::condition_variable::wait_for<long>",
		"QMutex::lockInternal",
		"parking_lot::raw_mutex::RawMutex::lock_slow",
		"lock_api::rwlock::RwLock<R,T>::read",
		"<lock_api::mutex::MutexGuard<R,T> as core::ops::drop::Drop>::drop",
		NULL,
	};
	check_wrappers(names, true);
}

static void other_functions_keep_their_blame(void **state)
{
	static const char *const names[] = {
		"",
		"main",
		"hold_lock",
		"take_gil",
		"wait_for_lock",
		"update_block",
		"clock_tick",
		"queue_init",
		"Cache::put",
		"hold_mutex",
		"mutex_case",
		"test_mutex_lock",
		"spin_wait",
		"cache_lock_init",
		"lock_table",
		"init_locks",
		"init_once",
		"set_critical",
		"Account::lock",
		"LockManager::acquire",
		"ScopeGuard::~ScopeGuard",
		"Mutex::dump",
		"Queue<std::mutex>::wait",
		"Mutex::lock::{lambda#1}",
		"run<Mutex::lock>",
		"<app::Queue as app::Lock>::acquire",
		NULL,
	};
	check_wrappers(names, false);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(statements_give_their_lock),
		cmocka_unit_test(a_known_call_gives_its_receiver),
		cmocka_unit_test(spliced_text_is_safe),
		cmocka_unit_test(wrappers_are_known),
		cmocka_unit_test(other_functions_keep_their_blame),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
