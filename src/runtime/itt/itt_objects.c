/**
 * @file Interns ITT's named objects. Clients ask for them inside allocators, and for every task.
 */
#include "runtime/events/annotate.h"
#include "runtime/events/own_memory.h"
#include "runtime/itt/itt.h"

#include <string.h>

enum { CHUNK_SIZE = 63 << 10, BUCKET_COUNT = 1 << 14 };

struct chunk {
	_Atomic size_t used;
	char bytes[CHUNK_SIZE - sizeof(size_t)];
};

void *hw_itt_allocate(size_t size)
{
	// A program that may map nothing, under its own seccomp filter, still has the first.
	static struct chunk first, *_Atomic current = &first;
	size = (size + 7) / 8 * 8;
	for (struct chunk *chunk = current;;) {
		size_t at = atomic_fetch_add(&chunk->used, size);
		if (at + size <= sizeof(chunk->bytes))
			return chunk->bytes + at;
		struct chunk *fresh = chunk == current ? hw_own_memory_map(sizeof(*fresh)) : chunk;
		if (!fresh)
			return NULL;
		if (atomic_compare_exchange_strong(&current, &chunk, fresh))
			chunk = fresh;
	}
}

enum kind { DOMAIN_OBJECT, STRING_OBJECT, COUNTER_OBJECT };

struct entry {
	struct entry *next;
	uint64_t tag; ///< The kind, and whatever else tells objects of one name apart.
	size_t length;
	union {
		struct hw_itt_domain domain;
		struct hw_itt_string string;
		struct hw_itt_counter counter;
	};
	char name[];
};

static struct entry *find(struct entry *entry, uint64_t tag, const char *name, size_t length)
{
	while (entry && (entry->tag != tag || entry->length != length ||
			 memcmp(entry->name, name, length) != 0))
		entry = entry->next;
	return entry;
}

/** `model` is the object but for its name. */
static struct entry *intern(const struct entry *model, const char *name, size_t length)
{
	static struct entry *_Atomic buckets[BUCKET_COUNT];
	name = name ? name : "";
	length = strnlen(name, length < HW_WIRE_MAX_TEXT ? length : HW_WIRE_MAX_TEXT);
	uint64_t hash = model->tag;
	for (size_t i = 0; i < length; i++)
		hash = hash * 31 + (uint8_t)name[i];
	struct entry *_Atomic *bucket = &buckets[hw_mix(hash, 0) % BUCKET_COUNT];
	struct entry *first = *bucket, *found, *made = NULL;
	while (!(found = find(first, model->tag, name, length))) {
		if (!made && !(made = hw_itt_allocate(sizeof(*made) + length + 1)))
			return NULL;
		*made = *model;
		made->next = first;
		made->length = length;
		memcpy(made->name, name, length);
		*(model->tag == DOMAIN_OBJECT	? &made->domain.name
		  : model->tag == STRING_OBJECT ? &made->string.text
						: &made->counter.name) = made->name;
		if (atomic_compare_exchange_strong(bucket, &first, made))
			return made;
	}
	return found;
}

struct hw_itt_domain *hw_itt_domain_create(const char *name)
{
	static struct hw_itt_domain switched_off; // Old clients read through a NULL domain.
	struct entry *entry =
		intern(&(struct entry){.tag = DOMAIN_OBJECT, .domain.flags = 1}, name, SIZE_MAX);
	return entry ? &entry->domain : &switched_off;
}

struct hw_itt_string *hw_itt_string_of(const char *text, size_t length)
{
	struct entry *entry = intern(&(struct entry){.tag = STRING_OBJECT}, text, length);
	return entry ? &entry->string : NULL;
}

struct hw_itt_string *hw_itt_string_create(const char *text)
{
	return hw_itt_string_of(text, SIZE_MAX);
}

struct hw_itt_counter *hw_itt_counter_create(const char *name, const char *domain, int type)
{
	struct hw_itt_string *kept = hw_itt_string_create(domain);
	struct entry model = {.tag = hw_mix((uintptr_t)kept, (uint64_t)type) | COUNTER_OBJECT,
			      .counter = {.domain = kept ? kept->text : NULL, .type = type}};
	struct entry *entry = intern(&model, name, SIZE_MAX);
	return entry ? &entry->counter : NULL;
}
