#include "report/cells.h"

#include "base/clock.h"
#include "base/text/phrases.h"
#include "base/text/strings.h"
#include "report/report.h"

static char *list_callees(const hw_callees *callees)
{
	HW_AUTO_FREE hw_buffer list = {0};
	hw_vec_each(callee, callees)
		hw_buffer_printf(&list, "%s%s %.3f", list.count ? ", " : "", callee->function,
				 callee->wall_ns / (double)HW_SECOND);
	return hw_strdup(hw_buffer_text(&list));
}

static char *list_metadata(const hw_metadata *metadata)
{
	HW_AUTO_FREE hw_buffer list = {0};
	hw_vec_each(entry, metadata)
		hw_buffer_printf(&list, "%s%s=%s", list.count ? ", " : "", entry->key,
				 entry->value);
	return hw_strdup(hw_buffer_text(&list));
}

static char *list_texts(const hw_texts *texts)
{
	HW_AUTO_FREE hw_buffer list = {0};
	hw_vec_each(text, texts)
		hw_buffer_printf(&list, "%s%s", list.count ? ", " : "", *text);
	return hw_strdup(hw_buffer_text(&list));
}

char *hw_format_cell(enum hw_column_id column, struct hw_cell cell)
{
	if (!cell.is_set)
		return hw_strdup("");
	switch (hw_columns[column].type) {
	case HW_TYPE_TEXT:
		return column == HW_COLUMN_SOURCE ? hw_squeeze_spaces(cell.text)
						  : hw_strdup(cell.text);
	case HW_TYPE_PATH:
		return hw_strdup(column == HW_COLUMN_FILE ? hw_base_name(cell.text) : cell.text);
	case HW_TYPE_METADATA:
		return list_metadata(cell.metadata);
	case HW_TYPE_CALLEES:
		return list_callees(cell.callees);
	case HW_TYPE_TEXTS:
	case HW_TYPE_NUMBERS:
		return list_texts(cell.list);
	case HW_TYPE_DURATION:
		return hw_strdup(cell.number > 0 ? hw_duration(cell.number).text : "0");
	case HW_TYPE_VALUE:
		return hw_format("%.10g", cell.number);
	case HW_TYPE_FLAG:
		return hw_strdup(cell.number != 0 ? "yes" : "no");
	case HW_TYPE_COUNT:
		return hw_strdup(hw_grouped((uint64_t)cell.number).text);
	case HW_TYPE_ID:
		return hw_format("%.0f", cell.number);
	default:
		return hw_format("%.3f", cell.number);
	}
}
