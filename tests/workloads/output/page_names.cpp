// Functions and lines that their names alone do not tell apart, and calls that never run.
#include <cstdio>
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

[[gnu::noipa]] void refund()
{
	WORK(1);
}

[[gnu::noipa]] void pay(bool again)
{
	weigh();
	if (again) {
		weigh();
		refund();
		std::puts("refunded");
	}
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

template <int N> [[gnu::noipa]] static void errand()
{
	WORK(12'000'000);
}

template <int... N> [[gnu::noipa]] static void errands()
{
	(errand<N>(), ...);
	WORK(1);
}

void two_files();

int main(int argc, char **)
{
	if (argc > 1) {
		errands<1, 2, 3, 4, 5, 6, 7, 8>();
		return 0;
	}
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
