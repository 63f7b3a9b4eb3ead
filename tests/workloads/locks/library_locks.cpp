// Locks that are not pthreads', and waits of the same libraries that are no contention.
// Build with -ltbb and Abseil's synchronization library. Run: ./library_locks CASE
#include <atomic>
using std::atomic_int;
#include "cases.h"

#include <absl/synchronization/mutex.h>
#include <mutex>
#include <oneapi/tbb/mutex.h>
#include <oneapi/tbb/parallel_for.h>
#include <semaphore>
#include <thread>

enum { ROUNDS = 6 };

static void on_threads(int count, void (*run)())
{
	std::jthread threads[4];
	for (int i = 0; i < count; i++)
		threads[i] = std::jthread(run);
}

static absl::Mutex abseil_lock;
static tbb::mutex tbb_lock;
static std::binary_semaphore turnstile{1};

// A holder sleeps, so that a waiter that yields before it blocks is not kept from its CPU.
KEEP static void update_abseil()
{
	struct span asked = span_begin("waited");
	absl::MutexLock hold(&abseil_lock);
	span_end(asked);
	usleep(15000);
}

KEEP static void update_tbb()
{
	struct span asked = span_begin("waited");
	tbb_lock.lock();
	span_end(asked);
	usleep(15000);
	tbb_lock.unlock();
	asm volatile("");
}

KEEP static void update_semaphore()
{
	struct span asked = span_begin("waited");
	turnstile.acquire();
	span_end(asked);
	usleep(15000);
	turnstile.release();
	asm volatile("");
}

template <void update()> static void take_turns()
{
	on_threads(2, [] {
		for (int i = 0; i < ROUNDS; i++) {
			update();
			usleep(3000);
		}
	});
}

KEEP static int build_table()
{
	usleep(100000);
	return 1;
}

KEEP static void need_static()
{
	static int table = build_table();
	asm volatile("" : : "r"(table));
}

KEEP static void need_once()
{
	static std::once_flag built;
	std::call_once(built, [] { build_table(); });
}

template <void need()> static void initialize()
{
	std::jthread first(need);
	usleep(20000);
	on_threads(3, [] { SPAN("waited", need()); });
}

// Abseil's workers wait for work inside the mutex's own methods.
static void abseil_pool()
{
	static bool has_job;
	std::jthread worker([] {
		for (int i = 0; i < ROUNDS; i++) {
			absl::MutexLock hold(&abseil_lock, absl::Condition(&has_job));
			has_job = false;
		}
	});
	for (int i = 0; i < ROUNDS; i++) {
		usleep(15000);
		abseil_lock.LockWhen(absl::Condition(
			+[](bool *job) { return !*job; }, &has_job));
		has_job = true;
		abseil_lock.Unlock();
	}
}

static void tbb_pool()
{
	for (int i = 0; i < 2; i++) {
		tbb::parallel_for(0, 8, [](int) { BURN(0.002); });
		usleep(50000);
	}
}

int main(int, char **argv)
{
	static const named_case cases[] = {
		{"abseil", take_turns<update_abseil>},
		{"tbb", take_turns<update_tbb>},
		{"semaphore", take_turns<update_semaphore>},
		{"guard", initialize<need_static>},
		{"once", initialize<need_once>},
		CASE(abseil_pool),
		CASE(tbb_pool),
		{},
	};
	return run_case(cases, argv[1]);
}
