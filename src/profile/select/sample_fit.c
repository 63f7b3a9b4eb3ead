#include "profile/select/sample_fit.h"

#include "profile/select/measured_time.h"

/** Estimated slices that are scaled alike. */
struct cell {
	struct hw_stretch first;
	struct hw_weighting measured, drawn;
};

struct cells {
	struct hw_selection *selection;
	struct hw_map numbers;
	HW_VEC(struct cell) all;
};

static uint64_t key_of(const struct hw_selection *selection, uint32_t thread, uint32_t task,
		       enum hw_estimate kind)
{
	if (!selection->filters->fits_tasks)
		task = HW_NONE;
	if (task != HW_NONE && !selection->filters->numbers_tasks)
		task = selection->profile->annotations.tasks.at[task].node;
	return hw_pair(2 * thread + (kind == HW_ESTIMATED_QUEUEING), task);
}

static void add_weights(struct hw_weighting *sum, struct hw_weighting more)
{
	sum->thread += more.thread;
	sum->wall += more.wall;
	sum->critical += more.critical;
}

static void add_measured(struct cells *cells, const struct hw_stretch *stretch,
			 struct hw_weighting weights)
{
	uint32_t id = hw_map_number(&cells->numbers, key_of(cells->selection, stretch->thread,
							    stretch->task, stretch->kind));
	if (id == cells->all.count)
		hw_vec_push(&cells->all, (struct cell){.first = *stretch});
	add_weights(&cells->all.at[id].measured, weights);
}

static void take_stretch(void *cells, const struct hw_stretch *stretch)
{
	add_measured(cells, stretch,
		     (struct hw_weighting){(double)(stretch->end - stretch->begin),
					   stretch->wall_ns, stretch->critical_ns});
}

static void cells_deinit(struct cells *cells)
{
	hw_map_deinit(&cells->numbers);
	hw_vec_deinit(&cells->all);
}

static void *measure_part(void *context, struct hw_part part)
{
	struct cells *cells = hw_new(struct cells);
	cells->selection = ((const struct cells *)context)->selection;
	hw_visit_measured_time(cells->selection, part, take_stretch, cells);
	return cells;
}

static void add_measured_part(void *whole, struct hw_part part, void *made)
{
	HW_AUTO_FREE struct cells *cells = made;
	hw_vec_each(cell, &cells->all)
		add_measured(whole, &cell->first, cell->measured);
	cells_deinit(cells);
}

/** Gives each estimated slice its cell. One more, after them, is for those that lie over no time.
 */
static void *draw_part(void *context, struct hw_part part)
{
	const struct cells *cells = context;
	struct hw_selection *selection = cells->selection;
	struct hw_weighting *drawn = hw_new_array(struct hw_weighting, cells->all.count + 1);
	for (size_t i = part.begin; i < part.end; i++) {
		const struct hw_slice *slice = hw_selection_slice(selection, i);
		enum hw_estimate kind = hw_estimate_of(slice);
		if (kind == HW_EXACT)
			continue;
		uint32_t id = hw_map_get(&cells->numbers,
					 key_of(selection, slice->thread, slice->task, kind));
		id = HW_MIN(id, (uint32_t)cells->all.count);
		add_weights(&drawn[id], (struct hw_weighting){slice->thread_ns, slice->wall_ns,
							      slice->critical_ns});
		selection->kept.at[i].scale = id + 1;
	}
	return drawn;
}

static void add_drawn_part(void *context, struct hw_part part, void *made)
{
	struct cells *cells = context;
	HW_AUTO_FREE struct hw_weighting *drawn = made;
	for (size_t id = 0; id < cells->all.count; id++)
		add_weights(&cells->all.at[id].drawn, drawn[id]);
}

static double ratio(double measured, double drawn)
{
	return drawn > 0 ? measured / drawn : 0;
}

static void add_unsampled(struct hw_selection *selection, const struct cell *cell)
{
	struct hw_slice slice = hw_unsampled_slice(selection->profile, &cell->first);
	slice.thread_ns = cell->measured.thread;
	slice.wall_ns = cell->measured.wall;
	slice.critical_ns = (float)cell->measured.critical;
	size_t id =
		hw_slices_count(&selection->profile->slices) + hw_slices_count(&selection->pieces);
	hw_vec_push(&selection->kept, (struct hw_kept_slice){(uint32_t)id, slice.task, 0});
	hw_slices_add(&selection->pieces, &slice);
}

void hw_fit_samples(struct hw_selection *selection)
{
	hw_cleanup(cells_deinit) struct cells cells = {.selection = selection};
	hw_work_in_parts(hw_slices_count(&selection->profile->slices), measure_part,
			 add_measured_part, &cells);
	hw_work_in_parts(selection->kept.count, draw_part, add_drawn_part, &cells);
	selection->scales = hw_arena_alloc(&selection->arena,
					   (cells.all.count + 1) * sizeof(*selection->scales));
	for (size_t id = 0; id < cells.all.count; id++) {
		const struct cell *cell = &cells.all.at[id];
		if (cell->drawn.thread <= 0)
			add_unsampled(selection, cell);
		selection->scales[id] =
			(struct hw_weighting){ratio(cell->measured.thread, cell->drawn.thread),
					      ratio(cell->measured.wall, cell->drawn.wall),
					      ratio(cell->measured.critical, cell->drawn.critical)};
	}
}
