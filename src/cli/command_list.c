#include "cli/command_list.h"

#include "cli/commands/compare.h"
#include "cli/commands/control.h"
#include "cli/commands/diff.h"
#include "cli/commands/doctor.h"
#include "cli/commands/export.h"
#include "cli/commands/list.h"
#include "cli/commands/open.h"
#include "cli/commands/record.h"
#include "cli/commands/report.h"

const struct hw_command *const hw_commands[] = {
	&hw_record_definition,	&hw_report_definition,
	&hw_open_definition,	&hw_export_definition,
	&hw_diff_definition,	&hw_compare_definition,
	&hw_control_definition, &hw_list_definition,
	&hw_doctor_definition,	NULL,
};
