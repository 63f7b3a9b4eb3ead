#include "base/nearest.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/request.h"

#include <fcntl.h>
#include <unistd.h>

static const char usage[] =
	"hotwait shows where a multithreaded program's real time goes.\n\n"
	"  hotwait [record] [OPTIONS] [--] COMMAND...  record, then print the summary\n"
	"  hotwait record --pid PID                    record a running process\n"
	"  hotwait report [VIEW] [OPTIONS]             a table from the newest result\n"
	"  hotwait open [OPTIONS]                      that result as a page, in a browser\n"
	"  hotwait export --format NAME [OPTIONS]      that result as a file for another tool\n"
	"  hotwait control ACTION                      pause, resume or stop a recording\n"
	"  hotwait list                                the results in this folder\n"
	"  hotwait doctor                              what works here, and how to get the rest\n"
	"  hotwait --version\n\n"
	"Add --help to a command for its options. To start: hotwait ./program\n";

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
	const char *commands[] = {"record",  "report", "open",	"export",
				  "control", "list",   "doctor"};
	HW_AUTO_FREE hw_texts views = {0};
	hw_view_names(&views);
	const char *command = hw_near_miss(word, &(hw_texts){commands, HW_COUNT(commands), 0});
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
	if (argc < 2) {
		fputs(usage, stderr);
		return HW_EXIT_USAGE;
	}
	const char *first = argv[1];
	if (hw_equal(first, "--help") || hw_equal(first, "-h") || hw_equal(first, "help")) {
		fputs(usage, stdout);
		return hw_finish_output();
	}
	if (hw_equal(first, "--version")) {
		puts("hotwait " HW_VERSION);
		return hw_finish_output();
	}
	if (hw_equal(first, "record"))
		return hw_record_command(argv + 2, NULL);
	if (hw_equal(first, "report"))
		return hw_report_command(argv + 2);
	if (hw_equal(first, "open"))
		return hw_open_command(argv + 2);
	if (hw_equal(first, "export"))
		return hw_export_command(argv + 2);
	if (hw_equal(first, "control"))
		return hw_control_command(argv + 2);
	if (hw_equal(first, "list"))
		return hw_list_command(argv + 2);
	if (hw_equal(first, "doctor"))
		return hw_doctor_command(argv + 2);
	for (size_t i = 0; i < HW_COUNT(reserved_words); i++)
		if (hw_equal(first, reserved_words[i]))
			return hw_fail(hw_error_new("this version has no `%s` command; to profile "
						    "a program of that name, write `hotwait -- %s`",
						    first, first),
				       HW_EXIT_USAGE);
	HW_AUTO_FREE char *hint = hint_for(first);
	return hw_record_command(argv + 1, hint);
}
