/* Short forms of ITT's calls. main sets `domain`. */
#pragma once
#include "cases.h"
#define INTEL_ITTNOTIFY_API_PRIVATE /* It declares the overlapped calls that take a timestamp. */
#include <ittnotify.h>

static __itt_domain *domain;

#define NAME(text) __itt_string_handle_create(text)
#define ID(number) __itt_id_make(&domain, number)
#define NONE __itt_null
#define BEGIN(name, id, parent) __itt_task_begin(domain, id, parent, NAME(name))
#define END() __itt_task_end(domain)
#define TASK(name, id, parent, ...)      \
	do {                             \
		BEGIN(name, id, parent); \
		SPAN(name, __VA_ARGS__); \
		END();                   \
	} while (0)
#define LEAF(name, id, parent) TASK(name, id, parent, usleep(1000))
