#include "vtune/arguments.h"

#include "base/os/path.h"
#include "base/text/nearest.h"
#include "base/text/strings.h"

#include <math.h>

enum {
	COLLECT = 1 << HW_VT_COLLECT,
	REPORT = 1 << HW_VT_REPORT,
	FINALIZE = 1 << HW_VT_FINALIZE,
	READERS = COLLECT | REPORT,
	ANY = READERS | FINALIZE | 1 << HW_VT_COMMAND,
};

static const struct option {
	const char *name;
	const char *value; ///< NULL for a switch. With a bar in it, the only values allowed.
	unsigned actions;  ///< Those that take it.
	const char *help;
	char letter;
	enum { ONCE, REPEATED, LIST } form;
} options[HW_VT_OPTION_COUNT] = {
	[HW_VT_COLLECT] = {"collect", "hotspots|threading", 0, .help = "record a program", 'c'},
	[HW_VT_REPORT] = {"report", "summary|hotspots|top-down|callstacks", 0,
			  .help = "print a report", 'R'},
	[HW_VT_COMMAND] = {"command", "pause|resume|stop|detach|status|mark", 0,
			   .help = "steer a running collection", 'C'},
	[HW_VT_FINALIZE] = {"finalize", NULL, 0, .help = "check a result, which is final already"},
	[HW_VT_VERSION] = {"version", NULL, 0, .help = "print hotwait's version"},
	[HW_VT_HELP] = {"help", NULL, 0, .help = "show this, or the options of the action after it",
			'h'},
	[HW_VT_RESULT_DIR] =
		{"result-dir", "DIR", ANY,
		 .help = "the result: by default a new r@@@{at}, or else the highest-numbered one",
		 'r'},
	[HW_VT_USER_DATA_DIR] = {"user-data-dir", "DIR", ANY, .help = "where results are kept"},
	[HW_VT_QUIET] = {"quiet", NULL, ANY, .help = "no status lines but warnings and errors",
			 'q'},
	[HW_VT_VERBOSE] = {"verbose", NULL, ANY, .help = "the default: all status lines", 'v'},
	[HW_VT_SEARCH_DIR] = {"search-dir", "DIR", READERS | FINALIZE,
			      .help = "also look here for debug files", .form = REPEATED},
	[HW_VT_SOURCE_SEARCH_DIR] = {"source-search-dir", "DIR", READERS | FINALIZE,
				     .help = "also look here for source", .form = REPEATED},
	[HW_VT_INLINE_MODE] = {"inline-mode", "on|off", READERS,
			       .help = "whether inlined functions have rows"},
	[HW_VT_CALL_STACK_MODE] = {"call-stack-mode", "all|user-only|user-plus-one", READERS,
				   .help = "which of the runtime libraries' functions have rows"},
	[HW_VT_KNOB] = {"knob", "NAME=VALUE", COLLECT,
			.help = "sampling-interval=MS, or sampling-mode=sw or hw", 'k', REPEATED},
	[HW_VT_START_PAUSED] = {"start-paused", NULL, COLLECT,
				.help = "record nothing until resumed"},
	[HW_VT_RESUME_AFTER] = {"resume-after", "TIME", COLLECT,
				.help = "start paused, and resume then"},
	[HW_VT_DURATION] = {"duration", "TIME", COLLECT,
			    .help = "then end the collection, but not the program", 'd'},
	[HW_VT_TARGET_PID] = {"target-pid", "PID", COLLECT, .help = "attach to this process"},
	[HW_VT_TARGET_PROCESS] = {"target-process", "NAME", COLLECT,
				  .help = "attach to the one process of this name"},
	[HW_VT_APP_WORKING_DIR] = {"app-working-dir", "DIR", COLLECT,
				   .help = "run the program there"},
	[HW_VT_RETURN_APP_EXITCODE] = {"return-app-exitcode", NULL, COLLECT,
				       .help = "exit with the program's status"},
	[HW_VT_SUMMARY] = {"summary", NULL, COLLECT,
			   .help = "the default; -no-summary prints none"},
	[HW_VT_AUTO_FINALIZE] = {"auto-finalize", NULL, COLLECT,
				 .help = "the default; -no-auto-finalize prints no summary"},
	[HW_VT_FOLLOW_CHILD] = {"follow-child", NULL, COLLECT, .help = "always on"},
	[HW_VT_TRACE_MPI] = {"trace-mpi", NULL, COLLECT, .help = "always on"},
	[HW_VT_ALLOW_MULTIPLE_RUNS] = {"allow-multiple-runs", NULL, COLLECT,
				       .help = "on or off, the program runs once"},
	[HW_VT_ANALYZE_SYSTEM] = {"analyze-system", NULL, COLLECT,
				  .help = "only as -no-analyze-system"},
	[HW_VT_SLOW_FRAMES] = {"slow-frames-threshold", "FPS", COLLECT,
			       .help = "no report depends on it"},
	[HW_VT_FAST_FRAMES] = {"fast-frames-threshold", "FPS", COLLECT, .help = "nor on this"},
	[HW_VT_MRTE_MODE] = {"mrte-mode", "auto|native", COLLECT,
			     .help = "either records native code"},
	[HW_VT_FINALIZATION_MODE] = {"finalization-mode", "full|fast|deferred|none",
				     COLLECT | FINALIZE,
				     .help = "always full; the last two print no summary"},
	[HW_VT_DATA_LIMIT] =
		{"data-limit", "MB", COLLECT,
		 .help = "end the collection once the result is this large; 0 for never"},
	[HW_VT_TARGET_DURATION_TYPE] = {"target-duration-type", "veryshort|short|medium|long",
					COLLECT,
					.help = "only the first two, which keep the usual rate"},
	[HW_VT_RUN_PASS_THRU] = {"run-pass-thru", "--no-altstack", COLLECT,
				 .help = "use no timer, so kernel time may stay in [kernel]",
				 .form = REPEATED},
	[HW_VT_FORMAT] = {"format", "text|csv", REPORT, .help = "text by default"},
	[HW_VT_CSV_DELIMITER] = {"csv-delimiter", "TEXT", REPORT,
				 .help = "tab (the default), comma, semicolon, colon, or any text"},
	[HW_VT_REPORT_OUTPUT] = {"report-output", "FILE", REPORT, .help = "write the report here"},
	[HW_VT_GROUP_BY] = {"group-by", "A,B", REPORT, .help = "what a row is; ? lists the keys",
			    .form = LIST},
	[HW_VT_FILTER] = {"filter", "KEY=VALUE", REPORT,
			  .help = "only that one's own time, or with != all but that",
			  .form = REPEATED},
	[HW_VT_TIME_FILTER] = {"time-filter", "A:B", REPORT, .help = "only between these seconds"},
	[HW_VT_COLUMN] = {"column", "A,B", REPORT,
			  .help = "only columns whose titles contain A or B; ? lists them",
			  .form = LIST},
	[HW_VT_LIMIT] = {"limit", "N", REPORT, .help = "only the first N rows"},
	[HW_VT_SORT_ASC] = {"sort-asc", "A,B", REPORT,
			    .help = "order by these columns, the least first", 's', LIST},
	[HW_VT_SORT_DESC] = {"sort-desc", "A,B", REPORT, .help = "likewise, the greatest first",
			     'S', LIST},
	[HW_VT_SOURCE_OBJECT] =
		{"source-object", "KEY=VALUE", REPORT,
		 .help = "list the lines of a function= or source-file=, perhaps in a module=",
		 .form = REPEATED},
	[HW_VT_REPORT_KNOB] = {"report-knob", "show-issues=false", REPORT,
			       .help = "no advice in the summary", .form = REPEATED},
};

/** One word of the command line, looked up. */
struct spelling {
	enum hw_vtune_option option;
	size_t matches;	      ///< `option` holds only if this is 1.
	const char *attached; ///< The value after "=", or NULL.
	bool is_negated;
};

enum closeness { UNLIKE, FIRST_WORDS, EVERY_WORD, EXACT };

/** Each dash-separated word of a name may be shortened. */
static enum closeness compare(const char *typed, const char *name)
{
	if (hw_equal(typed, name))
		return EXACT;
	for (;; typed++, name++) {
		size_t length = strcspn(typed, "-");
		if (!length || strncmp(typed, name, length) != 0)
			return UNLIKE;
		typed += length;
		name += strcspn(name, "-");
		if (!*typed)
			return *name ? FIRST_WORDS : EVERY_WORD;
		if (!*name)
			return UNLIKE;
	}
}

static struct spelling look_up(const char *word)
{
	word += strspn(word, "-") > 1 ? 2 : 1;
	size_t length = strcspn(word, "=");
	HW_AUTO_FREE char *whole = hw_format("%.*s", (int)length, word);
	struct spelling found = {.attached = word[length] ? word + length + 1 : NULL,
				 .is_negated = hw_starts_with(whole, "no-")};
	const char *typed = found.is_negated ? whole + strlen("no-") : whole;
	enum closeness best = FIRST_WORDS;
	for (enum hw_vtune_option id = 0; id < HW_VT_OPTION_COUNT; id++) {
		if (found.is_negated && (options[id].value || id < HW_VT_ACTION_COUNT))
			continue;
		enum closeness closeness = length == 1 && *typed == options[id].letter
						   ? EXACT
						   : compare(typed, options[id].name);
		if (closeness < best)
			continue;
		found.matches = closeness > best ? 1 : found.matches + 1;
		found.option = id;
		best = closeness;
	}
	return found;
}

static bool is_option(const char *word)
{
	return word && word[0] == '-' && word[1] && !hw_equal(word, "--");
}

bool hw_vtune_is_meant(char **argv)
{
	if (!*argv)
		return false;
	static const char *const names[] = {"vtune", "amplxe-cl", "vtune.exe", "amplxe-cl.exe"};
	for (size_t i = 0; i < HW_COUNT(names); i++)
		if (strcasecmp(hw_base_name(*argv), names[i]) == 0)
			return true;
	for (char **word = argv + 1; is_option(*word); word++) {
		struct spelling found = look_up(*word);
		if (found.matches != 1)
			return false;
		// Our own --help and --version have two dashes.
		if (found.option == HW_VT_HELP || found.option == HW_VT_VERSION)
			return hw_equal(*word + 1, options[found.option].name);
		if (found.option < HW_VT_ACTION_COUNT)
			return true;
		word += options[found.option].value && !found.attached && word[1];
	}
	return false;
}

static struct hw_error *unknown_option(const char *word, bool is_ambiguous)
{
	HW_AUTO_FREE char *typed = hw_format("%.*s", (int)strcspn(word, "="), word);
	const char *bare = typed + strspn(typed, "-");
	HW_AUTO_FREE hw_texts names = {0};
	for (size_t id = 0; id < HW_VT_OPTION_COUNT; id++)
		if (!is_ambiguous || compare(bare, options[id].name))
			hw_vec_push(&names, options[id].name);
	if (is_ambiguous && names.count) {
		HW_AUTO_FREE char *list = hw_nearest_names(bare, &names, names.count);
		return hw_error_new("%s could be %s", typed, list);
	}
	const char *nearest = hw_near_miss(bare, &names);
	struct hw_error *err = hw_error_new("hotwait does not support %s", typed);
	return nearest ? hw_error_advise(err, "did you mean -%s?", nearest)
		       : hw_error_advise(err, "-help lists what it does");
}

/** An analysis may be shortened, as "hotspot" often is. */
static const char *spell_out_analysis(struct hw_arena *arena, const char *typed)
{
	for (char *rest = hw_arena_strdup(arena, options[HW_VT_COLLECT].value); rest && *typed;) {
		const char *name = strsep(&rest, "|");
		if (hw_starts_with(name, typed))
			return name;
	}
	return typed;
}

static struct hw_error *store(struct hw_vtune_arguments *arguments, enum hw_vtune_option id,
			      const char *value)
{
	const struct option *option = &options[id];
	hw_texts *values = &arguments->values[id];
	if (id == HW_VT_COLLECT)
		value = spell_out_analysis(&arguments->arena, value);
	if (option->value && (hw_equal(option->value, "DIR") || hw_equal(option->value, "FILE")))
		value = hw_path_as_typed(value);
	if (option->value && option->form == ONCE && values->count &&
	    !hw_equal(values->at[0], value))
		return hw_error_new("hotwait supports only one -%s", option->name);
	if (option->value && !*value)
		return hw_error_new("-%s needs a value: %s", option->name, option->value);
	if (option->form == LIST) {
		for (char *rest = hw_arena_strdup(&arguments->arena, value); rest;)
			hw_vec_push(values, strsep(&rest, ","));
		return NULL;
	}
	hw_vec_push(values, value);
	if (!option->value || !strchr(option->value, '|'))
		return NULL;
	return hw_vtune_choose(hw_arena_format(&arguments->arena, "-%s", option->name), value,
			       option->value, &(size_t){0});
}

static struct hw_error *settle_action(struct hw_vtune_arguments *arguments)
{
	arguments->action = HW_VT_HELP;
	if (arguments->values[HW_VT_HELP].count)
		return NULL;
	for (enum hw_vtune_option id = 0; id < HW_VT_HELP; id++) {
		if (arguments->values[id].count && arguments->action != HW_VT_HELP)
			return hw_error_new("give -%s or -%s, not both",
					    options[arguments->action].name, options[id].name);
		if (arguments->values[id].count)
			arguments->action = id;
	}
	if (arguments->action == HW_VT_HELP)
		return hw_error_new("no action, such as -collect or -report; -help lists them");
	const char *action = options[arguments->action].name;
	for (size_t id = HW_VT_ACTION_COUNT; id < HW_VT_OPTION_COUNT; id++)
		if (arguments->values[id].count && !(options[id].actions & 1U << arguments->action))
			return hw_error_new("-%s does not apply to -%s", options[id].name, action);
	if (*arguments->target && arguments->action != HW_VT_COLLECT)
		return hw_error_new("-%s takes no '%s'", action, *arguments->target);
	return NULL;
}

struct hw_error *hw_vtune_parse(struct hw_vtune_arguments *arguments, char **words)
{
	for (; is_option(*words); words++) {
		struct spelling found = look_up(*words);
		if (found.matches != 1)
			return unknown_option(*words, found.matches);
		const struct option *option = &options[found.option];
		const char *value = found.attached;
		if (!option->value && value)
			return hw_error_new("-%s takes no value", option->name);
		if (!option->value)
			value = found.is_negated ? "off" : "on";
		else if (!value)
			value = words[1] ? *++words : "";
		struct hw_error *err = store(arguments, found.option, value);
		if (err)
			return err;
	}
	arguments->target = words + (*words && hw_equal(*words, "--"));
	return settle_action(arguments);
}

void hw_vtune_arguments_deinit(struct hw_vtune_arguments *arguments)
{
	for (size_t id = 0; id < HW_VT_OPTION_COUNT; id++)
		hw_vec_deinit(&arguments->values[id]);
	hw_vec_deinit(&arguments->warnings);
	hw_arena_deinit(&arguments->arena);
}

const char *hw_vtune_option_name(enum hw_vtune_option option)
{
	return options[option].name;
}

const char *hw_vtune_value(const struct hw_vtune_arguments *arguments, enum hw_vtune_option option)
{
	return arguments->values[option].count ? *hw_vec_last(&arguments->values[option]) : NULL;
}

bool hw_vtune_switch(const struct hw_vtune_arguments *arguments, enum hw_vtune_option option,
		     bool usual)
{
	const char *value = hw_vtune_value(arguments, option);
	return value ? hw_equal(value, "on") : usual;
}

struct hw_error *hw_vtune_choose(const char *what, const char *typed, const char *choices,
				 size_t *ret)
{
	HW_AUTO_FREE char *copy = hw_strdup(choices);
	HW_AUTO_FREE hw_texts names = {0};
	for (char *rest = copy; rest;) {
		*ret = names.count;
		hw_vec_push(&names, strsep(&rest, "|"));
		if (hw_equal(typed, *hw_vec_last(&names)))
			return NULL;
	}
	HW_AUTO_FREE char *list = hw_nearest_names(typed, &names, names.count);
	return hw_error_new("hotwait does not support %s %s; use %s", what, typed, list);
}

struct hw_error *hw_vtune_number(const char *what, const char *typed, double least, double most,
				 double *ret)
{
	char *rest;
	*ret = strtod(typed, &rest);
	if (rest != typed && !*rest && *ret >= least && *ret <= most)
		return NULL;
	return hw_error_new("%s takes a number from %.10g to %.10g, not '%s'", what, least, most,
			    typed);
}

struct hw_error *hw_vtune_count(const struct hw_vtune_arguments *arguments,
				enum hw_vtune_option option, uint32_t least, uint32_t *ret)
{
	const char *typed = hw_vtune_value(arguments, option);
	if (!typed)
		return NULL;
	HW_AUTO_FREE char *what = hw_format("-%s", options[option].name);
	double number;
	struct hw_error *err = hw_vtune_number(what, typed, least, INT32_MAX, &number);
	if (!err && number != floor(number))
		err = hw_error_new("%s takes a whole number, not '%s'", what, typed);
	if (!err)
		*ret = (uint32_t)number;
	return err;
}

static void print_option(const struct option *option, const struct hw_terminal *terminal)
{
	fputs("  ", terminal->file);
	if (option->letter)
		fprintf(terminal->file, "-%c, ", option->letter);
	fprintf(terminal->file, "-%s%s%s\n", option->name, option->value ? " " : "",
		option->value ? option->value : "");
	hw_print_wrapped(terminal, HW_PLAIN_INK, "        ", "%s", option->help);
}

struct hw_error *hw_vtune_print_help(const struct hw_vtune_arguments *arguments,
				     const struct hw_terminal *terminal)
{
	char **topic = arguments->target;
	size_t action = 0;
	struct hw_error *err = *topic ? hw_vtune_choose("-help", *topic,
							"collect|report|command|finalize", &action)
				      : NULL;
	if (!err && *topic && topic[1] && options[action].value)
		err = hw_vtune_choose(*topic, topic[1], options[action].value, &(size_t){0});
	if (err)
		return err;
	while (!*topic && action < HW_VT_VERSION && !arguments->values[action].count)
		action++;
	fputs("Usage: hotwait -ACTION [OPTIONS] [[--] PROGRAM [ARGUMENTS]]\n\n"
	      "hotwait takes this part of VTune's command line. `hotwait --help` has its own.\n\n",
	      terminal->file);
	for (size_t id = 0; id < HW_VT_OPTION_COUNT; id++)
		if (action == HW_VT_VERSION ? id < HW_VT_ACTION_COUNT
					    : id == action || options[id].actions & 1U << action)
			print_option(&options[id], terminal);
	fputs("\nExample: hotwait -collect hotspots -r r1 -- ./app\n"
	      "         hotwait -report hotspots -r r1 -format csv -csv-delimiter comma\n",
	      terminal->file);
	return NULL;
}
