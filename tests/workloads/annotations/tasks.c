/* A task tree through the ITT API. The right tree, with instance counts:
 *   frame 10 > decode 10 > idct 20       nested on one thread
 *            > render 10 > tile 20       tiles run on two other threads and name their parent by id
 *   request_a 1 > parse 1                overlapped tasks that end in the order they began;
 *   request_b 1                          `parse` is tied to its parent afterwards, by a relation
 * Build, with the genuine static part under $ITT:
 *   cc -O2 -g -pthread -I$ITT/include tasks.c $ITT/lib/libittnotify.a -ldl -o tasks */
#include "truth.h"
#include <ittnotify.h>
#include <pthread.h>

static __itt_domain *domain;
#define NAME(text) __itt_string_handle_create(text)

static __itt_id new_id(void)
{
	static unsigned long long serial;
	__itt_id id = __itt_id_make(&domain, ++serial);
	__itt_id_create(domain, id);
	return id;
}

#define TASK(name, id, parent, ...)                               \
	do {                                                      \
		__itt_task_begin(domain, id, parent, NAME(name)); \
		SPAN(name, __VA_ARGS__);                          \
		__itt_task_end(domain);                           \
	} while (0)

KEEP static void transform_block(void)
{
	BURN(0.01);
}
KEEP static void shade_pixels(void)
{
	BURN(0.03);
}
KEEP static void parse_header(void)
{
	BURN(0.05);
}

KEEP static void *draw_tile(void *parent)
{
	__itt_thread_set_name("tile worker");
	TASK("tile", __itt_null, *(__itt_id *)parent, shade_pixels());
	return NULL;
}

KEEP static void decode(void)
{
	BURN(0.005);
	for (int i = 0; i < 2; i++)
		TASK("idct", __itt_null, __itt_null, transform_block());
}

KEEP static void render(__itt_id id)
{
	pthread_t threads[2];
	for (int i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, draw_tile, &id);
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
}

KEEP static void frame(void)
{
	TASK("decode", __itt_null, __itt_null, decode());
	__itt_id id = new_id();
	TASK("render", id, __itt_null, render(id));
	__itt_id_destroy(domain, id);
}

KEEP static void requests(void)
{
	__itt_id a = new_id(), b = new_id(), parse = new_id();
	__itt_task_begin_overlapped(domain, a, __itt_null, NAME("request_a"));
	struct span span_a = span_begin("request_a");
	usleep(50000);
	__itt_task_begin_overlapped(domain, b, __itt_null, NAME("request_b"));
	struct span span_b = span_begin("request_b");
	TASK("parse", parse, __itt_null, parse_header());
	__itt_relation_add(domain, parse, __itt_relation_is_child_of, a);
	span_end(span_a);
	__itt_task_end_overlapped(domain, a);
	usleep(100000);
	span_end(span_b);
	__itt_task_end_overlapped(domain, b);
}

int main(void)
{
	domain = __itt_domain_create("demo");
	for (int i = 0; i < 10; i++)
		TASK("frame", __itt_null, __itt_null, frame());
	requests();
	return 0;
}
