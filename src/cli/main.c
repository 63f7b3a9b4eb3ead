#include "base/os/path.h"
#include "base/os/process.h"
#include "base/os/terminal.h"
#include "base/text/nearest.h"
#include "base/text/strings.h"
#include "cli/command_list.h"
#include "cli/commands/record.h"
#include "cli/commands/report.h"
#include "cli/commands/vtune.h"
#include "cli/common/exit.h"

static void add_command_names(hw_texts *ret)
{
	for (const struct hw_command *const *command = hw_commands; *command; command++)
		hw_vec_push(ret, (*command)->name);
}

static const struct hw_command *find_command(const char *word)
{
	const struct hw_command *const *command = hw_commands;
	while (*command && !hw_equal(word, (*command)->name))
		command++;
	return *command;
}

/** What a first word may have been meant as, should it turn out to be no program; or NULL. */
static char *hint_for(const char *word)
{
	HW_AUTO_FREE hw_texts commands = {0};
	add_command_names(&commands);
	HW_AUTO_FREE hw_texts views = {0};
	hw_first_words(&hw_report_definition, &views);
	const char *command = hw_near_miss(word, &commands);
	const char *view = hw_near_miss(word, &views);
	if (view && (!command || hw_equal(view, word)))
		return hw_format("report %s", view);
	if (command)
		return hw_strdup(command);
	return !strchr(word, '/') && hw_path_may_execute(word) ? hw_format("./%s", word) : NULL;
}

/** `hotwait help [COMMAND] [VIEW]`. */
static int show_help(char **words)
{
	if (!*words) {
		hw_print_overview(hw_commands, stdout);
		return hw_finish_output();
	}
	const struct hw_command *command = find_command(*words);
	if (command)
		return command->run((char *[]){"--help", words[1], NULL});
	HW_AUTO_FREE hw_texts names = {0};
	add_command_names(&names);
	hw_first_words(&hw_report_definition, &names);
	size_t choice;
	struct hw_error *err = hw_parse_choice("command or view", *words, &names, &choice);
	return err ? hw_fail(err, HW_EXIT_USAGE)
		   : hw_report_definition.run((char *[]){"--help", *words, NULL});
}

int main(int argc, char **argv)
{
	hw_fill_standard_streams();
	argv = hw_own_arguments(argv);
	if (hw_vtune_is_meant(argv))
		return hw_vtune_command(argv + 1, HW_VERSION);
	if (argc < 2) {
		hw_print_overview(hw_commands, stderr);
		return HW_EXIT_USAGE;
	}
	const char *first = argv[1];
	if (hw_equal(first, "--help") || hw_equal(first, "-h") || hw_equal(first, "help"))
		return show_help(argv + 2);
	if (hw_equal(first, "--version")) {
		puts("hotwait " HW_VERSION);
		return hw_finish_output();
	}
	if (hw_starts_with(first, "--") && hw_near_miss(first + 2, &(hw_texts)HW_TEXTS("version")))
		return hw_fail(
			hw_error_new("unknown option %s; did you mean `hotwait --version`?", first),
			HW_EXIT_USAGE);
	const struct hw_command *command = find_command(first);
	if (command)
		return command->run(argv + 2);
	HW_AUTO_FREE char *hint = hint_for(first);
	return hw_record_command(argv + 1, hint);
}
