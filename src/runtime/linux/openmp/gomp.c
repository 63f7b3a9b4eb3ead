/**
 * @file Wraps the regions, barriers and tasks of GCC's libgomp, which has no interface for tools.
 */
#include "runtime/linux/openmp/openmp.h"
#include "runtime/linux/openmp/openmp_entries.h"
#include "runtime/x86_64/entries.h"

#include <string.h>

/** An expression for the assembler too. */
#define HW_LASTING_TEAMS 256

typedef void body_fn(void *data);
typedef void copy_fn(void *to, void *from);

/** What a team's threads are given in place of the program's data. */
struct team {
	void *reductions; ///< GOMP_parallel_reductions reads this first word of the data.
	body_fn *body;
	void *data;
	const void *address;
	const uint32_t *opener;
	uint64_t creator;
};

static struct team open_team(body_fn *body, void *data, const void *site, const void *frame)
{
	return (struct team){.body = body,
			     .data = data,
			     .address = hw_omp_fork(body, site, frame),
			     .opener = &hw_omp_open_teams,
			     .creator = hw_omp_creator()};
}

#define OPEN_TEAM() open_team(body, data, __builtin_return_address(0), HW_CALLERS_FRAME())

static void run_share(void *data)
{
	const struct team *team = data;
	const void *outer = hw_omp_body, *address = team->address;
	if (team->opener != &hw_omp_open_teams)
		hw_omp_inherit(team->creator);
	hw_omp_body = team->body;
	hw_omp_send(HW_ON_ENTER, address);
	team->body(team->data);
	hw_omp_send(HW_ON_LEAVE, address);
	hw_omp_body = outer;
}

/**
 * A team that is the same as an earlier one, but for its data. Its threads then need nothing from
 * the opener's stack, which would cost each of them a cache miss in every region.
 */
static struct lasting_team {
	_Alignas(64) _Atomic uint64_t key;
	_Atomic bool is_filled;
	struct team team;
} lasting[HW_LASTING_TEAMS];

__attribute__((used)) HW_HIDDEN void hw_run_lasting(void *data, uint32_t number)
{
	struct team team = lasting[number].team;
	team.data = data;
	run_share(&team);
}

HW_DEFINE_STUBS(hw_team_stubs, HW_LASTING_TEAMS, hw_run_lasting)
extern HW_HIDDEN const char hw_team_stubs[];

/** A function that takes the program's own data, or NULL. */
static body_fn *stub_for(const struct team *team)
{
	uint64_t key = hw_mix(hw_mix(0, (uintptr_t)team->body), (uintptr_t)team->address) |
		       HW_LASTING_TEAMS,
		 none = 0;
	struct lasting_team *place = &lasting[key % HW_LASTING_TEAMS];
	if (team->creator)
		return NULL;
	if (!place->key && atomic_compare_exchange_strong(&place->key, &none, key)) {
		place->team = *team;
		place->is_filled = true;
	}
	bool is_same = place->is_filled && place->team.body == team->body &&
		       place->team.address == team->address && place->team.opener == team->opener;
	return is_same ? (body_fn *)(hw_team_stubs + key % HW_LASTING_TEAMS * HW_STUB_SIZE) : NULL;
}

#define WRAP_PARALLEL(name, parameters, ...)                                                  \
	static void name(body_fn *body, void *data parameters)                                \
	{                                                                                     \
		struct team team = OPEN_TEAM();                                               \
		body_fn *stub = stub_for(&team);                                              \
		HW_OMP_REAL(name)(stub ? stub : run_share, stub ? data : &team, __VA_ARGS__); \
		hw_omp_join();                                                                \
	}
#define AND(...) , __VA_ARGS__
// The arguments after the data are only passed on, and one too many does no harm.
#define PARALLEL(name) WRAP_PARALLEL(name, AND(long a, long b, long c), a, b, c)
#define LOOP(name) WRAP_PARALLEL(name, AND(long a, long b, long c, long d, long e), a, b, c, d, e)
#define CHUNKED_LOOP(name) \
	WRAP_PARALLEL(name, AND(long a, long b, long c, long d, long e, long f), a, b, c, d, e, f)

#define REDUCTIONS(name)                                                                  \
	static unsigned name(body_fn *body, void *data, unsigned threads, unsigned flags) \
	{                                                                                 \
		struct team team = OPEN_TEAM();                                           \
		team.reductions = *(void **)data;                                         \
		threads = HW_OMP_REAL(name)(run_share, &team, threads, flags);            \
		hw_omp_join();                                                            \
		return threads;                                                           \
	}

enum { MOST_STARTED = 4 };

/** Before GCC 4.9, the opener ran its share itself, between two calls. Deeper ones are not seen. */
static HW_THREAD_LOCAL struct {
	struct team teams[MOST_STARTED];
	const void *outer_bodies[MOST_STARTED];
	uint32_t count;
} started;

#define START(name)                                                                         \
	static void name(body_fn *body, void *data, long a, long b, long c, long d, long e) \
	{                                                                                   \
		uint32_t depth = started.count++;                                           \
		if (depth >= MOST_STARTED) {                                                \
			HW_OMP_REAL(name)(body, data, a, b, c, d, e);                       \
			return;                                                             \
		}                                                                           \
		started.teams[depth] = OPEN_TEAM();                                         \
		started.outer_bodies[depth] = hw_omp_body;                                  \
		HW_OMP_REAL(name)(run_share, &started.teams[depth], a, b, c, d, e);         \
		hw_omp_body = body;                                                         \
		hw_omp_send(HW_ON_ENTER, started.teams[depth].address);                     \
	}

#define END(name)                                                               \
	static void name(void)                                                  \
	{                                                                       \
		uint32_t depth = started.count - 1;                             \
		if (depth < MOST_STARTED)                                       \
			hw_omp_send(HW_ON_LEAVE, started.teams[depth].address); \
		HW_OMP_REAL(name)();                                            \
		if (depth < MOST_STARTED) {                                     \
			hw_omp_body = started.outer_bodies[depth];              \
			hw_omp_join();                                          \
		}                                                               \
		started.count -= started.count > 0;                             \
	}

/** Outside a region there is no one to wait for. */
#define WRAP_WAIT(name, object, may_wait, has_waited)                                \
	static long name(long a, long b)                                             \
	{                                                                            \
		if (!hw_omp_body || !(may_wait))                                     \
			return HW_OMP_REAL(name)(a, b);                              \
		const struct hw_sync_call *call = HW_SYNC_CALL(NULL, object, false); \
		hw_sync_wait(call, NULL, 0);                                         \
		long result = HW_OMP_REAL(name)(a, b);                               \
		hw_sync_waited(call, has_waited);                                    \
		return result;                                                       \
	}
#define BARRIER(name) WRAP_WAIT(name, HW_A_OMP_BARRIER, true, true)
#define TASK_WAIT(name) WRAP_WAIT(name, HW_A_OMP_TASKS, true, true)
/** The thread that is to run the block gets NULL at once. It arrives at GOMP_single_copy_end. */
#define COPY_START(name) WRAP_WAIT(name, HW_A_OMP_BARRIER, true, result != 0)
/** Its argument says that the construct was cancelled. */
#define UNREGISTER(name) WRAP_WAIT(name, HW_A_OMP_BARRIER, !(uint8_t)a, true)

/*
 * libgomp reads and writes the start of a task's data, so the creator's id goes after its end. A
 * stub for each function and size of data knows both.
 */
enum { ADDRESS_BITS = 48, LARGEST_OFFSET = 0xfffe * sizeof(uint64_t) };

__attribute__((used)) HW_HIDDEN void hw_run_task(char *data, uint32_t number)
{
	uint64_t kind = hw_omp_kind(number), words = kind >> ADDRESS_BITS, creator = 0;
	body_fn *body = (body_fn *)(kind - (words << ADDRESS_BITS));
	if (words)
		memcpy(&creator, data + (words - 1) * sizeof(creator), sizeof(creator));
	const void *outer = hw_omp_body;
	hw_omp_body = outer ? body : NULL;
	hw_omp_task_begin(body, creator);
	body(data);
	hw_omp_task_end();
	hw_omp_body = outer;
}

HW_DEFINE_STUBS(hw_task_stubs, HW_OMP_KIND_COUNT, hw_run_task)
extern HW_HIDDEN const char hw_task_stubs[];

/** The first arguments of a call that creates tasks, and what they may come to point to. */
struct creation {
	body_fn *body;
	void *data;
	copy_fn *copy;
	long size;
	copy_fn *own_copy;
	size_t offset;
	uint64_t creator;
	const struct creation *outer;
	_Alignas(16) char longer_data[256];
};

/** libgomp copies the data before its call returns, and on the same thread. */
static HW_THREAD_LOCAL const struct creation *creating;

static void copy_with_creator(void *to, void *from)
{
	const struct creation *creation = creating;
	creation->own_copy(to, from);
	memcpy((char *)to + creation->offset, &creation->creator, sizeof(creation->creator));
}

/** By up to an eighth, so that arrays of varying length need few stubs. */
static size_t round_size(size_t size)
{
	size_t step = sizeof(uint64_t);
	while (step * 16 < size)
		step *= 2;
	return (size + step - 1) / step * step;
}

static void begin_creating(struct creation *creation, body_fn *body, void *data, copy_fn *copy,
			   long size, long alignment)
{
	creation->body = body;
	creation->data = data;
	creation->copy = creation->own_copy = copy;
	creation->size = size;
	creation->outer = creating;
	creating = creation;
	size_t offset = creation->offset = round_size((size_t)size),
	       longer = offset + sizeof(creation->creator);
	bool has_room = copy ? offset <= LARGEST_OFFSET
			     : longer <= sizeof(creation->longer_data) && alignment <= 16;
	uint64_t words = has_room ? longer / sizeof(uint64_t) : 0;
	uint32_t number = hw_omp_number_kind((uintptr_t)body | words << ADDRESS_BITS);
	if (number == HW_OMP_KIND_COUNT)
		return;
	creation->body = (body_fn *)(hw_task_stubs + (size_t)number * HW_STUB_SIZE);
	if (!has_room)
		return;
	creation->creator = hw_omp_creator();
	creation->size = (long)longer;
	if (copy) {
		creation->copy = copy_with_creator;
		return;
	}
	if (size)
		memcpy(creation->longer_data, data, (size_t)size);
	memcpy(creation->longer_data + offset, &creation->creator, sizeof(creation->creator));
	creation->data = creation->longer_data;
}

/** An older program passes fewer arguments, and its flags say so. */
#define TASK(name)                                                                            \
	static void name(body_fn *body, void *data, copy_fn *copy, long size, long alignment, \
			 long a, long b, long c, long d, long e)                              \
	{                                                                                     \
		struct creation new;                                                          \
		begin_creating(&new, body, data, copy, size, alignment);                      \
		HW_OMP_REAL(name)                                                             \
		(new.body, new.data, new.copy, new.size, alignment, a, b, c, d, e);           \
		creating = new.outer;                                                         \
	}

enum { NO_GROUP = 1 << 11 };

#define TASKLOOP(name)                                                                        \
	static void name(body_fn *body, void *data, copy_fn *copy, long size, long alignment, \
			 unsigned flags, long a, long b, long c, long d, long e)              \
	{                                                                                     \
		struct creation new;                                                          \
		begin_creating(&new, body, data, copy, size, alignment);                      \
		const struct hw_sync_call *call = HW_SYNC_CALL(NULL, HW_A_OMP_TASKS, false);  \
		bool waits = hw_omp_body && !(flags & NO_GROUP);                              \
		if (waits)                                                                    \
			hw_sync_wait(call, NULL, 0);                                          \
		HW_OMP_REAL(name)                                                             \
		(new.body, new.data, new.copy, new.size, alignment, flags, a, b, c, d, e);    \
		if (waits)                                                                    \
			hw_sync_waited(call, true);                                           \
		creating = new.outer;                                                         \
	}

#define DEFINE(name, version, shape) shape(name)
HW_GOMP_ENTRIES(DEFINE)

void *const hw_gomp_wrappers[] = {HW_GOMP_ENTRIES(HW_OMP_WRAPPER)};
