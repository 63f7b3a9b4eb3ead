#include "base/nearest.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/definitions.h"
#include "cli/request.h"
#include "cli/vtune.h"

#include <fcntl.h>
#include <unistd.h>

/** No script may come to rely on these naming programs. */
static const char *const reserved_words[] = {"diff"};

/** Else a file of ours could get a standard descriptor's number, and our messages with it. */
static void fill_standard_descriptors(void)
{
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY | O_CLOEXEC) < 0)
			return;
}

/** What a first word may have been meant as, should it turn out to be no program; or NULL. */
static char *hint_for(const char *word)
{
	HW_AUTO_FREE hw_texts commands = {0};
	for (const struct hw_command *const *listed = hw_commands; *listed; listed++)
		hw_vec_push(&commands, (*listed)->name);
	hw_vec_push(&commands, "control");
	HW_AUTO_FREE hw_texts views = {0};
	hw_first_words(&hw_report_definition, &views);
	const char *command = hw_near_miss(word, &commands);
	const char *view = hw_near_miss(word, &views);
	if (view && (!command || hw_equal(view, word)))
		return hw_format("report %s", view);
	if (command)
		return hw_strdup(command);
	return !strchr(word, '/') && access(word, X_OK) == 0 ? hw_format("./%s", word) : NULL;
}

int main(int argc, char **argv)
{
	fill_standard_descriptors();
	if (hw_vtune_is_meant(argv))
		return hw_vtune_command(argv + 1, HW_VERSION);
	if (argc < 2) {
		hw_print_overview(hw_commands, stderr);
		return HW_EXIT_USAGE;
	}
	const char *first = argv[1];
	if (hw_equal(first, "--help") || hw_equal(first, "-h") || hw_equal(first, "help")) {
		hw_print_overview(hw_commands, stdout);
		return hw_finish_output();
	}
	if (hw_equal(first, "--version")) {
		puts("hotwait " HW_VERSION);
		return hw_finish_output();
	}
	for (const struct hw_command *const *command = hw_commands; *command; command++)
		if (hw_equal(first, (*command)->name))
			return (*command)->run(argv + 2);
	if (hw_equal(first, "control"))
		return hw_control_command(argv + 2);
	for (size_t i = 0; i < HW_COUNT(reserved_words); i++)
		if (hw_equal(first, reserved_words[i]))
			return hw_fail(hw_error_new("this version has no `%s` command; to profile "
						    "a program of that name, write `hotwait -- %s`",
						    first, first),
				       HW_EXIT_USAGE);
	HW_AUTO_FREE char *hint = hint_for(first);
	return hw_record_command(argv + 1, hint);
}
