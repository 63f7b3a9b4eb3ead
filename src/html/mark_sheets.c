#include "html/mark_sheets.h"

#include "analysis/views/marks.h"
#include "analysis/views/region_sums.h"
#include "profile/model/annotations.h"

enum { SHARE_OF_DETAIL = 8 };

struct lister {
	struct hw_builder *builder;
	hw_keyed_ids by_begin;
	uint32_t *rows; ///< By instance.
};

static void add_instances(struct hw_sheet *sheet, void *context)
{
	struct lister *lister = context;
	struct hw_builder *builder = lister->builder;
	hw_vec_each(item, &lister->by_begin) {
		const struct hw_region_instance *instance =
			&builder->profile->annotations.region_instances.at[item->id];
		double ns = (double)(instance->end - instance->begin);
		// An outlier's number is a key, so it is never folded.
		lister->rows[item->id] = hw_sheet_fold(
			sheet, (double)instance->begin, (double)instance->end, instance->region,
			instance->thread,
			hw_task_row_at(builder, instance->thread, instance->begin),
			instance->part_count, hw_id(instance->slowest_thread),
			instance->is_outlier ? instance->number : 0, 1, instance->number, ns, ns,
			ns, (double)instance->barrier_wait_ns,
			hw_metadata_text(builder, HW_OF_REGION_INSTANCE, item->id));
	}
}

static void add_parts(struct hw_sheet *sheet, void *context)
{
	struct lister *lister = context;
	const struct hw_annotations *all = &lister->builder->profile->annotations;
	hw_vec_each(item, &lister->by_begin) {
		const struct hw_region_instance *instance = &all->region_instances.at[item->id];
		for (uint32_t i = 0; i < instance->part_count; i++) {
			const struct hw_region_part *part =
				&all->region_parts.at[instance->first_part + i];
			hw_sheet_fold(sheet, (double)part->begin, (double)part->end,
				      lister->rows[item->id], part->thread);
		}
	}
}

static void add_regions(struct hw_builder *builder)
{
	const struct hw_annotations *all = &builder->profile->annotations;
	struct hw_sheet sheet = hw_sheet_of(
		"regions", HW_FIELDS({"name", HW_TEXT}, {"kind", HW_TEXT}, {"file", HW_TEXT},
				     {"line", HW_KEY}, {"usual", HW_KEY}));
	hw_vec_each(region, &all->regions)
		hw_sheet_add(&sheet, hw_text(builder, region->name),
			     hw_text(builder, hw_region_kind_name(region->kind)),
			     hw_site_file(builder, region->file), region->line,
			     (double)region->usual_ns);
	hw_book_take(&builder->book, &sheet);

	HW_AUTO_FREE uint32_t *rows = hw_new_ids(all->region_instances.count);
	struct lister lister = {builder, .rows = rows};
	hw_vec_each(instance, &all->region_instances)
		if (hw_is_instance_selected(builder->selection, instance))
			hw_vec_push(&lister.by_begin,
				    (struct hw_keyed_id){
					    instance->begin,
					    (uint32_t)(instance - all->region_instances.at)});
	hw_sort_by_key(&lister.by_begin);
	sheet = hw_sheet_of("instances",
			    HW_FIELDS(HW_SPAN_FIELDS, {"region", HW_KEY}, {"thread", HW_KEY},
				      {"task", HW_KEY}, {"threads", HW_KEY}, {"slowest", HW_KEY},
				      {"outlier", HW_KEY}, {"count", HW_SUM}, {"number", HW_ANY},
				      {"total", HW_SUM}, {"min", HW_LEAST}, {"max", HW_MOST},
				      {"barrierWait", HW_SUM}, {"metadata", HW_ANY_TEXT}));
	hw_add_thinned(builder, &sheet, SHARE_OF_DETAIL, add_instances, &lister);
	sheet = hw_sheet_of("parts",
			    HW_FIELDS(HW_SPAN_FIELDS, {"instance", HW_KEY}, {"thread", HW_KEY}));
	hw_add_thinned(builder, &sheet, SHARE_OF_DETAIL / 2, add_parts, &lister);
	hw_vec_deinit(&lister.by_begin);
}

static void add_markers(struct hw_sheet *sheet, void *context)
{
	struct hw_builder *builder = context;
	const struct hw_annotations *all = &builder->profile->annotations;
	HW_AUTO_FREE hw_keyed_ids by_begin = {0};
	hw_vec_each(marker, &all->markers)
		if (hw_is_marker_selected(builder->selection, marker))
			hw_vec_push(&by_begin,
				    (struct hw_keyed_id){marker->begin,
							 (uint32_t)(marker - all->markers.at)});
	hw_sort_by_key(&by_begin);
	hw_vec_each(item, &by_begin) {
		const struct hw_marker *marker = &all->markers.at[item->id];
		hw_sheet_fold(sheet, (double)marker->begin, (double)marker->end,
			      hw_text(builder, marker->name), hw_id(marker->thread), 1,
			      hw_metadata_text(builder, HW_OF_MARKER, item->id));
	}
}

static void add_counters(struct hw_sheet *sheet, void *context)
{
	struct hw_builder *builder = context;
	const struct hw_profile *profile = builder->profile;
	hw_vec_each(value, &profile->annotations.counter_values)
		if (hw_is_counter_selected(builder->selection, value))
			hw_sheet_fold(
				sheet, (double)value->time, (double)value->time,
				hw_text(builder, hw_label_name(&profile->calls, value->label)),
				hw_text(builder, hw_label_domain(&profile->calls, value->label)),
				value->value, value->value);
}

void hw_add_mark_sheets(struct hw_builder *builder)
{
	add_regions(builder);
	struct hw_sheet sheet = hw_sheet_of(
		"markers", HW_FIELDS(HW_SPAN_FIELDS, {"name", HW_TEXT}, {"thread", HW_KEY},
				     {"count", HW_SUM}, {"metadata", HW_ANY_TEXT}));
	hw_add_thinned(builder, &sheet, SHARE_OF_DETAIL, add_markers, builder);
	sheet = hw_sheet_of("counters",
			    HW_FIELDS(HW_SPAN_FIELDS, {"name", HW_TEXT}, {"domain", HW_TEXT},
				      {"min", HW_LEAST}, {"max", HW_MOST}));
	hw_add_thinned(builder, &sheet, SHARE_OF_DETAIL, add_counters, builder);
}
