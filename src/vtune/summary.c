#include "vtune/summary.h"

#include "analysis/summary/summary.h"
#include "base/clock.h"
#include "base/os/file.h"
#include "base/sort.h"
#include "report/csv.h"
#include "result/job.h"
#include "vtune/collect.h"
#include "vtune/tables.h"
#include "vtune/times.h"

struct writer {
	const struct hw_vtune_request *request;
	const struct hw_profile *profile;
	const struct hw_terminal *terminal;
	uint32_t cpus;
	struct hw_interner identities; ///< Of the rows of all its tallies.
	struct hw_arena arena;
};

/** A part of the run, summed by one key. It must not move. */
struct part {
	struct hw_filters filters;
	struct hw_vtune_scope scope;
	struct hw_tally tally;
	struct hw_times sum;
};

/** The time in which `least` to `most` threads worked. Deinit after an error too. */
static struct hw_error *part_init(struct part *part, struct writer *writer, uint32_t key,
				  uint32_t least, uint32_t most)
{
	*part = (struct part){.filters = writer->request->filters};
	part->filters.by_working = least || most < UINT32_MAX;
	part->filters.working = least;
	part->filters.working_up_to = most;
	struct hw_error *err =
		hw_vtune_scope_init(&part->scope, writer->request, &part->filters, writer->profile);
	if (err)
		return err;
	struct hw_tally tally;
	hw_vtune_tally(&tally, &part->scope, &(hw_ids){&key, 1, 0}, &writer->identities);
	part->tally = tally;
	part->sum = hw_vtune_sum(&tally);
	return NULL;
}

static void part_deinit(struct part *part)
{
	hw_tally_deinit(&part->tally);
	hw_vtune_scope_deinit(&part->scope);
}

static void write_metric(const struct writer *writer, int level, const char *label,
			 const char *value)
{
	const char *delimiter = writer->request->delimiter;
	FILE *file = writer->terminal->file;
	if (!delimiter) {
		hw_print_line(writer->terminal, HW_PLAIN_INK, "%*s%s%s%s", 4 * level, "", label,
			      *value ? ": " : "", value);
		return;
	}
	fprintf(file, "%d%s", level, delimiter);
	hw_write_csv_text(file, label, delimiter);
	fputs(delimiter, file);
	hw_write_csv_text(file, value, delimiter);
	fputc('\n', file);
}

static const char *amount(struct writer *writer, double number, enum hw_vtune_unit unit)
{
	return hw_vtune_amount(&writer->arena, number, unit, writer->request->delimiter);
}

static double seconds(double ns)
{
	return ns / (double)HW_SECOND;
}

static void write_time(struct writer *writer, int level, const char *label, double ns)
{
	write_metric(writer, level, label, amount(writer, seconds(ns), HW_VT_SECONDS));
}

static void write_share(struct writer *writer, int level, const char *label, double ns,
			double whole_ns, const char *whole)
{
	const char *value = amount(writer, seconds(ns), HW_VT_SECONDS);
	if (!writer->request->delimiter)
		value = hw_arena_format(&writer->arena, "%s (%.1f%% of %s)", value,
					hw_vtune_percent(ns, whole_ns), whole);
	write_metric(writer, level, label, value);
}

static void write_thread_count(struct writer *writer)
{
	write_metric(writer, 1, "Total Thread Count",
		     amount(writer, (double)writer->profile->threads.count, HW_VT_COUNT));
}

/** In CSV, each row begins with its level, as the labelled figures do. */
static void write_table(const struct writer *writer, const char *title,
			struct hw_vtune_sheet *sheet)
{
	if (!writer->request->delimiter)
		fputc('\n', writer->terminal->file);
	write_metric(writer, 0, title, "");
	hw_vtune_write_sheet(sheet, writer->request->delimiter, writer->terminal);
	if (!writer->request->delimiter)
		fputc('\n', writer->terminal->file);
}

static void begin_table(const struct writer *writer, struct hw_vtune_sheet *sheet, const char *key)
{
	hw_vtune_add_column(sheet, "Hierarchy Level", HW_VT_COUNT, false);
	hw_vec_last(&sheet->columns)->is_hidden = !writer->request->delimiter;
	hw_vtune_add_column(sheet, key, HW_VT_TEXT, true);
}

static void begin_row(struct hw_vtune_sheet *sheet)
{
	hw_vtune_add_row(sheet, HW_NONE, 0);
	hw_vtune_add_number(sheet, 1);
}

static double wait_ns(const struct hw_times *times)
{
	return times->in_state_ns[HW_BLOCKED];
}

/** The rows that have any such time, the most first. */
static void rank(const struct hw_tally *tally, double (*ns_of)(const struct hw_times *),
		 hw_keyed_ids *ret)
{
	for (uint32_t id = 0; id < tally->rows.count; id++)
		if (ns_of(&tally->rows.at[id].total) > 0)
			hw_vec_push(ret, (struct hw_keyed_id){
						 ~(uint64_t)ns_of(&tally->rows.at[id].total), id});
	hw_sort_by_key(ret);
}

static void add_hotspot_times(struct hw_vtune_sheet *sheet, const struct hw_times *times,
			      const struct part *all)
{
	hw_vtune_add_number(sheet, seconds(hw_vtune_cpu_ns(times)));
	hw_vtune_add_number(sheet,
			    hw_vtune_percent(hw_vtune_cpu_ns(times), hw_vtune_cpu_ns(&all->sum)));
}

static void write_top_hotspots(const struct writer *writer, const struct part *all)
{
	hw_cleanup(hw_vtune_sheet_deinit) struct hw_vtune_sheet sheet = {0};
	begin_table(writer, &sheet, "Function");
	hw_vtune_add_column(&sheet, "Module", HW_VT_TEXT, false);
	hw_vtune_add_column(&sheet, "CPU Time", HW_VT_SECONDS, false);
	hw_vtune_add_column(&sheet, "% of CPU Time(%)", HW_VT_PERCENT, false);
	HW_AUTO_FREE hw_keyed_ids ranking = {0};
	rank(&all->tally, hw_vtune_cpu_ns, &ranking);
	struct hw_times others = {0};
	hw_vec_each(item, &ranking) {
		const struct hw_tally_row *row = &all->tally.rows.at[item->id];
		if (sheet.rows.count == writer->request->limit) {
			hw_add_times(&others, &row->total);
			continue;
		}
		const struct hw_bucket *bucket = &all->tally.buckets.at[row->bucket];
		uint32_t node = hw_vtune_leaf(&all->scope, bucket);
		begin_row(&sheet);
		hw_vtune_add_key_cell(&sheet, &all->scope, HW_VT_FUNCTION, bucket, node);
		hw_vtune_add_key_cell(&sheet, &all->scope, HW_VT_MODULE, bucket, node);
		add_hotspot_times(&sheet, &row->total, all);
	}
	if (ranking.count > sheet.rows.count) {
		begin_row(&sheet);
		hw_vtune_add_text(&sheet, "[Others]");
		hw_vtune_add_text(&sheet, "N/A");
		add_hotspot_times(&sheet, &others, all);
	}
	write_table(writer, "Top Hotspots", &sheet);
}

static void add_wait_times(struct hw_vtune_sheet *sheet, const struct hw_times *poor,
			   const struct hw_times *all)
{
	hw_vtune_add_number(sheet, seconds(wait_ns(poor)));
	hw_vtune_add_number(sheet, hw_vtune_percent(wait_ns(poor), wait_ns(all)));
	hw_vtune_add_number(sheet, (double)all->waits);
}

static void write_top_objects(const struct writer *writer, const struct part *poor,
			      const struct part *all)
{
	hw_cleanup(hw_vtune_sheet_deinit) struct hw_vtune_sheet sheet = {0};
	begin_table(writer, &sheet, "Sync Object");
	hw_vtune_add_column(&sheet, "Wait Time with poor CPU Utilization", HW_VT_SECONDS, false);
	hw_vtune_add_column(&sheet, "(% from Object Wait Time)(%)", HW_VT_PERCENT, false);
	hw_vtune_add_column(&sheet, "Wait Count", HW_VT_COUNT, false);
	HW_AUTO_FREE hw_keyed_ids ranking = {0};
	rank(&poor->tally, wait_ns, &ranking);
	struct hw_times poor_others = {0}, all_others = {0};
	hw_vec_each(item, &ranking) {
		const struct hw_tally_row *row = &poor->tally.rows.at[item->id];
		const struct hw_tally_row *whole = hw_tally_find(&all->tally, row->key, 0);
		whole = whole ? whole : row;
		if (sheet.rows.count == writer->request->limit) {
			hw_add_times(&poor_others, &row->total);
			hw_add_times(&all_others, &whole->total);
			continue;
		}
		const struct hw_bucket *bucket = &poor->tally.buckets.at[row->bucket];
		begin_row(&sheet);
		hw_vtune_add_key_cell(&sheet, &poor->scope, HW_VT_SYNC_OBJECT, bucket,
				      bucket->node);
		add_wait_times(&sheet, &row->total, &whole->total);
	}
	if (ranking.count > sheet.rows.count) {
		begin_row(&sheet);
		hw_vtune_add_text(&sheet, "[Others]");
		add_wait_times(&sheet, &poor_others, &all_others);
	}
	write_table(writer, "Top Waiting Objects", &sheet);
}

static void write_hotspots(struct writer *writer, const struct part *all)
{
	write_time(writer, 1, "CPU Time", hw_vtune_cpu_ns(&all->sum));
	write_time(writer, 2, "Effective Time", all->sum.in_state_ns[HW_RUNNING]);
	write_time(writer, 2, "Spin Time", all->sum.in_state_ns[HW_SPINNING]);
	write_time(writer, 2, "Overhead Time", 0);
	write_thread_count(writer);
	write_time(writer, 1, "Paused Time", (double)writer->profile->paused_ns);
	write_top_hotspots(writer, all);
}

static void write_utilization(struct writer *writer, const struct part *all)
{
	const struct hw_profile *profile = writer->profile;
	double used = all->sum.in_state_ns[HW_RUNNING] /
		      (double)HW_MAX(profile->elapsed_ns - profile->paused_ns, 1);
	const char *value = amount(writer, hw_vtune_percent(used, writer->cpus), HW_VT_PERCENT);
	if (!writer->request->delimiter)
		value = hw_arena_format(&writer->arena, "%s (%.3f out of %u logical CPUs)", value,
					used, writer->cpus);
	write_metric(writer, 0, "Effective CPU Utilization", value);
}

static struct hw_error *write_threading(struct writer *writer, const struct part *all)
{
	hw_cleanup(part_deinit) struct part poor = {0};
	hw_cleanup(part_deinit) struct part crowded = {0};
	struct hw_error *err = part_init(&poor, writer, HW_VT_SYNC_OBJECT, 0, writer->cpus / 2);
	if (!err)
		err = part_init(&crowded, writer, HW_VT_SYNC_OBJECT, writer->cpus + 1, UINT32_MAX);
	if (err)
		return err;
	double cpu_ns = hw_vtune_cpu_ns(&all->sum);
	write_time(writer, 1, "Paused Time", (double)writer->profile->paused_ns);
	write_utilization(writer, all);
	write_thread_count(writer);
	write_share(writer, 2, "Thread Oversubscription", hw_vtune_cpu_ns(&crowded.sum), cpu_ns,
		    "CPU Time");
	write_share(writer, 1, "Wait Time with poor CPU Utilization", wait_ns(&poor.sum),
		    wait_ns(&all->sum), "Wait Time");
	write_top_objects(writer, &poor, all);
	write_share(writer, 1, "Spin and Overhead Time", all->sum.in_state_ns[HW_SPINNING], cpu_ns,
		    "CPU Time");
	return NULL;
}

/** The findings of our own summary. */
static void write_advice(const struct writer *writer, const struct part *all)
{
	enum { MOST_SHOWN = 3 };
	hw_cleanup(hw_summary_deinit) struct hw_summary summary;
	hw_summary_init(&summary, &all->scope.query);
	for (size_t i = 0; i < HW_MIN(summary.findings.count, MOST_SHOWN); i++)
		hw_print_line(writer->terminal, HW_PLAIN_INK, " | %s", summary.findings.at[i].text);
	if (summary.assumptions)
		hw_print_line(writer->terminal, HW_PLAIN_INK, " | %s", summary.assumptions);
}

static void write_instant(const struct writer *writer, const char *label, uint64_t ns)
{
	char text[64] = "";
	struct tm parts;
	if (hw_date_in_utc((time_t)(ns / HW_SECOND), &parts))
		strftime(text, sizeof(text), "%H:%M:%S %d/%m/%Y UTC", &parts);
	write_metric(writer, 1, label, text);
}

static double bytes_in(const char *path, struct hw_arena *arena)
{
	HW_AUTO_FREE hw_texts files = {0};
	hw_list_files(path, arena, &files);
	double bytes = 0;
	struct hw_file_status status;
	hw_vec_each(file, &files)
		bytes += hw_file_status_at(*file, &status) ? (double)status.size : 0;
	return bytes;
}

static void write_platform(struct writer *writer, const char *path)
{
	const struct hw_profile *profile = writer->profile;
	write_metric(writer, 0, "Collection and Platform Info", "");
	write_metric(writer, 1, "Application Command Line",
		     hw_profile_fact_text(profile, HW_FACT_COMMAND));
	write_metric(writer, 1, "Operating System", "Linux");
	write_metric(writer, 1, "Computer Name", hw_profile_fact_text(profile, HW_FACT_HOST));
	write_metric(
		writer, 1, "Result Size",
		hw_arena_format(&writer->arena, "%.1f MB", bytes_in(path, &writer->arena) / 1e6));
	uint64_t started = hw_profile_number(profile, HW_FACT_STARTED);
	write_instant(writer, "Collection start time", started);
	write_instant(writer, "Collection stop time", started + writer->profile->elapsed_ns);
	write_metric(writer, 1, "Collector Type",
		     hw_arena_format(&writer->arena, "hotwait (%s)",
				     hw_profile_fact_text(profile, HW_FACT_ENGINE)));
	write_metric(writer, 1, "CPU", "");
	write_metric(writer, 2, "Logical CPU Count", amount(writer, writer->cpus, HW_VT_COUNT));
}

static void writer_deinit(struct writer *writer)
{
	hw_interner_deinit(&writer->identities);
	hw_arena_deinit(&writer->arena);
}

struct hw_error *hw_vtune_write_summary(const struct hw_vtune_request *request,
					const struct hw_profile *profile, const char *path,
					const struct hw_terminal *terminal)
{
	hw_cleanup(writer_deinit) struct writer writer = {
		request, profile, terminal,
		.cpus = (uint32_t)hw_profile_number(profile, HW_FACT_CPUS)};
	bool is_threading = hw_vtune_is_threading(profile);
	hw_cleanup(part_deinit) struct part all;
	struct hw_error *err = part_init(
		&all, &writer, is_threading ? HW_VT_SYNC_OBJECT : HW_VT_FUNCTION, 0, UINT32_MAX);
	if (err)
		return err;
	const char *delimiter = request->delimiter;
	if (delimiter)
		fprintf(terminal->file, "Hierarchy Level%sMetric Name%sMetric Value\n", delimiter,
			delimiter);
	write_time(&writer, 0, "Elapsed Time", (double)profile->elapsed_ns);
	if (!is_threading)
		write_hotspots(&writer, &all);
	else if ((err = write_threading(&writer, &all)))
		return err;
	if (request->shows_advice && !delimiter)
		write_advice(&writer, &all);
	write_platform(&writer, path);
	return NULL;
}
