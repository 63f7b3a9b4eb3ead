/* A producer that is twice as fast as its consumer, and so waits half the time on a full queue.
 * Build: c++ -std=gnu++23 -O2 -g -pthread pipeline.cpp -o pipeline */
#include "cpus.h"
#include "truth.h"
#include <condition_variable>
#include <mutex>
#include <queue>
#include <thread>

namespace pipeline
{
constexpr int ITEMS = 40;
constexpr size_t CAPACITY = 2;

class Queue
{
	std::mutex mutex;
	std::condition_variable changed;
	std::queue<int> items;

      public:
	KEEP void push(int item)
	{
		span whole = span_begin("pipeline::Queue::push");
		std::unique_lock lock(mutex);
		changed.wait(lock, [this] { return items.size() < CAPACITY; });
		items.push(item);
		lock.unlock();
		changed.notify_one();
		span_end(whole);
	}

	KEEP void pop()
	{
		span whole = span_begin("pipeline::Queue::pop");
		std::unique_lock lock(mutex);
		changed.wait(lock, [this] { return !items.empty(); });
		items.pop();
		lock.unlock();
		changed.notify_one();
		span_end(whole);
	}
};

KEEP void produce()
{
	SPAN("pipeline::produce", BURN(0.015));
}

/* Not 30 ms, which would keep step with the kernel's 4 ms ticks: many might hit the waking
 * producer. */
KEEP void consume()
{
	SPAN("pipeline::consume", BURN(0.0307));
}
} // namespace pipeline

int main()
{
	pipeline::Queue queue;
	std::thread producer([&] {
		move_to_own_cpu(0);
		for (int item = 0; item < pipeline::ITEMS; item++) {
			pipeline::produce();
			queue.push(item);
		}
	});
	std::thread consumer([&] {
		move_to_own_cpu(1);
		for (int item = 0; item < pipeline::ITEMS; item++) {
			queue.pop();
			pipeline::consume();
		}
	});
	producer.join();
	consumer.join();
}
