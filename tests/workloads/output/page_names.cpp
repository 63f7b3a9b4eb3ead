// Functions and lines that their names alone do not tell apart, and calls that never run.
#include <map>
#include <string>

#define WORK(rounds)                                       \
	for (volatile long i = 0; i < (rounds); i = i + 1) \
	continue

namespace shop
{
[[gnu::noipa]] void weigh()
{
	WORK(12'000'000);
}

template <typename Key> struct Catalogue {
	[[gnu::noipa]] static void look_up_article()
	{
		weigh();
		WORK(12'000'000);
	}
};

[[gnu::noipa]] void pay(bool again)
{
	weigh();
	if (again)
		weigh();
	WORK(12'000'000);
}
} // namespace shop

[[gnu::noipa]] static void twins()
{
	{
		struct Local {
			[[gnu::noipa]] static void twin()
			{
				WORK(40'000'000);
			}
		};
		Local::twin();
	}
	{
		struct Local {
			[[gnu::noipa]] static void twin()
			{
				WORK(12'000'000);
			}
		};
		Local::twin();
	}
}

void two_files();

int main()
{
	shop::Catalogue<std::map<std::string, float>>::look_up_article();
	shop::pay(false);
	twins();
	two_files();
}

[[gnu::noipa]] void two_files()
{
#line 500 "left.h"
	WORK(24'000'000);
#line 500 "right.h"
	WORK(12'000'000);
}
