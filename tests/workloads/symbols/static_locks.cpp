/** @file Static locks in the shapes that C++ adds. With OTHER, it is the program's second file. */
#include "static_locks.h"

#ifdef OTHER
Service::Service() = default;
Service::~Service() = default;
#else
#include <array>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <tuple>

namespace ns
{
struct Registry {
	static std::mutex mutex_;
};
std::mutex Registry::mutex_;
} // namespace ns

namespace
{
struct Empty {
};
struct Counted {
	long count;
	static std::mutex all;
};
struct Guarded {
	std::shared_mutex guard;
};
struct Shard : Empty, Counted, Guarded {
	std::condition_variable changed[2];
	std::atomic<int> state;
};
std::array<Shard, 4> shards;
} // namespace

std::array<std::array<pthread_mutex_t, 3>, 2> raw;
std::optional<std::recursive_mutex> maybe(std::in_place);
std::pair<std::mutex, std::timed_mutex> both;
std::tuple<std::mutex, std::once_flag> several;
Service services[2];

template <typename T> void get(T)
{
	static std::mutex lock;
	show(&lock, "get<int>::lock");
}

int main()
{
	SHOW(ns::Registry::mutex_);
	SHOW_INSIDE(shards[2].guard, 8);
	SHOW_INSIDE(shards[1].changed[1], 40);
	SHOW(shards[3].state);
	SHOW(raw[1][2]);
	show(&*maybe, "maybe");
	SHOW(both.second);
	show(&std::get<1>(several), "several.1");
	SHOW(services[1].queue_lock);
	get(1);
}
#endif
