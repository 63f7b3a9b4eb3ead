/** @file Reads options by a table, which also gives their help. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"

struct hw_view;

/** Initializes a constant hw_texts. */
#define HW_TEXTS(...)                                                                       \
	{                                                                                   \
		(const char *[]){__VA_ARGS__}, HW_COUNT(((const char *[]){__VA_ARGS__})), 0 \
	}

struct hw_option {
	const char *name; ///< Without its dashes. NULL ends a table.
	char letter;	  ///< Or 0.
	/** What help calls its value; NULL if it takes none. Shells complete FILE, DIR and PID. */
	const char *value;
	const char *help;
	/**
	 * Where it goes: a bool without a value, else a `const char *` or, if repeated, hw_texts.
	 */
	size_t offset;
	bool is_repeatable, is_filter;
	/** If set, this entry stands for that table, whose offsets count from `offset`. */
	const struct hw_option *included;
	/** The values that it takes, if they are known: a list, or a function that adds to one. */
	const hw_texts *choices;
	void (*add_choices)(const struct hw_view *view, hw_texts *ret);
};

typedef HW_VEC(struct hw_option) hw_option_list;

/** Adds a table's options, and those that it includes. Of two with one name, the first stands. */
void hw_options_list(const struct hw_option *table, hw_option_list *ret);

struct hw_arguments {
	hw_texts plain; ///< What is no option, followed by NULL.
	/** The options that select data, spelled out for a shell, each after a space. */
	hw_buffer filters;
	HW_VEC(hw_texts *) lists; ///< Those in the settings that repeatable options have added to.
};

enum hw_option_order { HW_OPTIONS_ANYWHERE, HW_OPTIONS_FIRST };

/** Fills `settings` and `ret`, which starts zeroed, from words that end with NULL. */
HW_MUST_CHECK struct hw_error *hw_options_parse(const struct hw_option *table, char **words,
						enum hw_option_order order, void *settings,
						struct hw_arguments *ret);
/** Frees the lists in the settings too, which must still be there. */
void hw_arguments_deinit(struct hw_arguments *arguments);

/** If `text` is NULL, `*ret` stays. */
HW_MUST_CHECK struct hw_error *hw_parse_count(const char *option, const char *text, uint64_t least,
					      uint64_t most, uint64_t *ret);
/** An option's whole value as a duration. If `typed` is NULL, `*ret` stays. */
HW_MUST_CHECK struct hw_error *hw_parse_time(const char *option, const char *typed,
					     uint64_t least_ns, uint64_t *ret);
/** Finds `typed` among `choices`, or says what it may be. If it is NULL, `*ret` stays. */
HW_MUST_CHECK struct hw_error *hw_parse_choice(const char *noun, const char *typed,
					       const hw_texts *choices, size_t *ret);
HW_MUST_CHECK struct hw_error *hw_check_source_maps(const hw_texts *maps);
void hw_warn_of_search_dirs(const hw_texts *folders);
