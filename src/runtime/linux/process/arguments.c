/** @file Sends the program's arguments. Many a program has ended before the recorder could ask. */
#include "runtime/events/send.h"

/** glibc gives a constructor what it gives `main`. `a` is 1 if some had no room. */
__attribute__((constructor)) static void send_arguments(int count, char **arguments)
{
	if (!hw_channel())
		return;
	size_t size = 0;
	int fitting = 0;
	for (; fitting < count; fitting++) {
		size_t whole = __builtin_strlen(arguments[fitting]) + 1;
		if (size + whole > HW_LONE_ROOM)
			break;
		size += whole;
	}
	struct hw_lone_note lone;
	if (!size || !hw_lone_begin(&lone, HW_WIRE_ARGUMENTS, fitting < count, 0))
		return;
	char *to = lone.bytes;
	for (int i = 0; i < fitting; i++) {
		size_t whole = __builtin_strlen(arguments[i]) + 1;
		hw_copy_unchecked(to, arguments[i], whole);
		to += whole;
	}
	hw_lone_end(&lone, size);
}
