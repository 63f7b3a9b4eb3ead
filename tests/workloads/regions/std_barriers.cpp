// Two threads pass two std::barriers in each of ten rounds. Before `ahead` they take turns to be
// late, and before `behind` the second always is. The barriers share one of libstdc++'s futexes.
#include <barrier>
#include <stdatomic.h>
#include <thread>

#include "truth.h"

alignas(64) static std::barrier ahead(2);
alignas(64) static std::barrier behind(2);

KEEP static void worker(int id)
{
	for (int round = 0; round < 10; round++) {
		SPAN("advance", BURN((round + id) % 2 ? 0.014 : 0.002));
		ahead.arrive_and_wait();
		SPAN("settle", BURN(id ? 0.008 : 0.002));
		behind.arrive_and_wait();
	}
}

int main()
{
	std::thread first(worker, 0), second(worker, 1);
	first.join();
	second.join();
}
