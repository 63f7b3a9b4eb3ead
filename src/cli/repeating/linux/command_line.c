#include "cli/repeating/command_line.h"

#include "base/buffer.h"

/** Adds the word at `*line`, and moves past it. False if it has more than quotes that hide nothing.
 */
static bool take_word(const char **line, hw_buffer *word)
{
	const char *at = *line;
	for (; *at && *at != ' '; at++) {
		if (*at == '\'' || *at == '"') {
			size_t length = strcspn(at + 1, *at == '"' ? "\"$`\\" : "'");
			if (at[1 + length] != *at)
				return false;
			hw_buffer_add(word, at + 1, length);
			at += 1 + length;
		} else if (strchr("\t\n!#$&()*;<>?[\\]`{|}~", *at)) {
			return false;
		} else {
			hw_vec_push(word, *at);
		}
	}
	*line = at;
	return true;
}

char **hw_split_command(const char *line, struct hw_arena *arena)
{
	line += strspn(line, " ");
	if (line[strcspn(line, " =")] == '=') // It sets a variable.
		return NULL;
	HW_AUTO_VEC(char *) words = {0};
	for (; *line; line += strspn(line, " ")) {
		HW_AUTO_FREE hw_buffer word = {0};
		if (!take_word(&line, &word))
			return NULL;
		hw_vec_push(&words, hw_arena_strdup(arena, hw_buffer_text(&word)));
	}
	hw_vec_push(&words, NULL);
	return hw_arena_copy(arena, words.at, words.count * sizeof(char *));
}

char **hw_shell_command(const char *line, struct hw_arena *arena)
{
	char *words[] = {"/bin/sh", "-c", hw_arena_strdup(arena, line), NULL};
	return hw_arena_copy(arena, words, sizeof(words));
}
