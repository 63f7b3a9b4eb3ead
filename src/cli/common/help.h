/** @file What is known of a command. Its help, the man page and completion all come from this. */
#pragma once
#include "analysis/table/view.h"
#include "cli/common/options.h"

#include <stdio.h>

struct hw_entry {
	const char *name, *meaning;
	const char *detail; ///< Shown after the name; or NULL.
};

typedef HW_VEC(struct hw_entry) hw_entries;

struct hw_command {
	const char *name, *summary;
	const char *forms[3];	 ///< What follows "hotwait", until NULL.
	const char *description; ///< A line for each paragraph.
	const char *example;	 ///< What follows the name.
	const struct hw_option *options;
	enum { HW_TAKES_NOTHING, HW_TAKES_RESULTS, HW_TAKES_COMMAND } operands;
	/** What its first word may name: the default first, and NULL last. Or NULL. */
	const struct hw_view *const *views;
	const struct hw_view *sole_view; ///< Or else the one table that it prints; or NULL.
	/** What else its help lists, such as formats; or NULL. */
	const char *list_title;
	void (*add_list)(hw_entries *ret);
	bool lists_first_words; ///< Its first word must be from that list.
	/** Takes the words after the name, and returns the exit status. */
	int (*run)(char **words);
};

#define HW_PURPOSE "shows where a multithreaded program's real time goes"

/** Adds the views or actions that may follow the command's name. */
void hw_describe_first_words(const struct hw_command *command, hw_entries *ret);
/** Adds only the names of those views or actions. */
void hw_first_words(const struct hw_command *command, hw_texts *ret);
/** Adds the columns that the view always has, and those that its options can add. */
void hw_describe_columns(const struct hw_view *view, hw_entries *ret_usual, hw_entries *ret_added);
/** The entries' names live in `arena`. */
void hw_describe_options(const struct hw_option *table, struct hw_arena *arena, hw_entries *ret);
/** `view` may be NULL. The caller frees it. */
char *hw_example(const struct hw_command *command, const struct hw_view *view);
/** The values of --sort and --columns, and those of --group-by. */
void hw_add_column_names(const struct hw_view *view, hw_texts *ret);
void hw_add_group_keys(const struct hw_view *view, hw_texts *ret);

void hw_print_overview(const struct hw_command *const *commands, FILE *file);
/** `view` may be NULL. Returns the exit status. */
int hw_show_help(const struct hw_command *command, const struct hw_view *view);

/** The options of a command that has none but --help. */
extern const struct hw_option hw_help_option[];
/** For such a command. If there are words, it answers them and gives the exit status. */
bool hw_has_no_words(const struct hw_command *command, char **words, int *ret_status);
