#include "html/run_sheets.h"

#include "analysis/table/suggest.h"
#include "analysis/view_list.h"
#include "html/finding_sheets.h"
#include "profile/model/command_words.h"
#include "report/run.h"

static void add_facts(struct hw_builder *builder, const char *assumptions)
{
	const struct hw_profile *profile = builder->profile;
	hw_cleanup(hw_arena_deinit) struct hw_arena arena = {0};
	HW_AUTO_FREE char *outcome = hw_run_outcome(profile);
	HW_AUTO_FREE char *sampling = hw_run_sampling(profile);
	const struct hw_filters *filters = builder->selection->filters;
	struct hw_span span = filters->by_time && filters->time.begin < profile->elapsed_ns
				      ? filters->time
				      : (struct hw_span){0, UINT64_MAX};
	struct hw_sheet sheet = hw_sheet_of(
		"run", HW_FIELDS({"command", HW_TEXT}, {"label", HW_TEXT}, {"started", HW_TEXT},
				 {"host", HW_TEXT}, {"outcome", HW_TEXT}, {"sampling", HW_TEXT},
				 {"report", HW_TEXT}, {"cpus", HW_KEY}, {"elapsed", HW_KEY},
				 {"period", HW_KEY}, {"bin", HW_KEY}, {"hasSource", HW_KEY},
				 {"lacksLocks", HW_KEY}, {"hasEscapes", HW_KEY},
				 {"assumptions", HW_TEXT}, {"begin", HW_KEY}, {"end", HW_KEY}));
	hw_sheet_add(
		&sheet, hw_text(builder, hw_profile_fact_text(profile, HW_FACT_COMMAND)),
		hw_text(builder, hw_profile_fact_text(profile, HW_FACT_LABEL)),
		hw_text(builder,
			hw_start_in_local_time(hw_profile_number(profile, HW_FACT_STARTED)).text),
		hw_text(builder, hw_profile_fact_text(profile, HW_FACT_HOST)),
		hw_text(builder, outcome), hw_text(builder, sampling),
		hw_text(builder, hw_suggest(builder->query, "summary", HW_NONE, &arena)),
		(double)hw_profile_number(profile, HW_FACT_CPUS), (double)profile->elapsed_ns,
		(double)profile->period_ns, builder->book.widest_bin_ns,
		!builder->options.no_source, hw_profile_has_dropped(profile, HW_DROPPED_LOCKS),
		profile->has_escapes, hw_text(builder, assumptions), (double)span.begin,
		(double)HW_MIN(span.end, profile->elapsed_ns));
	hw_book_take(&builder->book, &sheet);
}

static void add_threads(struct hw_builder *builder)
{
	const struct hw_profile *profile = builder->profile;
	hw_cleanup(hw_arena_deinit) struct hw_arena arena = {0};
	struct hw_sheet sheet = hw_sheet_of(
		"processes",
		HW_FIELDS({"name", HW_TEXT}, {"pid", HW_KEY}, {"rank", HW_KEY}, {"parent", HW_KEY},
			  {"exitStatus", HW_KEY}, {"command", HW_TEXT}, {"briefCommand", HW_TEXT}));
	hw_vec_each(process, &profile->processes)
		hw_sheet_add(&sheet, hw_text(builder, hw_process_title(process, &arena)),
			     process->pid, hw_id(process->rank), hw_id(process->parent),
			     hw_id(process->exit_status),
			     hw_text(builder, hw_process_command(process)),
			     hw_text(builder, hw_brief_process(process, &arena)));
	hw_book_take(&builder->book, &sheet);
	sheet = hw_sheet_of("threads", HW_FIELDS(HW_SPAN_FIELDS, {"name", HW_TEXT}, {"tid", HW_KEY},
						 {"process", HW_KEY}, {"lane", HW_KEY},
						 {"switches", HW_KEY}, {"isShown", HW_KEY}));
	hw_vec_each(thread, &profile->threads)
		hw_sheet_add(&sheet, (double)thread->begin, (double)thread->end,
			     hw_text(builder, thread->name), thread->tid, thread->process,
			     thread->lane, thread->switches,
			     builder->selection->has_thread[thread - profile->threads.at]);
	hw_book_take(&builder->book, &sheet);
}

static void add_warnings(struct hw_builder *builder)
{
	struct hw_sheet sheet = hw_sheet_of("warnings", HW_FIELDS({"text", HW_TEXT}));
	hw_vec_each(warning, hw_profile_warnings(builder->profile))
		hw_sheet_add(&sheet, hw_text(builder, *warning));
	hw_book_take(&builder->book, &sheet);
}

static void add_columns(struct hw_builder *builder)
{
	struct hw_sheet sheet =
		hw_sheet_of("columns", HW_FIELDS({"view", HW_TEXT}, {"name", HW_TEXT},
						 {"unit", HW_TEXT}, {"meaning", HW_TEXT}));
	for (const struct hw_view *const *view = hw_views; *view; view++) {
		hw_cleanup(hw_table_deinit) struct hw_table table = {0};
		hw_view_add_columns(*view, ~(*view)->refused_keys, builder->selection->filters,
				    &table);
		hw_vec_each(id, &table.columns)
			hw_sheet_add(&sheet, hw_text(builder, (*view)->name),
				     hw_text(builder, hw_columns[*id].name),
				     hw_text(builder, hw_unit_of(hw_columns[*id].type)),
				     hw_text(builder, hw_columns[*id].meaning));
	}
	hw_book_take(&builder->book, &sheet);
}

void hw_add_run_sheets(struct hw_builder *builder)
{
	hw_cleanup(hw_summary_deinit) struct hw_summary summary;
	hw_summary_init(&summary, builder->query);
	add_facts(builder, summary.assumptions);
	add_threads(builder);
	hw_add_finding_sheets(builder, &summary);
	add_warnings(builder);
	add_columns(builder);
}
