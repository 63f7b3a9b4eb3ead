#include "profile/model/command_words.h"

#include "base/buffer.h"
#include "base/text/strings.h"

/** Returns the word's end. Arguments are stored as hw_buffer_add_shell_word quotes them. */
static const char *take_word(const char *at, hw_buffer *word)
{
	word->count = 0;
	for (bool is_quoted = false; *at && (is_quoted || *at != ' '); at++) {
		if (!is_quoted && *at == '\\' && at[1])
			hw_vec_push(word, *++at);
		else if (*at == '\'')
			is_quoted = !is_quoted;
		else
			hw_vec_push(word, *at);
	}
	return at + strspn(at, " ");
}

static void add_words(const char *line, struct hw_arena *arena, hw_texts *ret)
{
	HW_AUTO_FREE hw_buffer word = {0};
	while (line && *line) {
		line = take_word(line, &word);
		hw_vec_push(ret, hw_arena_strdup(arena, hw_buffer_text(&word)));
	}
}

void hw_command_words(const struct hw_process *process, struct hw_arena *arena, hw_texts *ret)
{
	add_words(process->title, arena, ret);
	add_words(process->arguments, arena, ret);
}

static bool is_source(const char *word)
{
	static const char *const endings[] = {".c",   ".cc", ".cpp", ".cxx", ".c++", ".cu",
					      ".m",   ".mm", ".f",   ".f90", ".f95", ".f03",
					      ".f08", ".rs", ".go",  ".zig", ".java"};
	const char *ending = strrchr(word, '.');
	for (size_t i = 0; ending && *word != '-' && !strchr(word, ' ') && i < HW_COUNT(endings);
	     i++)
		if (strcasecmp(ending, endings[i]) == 0)
			return true;
	return false;
}

const char *hw_source_argument(const struct hw_process *process, struct hw_arena *arena)
{
	HW_AUTO_FREE hw_texts words = {0};
	add_words(process->arguments, arena, &words);
	for (size_t i = 1; i < words.count; i++)
		if (is_source(words.at[i]))
			return words.at[i];
	return NULL;
}

/** Commands are stored as they were typed, which on Windows is with backslashes. */
static const char *file_name(const char *word)
{
	const char *name = hw_base_name(word), *backslash = strrchr(name, '\\');
	return backslash ? backslash + 1 : name;
}

const char *hw_brief_process(const struct hw_process *process, struct hw_arena *arena)
{
	if (process->title || !process->arguments)
		return hw_process_command(process);
	const char *source = hw_source_argument(process, arena);
	if (source)
		return hw_arena_format(arena, "%s ... %s", process->name, file_name(source));
	HW_AUTO_FREE hw_buffer program = {0};
	const char *rest = take_word(process->arguments, &program);
	return hw_arena_format(arena, "%s%s%s", file_name(hw_buffer_text(&program)),
			       *rest ? " " : "", rest);
}
