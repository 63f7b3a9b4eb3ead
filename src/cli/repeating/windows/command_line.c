#include "cli/repeating/command_line.h"

#include "base/buffer.h"

char **hw_split_command(const char *line, struct hw_arena *arena)
{
	if (strpbrk(line, "%\t\n") || strstr(line, "\\\"") || strstr(line, "\"\""))
		return NULL;
	HW_AUTO_VEC(char *) words = {0};
	while (*(line += strspn(line, " "))) {
		HW_AUTO_FREE hw_buffer word = {0};
		for (bool is_quoted = false; is_quoted || (*line && *line != ' '); line++) {
			if (!*line || (!is_quoted && strchr("&|<>^()", *line)))
				return NULL;
			if (*line == '"')
				is_quoted = !is_quoted;
			else
				hw_vec_push(&word, *line);
		}
		hw_vec_push(&words, hw_arena_strdup(arena, hw_buffer_text(&word)));
	}
	hw_vec_push(&words, NULL);
	return hw_arena_copy(arena, words.at, words.count * sizeof(char *));
}

char **hw_shell_command(const char *line, struct hw_arena *arena)
{
	char *words[] = {"cmd.exe", "/d", "/s", "/c", hw_arena_strdup(arena, line), NULL};
	return hw_arena_copy(arena, words, sizeof(words));
}
