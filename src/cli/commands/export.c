#include "cli/commands/export.h"

#include "base/os/path.h"
#include "base/os/terminal.h"
#include "base/os/unicode.h"
#include "base/progress.h"
#include "base/text/nearest.h"
#include "base/text/strings.h"
#include "cli/common/exit.h"
#include "cli/common/input.h"
#include "cli/common/output.h"
#include "cli/common/progress.h"
#include "export/folded.h"
#include "export/perfetto.h"
#include "export/pprof.h"
#include "html/page.h"
#include "report/run.h"
#include "result/job.h"

struct format {
	const char *name, *ending, *meaning;
	void (*write)(const struct hw_export *export, hw_buffer *to); ///< NULL for the page.
	bool is_binary, has_weight;
	bool splits_by_task; ///< It needs each slice's task.
	enum hw_detail detail;
};

static const struct format formats[] = {
	{"html", ".html", "the page: timeline, flame graph, tables and source in one file", NULL,
	 .is_binary = true, .splits_by_task = true, .detail = HW_TOTALS_OVER_TIME},
	{"pprof", ".pb.gz", "stacks with every kind of time, for `go tool pprof`", hw_write_pprof,
	 .is_binary = true, .has_weight = true, .splits_by_task = true, .detail = HW_TOTALS},
	{"perfetto", ".pftrace", "the timeline, for Perfetto's viewer and its SQL",
	 hw_write_perfetto, .is_binary = true, .detail = HW_SELECTED_TIMELINE},
	{"folded", ".folded", "a line for each stack, for flamegraph.pl and speedscope",
	 hw_write_folded, .has_weight = true, .detail = HW_TOTALS},
};

struct settings {
	struct hw_input_settings input;
	struct hw_export export; ///< All but its query.
	struct hw_page_options page;
	const struct format *format;
	const char *output;
	bool help;
	struct {
		const char *format, *weight, *detail;
	} typed;
};

static void add_formats(const struct hw_view *view, hw_texts *ret)
{
	for (size_t i = 0; i < HW_COUNT(formats); i++)
		hw_vec_push(ret, formats[i].name);
}

static void add_weights(const struct hw_view *view, hw_texts *ret)
{
	for (enum hw_weight weight = 0; weight < HW_WEIGHT_COUNT; weight++)
		hw_vec_push(ret, hw_weight_name(weight));
}

#define AT(field) .offset = offsetof(struct settings, field)
const struct hw_option hw_page_option_table[] = {
	{"output", 'o', "FILE",
	 "the file, or - for standard output (default: the result's name with the format's ending)",
	 AT(output)},
	{"no-source", .help = "include no source text", AT(export.no_source)},
	{"detail", 0, "N", "thin the page beyond N samples or N tasks (default: 1250000)",
	 AT(typed.detail)},
	{.name = "", .included = hw_input_options, AT(input)},
	{"help", 'h', .help = "show this", AT(help)},
	{0},
};
static const struct hw_option options[] = {
	{"format", 0, "NAME", "one of the above (default: by the ending of -o)", AT(typed.format),
	 .add_choices = add_formats},
	{"weight", 0, "NAME",
	 "what a stack's width is: wall (the default), critical, cpu, spin, ready, wait or samples",
	 AT(typed.weight), .add_choices = add_weights},
	{.name = "", .included = hw_page_option_table},
	{0},
};

static struct hw_error *parse_format(struct settings *settings)
{
	HW_AUTO_FREE hw_texts names = {0};
	const char *name = settings->typed.format;
	HW_AUTO_FREE char *output = settings->output ? hw_lower_case(settings->output) : NULL;
	add_formats(NULL, &names);
	for (size_t i = 0; i < HW_COUNT(formats); i++) {
		if (!name && output && hw_ends_with(output, formats[i].ending))
			name = formats[i].name;
	}
	if (!name) {
		HW_AUTO_FREE char *list = hw_nearest_names("", &names, names.count);
		return hw_error_new("export needs --format; use %s", list);
	}
	size_t choice;
	struct hw_error *err = hw_parse_choice("format", name, &names, &choice);
	if (!err)
		settings->format = &formats[choice];
	return err;
}

static struct hw_error *parse_weight(struct settings *settings)
{
	if (!settings->format->has_weight)
		return hw_error_new("--weight does not apply to %s", settings->format->name);
	HW_AUTO_FREE hw_texts names = {0};
	add_weights(NULL, &names);
	size_t choice;
	struct hw_error *err = hw_parse_choice("weight", settings->typed.weight, &names, &choice);
	settings->export.weight = (enum hw_weight)choice;
	return err;
}

static struct hw_error *parse_detail(struct settings *settings)
{
	enum { LEAST = 100, MOST = 20000000 };
	uint64_t detail = HW_USUAL_DETAIL;
	if (settings->typed.detail && settings->format->write)
		return hw_error_new("--detail does not apply to %s", settings->format->name);
	struct hw_error *err =
		hw_parse_count("--detail", settings->typed.detail, LEAST, MOST, &detail);
	settings->page = (struct hw_page_options){(uint32_t)detail, settings->export.no_source};
	return err;
}

/** An error is wrong usage. */
static struct hw_error *complete(struct settings *settings, const hw_texts *words)
{
	struct hw_error *err = parse_format(settings);
	if (err)
		return err;
	if (settings->format->is_binary && settings->output &&
	    hw_is_standard_output(settings->output) && hw_is_terminal(stdout))
		return hw_error_new("%s is not for a terminal; name a file with -o",
				    settings->format->name);
	settings->input.filters.splits_by_task = settings->format->splits_by_task;
	settings->input.detail = settings->format->detail;
	settings->input.always_names_result = true;
	err = parse_detail(settings);
	if (!err && settings->typed.weight)
		err = parse_weight(settings);
	for (size_t i = 0; !err && i < words->count; i++)
		err = hw_input_take_result(&settings->input, words->at[i]);
	return err ? err : hw_input_complete(&settings->input);
}

/** The caller frees it. */
static char *output_path(const struct settings *settings, const char *result)
{
	if (settings->output)
		return hw_strdup(settings->output);
	HW_AUTO_FREE char *folder = hw_is_folder(result) ? hw_path_real(result) : NULL;
	const char *name = hw_base_name(folder ? folder : result);
	size_t length = strlen(name) - (hw_ends_with(name, ".hw") ? strlen(".hw") : 0);
	return hw_format("%.*s%s", (int)length, name, settings->format->ending);
}

static bool selects_nothing(const struct hw_selection *selection)
{
	for (size_t i = 0; i < selection->slice_count; i++)
		if (hw_selection_has(selection, hw_selection_slice(selection, i)))
			return false;
	return true;
}

static void describe_page(const struct hw_page_contents *page, const struct hw_terminal *terminal)
{
	if (page->source_files)
		hw_print_line(terminal, HW_PLAIN_INK,
			      "It includes %s source file%s, cut down to the functions that ran; "
			      "--no-source leaves source out.",
			      hw_grouped(page->source_files).text, hw_plural(page->source_files));
	else
		hw_print_line(terminal, HW_PLAIN_INK, "It includes no source files.");
	if (page->bin_ns > 0)
		hw_print_wrapped(terminal, HW_PLAIN_INK, "",
				 "It is thinned: events briefer than %s may be merged, and totals "
				 "stay exact. For full detail, export a part with --time.",
				 hw_duration_ns(page->bin_ns).text);
}

static struct hw_error *save(struct settings *settings, const struct hw_command_input *input,
			     const char *path)
{
	HW_AUTO_FREE hw_buffer contents = {0};
	settings->export.query = &input->query;
	hw_progress_begin("exporting", 0);
	struct hw_page_contents page = {0};
	if (settings->format->write)
		settings->format->write(&settings->export, &contents);
	else
		page = hw_write_page(&input->query, settings->page, &contents);
	hw_progress_hide();
	struct hw_error *err = hw_save_privately(path, &contents);
	if (err)
		return err;
	struct hw_terminal terminal = hw_terminal_for(stderr);
	hw_print_warnings(input->profile, NULL, &terminal);
	if (selects_nothing(&input->selection))
		hw_print_line(&terminal, HW_YELLOW, "Warning: nothing passes all the filters.");
	else if (!contents.count)
		hw_print_line(&terminal, HW_YELLOW, "Warning: nothing selected has any %s.",
			      hw_weight_name(settings->export.weight));
	if (!hw_is_standard_output(path))
		hw_print_line(&terminal, HW_PLAIN_INK, "Saved %s.", path);
	if (!settings->format->write)
		describe_page(&page, &terminal);
	return NULL;
}

int hw_export_command(const struct hw_command *command, char **words, char **ret_path)
{
	struct settings settings = {.typed.format = ret_path ? "html" : NULL};
	hw_cleanup(hw_arguments_deinit) struct hw_arguments arguments = {0};
	struct hw_error *err = hw_options_parse(command->options, words, HW_OPTIONS_ANYWHERE,
						&settings, &arguments);
	if (!err && settings.help)
		return hw_show_help(command, NULL);
	if (err || (err = complete(&settings, &arguments.plain)))
		return hw_fail(err, HW_EXIT_USAGE);
	hw_cleanup(hw_command_input_deinit) struct hw_command_input input;
	err = hw_command_input_init(&input, &settings.input, &arguments);
	if (err)
		return hw_fail(err, HW_EXIT_ERROR);
	HW_AUTO_FREE char *path = output_path(&settings, input.path);
	err = save(&settings, &input, path);
	if (!err && ret_path && !hw_is_standard_output(path))
		*ret_path = hw_move(path);
	return err ? hw_fail(err, HW_EXIT_ERROR) : 0;
}

static int run(char **words)
{
	return hw_export_command(&hw_export_definition, words, NULL);
}

static void describe_formats(hw_entries *ret)
{
	for (size_t i = 0; i < HW_COUNT(formats); i++)
		hw_vec_push(ret, (struct hw_entry){formats[i].name, formats[i].meaning,
						   formats[i].ending});
}

const struct hw_command hw_export_definition = {
	.name = "export",
	.summary = "write a result as a file for another tool",
	.forms = {"export --format NAME [-o FILE] [OPTIONS] [RESULT]"},
	.description =
		"Writes a result, or the part of it that the filters select, in another format.",
	.list_title = "Formats",
	.add_list = describe_formats,
	.options = options,
	.operands = HW_TAKES_RESULTS,
	.example = "--format folded --weight cpu --thread worker -o cpu.txt",
	.run = run,
};
