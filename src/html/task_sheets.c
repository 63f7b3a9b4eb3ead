#include "html/task_sheets.h"

#include "profile/model/annotations.h"
#include "profile/select/selection_time.h"

/** Some fields of a task. */
enum { NODE = 2, PARENT = 4, COUNT = 7, NUMBER = 8 };

struct lister {
	struct hw_builder *builder;
	hw_keyed_ids by_begin;
	uint64_t *covered_ns;
	uint32_t *numbers;
};

static void add_task(struct hw_sheet *sheet, const struct lister *lister, uint32_t id)
{
	struct hw_builder *builder = lister->builder;
	const struct hw_task *task = &builder->profile->annotations.tasks.at[id];
	bool counts =
		hw_selection_touches(builder->selection, task->thread, task->begin, task->end);
	double ns = (double)(task->end - task->begin);
	builder->task_rows[id] = hw_sheet_fold(
		sheet, (double)task->begin, (double)task->end, task->node, task->thread,
		hw_id(task->parent == HW_NONE ? HW_NONE : builder->task_rows[task->parent]),
		task->kind, counts, 1, lister->numbers[id], ns, ns - (double)lister->covered_ns[id],
		ns, ns, hw_metadata_text(builder, HW_OF_TASK, id));
}

/** In the order of beginning, but each after its parent. */
static void add_tasks(struct hw_sheet *sheet, void *context)
{
	const struct lister *lister = context;
	const struct hw_builder *builder = lister->builder;
	const struct hw_annotations *all = &builder->profile->annotations;
	memset(builder->task_rows, 0xff, all->tasks.count * sizeof(*builder->task_rows));
	HW_AUTO_FREE hw_ids waiting = {0};
	for (size_t i = 0; i < lister->by_begin.count && !sheet->overflowed; i++) {
		for (uint32_t id = lister->by_begin.at[i].id;
		     id != HW_NONE && builder->task_rows[id] == HW_NONE &&
		     hw_selection_has_task(builder->selection, id);
		     id = all->tasks.at[id].parent)
			hw_vec_push(&waiting, id);
		while (waiting.count)
			add_task(sheet, lister, waiting.at[--waiting.count]);
	}
}

/**
 * No filter can tell merged rows of one node apart if it cannot tell their parents apart. The first
 * stands for them all in other sheets, whose rows can then be merged too.
 */
static void unite_merged_rows(struct hw_builder *builder, const struct hw_sheet *sheet)
{
	HW_AUTO_FREE uint32_t *stand_ins = hw_new_ids(sheet->rows);
	struct hw_map firsts = {0};
	for (uint32_t id = 0; id < sheet->rows; id++) {
		const double *row = hw_sheet_row(sheet, id);
		stand_ins[id] = id;
		if (row[COUNT] == 1)
			continue;
		uint32_t parent = row[PARENT] < 0 ? HW_NONE : stand_ins[(uint32_t)row[PARENT]];
		uint32_t *first = hw_map_at(&firsts, hw_pair((uint32_t)row[NODE], parent));
		stand_ins[id] = *first = HW_MIN(*first, id);
	}
	hw_map_deinit(&firsts);
	for (size_t task = 0; task < builder->profile->annotations.tasks.count; task++)
		if (builder->task_rows[task] != HW_NONE)
			builder->task_rows[task] = stand_ins[builder->task_rows[task]];
}

/** Samples of different tasks stay apart, so where they must be merged, tasks must be first. */
static uint32_t most_tasks(const struct hw_builder *builder)
{
	enum { SHARE_BESIDE_MANY_SAMPLES = 16 };
	const struct hw_selection *selection = builder->selection;
	size_t samples = 0;
	for (size_t id = 0; id < selection->slice_count; id++)
		samples += hw_selection_slice(selection, id)->is_first &&
			   hw_selection_has(selection, hw_selection_slice(selection, id));
	uint32_t detail = builder->options.detail;
	return samples > detail ? detail / SHARE_BESIDE_MANY_SAMPLES : detail;
}

/** Makes parents and numbers small, and so cheap to store. page/data.js undoes it. */
static void make_relative(struct hw_sheet *sheet, size_t node_count)
{
	HW_AUTO_FREE double *expected = hw_new_array(double, node_count);
	for (uint32_t id = 0; id < sheet->rows; id++) {
		double *row = hw_sheet_row(sheet, id), number = row[NUMBER];
		row[PARENT] = row[PARENT] < 0 ? 0 : id - row[PARENT];
		row[NUMBER] -= expected[(size_t)row[NODE]];
		expected[(size_t)row[NODE]] = number + row[COUNT];
	}
}

static void add_nodes(struct hw_builder *builder)
{
	const struct hw_profile *profile = builder->profile;
	const struct hw_annotations *all = &profile->annotations;
	HW_AUTO_FREE uint32_t *labels = hw_new_ids(all->nodes.count);
	hw_vec_each(task, &all->tasks)
		if (task->node != HW_NONE && labels[task->node] == HW_NONE)
			labels[task->node] = task->label;
	struct hw_sheet sheet =
		hw_sheet_of("taskNodes", HW_FIELDS({"name", HW_TEXT}, {"parent", HW_KEY},
						   {"file", HW_TEXT}, {"line", HW_KEY}));
	hw_vec_each(node, &all->nodes) {
		const struct hw_frame_row *site =
			hw_label_site(&profile->calls, labels[node - all->nodes.at]);
		double file = site ? hw_site_file(builder, site->file) : hw_text(builder, "");
		hw_sheet_add(&sheet, hw_text(builder, node->name), hw_id(node->parent), file,
			     site ? site->line : 0);
	}
	hw_book_take(&builder->book, &sheet);
}

void hw_add_task_sheets(struct hw_builder *builder)
{
	const struct hw_annotations *all = &builder->profile->annotations;
	HW_AUTO_FREE uint64_t *covered_ns = hw_measure_cover(all);
	HW_AUTO_FREE uint32_t *numbers = hw_number_tasks(all);
	struct lister lister = {builder, .covered_ns = covered_ns, .numbers = numbers};
	hw_vec_each(task, &all->tasks)
		if (task->node != HW_NONE &&
		    hw_selection_touches(builder->selection, task->thread, task->begin, task->end))
			hw_vec_push(&lister.by_begin,
				    (struct hw_keyed_id){task->begin,
							 (uint32_t)(task - all->tasks.at)});
	hw_sort_by_key(&lister.by_begin);
	struct hw_sheet sheet = hw_sheet_of(
		"tasks",
		HW_FIELDS(HW_SPAN_FIELDS, {"node", HW_KEY}, {"thread", HW_KEY}, {"parent", HW_KEY},
			  {"kind", HW_KEY}, {"counts", HW_KEY}, {"count", HW_SUM},
			  {"number", HW_ANY}, {"total", HW_SUM}, {"self", HW_SUM},
			  {"min", HW_LEAST}, {"max", HW_MOST}, {"metadata", HW_ANY_TEXT}));
	hw_sheet_fill(&sheet, most_tasks(builder), builder->profile->elapsed_ns, add_tasks,
		      &lister);
	unite_merged_rows(builder, &sheet);
	make_relative(&sheet, all->nodes.count);
	hw_book_take(&builder->book, &sheet);
	hw_vec_deinit(&lister.by_begin);
	add_nodes(builder);
}
