/** @file The tables that completion.bash and completion.zsh work from. */
#include "base/text/phrases.h"
#include "manual/manual.h"

static void print_words(FILE *file, const hw_texts *words)
{
	HW_AUTO_FREE hw_buffer list = {0};
	hw_vec_each(word, words) {
		hw_buffer_add_text(&list, list.count ? " " : "");
		hw_buffer_add_shell_word(&list, *word);
	}
	fprintf(file, "(%s)", hw_buffer_text(&list));
}

/** `view` is NULL if the option's values do not depend on it. */
static void print_choices(FILE *file, const struct hw_command *command, const struct hw_view *view,
			  const struct hw_option *option)
{
	HW_AUTO_FREE hw_texts added = {0};
	if (option->add_choices)
		option->add_choices(view ? view : command->sole_view, &added);
	fprintf(file, "\t%s,--%s,%s) choices=", command->name, option->name,
		view ? view->name : "*");
	print_words(file, option->choices ? option->choices : &added);
	fputs(" ;;\n", file);
}

/** Both shells read this function alike. */
static void print_choices_function(FILE *file)
{
	fputs("_hotwait_choices() {\n\tcase $1,$2,$3 in\n", file);
	for (const struct hw_command *const *command = hw_commands; *command; command++) {
		HW_AUTO_FREE hw_option_list options = {0};
		hw_options_list((*command)->options, &options);
		hw_vec_each(option, &options) {
			const struct hw_view *const *view = (*command)->views;
			if (view && option->add_choices)
				while (*view)
					print_choices(file, *command, *view++, option);
			else if (option->choices || option->add_choices)
				print_choices(file, *command, NULL, option);
		}
	}
	fputs("\tesac\n}\n\n", file);
}

static void spell_for_bash(const struct hw_option *option, struct hw_arena *arena, hw_texts *ret)
{
	hw_vec_push(ret, hw_arena_format(arena, "--%s -%c %s", option->name,
					 option->letter ? option->letter : '-',
					 option->value ? option->value : ""));
}

static void add_escaped(hw_buffer *to, const char *text)
{
	for (; *text; text++)
		hw_buffer_printf(to, "%s%c", strchr("[]:\\", *text) ? "\\" : "", *text);
}

/** As _arguments takes it. */
static void spell_for_zsh(const struct hw_option *option, struct hw_arena *arena, hw_texts *ret)
{
	HW_AUTO_FREE hw_buffer rest = {0};
	hw_buffer_add_text(&rest, "[");
	add_escaped(&rest, option->help);
	hw_buffer_add_text(&rest, option->value ? "]:" : "]");
	if (option->value) {
		add_escaped(&rest, option->value);
		hw_buffer_printf(&rest, ": _hotwait_value --%s ", option->name);
		add_escaped(&rest, option->value);
	}
	const char *repeats = option->is_repeatable ? "*" : "";
	hw_vec_push(ret, hw_arena_format(arena, "%s--%s%s%s", repeats, option->name,
					 option->value ? "=" : "", hw_buffer_text(&rest)));
	if (option->letter)
		hw_vec_push(ret, hw_arena_format(arena, "%s-%c%s", repeats, option->letter,
						 hw_buffer_text(&rest)));
}

static void print_first_words(FILE *file, const hw_entries *entries, enum hw_shell shell)
{
	hw_cleanup(hw_arena_deinit) struct hw_arena arena = {0};
	HW_AUTO_FREE hw_texts words = {0};
	hw_vec_each(entry, entries)
		hw_vec_push(&words, shell == HW_ZSH ? hw_arena_format(&arena, "%s:%s", entry->name,
								      entry->meaning)
						    : entry->name);
	fputs("\t\tfirst_words=", file);
	print_words(file, &words);
	fputc('\n', file);
}

static void print_command(FILE *file, const struct hw_command *command, enum hw_shell shell)
{
	static const char *const operands[] = {[HW_TAKES_NOTHING] = "nothing",
					       [HW_TAKES_RESULTS] = "results",
					       [HW_TAKES_COMMAND] = "command"};
	fprintf(file, "\t%s)\n\t\toperands=%s\n", command->name, operands[command->operands]);
	HW_AUTO_FREE hw_entries first_words = {0};
	hw_describe_first_words(command, &first_words);
	print_first_words(file, &first_words, shell);
	hw_cleanup(hw_arena_deinit) struct hw_arena arena = {0};
	HW_AUTO_FREE hw_option_list options = {0};
	HW_AUTO_FREE hw_texts spelled = {0};
	hw_options_list(command->options, &options);
	hw_vec_each(option, &options)
		(shell == HW_ZSH ? spell_for_zsh : spell_for_bash)(option, &arena, &spelled);
	fputs("\t\tspecs=", file);
	print_words(file, &spelled);
	fputs("\n\t\t;;\n", file);
}

void hw_write_completion(FILE *file, enum hw_shell shell)
{
	print_choices_function(file);
	fputs("_hotwait_describe() {\n\tcase $1 in\n", file);
	HW_AUTO_FREE hw_entries commands = {0};
	for (const struct hw_command *const *command = hw_commands; *command; command++) {
		print_command(file, *command, shell);
		hw_vec_push(&commands,
			    (struct hw_entry){(*command)->name, .meaning = (*command)->summary});
	}
	fputs("\t*)\n", file);
	print_first_words(file, &commands, shell);
	fputs("\t\treturn 1\n\tesac\n}\n", file);
}
