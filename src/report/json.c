#include "report/json.h"

#include "analysis/diff/diff.h"
#include "base/clock.h"
#include "profile/model/cores.h"
#include "report/run.h"

#include <math.h>

/** To the nanosecond, with no trailing zeros. */
static void write_number(FILE *file, double number)
{
	char text[48];
	int length = snprintf(text, sizeof(text), "%.9f", HW_MIN(HW_MAX(number, 0), 1e20));
	while (text[length - 1] == '0')
		length--;
	fwrite(text, (size_t)length - (text[length - 1] == '.'), 1, file);
}

static void write_change(FILE *file, double number)
{
	fputs(number <= -1e-9 ? "-" : "", file);
	write_number(file, number < 0 ? -number : number);
}

/** A byte that is not UTF-8 is taken as Latin-1. */
static void write_json_text(FILE *file, const char *text)
{
	fputc('"', file);
	while (*text) {
		uint32_t code;
		size_t length = hw_utf8_decode(text, &code);
		if (code == '"' || code == '\\')
			fprintf(file, "\\%c", *text);
		else if (code == '\t' || code == '\n')
			fputs(code == '\t' ? "\\t" : "\\n", file);
		else if (!length || hw_is_control(code))
			fprintf(file, "\\u%04x", code);
		else
			fwrite(text, length, 1, file);
		text += HW_MAX(length, 1);
	}
	fputc('"', file);
}

static void write_text_member(FILE *file, const char *name, const char *text)
{
	fprintf(file, "\"%s\": ", name);
	if (*text)
		write_json_text(file, text);
	else
		fputs("null", file);
	fputs(", ", file);
}

static void write_number_member(FILE *file, const char *name, double number)
{
	fprintf(file, "\"%s\": ", name);
	write_number(file, number);
	fputs(", ", file);
}

static void write_callees(FILE *file, const hw_callees *callees)
{
	fputc('[', file);
	hw_vec_each(callee, callees) {
		fputs(callee == callees->at ? "{" : ", {", file);
		write_text_member(file, "function", callee->function);
		write_number_member(file, "cpu", callee->cpu_ns / (double)HW_SECOND);
		write_number_member(file, "wall", callee->wall_ns / (double)HW_SECOND);
		fprintf(file, "\"inlined\": %s}", callee->inlined ? "true" : "false");
	}
	fputc(']', file);
}

static void write_metadata(FILE *file, const hw_metadata *metadata)
{
	fputc('{', file);
	hw_vec_each(entry, metadata) {
		fputs(entry == metadata->at ? "" : ", ", file);
		write_json_text(file, entry->key);
		fputs(": ", file);
		if (entry->is_numeric)
			fputs(entry->value, file);
		else
			write_json_text(file, entry->value);
	}
	fputc('}', file);
}

static void write_list(FILE *file, const hw_texts *list, bool is_numeric)
{
	fputc('[', file);
	hw_vec_each(item, list) {
		fputs(item == list->at ? "" : ", ", file);
		if (is_numeric)
			fputs(*item, file);
		else
			write_json_text(file, *item);
	}
	fputc(']', file);
}

void hw_write_json_cell(FILE *file, enum hw_column_id column, struct hw_cell cell)
{
	enum hw_column_type type = hw_columns[column].type;
	if (hw_column_is_text(column))
		write_json_text(file, cell.text);
	else if (type == HW_TYPE_CALLEES)
		write_callees(file, cell.callees);
	else if (type == HW_TYPE_METADATA)
		write_metadata(file, cell.metadata);
	else if (hw_column_is_list(column))
		write_list(file, cell.list, type == HW_TYPE_NUMBERS);
	else if (type == HW_TYPE_FLAG)
		fputs(cell.number != 0 ? "true" : "false", file);
	else if (type == HW_TYPE_CHANGE)
		write_change(file, cell.number);
	else if (type == HW_TYPE_VALUE)
		fprintf(file, "%.16g", HW_MIN(HW_MAX(cell.number, -1e308), 1e308));
	else
		write_number(file, cell.number);
}

static void write_run(FILE *file, const struct hw_profile *profile, const hw_texts *own_warnings)
{
	write_text_member(file, "command", hw_profile_fact_text(profile, HW_FACT_COMMAND));
	write_text_member(file, "label", hw_profile_fact_text(profile, HW_FACT_LABEL));
	write_text_member(file, "started",
			  hw_start_in_utc(hw_profile_number(profile, HW_FACT_STARTED)).text);
	write_text_member(file, "host", hw_profile_fact_text(profile, HW_FACT_HOST));
	write_number_member(file, "cpus", (double)hw_profile_number(profile, HW_FACT_CPUS));
	if (hw_core_quota(profile) > 0)
		write_number_member(file, "cpu_quota", hw_core_quota(profile));
	if (profile->rank_count)
		write_number_member(file, "ranks", profile->rank_count);
	const struct hw_fact_row *status = hw_profile_fact(profile, HW_FACT_EXIT_STATUS);
	if (status)
		write_number_member(file, "exit_status", (double)status->number);
	else
		write_text_member(file, "exit_status", "");
	write_number_member(file, "elapsed", hw_seconds(profile->elapsed_ns));
	write_number_member(file, "paused", hw_seconds(profile->paused_ns));
	write_number_member(file, "cpu_total", hw_seconds(profile->cpu_total_ns));
	write_text_member(file, "engine", hw_profile_fact_text(profile, HW_FACT_ENGINE));
	write_number_member(file, "rate", (double)hw_profile_number(profile, HW_FACT_RATE));
	write_number_member(file, "samples", (double)profile->sample_count);
	write_number_member(file, "lost", (double)profile->lost);
	write_number_member(file, "complete_stacks", profile->complete_stacks);
	fprintf(file, "\"truncated\": %s, \"warnings\": ",
		hw_profile_is_truncated(profile) ? "true" : "false");
	HW_AUTO_FREE hw_texts warnings = {0};
	hw_gather_warnings(profile, own_warnings, &warnings);
	write_list(file, &warnings, false);
}

static void write_change_member(FILE *file, const char *name, double number)
{
	fprintf(file, "\"%s\": ", name);
	if (isfinite(number))
		write_change(file, number);
	else
		fputs("null", file);
	fputs(", ", file);
}

static void write_whole(FILE *file, const struct hw_diff *diff)
{
	const struct hw_change *change = &diff->whole.change;
	write_text_member(file, "metric", hw_metric_is_cpu(diff->terms.metric) ? "cpu" : "wall");
	write_change_member(file, "old", change->means[HW_OLD]);
	write_change_member(file, "new", change->means[HW_NEW]);
	write_change_member(file, "change", change->means[HW_NEW] - change->means[HW_OLD]);
	write_change_member(file, "percent", hw_change_percent(change));
	write_change_member(file, "low", change->low);
	write_change_member(file, "high", change->high);
	write_change_member(file, "noise", change->margin);
	fprintf(file, "\"significant\": %s, \"in_turn\": %s",
		diff->whole.is_significant ? "true" : "false", diff->in_turn ? "true" : "false");
	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		fprintf(file, ", \"%s_runs\": [", side == HW_OLD ? "old" : "new");
		hw_vec_each(figure, &diff->whole.figures[side]) {
			fputs(figure == diff->whole.figures[side].at ? "" : ", ", file);
			write_number(file, *figure);
		}
		fputc(']', file);
	}
}

void hw_write_json(const struct hw_report *report, FILE *file)
{
	const hw_column_ids *columns = hw_report_columns(report);
	fprintf(file, "{\"view\": \"%s\",\n \"run\": {", report->view->name);
	write_run(file, report->query->selection->profile, &report->table->warnings);
	if (report->diff) {
		fputs("},\n \"old_run\": {", file);
		write_run(file, report->diff->sides[HW_OLD].profile, NULL);
		fputs("},\n \"whole\": {", file);
		write_whole(file, report->diff);
	}
	fputs("},\n ", file);
	if (report->table->assumptions)
		write_text_member(file, "assumptions", report->table->assumptions);
	fputs("\"rows\": [", file);
	for (size_t row = 0; row < HW_MIN(report->table->rows.count, report->limit); row++) {
		fputs(row ? ",\n  {" : "\n  {", file);
		hw_vec_each(column, columns) {
			fprintf(file, "%s\"%s\": ", column == columns->at ? "" : ", ",
				hw_columns[*column].name);
			struct hw_cell cell = hw_table_cell(report->table, row, *column);
			if (cell.is_set)
				hw_write_json_cell(file, *column, cell);
			else
				fputs("null", file);
		}
		fputc('}', file);
	}
	fputs("]}\n", file);
}
