/** @file The tree of tasks, and their instances. */
#include "html/builder.h"
#include "profile/misuse.h"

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

/** Makes parents and numbers small, and so cheap to store. page/data.js undoes it. */
static void make_relative(struct hw_sheet *sheet, size_t node_count)
{
	enum { NODE = 2, PARENT = 4, COUNT = 7, NUMBER = 8 };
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
	struct hw_sheet sheet = hw_sheet_of(
		"taskNodes", HW_FIELDS({"name", HW_TEXT}, {"domain", HW_TEXT}, {"parent", HW_KEY},
				       {"file", HW_TEXT}, {"line", HW_KEY}));
	hw_vec_each(node, &all->nodes) {
		const struct hw_frame_row *site =
			hw_label_site(profile, labels[node - all->nodes.at]);
		double file = site ? hw_site_file(builder,
						  profile->calls.functions
							  .at[HW_PSEUDO_COUNT + site->function]
							  .module,
						  site->file)
				   : hw_text(builder, "");
		hw_sheet_add(&sheet, hw_text(builder, node->name), hw_text(builder, node->domain),
			     hw_id(node->parent), file, site ? site->line : 0);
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
	hw_sheet_fill(&sheet, builder->options.detail, builder->profile->elapsed_ns, add_tasks,
		      &lister);
	make_relative(&sheet, all->nodes.count);
	hw_book_take(&builder->book, &sheet);
	hw_vec_deinit(&lister.by_begin);
	add_nodes(builder);
}
