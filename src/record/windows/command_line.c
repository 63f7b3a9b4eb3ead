#include "record/windows/command_line.h"

#include "base/text/strings.h"
#include "base/windows/system.h"

#include <shellapi.h>

char **hw_split_command_line(const wchar_t *line, struct hw_arena *arena)
{
	int count = 0;
	wchar_t **wide =
		*line ? CommandLineToArgvW(line, &count) : NULL; // For "" it gives our own path.
	char **words = hw_arena_alloc(arena, ((size_t)count + 1) * sizeof(*words));
	for (int i = 0; wide && i < count; i++) {
		HW_AUTO_FREE char *word = hw_from_wide(wide[i]);
		words[i] = hw_arena_strdup(arena, word);
	}
	LocalFree(wide);
	return words;
}

static bool splits_into(const wchar_t *line, char *const *words)
{
	hw_cleanup(hw_arena_deinit) struct hw_arena arena = {0};
	char **found = hw_split_command_line(line, &arena);
	for (; *found && *words && hw_equal(*found, *words); found++)
		words++;
	return !*found && !*words;
}

/** `cmd /s /c` takes off the outer quotes, and runs the rest as it stands. */
static wchar_t *line_for_cmd(char *const *words)
{
	static const char *const first[] = {"cmd.exe", "/d", "/s", "/c"};
	for (size_t i = 0; i < HW_COUNT(first); i++)
		if (!*words || !hw_equal(*words++, first[i]))
			return NULL;
	HW_AUTO_FREE char *line =
		*words && !words[1] ? hw_format("cmd.exe /d /s /c \"%s\"", *words) : NULL;
	return line ? hw_to_wide(line) : NULL;
}

wchar_t *hw_join_command_line(char *const *words)
{
	enum { MOST_TRIES = 256 }; // Our own options have far fewer spaces.
	const wchar_t *own = GetCommandLineW();
	for (size_t tries = 0; *(own += wcscspn(own, L" \t")) && tries < MOST_TRIES; tries++) {
		own += wcsspn(own, L" \t");
		if (splits_into(own, words))
			return wcscpy(hw_new_array(wchar_t, wcslen(own) + 1), own);
	}
	wchar_t *line = line_for_cmd(words);
	return line ? line : hw_command_line_of(words);
}
