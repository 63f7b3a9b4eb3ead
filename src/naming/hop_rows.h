/** @file Stores what stacks leave out: tail callers, and which of folded functions was called. */
#pragma once
#include "naming/module_namer.h"

/** What the namers share, and only read once they have begun to name. */
struct hw_hop_survey {
	struct hw_location_row *locations; ///< A copy, as the result's move while they grow.
	const char **imports;		   ///< By location: the symbol that it calls, or NULL.
};

/** Gives each namer its `calls`. `by_module` numbers the namers, and `is_named` is by location. */
void hw_hop_survey_init(struct hw_hop_survey *survey, const struct hw_result *result,
			const bool *is_named, const struct hw_map *by_module,
			struct hw_module_namer *namers);
void hw_hop_survey_deinit(struct hw_hop_survey *survey);
/** Notes what the namer's module calls in others. The names are put in the namer's `imports`. */
void hw_hop_survey_add_imports(struct hw_hop_survey *survey, struct hw_module_namer *namer, int fd);

/** Adds the namer's hops, and the locations of those to its `addresses`. It takes the lock. */
void hw_store_hops(const struct hw_hop_survey *survey, struct hw_module_namer *namer);
