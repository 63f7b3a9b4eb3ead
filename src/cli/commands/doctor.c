#include "cli/commands/doctor.h"

#include "cli/common/exit.h"
#include "record/doctor.h"
#include "report/terminal.h"

static void print_capability(const struct hw_capability *capability,
			     const struct hw_terminal *terminal)
{
	HW_AUTO_FREE char *lead =
		hw_format("%-4s %-19s ", capability->works ? "yes" : "no", capability->name);
	hw_print_wrapped(terminal, capability->works ? HW_PLAIN_INK : HW_YELLOW, lead, "%s",
			 capability->meaning);
	if (capability->cure)
		hw_print_line(terminal, HW_CYAN, "%*s%s", (int)strlen(lead) + 2, "",
			      capability->cure);
}

static int run(char **words)
{
	int status;
	if (!hw_has_no_words(&hw_doctor_definition, words, &status))
		return status;
	hw_cleanup(hw_doctor_deinit) struct hw_doctor doctor = {0};
	hw_doctor_examine(&doctor);
	struct hw_terminal terminal = hw_terminal_for(stdout);
	hw_vec_each(capability, &doctor.capabilities)
		print_capability(capability, &terminal);
	return hw_finish_output();
}

const struct hw_command hw_doctor_definition = {
	.name = "doctor",
	.summary = "say what works on this machine, and how to get the rest",
	.forms = {"doctor"},
	.description = "Tries each thing that hotwait can use on this machine, as you. Each line "
		       "says whether it works, and what it gives or what is lost without it. A "
		       "command that would enable it follows. It changes nothing.",
	.options = hw_help_option,
	.example = "| grep -A2 ^no",
	.run = run,
};
