// Threads that are nearly always inside the unwinder or the loader, and so hold their locks.
// Build: c++ -O2 -g -pthread throwers.cpp -o throwers
#include <cstdlib>
#include <ctime>
#include <dlfcn.h>
#include <execinfo.h>
#include <stdexcept>
#include <thread>

// Threads that share a core and read the exact clock can be switched out before every tick.
constexpr clockid_t THREAD_TICKS_CLOCK = -4;

static bool has_time_left()
{
	timespec used;
	clock_gettime(THREAD_TICKS_CLOCK, &used);
	return used.tv_sec == 0 && used.tv_nsec < 150000000;
}

__attribute__((noipa)) static void throwing()
{
	while (has_time_left()) {
		try {
			throw std::runtime_error("expected");
		} catch (const std::exception &) {
		}
	}
}

__attribute__((noipa)) static void tracing()
{
	void *frames[32];
	for (int depth = backtrace(frames, 32); has_time_left();)
		if (backtrace(frames, 32) != depth)
			abort();
}

__attribute__((noipa)) static void loading()
{
	while (has_time_left()) {
		void *library = dlopen("libresolv.so.2", RTLD_NOW);
		if (!library || dlclose(library) != 0)
			abort();
	}
}

int main()
{
	std::jthread threads[] = {std::jthread(throwing), std::jthread(tracing),
				  std::jthread(loading)};
}
