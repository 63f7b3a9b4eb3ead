#include "record/common/options_facts.h"

#include "base/clock.h"
#include "base/text/phrases.h"
#include "record/observe/cpu.h"
#include "result/masking.h"

static char *shell_line(char *const *words)
{
	HW_AUTO_FREE hw_buffer line = {0};
	for (; *words; words++) {
		hw_buffer_add_text(&line, line.count ? " " : "");
		hw_buffer_add_shell_word(&line, *words);
	}
	return hw_strdup(hw_buffer_text(&line));
}

void hw_note_options(struct hw_result *result, const struct hw_record_options *options,
		     char *const *words, char *const *environment)
{
	HW_AUTO_FREE char *command =
		*words ? shell_line(words) : hw_format("process %u", options->pid);
	HW_AUTO_FREE hw_texts secrets = {0};
	hw_find_secret_values(environment, &secrets);
	HW_AUTO_FREE char *by_name = options->keep_arguments ? NULL : hw_mask_command(command);
	HW_AUTO_FREE char *masked = by_name ? hw_mask_values(by_name, &secrets) : NULL;
	hw_result_set_text(result, HW_FACT_COMMAND, masked ? masked : command);
	hw_result_set_number(result, HW_FACT_KEEPS_ARGUMENTS, options->keep_arguments);
	hw_result_set_text(result, HW_FACT_LABEL, options->label);
	hw_result_set_number(result, HW_FACT_STARTED, hw_date_ns());
	hw_result_set_text(result, HW_FACT_CPU_KIND, hw_cpu_name);
	hw_result_set_number(result, HW_FACT_STARTS_PAUSED, options->schedule.starts_paused);
	hw_result_set_number(result, HW_FACT_PAUSES_BY_THREAD, options->schedule.pauses_by_thread);
	hw_result_set_number(result, HW_FACT_LOCK_STATS, options->lock_stats);
}

void hw_note_no_runtime(struct hw_result *result, const char *why)
{
	hw_result_warn(result, "%s, so tasks, pauses, joins and who held locks went unseen.", why);
	hw_result_set_text(result, HW_FACT_WHY_NO_TIMER, "hotwait's runtime was not loaded");
}
