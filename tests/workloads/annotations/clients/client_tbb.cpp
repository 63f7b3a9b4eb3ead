// Makes oneTBB emit ITT calls: three algorithms, a task group, a flow graph
// and a contended mutex. Contains no ITT call of its own.
#include <tbb/flow_graph.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>
#include <tbb/parallel_reduce.h>
#include <tbb/spin_mutex.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <cstdio>
#include <functional>

__attribute__((noinline)) static unsigned burn(unsigned rounds)
{
	volatile unsigned x = 1;
	while (rounds--)
		x = x * 1664525u + 1013904223u;
	return x;
}

static void algorithms()
{
	using range = tbb::blocked_range<int>;
	// Grain 1 and the simple partitioner fix the number of leaf tasks at 64.
	tbb::parallel_for(
		range(0, 64, 1), [](const range &) { burn(1000000); }, tbb::simple_partitioner());
	int leaves = tbb::parallel_reduce(
		range(0, 32, 1), 0,
		[](const range &, int n) {
			burn(1000000);
			return n + 1;
		},
		std::plus<int>(), tbb::simple_partitioner());
	tbb::parallel_invoke([] { burn(8000000); }, [] { burn(8000000); });
	std::printf("reduce leaves: %d\n", leaves);
}

static void contend()
{
	tbb::spin_mutex lock;
	tbb::profiling::set_name(lock, "driver_lock");
	tbb::task_group group;
	for (int i = 0; i < 8; i++)
		group.run([&] {
			tbb::spin_mutex::scoped_lock held(lock);
			burn(2000000);
		});
	group.wait();
}

static void flow()
{
	tbb::flow::graph graph;
	tbb::flow::function_node<int, int> first(graph, tbb::flow::unlimited, [](int v) {
		burn(1000000);
		return v;
	});
	tbb::flow::function_node<int, int> second(graph, tbb::flow::serial, [](int v) {
		burn(1000000);
		return v;
	});
	tbb::profiling::set_name(first, "first_stage");
	tbb::flow::make_edge(first, second);
	for (int i = 0; i < 8; i++)
		first.try_put(i);
	graph.wait_for_all();
}

int main()
{
	// Four threads whatever the number of cores.
	tbb::global_control limit(tbb::global_control::max_allowed_parallelism, 4);
	tbb::task_arena arena(4);
	arena.execute([] {
		algorithms();
		contend();
		flow();
	});
	std::puts("done");
}
