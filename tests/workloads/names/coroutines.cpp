// The compiler splits each coroutine into parts that start, resume and destroy it.
#include <coroutine>
#include <stdatomic.h>

#include "truth.h"

struct Task {
	struct promise_type {
		Task get_return_object()
		{
			return {std::coroutine_handle<promise_type>::from_promise(*this)};
		}
		std::suspend_never initial_suspend()
		{
			return {};
		}
		std::suspend_always final_suspend() noexcept
		{
			return {};
		}
		void return_void()
		{
		}
		void unhandled_exception()
		{
		}
	};
	std::coroutine_handle<> handle;
};

namespace net
{
KEEP Task serve(int requests)
{
	for (int i = 0; i < requests; i++) {
		SPAN("net::serve", BURN(0.04));
		co_await std::suspend_always{};
	}
}
} // namespace net

KEEP static Task flush_log(int batches)
{
	for (int i = 0; i < batches; i++) {
		SPAN("flush_log", BURN(0.04));
		co_await std::suspend_always{};
	}
}

KEEP static void finish(Task task)
{
	while (!task.handle.done())
		task.handle.resume();
	task.handle.destroy();
}

int main()
{
	finish(net::serve(3));
	finish(flush_log(2));
	auto poll = [](int times) -> Task {
		for (int i = 0; i < times; i++) {
			SPAN("lambda", BURN(0.03));
			co_await std::suspend_always{};
		}
	};
	finish(poll(2));
}
