#include "base/windows/libc.h"

#include "base/memory.h"

#include <ctype.h>

void *memmem(const void *bytes, size_t size, const void *wanted, size_t wanted_size)
{
	for (const char *at = bytes; size >= wanted_size; at++, size--)
		if (!wanted_size ||
		    (*at == *(const char *)wanted && memcmp(at, wanted, wanted_size) == 0))
			return (void *)at;
	return NULL;
}

void *memrchr(const void *bytes, int wanted, size_t size)
{
	while (size--)
		if (((const char *)bytes)[size] == (char)wanted)
			return (char *)bytes + size;
	return NULL;
}

char *stpcpy(char *to, const char *from)
{
	size_t length = strlen(from);
	return (char *)memcpy(to, from, length + 1) + length;
}

char *strcasestr(const char *text, const char *wanted)
{
	for (size_t length = strlen(wanted); strncasecmp(text, wanted, length) != 0; text++)
		if (!*text)
			return NULL;
	return (char *)text;
}

char *strsep(char **rest, const char *separators)
{
	char *start = *rest;
	*rest = start ? strpbrk(start, separators) : NULL;
	if (*rest)
		*(*rest)++ = '\0';
	return start;
}

/** Its manual gives the order: 000, 00, 01, 010, 09, 0, 1, 9, 10. */
int strverscmp(const char *a, const char *b)
{
	size_t same = 0;
	while (a[same] && a[same] == b[same])
		same++;
	size_t start = same;
	while (start && isdigit((unsigned char)a[start - 1]))
		start--;
	size_t a_digits = strspn(a + start, "0123456789"),
	       b_digits = strspn(b + start, "0123456789");
	size_t shared = same - start;
	if (a_digits && b_digits && a_digits != b_digits) {
		if (a[start] != '0' && b[start] != '0')
			return a_digits < b_digits ? -1 : 1;
		if (HW_MIN(a_digits, b_digits) == shared && strspn(a + start, "0") >= shared)
			return a_digits < b_digits ? 1 : -1;
	}
	return (unsigned char)a[same] - (unsigned char)b[same];
}

void *reallocarray(void *old, size_t count, size_t size)
{
	size_t total;
	if (!__builtin_mul_overflow(count, size, &total))
		return realloc(old, total);
	errno = ENOMEM;
	return NULL;
}

struct sorting {
	size_t size;
	int (*compare)(const void *a, const void *b, void *context);
	void *context;
	char *spare; ///< Room for half of the items.
};

static void merge_sort(const struct sorting *how, char *items, size_t count)
{
	if (count < 2)
		return;
	size_t size = how->size, half = count / 2;
	char *right = items + half * size, *end = items + count * size;
	merge_sort(how, items, half);
	merge_sort(how, right, count - half);
	char *left = memcpy(how->spare, items, half * size), *left_end = left + half * size;
	for (; left < left_end; items += size) {
		char **next =
			right < end && how->compare(left, right, how->context) > 0 ? &right : &left;
		memcpy(items, *next, size);
		*next += size;
	}
}

void qsort_r(void *items, size_t count, size_t size,
	     int (*compare)(const void *a, const void *b, void *context), void *context)
{
	HW_AUTO_FREE char *spare = hw_realloc(NULL, count / 2, size);
	merge_sort(&(struct sorting){size, compare, context, spare}, items, count);
}

static int compare_plainly(const void *a, const void *b, void *compare)
{
	return ((int (*)(const void *, const void *))compare)(a, b);
}

void hw_libc_qsort(void *items, size_t count, size_t size,
		   int (*compare)(const void *a, const void *b))
{
	qsort_r(items, count, size, compare_plainly, compare);
}
