/** @file symbols_demangle reads a symbol from each line, and prints its short and its full name. */
#include "symbols/common/demangle.h"

#include <stdio.h>

int main(void)
{
	hw_cleanup(hw_names_deinit) struct hw_names names = {0};
	HW_AUTO_FREE char *line = NULL;
	for (size_t size = 0; getline(&line, &size, stdin) > 0;) {
		line[strcspn(line, "\n")] = '\0';
		hw_demangle(line, &names);
		printf("%s\t%s\n", hw_buffer_text(&names.name), hw_buffer_text(&names.full_name));
	}
	return 0;
}
