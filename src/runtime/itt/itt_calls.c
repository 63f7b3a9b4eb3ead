/** @file The ITT calls that we take. Any pointer may be NULL: language bindings check none. */
#include "runtime/events/addresses.h"
#include "runtime/events/annotate.h"
#include "runtime/itt/itt.h"
#include "runtime/itt/itt_format.h"

#include <string.h>

typedef const struct hw_itt_domain *domain_t;
typedef const struct hw_itt_string *string_t;
typedef const struct hw_itt_clock *itt_clock_t;
typedef struct hw_itt_id itt_id_t;

enum { RELATION_IS_PARENT = 3, RELATION_IS_CHILD = 5, SCOPE_TASK = 4, SCOPE_HOST = 1 };
#define NO_TIMESTAMP UINT64_MAX

/** Objects are never freed, so their addresses stand for their names. */
static inline struct hw_label label_of(domain_t domain, string_t name, const void *site)
{
	return (struct hw_label){name ? name->text : NULL, domain ? domain->name : NULL, site, NULL,
				 hw_mix(hw_mix(0, (uintptr_t)domain), (uintptr_t)name)};
}

#define LABEL(domain, name) ((struct hw_label[]){label_of(domain, name, HW_CALL_SITE())})
#define TEXT_LABEL(text) \
	(&(struct hw_label){text, NULL, HW_CALL_SITE(), NULL, hw_hash_text(text) + 1})

static inline uint64_t key_of(itt_id_t id)
{
	if (!(id.words[0] | id.words[1] | id.words[2]))
		return 0;
	return hw_mix(hw_mix(hw_mix(1, id.words[0]), id.words[1]), id.words[2]) | 1;
}

static uint64_t time_of(itt_clock_t clock, uint64_t timestamp)
{
	if (timestamp == NO_TIMESTAMP || (clock && !clock->info.ticks_per_second))
		return HW_NOW;
	if (!clock)
		return timestamp;
	double ns = (double)(int64_t)(timestamp - clock->info.base) * 1e9 /
		    (double)clock->info.ticks_per_second;
	ns += (double)clock->base_ns;
	return ns < 1 ? 1 : ns < 9e18 ? (uint64_t)ns : HW_NOW;
}

/** Defines a call, and its twin that takes a clock and a timestamp. The body sees `time_ns`. */
#define TIMED(call, parameters, body)                                                            \
	static void call(domain_t domain parameters)                                             \
	{                                                                                        \
		const uint64_t time_ns = HW_NOW;                                                 \
		body;                                                                            \
	}                                                                                        \
	static void call##_ex(domain_t domain, itt_clock_t clock, uint64_t timestamp parameters) \
	{                                                                                        \
		const uint64_t time_ns = time_of(clock, timestamp);                              \
		body;                                                                            \
	}
#define AND(...) , __VA_ARGS__

static struct hw_label function_label(domain_t domain, const void *function, const void *site)
{
	return (struct hw_label){NULL, domain ? domain->name : NULL, site, function,
				 hw_mix(hw_mix(1, (uintptr_t)domain), (uintptr_t)function)};
}

/** A key of 0 is the thread's current task. Other relations do not shape the tree. */
static void relate(const struct hw_label *label, uint64_t head, int relation, uint64_t tail,
		   uint64_t time_ns)
{
	if (relation == RELATION_IS_CHILD && tail)
		hw_annotate(HW_WIRE_CHILD_OF, label, head, tail, time_ns);
	else if (relation == RELATION_IS_PARENT && tail)
		hw_annotate(HW_WIRE_CHILD_OF, label, tail, head, time_ns);
}

// clang-format off
TIMED(task_begin, AND(itt_id_t id, itt_id_t parent, string_t name),
      hw_push_task(LABEL(domain, name), key_of(id), key_of(parent), time_ns))
TIMED(task_begin_fn, AND(itt_id_t id, itt_id_t parent, const void *function),
      hw_push_task((struct hw_label[]){function_label(domain, function, HW_CALL_SITE())},
		   key_of(id), key_of(parent), time_ns))
TIMED(task_end, , hw_pop_task(HW_CALL_SITE(), time_ns))
TIMED(task_begin_overlapped, AND(itt_id_t id, itt_id_t parent, string_t name),
      hw_annotate(HW_WIRE_OVERLAPPED_BEGIN, LABEL(domain, name), key_of(id), key_of(parent), time_ns))
TIMED(task_end_overlapped, AND(itt_id_t id),
      hw_annotate(HW_WIRE_OVERLAPPED_END, LABEL(domain, NULL), key_of(id), 0, time_ns))
TIMED(id_boundary, AND(itt_id_t id),
      hw_annotate(HW_WIRE_ID_BOUNDARY, &(struct hw_label){0}, key_of(id), 0, time_ns))
TIMED(relation_add, AND(itt_id_t head, int relation, itt_id_t tail),
      if (key_of(head)) relate(LABEL(domain, NULL), key_of(head), relation, key_of(tail), time_ns))
TIMED(relation_add_to_current, AND(int relation, itt_id_t tail),
      relate(LABEL(domain, NULL), 0, relation, key_of(tail), time_ns))
TIMED(marker, AND(itt_id_t id, string_t name, int scope),
      hw_annotate(HW_WIRE_MARK, LABEL(domain, name), key_of(id), 0, time_ns))
// clang-format on

HW_THREAD_LOCAL string_t hw_itt_last_group;

static void task_group(domain_t domain, itt_id_t id, itt_id_t parent, string_t name)
{
	hw_itt_last_group = name;
	hw_annotate(HW_WIRE_GROUP, LABEL(domain, name), key_of(id), key_of(parent), HW_NOW);
}

static void region_begin(domain_t domain, itt_id_t id, itt_id_t parent, string_t name)
{
	hw_annotate(HW_WIRE_REGION_BEGIN, LABEL(domain, name), key_of(id), 0, HW_NOW);
}

static void region_end(domain_t domain, itt_id_t id)
{
	hw_annotate(HW_WIRE_REGION_END, LABEL(domain, NULL), key_of(id), 0, HW_NOW);
}

static void frame_begin_v3(domain_t domain, const itt_id_t *id)
{
	hw_annotate(HW_WIRE_FRAME_BEGIN, LABEL(domain, NULL), id ? key_of(*id) : 0, 0, HW_NOW);
}

static void frame_end_v3(domain_t domain, const itt_id_t *id)
{
	hw_annotate(HW_WIRE_FRAME_END, LABEL(domain, NULL), id ? key_of(*id) : 0, 0, HW_NOW);
}

static void frame_submit_v3(domain_t domain, const itt_id_t *id, uint64_t begin, uint64_t end)
{
	hw_annotate(HW_WIRE_FRAME, LABEL(domain, NULL), id ? key_of(*id) : 0, begin,
		    time_of(NULL, end));
}

static void frame_begin(domain_t frame)
{
	hw_annotate(HW_WIRE_FRAME_BEGIN, LABEL(frame, NULL), 0, 0, HW_NOW);
}

static void frame_end(domain_t frame)
{
	hw_annotate(HW_WIRE_FRAME_END, LABEL(frame, NULL), 0, 0, HW_NOW);
}

enum { MOST_EVENT_TYPES = 1 << 14 };
static string_t _Atomic event_names[MOST_EVENT_TYPES];

static int event_create(const char *name, int length)
{
	string_t kept = hw_itt_string_of(name, length > 0 ? (size_t)length : SIZE_MAX);
	size_t start = hw_mix(0, (uintptr_t)kept);
	for (size_t tried = 0; kept && tried < MOST_EVENT_TYPES; tried++) {
		size_t at = (start + tried) % MOST_EVENT_TYPES;
		string_t there = NULL;
		if (atomic_compare_exchange_strong(&event_names[at], &there, kept) || there == kept)
			return (int)at + 1;
	}
	return 0;
}

static int send_event(enum hw_wire_kind kind, int type, const void *site)
{
	string_t name = type > 0 && type <= MOST_EVENT_TYPES ? event_names[type - 1] : NULL;
	hw_annotate(kind, (struct hw_label[]){label_of(NULL, name, site)}, (uint64_t)type, 0,
		    HW_NOW);
	return 0;
}

static int event_start(int type)
{
	return send_event(HW_WIRE_EVENT_BEGIN, type, HW_CALL_SITE());
}

static int event_end(int type)
{
	return send_event(HW_WIRE_EVENT_END, type, HW_CALL_SITE());
}

static void add_numbers(const struct hw_label *key, uint64_t owner, int type, size_t count,
			const void *data)
{
	size_t size = hw_wire_number_size((uint64_t)type);
	hw_annotate_bytes(HW_WIRE_NUMBERS, key, owner, (uint64_t)type, data,
			  (count < HW_WIRE_MAX_TEXT ? count : HW_WIRE_MAX_TEXT) * size);
}

static void add_text(const struct hw_label *key, uint64_t owner, const char *text, size_t length)
{
	length = length && length < HW_WIRE_MAX_TEXT ? length : HW_WIRE_MAX_TEXT;
	hw_annotate_bytes(HW_WIRE_TEXT, key, owner, 0, text, text ? strnlen(text, length) : 0);
}

/** Metadata for a thread or a process belongs to no task, so it gets a key that none has. */
static uint64_t owner_in(int scope)
{
	return scope == SCOPE_TASK ? 0 : 2;
}

static void metadata_add(domain_t domain, itt_id_t id, string_t key, int type, size_t count,
			 const void *data)
{
	add_numbers(LABEL(domain, key), key_of(id), type, count, data);
}

static void metadata_add_with_scope(domain_t domain, int scope, string_t key, int type,
				    size_t count, const void *data)
{
	add_numbers(LABEL(domain, key), owner_in(scope), type, count, data);
}

static void metadata_str_add(domain_t domain, itt_id_t id, string_t key, const char *text,
			     size_t length)
{
	add_text(LABEL(domain, key), key_of(id), text, length);
}

static void metadata_str_add_with_scope(domain_t domain, int scope, string_t key, const char *text,
					size_t length)
{
	add_text(LABEL(domain, key), owner_in(scope), text, length);
}

/** Where the thread's next event went just after a handshake. */
static HW_THREAD_LOCAL struct {
	const struct hw_block *block;
	uint32_t used;
	bool is_set;
} after_handshake;

void hw_itt_note_handshake(void)
{
	after_handshake.block = hw_sender.block;
	after_handshake.used = hw_sender.used;
	after_handshake.is_set = true;
}

static void add_formatted(const struct hw_label *key, uint64_t owner, va_list args)
{
	// A start-up stub passes on no variable arguments, so %s would read garbage.
	bool is_first_call = after_handshake.is_set && after_handshake.block == hw_sender.block &&
			     after_handshake.used == hw_sender.used;
	after_handshake.is_set = false;
	char text[1024];
	if (!is_first_call && key->name)
		hw_annotate_bytes(HW_WIRE_TEXT, key, owner, 0, text,
				  hw_itt_format(text, sizeof(text), key->name, args));
}

static void formatted_metadata_add(domain_t domain, string_t format, ...)
{
	va_list args;
	va_start(args, format);
	add_formatted(LABEL(domain, format), 0, args);
	va_end(args);
}

static void formatted_metadata_add_overlapped(domain_t domain, itt_id_t id, string_t format, ...)
{
	va_list args;
	va_start(args, format);
	add_formatted(LABEL(domain, format), key_of(id), args);
	va_end(args);
}

typedef const struct hw_itt_counter *counter_t;

static void count(enum hw_wire_kind kind, counter_t counter, double value, uint64_t time_ns)
{
	if (counter)
		hw_annotate_counter(kind,
				    &(struct hw_label){counter->name, counter->domain, NULL, NULL,
						       hw_mix(2, (uintptr_t)counter)},
				    value, time_ns);
}

static counter_t counter_create(const char *name, const char *domain)
{
	return hw_itt_counter_create(name, domain, HW_U64);
}

static counter_t counter_create_v3(domain_t domain, const char *name, int type)
{
	return hw_itt_counter_create(name, domain ? domain->name : NULL, type);
}

static void counter_set_value_ex(counter_t counter, itt_clock_t clock, uint64_t timestamp,
				 const void *value)
{
	if (counter && value)
		count(HW_WIRE_COUNTER_SET, counter,
		      hw_wire_number_value(counter->type ? (uint64_t)counter->type : HW_U64, value),
		      time_of(clock, timestamp));
}

static void counter_set_value(counter_t counter, const void *value)
{
	counter_set_value_ex(counter, NULL, NO_TIMESTAMP, value);
}

#define STEPS(call, sign)                                                                    \
	static void counter_##call##_delta(counter_t counter, uint64_t step)                 \
	{                                                                                    \
		count(HW_WIRE_COUNTER_ADD, counter, (sign) * (double)step, HW_NOW);          \
	}                                                                                    \
	static void counter_##call(counter_t counter)                                        \
	{                                                                                    \
		counter_##call##_delta(counter, 1);                                          \
	}                                                                                    \
	static void counter_##call##_delta_v3(domain_t domain, string_t name, uint64_t step) \
	{                                                                                    \
		hw_annotate_counter(HW_WIRE_COUNTER_ADD, LABEL(domain, name),                \
				    (sign) * (double)step, HW_NOW);                          \
	}                                                                                    \
	static void counter_##call##_v3(domain_t domain, string_t name)                      \
	{                                                                                    \
		counter_##call##_delta_v3(domain, name, 1);                                  \
	}
STEPS(inc, 1)
STEPS(dec, -1)

static struct hw_itt_clock *_Atomic clocks;

static void read_clock(struct hw_itt_clock *clock)
{
	clock->ask(&clock->info, clock->data);
	clock->base_ns = hw_monotonic_now();
}

static itt_clock_t clock_domain_create(void (*ask)(struct hw_itt_clock_info *, void *), void *data)
{
	struct hw_itt_clock *clock = ask ? hw_itt_allocate(sizeof(*clock)) : NULL;
	if (!clock)
		return NULL;
	*clock = (struct hw_itt_clock){.ask = ask, .data = data, .next = clocks};
	read_clock(clock);
	while (!atomic_compare_exchange_weak(&clocks, &clock->next, clock))
		;
	return clock;
}

static void clock_domain_reset(void)
{
	// Only the caller's own library is surely the one that is still loaded there.
	for (struct hw_itt_clock *clock = clocks; clock; clock = clock->next)
		if (hw_are_in_one_module(HW_CALL_SITE(), (void *)clock->ask))
			read_clock(clock);
}

static void thread_set_name(const char *name)
{
	hw_annotate(HW_WIRE_THREAD_NAME, TEXT_LABEL(name), 0, 0, HW_NOW);
}

static int thr_name_set(const char *name, int length)
{
	hw_annotate(HW_WIRE_THREAD_NAME,
		    LABEL(NULL, hw_itt_string_of(name, length > 0 ? (size_t)length : SIZE_MAX)), 0,
		    0, HW_NOW);
	return 0;
}

static void thread_ignore(void)
{
	hw_annotate(HW_WIRE_IGNORE_THREAD, &(struct hw_label){0}, 0, 0, HW_NOW);
}

static void pause_scoped(int scope)
{
	if (scope & SCOPE_HOST)
		hw_pause();
}

static void resume_scoped(int scope)
{
	if (scope & SCOPE_HOST)
		hw_resume();
}

static const char *api_version(void)
{
	return "hotwait";
}

// clang-format off
#define AS(name, function) {#name, (void (*)(void))(function)}
#define CALL(name) AS(name, name)
#define BOTH(name) CALL(name), CALL(name##_ex)
const struct hw_itt_call hw_itt_calls[] = {
	CALL(api_version), AS(get_timestamp, hw_monotonic_now),
	AS(domain_create, hw_itt_domain_create), AS(string_handle_create, hw_itt_string_create),
	AS(pause, hw_pause), AS(resume, hw_resume), CALL(pause_scoped), CALL(resume_scoped),
	AS(detach, hw_detach),
	CALL(thread_set_name), CALL(thr_name_set), CALL(thread_ignore), AS(thr_ignore, thread_ignore),
	BOTH(task_begin), BOTH(task_begin_fn), BOTH(task_end), BOTH(task_begin_overlapped),
	BOTH(task_end_overlapped), CALL(task_group), BOTH(relation_add), BOTH(relation_add_to_current),
	AS(id_create, id_boundary), AS(id_create_ex, id_boundary_ex),
	AS(id_destroy, id_boundary), AS(id_destroy_ex, id_boundary_ex),
	CALL(region_begin), CALL(region_end),
	CALL(frame_begin_v3), CALL(frame_end_v3), CALL(frame_submit_v3),
	AS(frame_create, hw_itt_domain_create), CALL(frame_begin), CALL(frame_end),
	CALL(event_create), CALL(event_start), CALL(event_end), BOTH(marker),
	CALL(metadata_add), CALL(metadata_add_with_scope), CALL(metadata_str_add),
	CALL(metadata_str_add_with_scope), CALL(formatted_metadata_add),
	CALL(formatted_metadata_add_overlapped),
	CALL(counter_create), AS(counter_create_typed, hw_itt_counter_create), CALL(counter_create_v3),
	BOTH(counter_set_value), AS(counter_set_value_v3, counter_set_value),
	CALL(counter_inc), CALL(counter_inc_delta), CALL(counter_inc_v3), CALL(counter_inc_delta_v3),
	CALL(counter_dec), CALL(counter_dec_delta), CALL(counter_dec_v3), CALL(counter_dec_delta_v3),
	CALL(clock_domain_create), CALL(clock_domain_reset),
	AS(sync_create, hw_itt_sync_create), AS(sync_rename, hw_itt_sync_rename),
	AS(sync_destroy, hw_itt_sync_destroy), AS(sync_prepare, hw_itt_sync_prepare),
	AS(sync_acquired, hw_itt_sync_acquired), AS(sync_cancel, hw_itt_sync_cancel),
	AS(sync_releasing, hw_itt_sync_releasing),
	{0},
};
// clang-format on
