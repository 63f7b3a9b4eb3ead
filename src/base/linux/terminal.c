#include "base/os/terminal.h"

#include "base/os/file.h"

#include <fcntl.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

void hw_fill_standard_streams(void)
{
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY | O_CLOEXEC) < 0)
			return;
}

bool hw_is_stdout(const char *path)
{
	return hw_is_same_file(path, "/dev/stdout");
}

bool hw_is_terminal(FILE *stream)
{
	return isatty(fileno(stream));
}

unsigned hw_terminal_columns(FILE *stream)
{
	struct winsize size = {0};
	ioctl(fileno(stream), TIOCGWINSZ, &size);
	return size.ws_col;
}

bool hw_terminal_is_taken(FILE *stream)
{
	pid_t foreground = tcgetpgrp(fileno(stream));
	return foreground > 0 && foreground != getpgrp();
}

bool hw_terminal_use_utf8(void)
{
	const char *locale = NULL;
	for (const char *const *name = (const char *[]){"LC_ALL", "LC_CTYPE", "LANG", NULL};
	     *name && !(locale && *locale); name++)
		locale = getenv(*name);
	if (!locale || !(strcasestr(locale, "utf-8") || strcasestr(locale, "utf8")))
		return false;
	setlocale(LC_CTYPE, "C.UTF-8"); // The user's own locale may not be installed.
	return true;
}

int hw_character_columns(uint32_t code)
{
	return wcwidth((wchar_t)code);
}
