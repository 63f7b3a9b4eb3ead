#include "runtime/linux/interpose/libpthread.h"

#include "runtime/linux/interpose/dynamic_symbols.h"
#include "runtime/linux/interpose/next.h"

#define USED(X)                      \
	X(pthread_attr_getstacksize) \
	X(pthread_key_create) X(pthread_setspecific) X(pthread_testcancel)
#define DEFINE(name) static struct hw_next real_##name = {NULL, #name, NULL};
#define FIND(name) hw_find_next(&real_##name);
USED(DEFINE)

_Atomic bool hw_libpthread_came_late;

__attribute__((constructor)) static void find_all(void)
{
	USED(FIND)
}

void hw_look_for_libpthread(void)
{
	if (hw_has_libpthread() || !hw_libc_function("pthread_key_create"))
		return;
	find_all();
	hw_libpthread_came_late = true;
}

bool hw_thread_end_prepare(struct hw_thread_end *end)
{
	pthread_key_t key, none = 0;
	if (end->key || !hw_has_libpthread())
		return true;
	if (HW_REAL(pthread_key_create)(&key, end->run) != 0)
		return false;
	atomic_compare_exchange_strong(&end->key, &none, key + 1); // Another thread's would do.
	return true;
}

void hw_thread_end_ask(struct hw_thread_end *end)
{
	if (hw_thread_end_prepare(end) && end->key)
		HW_REAL(pthread_setspecific)(end->key - 1, end);
}

size_t hw_stack_size_for(const pthread_attr_t *attributes)
{
	pthread_attr_t usual;
	size_t size = 0;
	if (attributes) {
		HW_REAL(pthread_attr_getstacksize)(attributes, &size);
	} else if (pthread_attr_init(&usual) == 0) {
		HW_REAL(pthread_attr_getstacksize)(&usual, &size);
		pthread_attr_destroy(&usual);
	}
	return size;
}

void hw_test_cancel(void)
{
	HW_REAL(pthread_testcancel)();
}
