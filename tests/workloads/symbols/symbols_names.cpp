// Compiled twice, once with -DSECOND, so that two units share the templates.
#define KEEP __attribute__((noinline))
#define INLINE inline __attribute__((always_inline))

extern volatile long sink;

namespace ns
{
template <typename T> struct Grid {
	KEEP Grid()
	{
		sink = 1;
	}
	KEEP void step(double x) const
	{
		sink += (long)x;
	}
	INLINE void touch()
	{
		sink ^= 9;
	}
};

KEEP static void local(const Grid<int> &, long x)
{
	sink *= x;
}
} // namespace ns

namespace
{
KEEP void hidden(long x)
{
	sink -= x;
}
} // namespace

#ifdef SECOND
KEEP void second(long x)
{
	ns::Grid<int> grid;
	grid.touch();
	grid.step((double)x);
	ns::local(grid, x + 1);
	hidden(x + 1);
}
#else
volatile long sink;
void second(long x);

KEEP void overloaded(int x)
{
	sink += x;
}

KEEP void overloaded(const char *text)
{
	sink += *text;
}

int main(int argc, char **argv)
{
	ns::Grid<int> grid;
	grid.touch();
	grid.step(argc);
	ns::local(grid, argc);
	hidden(argc);
	overloaded(argc);
	overloaded(argv[0]);
	auto first = [&](int x) KEEP { sink += x + argc; };
	auto other = [&](int x) KEEP { sink -= x * argc; };
	first(argc);
	other(argc);
	second(argc);
}
#endif
