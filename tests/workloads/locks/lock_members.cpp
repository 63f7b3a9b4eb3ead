// Locks that no call initializes: two members of heap objects that follow each other at one
// address.
#include <condition_variable>
#include <mutex>
#include <new>
#include <semaphore>
#include <thread>

using namespace std::chrono_literals;

static std::binary_semaphore taken{0};

struct Ledger {
	std::mutex entries_mutex;

	[[gnu::noinline]] void rebuild()
	{
		std::lock_guard<std::mutex> hold(entries_mutex);
		taken.release();
		std::this_thread::sleep_for(40ms);
	}

	[[gnu::noinline]] void append()
	{
		std::lock_guard<std::mutex> hold(entries_mutex);
	}
};

struct Mailbox {
	std::mutex inbox_mutex;
	std::condition_variable has_mail;
	bool is_full = false;

	[[gnu::noinline]] void deliver()
	{
		std::unique_lock hold(inbox_mutex);
		taken.release();
		std::this_thread::sleep_for(20ms);
		hold.unlock();
		std::this_thread::sleep_for(20ms);
		hold.lock();
		is_full = true;
		has_mail.notify_one();
		std::this_thread::sleep_for(30ms);
	}

	[[gnu::noinline]] void fetch()
	{
		std::unique_lock hold(inbox_mutex);
		has_mail.wait(hold, [this] { return is_full; });
	}
};

int main()
{
	void *memory = operator new(sizeof(Mailbox));
	auto *ledger = new (memory) Ledger;
	std::thread first(&Ledger::rebuild, ledger);
	taken.acquire();
	ledger->append();
	first.join();
	auto *mailbox = new (memory) Mailbox;
	std::thread second(&Mailbox::deliver, mailbox);
	taken.acquire();
	mailbox->fetch();
	second.join();
}
