/** @file Starts children that take titles as a database's do, and that end in different ways. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void set_title(char **arguments, const char *title)
{
	size_t room = strlen(arguments[0]) + 1 + strlen(arguments[1]);
	memset(arguments[0], 0, room);
	snprintf(arguments[0], room, "%s", title);
}

/** The one argument only makes room for the titles. */
int main(int count, char **arguments)
{
	if (fork() == 0) {
		set_title(arguments, "titled: writer password=hunter2");
		usleep(400000);
		return 3;
	}
	if (fork() == 0) {
		usleep(20000);
		raise(SIGKILL);
	}
	for (int status; wait(&status) > 0;)
		;
}
