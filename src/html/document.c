#include "html/document.h"

#include "base/text/strings.h"
#include "html/assets.h"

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

/** The page of one result has no use for what only a comparison's needs. */
static bool is_wanted(const struct hw_asset *asset, const char *start, const char *ending)
{
	return hw_ends_with(asset->name, ending) &&
	       (!hw_starts_with(asset->name, "diff/") || hw_starts_with(start, "diff/"));
}

static void add_program(const char *start, hw_buffer *to)
{
	for (const struct hw_asset *asset = hw_assets; asset->name; asset++)
		if (is_wanted(asset, start, ".css"))
			hw_buffer_printf(to, "<style>\n%s</style>\n", asset->text);
	hw_buffer_add_text(to, "<script type=\"importmap\">{\"imports\": {");
	const char *separator = "\n";
	for (const struct hw_asset *asset = hw_assets; asset->name; asset++) {
		if (!is_wanted(asset, start, ".js"))
			continue;
		HW_AUTO_FREE hw_buffer module = {0};
		hw_buffer_printf(&module, "%s//# sourceURL=%s\n", asset->text, asset->name);
		hw_buffer_printf(to, "%s\"hotwait/%s\": \"data:text/javascript;base64,", separator,
				 asset->name);
		add_base64(to, &module);
		hw_buffer_add_text(to, "\"");
		separator = ",\n";
	}
	hw_buffer_printf(to, "}}</script>\n<script type=\"module\">import 'hotwait/%s';</script>\n",
			 start);
}

void hw_write_document(struct hw_book *book, const char *start, hw_buffer *to)
{
	HW_AUTO_FREE hw_buffer data = {0};
	hw_book_close(book, &data);

	hw_buffer_add_text(to, head);
	add_program(start, to);
	// All that the profiled program named is in here, where no parser can take it for markup.
	hw_buffer_add_text(
		to, "<body>\n<p id=\"loading\">Loading the profile. This needs JavaScript.</p>\n"
		    "<script type=\"text/plain\" id=\"data\">");
	add_base64(to, &data);
	hw_buffer_add_text(to, "</script>\n</body>\n</html>\n");
}
