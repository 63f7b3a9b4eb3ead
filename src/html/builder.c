#include "html/builder.h"

#include "analysis/table/metadata.h"

void hw_add_thinned(struct hw_builder *builder, struct hw_sheet *sheet, uint32_t share,
		    hw_fill_fn *fill, void *context)
{
	hw_sheet_fill(sheet, builder->options.detail / share, builder->profile->elapsed_ns, fill,
		      context);
	hw_book_take(&builder->book, sheet);
}

double hw_site_file(struct hw_builder *builder, uint32_t file)
{
	if (file != HW_NONE)
		hw_vec_push(&builder->site_files, file);
	return hw_stored_string(builder, file);
}

double hw_metadata_text(struct hw_builder *builder, enum hw_metadata_owner kind, uint32_t owner)
{
	HW_AUTO_FREE hw_metadata entries = {0};
	HW_AUTO_FREE hw_buffer text = {0};
	hw_metadata_of(builder->profile, kind, owner, &entries);
	hw_vec_each(entry, &entries)
		hw_buffer_printf(&text, "%s%s = %s", text.count ? ", " : "", entry->key,
				 entry->value);
	return hw_text(builder, text.count ? hw_buffer_text(&text) : "");
}

const char *hw_unit_of(enum hw_column_type type)
{
	static const char *const units[] = {[HW_TYPE_SECONDS] = "duration",
					    [HW_TYPE_DURATION] = "duration",
					    [HW_TYPE_INSTANT] = "instant",
					    [HW_TYPE_COUNT] = "count",
					    [HW_TYPE_ID] = "id",
					    [HW_TYPE_PATH] = "path"};
	return type < HW_COUNT(units) && units[type] ? units[type] : "text";
}
