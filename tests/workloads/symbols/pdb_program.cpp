// Built for MSVC's target with no headers, and never run. It declares what Windows and MSVC's
// library would, and `locks` pairs addresses with the names that they must be given.
#define KEEP __attribute__((noinline))
#define INLINE inline __attribute__((always_inline))

typedef struct _RTL_CRITICAL_SECTION {
	void *DebugInfo;
	long LockCount, RecursionCount;
	void *OwningThread;
} CRITICAL_SECTION;
typedef struct _RTL_SRWLOCK {
	void *Ptr;
} SRWLOCK;
typedef struct _RTL_CONDITION_VARIABLE {
	void *Ptr;
} CONDITION_VARIABLE;

namespace std
{
struct _Mutex_base {
	int type;
	SRWLOCK inner;
};
struct mutex : _Mutex_base {
};
template <class T, int N> struct array {
	T _Elems[N];
};
template <class T> struct _Tuple_val {
	T _Val;
};
template <class...> struct tuple {
};
template <class T, class... Rest> struct tuple<T, Rest...> : tuple<Rest...> {
	_Tuple_val<T> _Myfirst;
};
} // namespace std

struct Shard {
	long long hits : 40;
	CRITICAL_SECTION lock;
};
struct Counted {
	virtual void count();
	void *event;
};
struct Cache : Counted {
	enum Kind : char { SMALL } kind;
	static SRWLOCK registry;
	Shard shards[8];
	union {
		char raw[8];
		CONDITION_VARIABLE filled;
	};
	char storage[40000];
	SRWLOCK grid[3][6];
};

void Counted::count()
{
	event = this;
}

Cache cache;
SRWLOCK Cache::registry;
static SRWLOCK config_lock;
std::array<std::mutex, 4> stripes;
std::tuple<SRWLOCK, int, std::mutex> trio;
namespace
{
std::mutex hidden;
}

struct Named {
	const void *lock;
	char name[40];
};

extern "C" KEEP const Named *locks()
{
	static CRITICAL_SECTION own;
	static const Named table[] = {
		{&cache.shards[3].lock, "=cache.shards[3].lock"},
		{&cache.shards[7].lock.OwningThread, "=cache.shards[7].lock"},
		{&cache.event, "=cache.event"},
		{&cache.kind, "=cache.kind"},
		{&cache.filled, "=cache.filled"},
		{&cache.storage[16], "=cache.storage+0x10"},
		{&cache.grid[2][5], "=cache.grid[2][5]"},
		{&Cache::registry, "=Cache::registry"},
		{&config_lock, "=config_lock"},
		{&stripes._Elems[2].inner, "=stripes[2]"},
		{&trio._Myfirst, "=trio.0"},
		{&static_cast<std::tuple<std::mutex> &>(trio)._Myfirst._Val.inner, "=trio.2"},
		{&hidden.inner, "=hidden"},
		{&own, "=locks::own"},
	};
	return table;
}

extern "C" const int _fltused = 0;
volatile int sink;

namespace ns
{
template <class T> struct Grid {
	T cells[4];
	INLINE T at(int i) const
	{
		return cells[i & 3] * sink;
	}
	KEEP T step(double by, const char *name) const
	{
		return at(static_cast<int>(by)) + *name;
	}
};

INLINE int scale(int x)
{
	for (int i = 0; i < x; i++)
		sink = sink * 3;
	return sink;
}

KEEP int scale(const Grid<int> &grid, int (*pick)(int), ...)
{
	return scale(pick(grid.at(sink))) + 1;
}
} // namespace ns

namespace
{
KEEP int shy(unsigned long long x)
{
	return static_cast<int>(x >> sink);
}
} // namespace

extern "C" int start(int n)
{
	ns::Grid<int> grid{{n, 2, sink, 4}};
	auto kept = [&](int z) KEEP { return z * sink + n; };
	auto inlined = [&](int z) { return ns::scale(z) - n; };
	int (*volatile pick)(int) = ns::scale;
	return kept(n) + inlined(sink) + grid.step(n, locks()[n].name) + shy(n) +
	       ns::scale(grid, pick);
}
