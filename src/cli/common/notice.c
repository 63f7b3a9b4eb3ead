#include "cli/common/notice.h"

#include "base/memory.h"
#include "base/os/file.h"
#include "cli/common/progress.h"

#include <stdio.h>

void hw_print_notice(const char *lead, const char *sentence)
{
	hw_progress_hide();
	char line[3 * FILENAME_MAX];
	size_t size = (size_t)snprintf(line, sizeof(line), "%s%s", lead, sentence);
	size = HW_MIN(size, sizeof(line) - 1);
	for (size_t i = 0; i < size; i++) // A path could otherwise steer the terminal.
		if ((unsigned char)line[i] < ' ' || line[i] == '\177')
			line[i] = '?';
	line[size] = '\n';
	hw_write_all(HW_STDERR, line, size + 1);
}
