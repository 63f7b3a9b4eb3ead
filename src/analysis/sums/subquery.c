#include "analysis/sums/subquery.h"

#include <assert.h>

void hw_subquery_init(struct hw_subquery *sub, const struct hw_query *model,
		      const struct hw_filters *filters)
{
	sub->filters = *filters;
	sub->filters.splits_by_task = sub->filters.numbers_tasks = sub->filters.fits_tasks = false;
	sub->filters.splits_by_region = false;
	hw_cleanup(hw_error_destroyp) struct hw_error *err =
		hw_selection_init(&sub->selection, model->selection->profile, &sub->filters);
	assert(!err);
	sub->query = (struct hw_query){
		.selection = &sub->selection, .repeated_arguments = "", .skips_elapsed = true};
}

void hw_subquery_deinit(struct hw_subquery *sub)
{
	hw_selection_deinit(&sub->selection);
}

void hw_subquery_init_alone(struct hw_subquery *sub, const struct hw_query *model)
{
	struct hw_filters filters = *model->selection->filters;
	filters.by_working = true;
	filters.working = filters.working_up_to = 1;
	hw_subquery_init(sub, model, &filters);
}
