// Functions whose names are long, and alike but for a scope, an argument or the program.
#include <map>
#include <string>
#include <thread>

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#define WORK(rounds)                                       \
	for (volatile long i = 0; i < (rounds); i = i + 1) \
	continue

namespace a_storage_engine::with_a_long_namespace
{
template <typename Key> struct InlineSkipList {
	[[gnu::noipa]] static void FindSpliceForLevel()
	{
		WORK(20'000'000);
	}
};
struct TableReader {
	[[gnu::noipa]] static void advance_to_next_block()
	{
		WORK(21'000'000);
	}
};
struct TableWriter {
	[[gnu::noipa]] static void advance_to_next_block()
	{
		WORK(22'000'000);
	}
};
[[gnu::noipa]] void overloaded(int)
{
	WORK(23'000'000);
}
[[gnu::noipa]] void overloaded(double)
{
	WORK(24'000'000);
}
} // namespace a_storage_engine::with_a_long_namespace

[[gnu::noipa]] void poll_events()
{
	WORK(25'000'000);
}

// Through a pointer, so that no instruction says which function is called.
[[gnu::noipa]] void nap_on_futex(long (*volatile call)(long, ...))
{
	int word = 0;
	timespec time = {0, 30'000'000};
	call(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, &time, nullptr, 0);
}

int main(int argc, char **)
{
	using namespace a_storage_engine::with_a_long_namespace;
	poll_events();
	if (argc > 1)
		return 0;
	InlineSkipList<std::map<std::string, float>>::FindSpliceForLevel();
	InlineSkipList<std::map<std::string, double>>::FindSpliceForLevel();
	TableReader::advance_to_next_block();
	TableWriter::advance_to_next_block();
	overloaded(1);
	overloaded(1.0);
	std::thread(nap_on_futex, syscall).join();
}
