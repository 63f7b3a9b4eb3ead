#include "base/text/strings.h"
#include "html/assets.h"
#include "html/code_sheets.h"
#include "html/lock_sheets.h"
#include "html/mark_sheets.h"
#include "html/run_sheets.h"
#include "html/source_sheets.h"
#include "html/task_sheets.h"
#include "html/time_sheets.h"

/** The policy makes the browser itself refuse any request. */
static const char head[] =
	"<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
	"script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; img-src data:\">\n"
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	"<title>hotwait</title>\n<link rel=\"icon\" href=\"data:,\">\n";

static void add_base64(hw_buffer *to, const hw_buffer *bytes)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
	enum { PADDING = 64 };
	for (size_t at = 0; at < bytes->count; at += 3) {
		size_t count = HW_MIN(bytes->count - at, 3);
		uint32_t bits = 0;
		for (size_t i = 0; i < count; i++)
			bits |= (uint32_t)(uint8_t)bytes->at[at + i] << (16 - 8 * i);
		for (size_t i = 0; i < 4; i++)
			hw_vec_push(to, digits[i <= count ? bits >> (18 - 6 * i) & 63 : PADDING]);
	}
}

static void add_program(hw_buffer *to)
{
	for (const struct hw_asset *asset = hw_assets; asset->name; asset++)
		if (hw_ends_with(asset->name, ".css"))
			hw_buffer_printf(to, "<style>\n%s</style>\n", asset->text);
	hw_buffer_add_text(to, "<script type=\"importmap\">{\"imports\": {");
	const char *separator = "\n";
	for (const struct hw_asset *asset = hw_assets; asset->name; asset++) {
		if (!hw_ends_with(asset->name, ".js"))
			continue;
		HW_AUTO_FREE hw_buffer module = {0};
		hw_buffer_printf(&module, "%s//# sourceURL=%s\n", asset->text, asset->name);
		hw_buffer_printf(to, "%s\"hotwait/%s\": \"data:text/javascript;base64,", separator,
				 asset->name);
		add_base64(to, &module);
		hw_buffer_add_text(to, "\"");
		separator = ",\n";
	}
	hw_buffer_add_text(
		to, "}}</script>\n<script type=\"module\">import 'hotwait/main.js';</script>\n");
}

struct hw_page_contents hw_write_page(const struct hw_query *query, struct hw_page_options options,
				      hw_buffer *to)
{
	const struct hw_profile *profile = query->selection->profile;
	HW_AUTO_FREE uint32_t *task_rows = hw_new_ids(profile->annotations.tasks.count);
	HW_AUTO_FREE double *node_ns = hw_new_array(double, profile->calls.nodes.count);
	struct hw_builder builder = {query,   query->selection,	      profile,
				     options, .task_rows = task_rows, .node_ns = node_ns};
	// The order matters: each may use what those before it have left in the builder.
	hw_add_task_sheets(&builder);
	hw_add_mark_sheets(&builder);
	hw_add_time_sheets(&builder);
	hw_add_lock_sheets(&builder);
	hw_add_code_sheets(&builder);
	hw_add_source_sheets(&builder);
	hw_add_run_sheets(&builder);
	hw_vec_deinit(&builder.site_files);
	HW_AUTO_FREE hw_buffer data = {0};
	hw_book_close(&builder.book, &data);

	hw_buffer_add_text(to, head);
	add_program(to);
	// All that the profiled program named is in here, where no parser can take it for markup.
	hw_buffer_add_text(
		to, "<body>\n<p id=\"loading\">Loading the profile. This needs JavaScript.</p>\n"
		    "<script type=\"text/plain\" id=\"data\">");
	add_base64(to, &data);
	hw_buffer_add_text(to, "</script>\n</body>\n</html>\n");
	return (struct hw_page_contents){builder.source_files, builder.book.widest_bin_ns};
}
