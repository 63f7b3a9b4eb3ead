#include "runtime/itt/itt_format.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum { LONGEST_STRING = 256, MOST_DECIMALS = 17 };

struct conversion {
	int precision; ///< Negative for none.
	int longs;     ///< How many `l`; negative for `h`.
	char type;
};

static const char *parse(const char *at, struct conversion *ret)
{
	*ret = (struct conversion){.precision = -1};
	at += strspn(at, "0123456789-");
	if (*at == '.')
		for (ret->precision = 0, at++; *at >= '0' && *at <= '9'; at++)
			ret->precision = ret->precision < LONGEST_STRING
						 ? ret->precision * 10 + *at - '0'
						 : ret->precision;
	for (; *at == 'l' || *at == 'h'; at++)
		ret->longs += *at == 'l' ? 1 : -1;
	ret->type = *at;
	return *at ? at + 1 : at;
}

static int add_wide(char *to, size_t room, const wchar_t *text, int most)
{
	int length = 0;
	for (; text && length < most && (size_t)length + 1 < room && text[length]; length++)
		to[length] = (char)(text[length] > 0 && text[length] < 0x80 ? text[length] : '?');
	return length;
}

/** Returns the length that it wanted, or -1 for a conversion that it does not know. */
static int convert(char *to, size_t room, struct conversion how, va_list *args)
{
	int most = how.precision >= 0 && how.precision < LONGEST_STRING ? how.precision
									: LONGEST_STRING;
	if (how.type == 's' && how.longs > 0)
		return add_wide(to, room, va_arg(*args, const wchar_t *), most);
	if (how.type == 's') {
		const char *text = va_arg(*args, const char *);
		return snprintf(to, room, "%.*s", most, text ? text : "");
	}
	if (how.type == 'f')
		return snprintf(to, room, "%.*f",
				how.precision < MOST_DECIMALS ? how.precision : MOST_DECIMALS,
				va_arg(*args, double));
	bool is_wide = how.longs > (sizeof(long) == sizeof(int));
	if (how.type == 'd') {
		long long value = is_wide ? va_arg(*args, long long) : va_arg(*args, int);
		return snprintf(to, room, "%lld", how.longs < 0 ? (short)value : value);
	}
	if (how.type == 'u') {
		unsigned long long value =
			is_wide ? va_arg(*args, unsigned long long) : va_arg(*args, unsigned);
		return snprintf(to, room, "%llu", how.longs < 0 ? (unsigned short)value : value);
	}
	return how.type == '%' ? snprintf(to, room, "%%") : -1;
}

size_t hw_itt_format(char *to, size_t room, const char *format, va_list args)
{
	int saved_errno = errno;
	va_list rest;
	va_copy(rest, args);
	size_t length = 0;
	while (*format && length + 1 < room) {
		if (*format != '%') {
			to[length++] = *format++;
			continue;
		}
		struct conversion how;
		format = parse(format + 1, &how);
		int added = convert(to + length, room - length, how, &rest);
		if (added < 0)
			break;
		length += (size_t)added < room - length ? (size_t)added : room - length - 1;
	}
	va_end(rest);
	errno = saved_errno;
	return length;
}
