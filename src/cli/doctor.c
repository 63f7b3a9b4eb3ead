#include "cli/commands.h"
#include "record/checkup.h"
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

int hw_doctor_command(char **words)
{
	int status;
	if (!hw_takes_nothing(
		    "doctor", words,
		    "Tries each thing that hotwait can use on this machine, as you. Where "
		    "one does not\nwork, it says what is lost and which command would "
		    "enable it. It changes nothing.",
		    &status))
		return status;
	hw_cleanup(hw_checkup_deinit) struct hw_checkup checkup = {0};
	hw_checkup_run(&checkup);
	struct hw_terminal terminal = hw_terminal_for(stdout);
	hw_vec_each(capability, &checkup.capabilities)
		print_capability(capability, &terminal);
	return hw_finish_output();
}
