/** @file A step of the build: copies a template, with its lines such as `%BASH%` filled in. */
#include "base/text/strings.h"
#include "manual/manual.h"

static void copy(const char *line)
{
	if (hw_equal(line, "%SYNOPSIS%\n"))
		hw_write_synopsis(stdout);
	else if (hw_equal(line, "%REFERENCE%\n"))
		hw_write_reference(stdout);
	else if (hw_equal(line, "%BASH%\n"))
		hw_write_completion(stdout, HW_BASH);
	else if (hw_equal(line, "%ZSH%\n"))
		hw_write_completion(stdout, HW_ZSH);
	else
		fputs(line, stdout);
}

int main(int argc, char **argv)
{
	if (argc != 3) {
		fputs("Usage: hotwait-manual TEMPLATE OUTPUT\n", stderr);
		return 2;
	}
	if (!freopen(argv[1], "r", stdin) || !freopen(argv[2], "w", stdout)) {
		perror("hotwait-manual");
		return 1;
	}
	for (char line[BUFSIZ]; fgets(line, sizeof(line), stdin);)
		copy(line);
	return fflush(stdout) != 0 || ferror(stdout) || ferror(stdin);
}
