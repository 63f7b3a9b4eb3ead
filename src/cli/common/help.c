#include "cli/common/help.h"

#include "analysis/view_list.h"
#include "cli/common/exit.h"
#include "report/terminal.h"

void hw_describe_first_words(const struct hw_command *command, hw_entries *ret)
{
	for (const struct hw_view *const *view = command->views; view && *view; view++)
		hw_vec_push(ret, (struct hw_entry){(*view)->name, .meaning = (*view)->row_meaning});
	if (command->lists_first_words)
		command->add_list(ret);
}

static void add_names(const hw_entries *entries, hw_texts *ret)
{
	hw_vec_each(entry, entries)
		hw_vec_push(ret, entry->name);
}

void hw_first_words(const struct hw_command *command, hw_texts *ret)
{
	HW_AUTO_FREE hw_entries entries = {0};
	hw_describe_first_words(command, &entries);
	add_names(&entries, ret);
}

/** A bit for each key that --group-by takes. */
static unsigned group_keys(const struct hw_view *view)
{
	unsigned all = (1U << HW_GROUP_KEY_COUNT) - 1;
	unsigned refused = view->refused_keys | (view->has_holders ? 0 : 1U << HW_BY_HOLDER);
	return view == &hw_summary_view ? 0 : all & ~refused;
}

void hw_add_group_keys(const struct hw_view *view, hw_texts *ret)
{
	for (enum hw_group_key key = 0; key < HW_GROUP_KEY_COUNT; key++)
		if (group_keys(view) & 1U << key)
			hw_vec_push(ret, hw_columns[hw_group_columns[key]].name);
}

void hw_describe_columns(const struct hw_view *view, hw_entries *ret_usual, hw_entries *ret_added)
{
	hw_cleanup(hw_table_deinit) struct hw_table table = {0};
	hw_view_add_columns(view, 0, &(struct hw_filters){0}, &table);
	size_t usual = table.columns.count;
	hw_view_add_columns(view, group_keys(view), &(struct hw_filters){.shows_stacks = true},
			    &table);
	for (size_t i = 0; i < table.columns.count; i++) {
		const struct hw_column *column = &hw_columns[table.columns.at[i]];
		hw_entries *list = i < usual ? ret_usual : ret_added;
		hw_vec_push(list, (struct hw_entry){column->name, .meaning = column->meaning});
	}
}

void hw_add_column_names(const struct hw_view *view, hw_texts *ret)
{
	HW_AUTO_FREE hw_entries columns = {0};
	hw_describe_columns(view, &columns, &columns);
	add_names(&columns, ret);
}

static void print_list(const struct hw_terminal *terminal, const char *title,
		       const hw_entries *entries)
{
	if (!entries->count)
		return;
	size_t widest = 0;
	hw_vec_each(entry, entries)
		widest = HW_MAX(widest, strlen(entry->name) +
						(entry->detail ? strlen(entry->detail) + 1 : 0));
	fprintf(terminal->file, "\n%s\n", title);
	hw_vec_each(entry, entries) {
		HW_AUTO_FREE char *term =
			hw_format("%s %s", entry->name, entry->detail ? entry->detail : "");
		HW_AUTO_FREE char *lead = hw_format("  %-*s ", (int)widest + 1, term);
		hw_print_wrapped(terminal, HW_PLAIN_INK, lead, "%s", entry->meaning);
	}
}

void hw_print_overview(const struct hw_command *const *commands, FILE *file)
{
	struct hw_terminal terminal = hw_terminal_for(file);
	fputs("hotwait " HW_PURPOSE ".\n\n"
	      "Usage: hotwait [OPTIONS] [--] PROGRAM...   short for hotwait record\n"
	      "       hotwait COMMAND [OPTIONS]\n"
	      "       hotwait --version\n",
	      file);
	HW_AUTO_FREE hw_entries entries = {0};
	for (; *commands; commands++)
		hw_vec_push(&entries,
			    (struct hw_entry){(*commands)->name, .meaning = (*commands)->summary});
	print_list(&terminal, "Commands", &entries);
	fputs("\nAdd --help to a command for its options, or to a view for its columns.\n"
	      "For scripts written for VTune, see hotwait -help.\n"
	      "\nExample: hotwait ./program\n",
	      file);
}

void hw_describe_options(const struct hw_option *table, struct hw_arena *arena, hw_entries *ret)
{
	HW_AUTO_FREE hw_option_list options = {0};
	hw_options_list(table, &options);
	hw_vec_each(option, &options) {
		const char *name = option->letter ? hw_arena_format(arena, "-%c, --%s",
								    option->letter, option->name)
						  : hw_arena_format(arena, "--%s", option->name);
		hw_vec_push(ret, (struct hw_entry){name, option->help, option->value});
	}
}

char *hw_example(const struct hw_command *command, const struct hw_view *view)
{
	return view ? hw_format("hotwait %s %s %s", command->name, view->name, view->example)
		    : hw_format("hotwait %s %s", command->name, command->example);
}

static void print_columns(const struct hw_terminal *terminal, const struct hw_view *view)
{
	HW_AUTO_FREE hw_entries usual = {0};
	HW_AUTO_FREE hw_entries added = {0};
	hw_describe_columns(view, &usual, &added);
	putchar('\n');
	hw_print_wrapped(terminal, HW_PLAIN_INK, "", "A row is %s.", view->row_meaning);
	print_list(terminal, "Columns", &usual);
	print_list(terminal, "Columns that options add", &added);
}

int hw_show_help(const struct hw_command *command, const struct hw_view *view)
{
	struct hw_terminal terminal = hw_terminal_for(stdout);
	for (const char *const *form = command->forms; *form; form++) {
		const char *slot = view ? strstr(*form, "[VIEW]") : NULL;
		printf("%-6s hotwait ", form == command->forms ? "Usage:" : "");
		if (slot)
			printf("%.*s%s", (int)(slot - *form), *form, view->name);
		puts(slot ? slot + strlen("[VIEW]") : *form);
	}
	HW_AUTO_FREE char *description = hw_strdup(command->description);
	for (char *rest = description; rest;) {
		putchar('\n');
		hw_print_wrapped(&terminal, HW_PLAIN_INK, "", "%s", strsep(&rest, "\n"));
	}
	HW_AUTO_FREE hw_entries entries = {0};
	if (view || command->sole_view) {
		print_columns(&terminal, view ? view : command->sole_view);
	} else if (command->views) {
		hw_describe_first_words(command, &entries);
		print_list(&terminal, "Views, and what a row of each is", &entries);
	}
	entries.count = 0;
	if (command->add_list)
		command->add_list(&entries);
	print_list(&terminal, command->list_title, &entries);
	hw_cleanup(hw_arena_deinit) struct hw_arena arena = {0};
	entries.count = 0;
	hw_describe_options(command->options, &arena, &entries);
	print_list(&terminal, "Options", &entries);
	HW_AUTO_FREE char *example = hw_example(command, view);
	printf("\nExample: %s\n", example);
	return hw_finish_output();
}

const struct hw_option hw_help_option[] = {{"help", 'h', .help = "show this"}, {0}};

bool hw_has_no_words(const struct hw_command *command, char **words, int *ret_status)
{
	bool wants_help = false;
	hw_cleanup(hw_arguments_deinit) struct hw_arguments arguments = {0};
	struct hw_error *err = hw_options_parse(hw_help_option, words, HW_OPTIONS_ANYWHERE,
						&wants_help, &arguments);
	if (!err && arguments.plain.count)
		err = hw_error_new("%s takes no argument", command->name);
	*ret_status = err	   ? hw_fail(err, HW_EXIT_USAGE)
		      : wants_help ? hw_show_help(command, NULL)
				   : 0;
	return !err && !wants_help;
}
