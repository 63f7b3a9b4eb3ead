// Two of TBB's threads run a lopsided loop and an even one, ten times each, and then a task group.
// Each task waits for its twin to start, so that both threads take part however busy the machine.
#include <atomic>
#include <stdatomic.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include "truth.h"

KEEP static void share(const char *name, double seconds)
{
	static std::atomic<int> started;
	for (int pair = started++ / 2; started < 2 * (pair + 1);)
		usleep(50);
	SPAN(name, BURN(seconds));
}

KEEP static void refine()
{
	tbb::parallel_for(0, 2, [](int i) { share("refine", i ? 0.004 : 0.016); });
}

KEEP static void smooth()
{
	tbb::parallel_for(0, 2, [](int) { share("smooth", 0.006); });
}

KEEP static void submit(tbb::task_group &group)
{
	group.run([] { share("farm", 0.05); });
}

KEEP static void farm()
{
	tbb::task_group group;
	submit(group);
	submit(group);
	group.wait();
}

int main()
{
	tbb::global_control limit(tbb::global_control::max_allowed_parallelism, 2);
	tbb::task_arena(2).execute([] {
		for (int round = 0; round < 10; round++) {
			refine();
			smooth();
		}
		farm();
	});
}
