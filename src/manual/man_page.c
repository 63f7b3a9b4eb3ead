/** @file The commands, their options and their views, in the macros of man(7). */
#include "base/text/strings.h"
#include "manual/manual.h"

/** One line of plain text, in which `this` becomes bold. */
HW_PRINTF(2, 3) static void print_text(FILE *file, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	HW_AUTO_FREE char *text = hw_vformat(format, args);
	va_end(args);
	fputs(*text == '.' ? "\\&" : "", file);
	bool is_bold = false;
	for (const char *at = text; *at; at++) {
		// Left alone, these would be typeset as signs that no shell takes.
		const char *escape = *at == '-'	   ? "\\-"
				     : *at == '\'' ? "\\(aq"
				     : *at == '^'  ? "\\(ha"
				     : *at == '\\' ? "\\e"
				     : *at == '\n' ? "\n.PP\n"
						   : NULL;
		if (*at == '`')
			escape = (is_bold = !is_bold) ? "\\fB" : "\\fR";
		if (escape)
			fputs(escape, file);
		else
			fputc(*at, file);
	}
	fputc('\n', file);
}

static void print_entries(FILE *file, const hw_entries *entries)
{
	hw_vec_each(entry, entries) {
		fputs(".TP 18n\n", file);
		print_text(file, "`%s`%s%s", entry->name, entry->detail ? " " : "",
			   entry->detail ? entry->detail : "");
		print_text(file, "%s", entry->meaning);
	}
}

static void print_example(FILE *file, const struct hw_command *command, const struct hw_view *view)
{
	HW_AUTO_FREE char *example = hw_example(command, view);
	fputs(".PP\n", file);
	print_text(file, "Example: `%s`", example);
}

/** Explains the entries that are new to `known`, and adds them to it. It only names the rest. */
static void print_new_entries(FILE *file, const hw_entries *entries, hw_entries *known)
{
	HW_AUTO_FREE hw_entries unknown = {0};
	HW_AUTO_FREE hw_buffer repeated = {0};
	hw_vec_each(entry, entries) {
		bool is_known = false;
		hw_vec_each(earlier, known)
			is_known |= hw_equal(entry->name, earlier->name) &&
				    hw_equal(entry->meaning, earlier->meaning);
		if (is_known) {
			hw_buffer_printf(&repeated, "%s`%s`", repeated.count ? ", " : "",
					 entry->name);
		} else {
			hw_vec_push(&unknown, *entry);
			hw_vec_push(known, *entry);
		}
	}
	print_entries(file, &unknown);
	if (repeated.count) {
		fputs(".PP\n", file);
		print_text(file, "As above: %s.", hw_buffer_text(&repeated));
	}
}

static void print_command(FILE *file, const struct hw_command *command, hw_entries *known_options,
			  struct hw_arena *arena)
{
	fprintf(file, ".SS %s\n", command->name);
	print_text(file, "%s", command->description);
	HW_AUTO_FREE hw_entries entries = {0};
	if (command->add_list) {
		command->add_list(&entries);
		fprintf(file, ".PP\n%s:\n", command->list_title);
		print_entries(file, &entries);
	}
	entries.count = 0;
	hw_describe_options(command->options, arena, &entries);
	fputs(".PP\nOptions:\n", file);
	print_new_entries(file, &entries, known_options);
	print_example(file, command, NULL);
}

static void print_view(FILE *file, const struct hw_command *command, const struct hw_view *view,
		       hw_entries *known_columns)
{
	fputs(".SS ", file);
	print_text(file, "%s %s", command->name, view->name);
	print_text(file, "A row is %s.", view->row_meaning);
	HW_AUTO_FREE hw_entries usual = {0};
	HW_AUTO_FREE hw_entries added = {0};
	hw_describe_columns(view, &usual, &added);
	print_new_entries(file, &usual, known_columns);
	if (added.count)
		fputs(".PP\nColumns that options add:\n", file);
	print_new_entries(file, &added, known_columns);
	print_example(file, command, view);
}

void hw_write_synopsis(FILE *file)
{
	fputs(".SH NAME\n", file);
	print_text(file, "hotwait - " HW_PURPOSE);
	fputs(".SH SYNOPSIS\n.nf\n", file);
	for (const struct hw_command *const *command = hw_commands; *command; command++)
		for (const char *const *form = (*command)->forms; *form; form++)
			print_text(file, "`hotwait` %s", *form);
	print_text(file, "`hotwait` --version");
	fputs(".fi\n", file);
}

void hw_write_reference(FILE *file)
{
	fputs(".SH COMMANDS\n", file);
	hw_cleanup(hw_arena_deinit) struct hw_arena arena = {0};
	HW_AUTO_FREE hw_entries known = {0};
	for (const struct hw_command *const *command = hw_commands; *command; command++)
		print_command(file, *command, &known, &arena);
	fputs(".SH VIEWS\nEach with its columns.\n", file);
	for (const struct hw_command *const *command = hw_commands; *command; command++)
		for (const struct hw_view *const *view = (*command)->views; view && *view; view++)
			print_view(file, *command, *view, &known);
}
