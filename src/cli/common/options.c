#include "cli/common/options.h"

#include "base/os/path.h"
#include "base/text/durations.h"
#include "base/text/nearest.h"
#include "base/text/phrases.h"
#include "base/text/strings.h"
#include "report/terminal.h"
#include "result/job.h"

#include <ctype.h>
#include <inttypes.h>

static void add_options(const struct hw_option *option, size_t offset, hw_option_list *ret)
{
	for (; option->name; option++) {
		bool is_listed = false;
		hw_vec_each(earlier, ret)
			is_listed |= hw_equal(earlier->name, option->name);
		if (option->included) {
			add_options(option->included, offset + option->offset, ret);
		} else if (!is_listed) {
			hw_vec_push(ret, *option);
			hw_vec_last(ret)->offset += offset;
		}
	}
}

void hw_options_list(const struct hw_option *table, hw_option_list *ret)
{
	add_options(table, 0, ret);
}

static struct hw_error *unknown_option(const hw_option_list *options, const char *word)
{
	HW_AUTO_FREE char *typed = hw_format("%.*s", (int)strcspn(word, "="), word);
	HW_AUTO_FREE hw_texts names = {0};
	hw_vec_each(option, options)
		hw_vec_push(&names, option->name);
	const char *nearest = hw_near_miss(typed + strspn(typed, "-"), &names);
	struct hw_error *err = hw_error_new("unknown option %s", typed);
	return nearest ? hw_error_advise(err, "did you mean --%s?", nearest)
		       : hw_error_advise(err, "see --help");
}

/** Sets `*attached` to a value in the same word, or NULL. */
static const struct hw_option *find_option(const hw_option_list *options, const char *word,
					   const char **attached)
{
	size_t length = strcspn(word, "=");
	hw_vec_each(option, options) {
		if (word[1] == '-' && length == strlen(option->name) + 2 &&
		    hw_starts_with(word + 2, option->name)) {
			*attached = word[length] ? word + length + 1 : NULL;
			return option;
		}
		// Only a number may follow a letter directly, lest `-output` write to "utput".
		if (word[1] == option->letter &&
		    (length == 2 || (option->value && isdigit((unsigned char)word[2])))) {
			*attached = word[2] ? word + 2 + (length == 2) : NULL;
			return option;
		}
	}
	return NULL;
}

static bool takes_path(const struct hw_option *option)
{
	return hw_equal(option->value, "FILE") || hw_equal(option->value, "DIR") ||
	       hw_equal(option->value, "OLD=NEW");
}

static void store(const struct hw_option *option, const char *value, void *settings,
		  struct hw_arguments *arguments)
{
	void *field = (char *)settings + option->offset;
	if (option->value && takes_path(option))
		value = hw_path_as_typed(value);
	if (!option->value)
		*(bool *)field = true;
	else if (option->is_repeatable)
		hw_vec_push((hw_texts *)field, value);
	else
		*(const char **)field = value;
	if (option->is_repeatable)
		hw_vec_push(&arguments->lists, field);
	if (option->is_filter)
		hw_buffer_printf(&arguments->filters, " --%s%s", option->name, value ? " " : "");
	if (option->is_filter && value)
		hw_buffer_add_typed_word(&arguments->filters, value);
}

struct hw_error *hw_options_parse(const struct hw_option *table, char **words,
				  enum hw_option_order order, void *settings,
				  struct hw_arguments *ret)
{
	HW_AUTO_FREE hw_option_list options = {0};
	hw_options_list(table, &options);
	for (bool options_over = false; *words; words++) {
		const char *word = *words, *value;
		if (options_over || word[0] != '-' || !word[1]) {
			hw_vec_push(&ret->plain, word);
			options_over |= order == HW_OPTIONS_FIRST;
			continue;
		}
		if (hw_equal(word, "--")) {
			options_over = true;
			continue;
		}
		const struct hw_option *option = find_option(&options, word, &value);
		if (!option)
			return unknown_option(&options, word);
		if (value && !option->value)
			return hw_error_new("--%s takes no value", option->name);
		if (!value && option->value && !(value = *++words))
			return hw_error_new("%s needs a value: %s %s", word, word, option->value);
		store(option, value, settings, ret);
	}
	hw_vec_push(&ret->plain, NULL);
	ret->plain.count--;
	return NULL;
}

void hw_arguments_deinit(struct hw_arguments *arguments)
{
	hw_vec_each(list, &arguments->lists)
		hw_vec_deinit(*list);
	hw_vec_deinit(&arguments->lists);
	hw_vec_deinit(&arguments->plain);
	hw_vec_deinit(&arguments->filters);
}

struct hw_error *hw_parse_count(const char *option, const char *text, uint64_t least, uint64_t most,
				uint64_t *ret)
{
	if (!text)
		return NULL;
	char *rest;
	*ret = strtoull(text, &rest, 10);
	if (isdigit((unsigned char)*text) && !*rest && *ret >= least && *ret <= most)
		return NULL;
	return hw_error_new("%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
			    option, least, most, text);
}

struct hw_error *hw_parse_time(const char *option, const char *typed, uint64_t least_ns,
			       uint64_t *ret)
{
	const char *rest = typed;
	if (!typed || (hw_parse_duration(&rest, ret) && !*rest && *ret >= least_ns))
		return NULL;
	return hw_error_new("%s takes a time such as 2, 2.5s, 500ms, 5m or 8h, not '%s'", option,
			    typed);
}

struct hw_error *hw_parse_choice(const char *noun, const char *typed, const hw_texts *choices,
				 size_t *ret)
{
	enum { MOST_LISTED = 9 };
	if (!typed)
		return NULL;
	for (*ret = 0; *ret < choices->count; ++*ret)
		if (hw_equal(typed, choices->at[*ret]))
			return NULL;
	const char *nearest = hw_near_miss(typed, choices);
	struct hw_error *err = hw_error_new("unknown %s '%s'", noun, typed);
	if (nearest)
		return hw_error_advise(err, "did you mean %s?", nearest);
	HW_AUTO_FREE char *list = hw_nearest_names(typed, choices, choices->count);
	return choices->count <= MOST_LISTED ? hw_error_advise(err, "use %s", list)
					     : hw_error_advise(err, "see --help");
}

struct hw_error *hw_check_source_maps(const hw_texts *maps)
{
	hw_vec_each(map, maps)
		if (!strchr(*map, '='))
			return hw_error_new("--source-map takes OLD=NEW, not '%s'", *map);
	return NULL;
}

void hw_warn_of_search_dirs(const hw_texts *folders)
{
	struct hw_terminal terminal = hw_terminal_for(stderr);
	hw_vec_each(folder, folders)
		if (!hw_is_folder(*folder))
			hw_print_line(&terminal, HW_YELLOW,
				      "hotwait: warning: --search-dir %s is not a folder.",
				      *folder);
}
