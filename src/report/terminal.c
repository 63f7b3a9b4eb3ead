#include "report/terminal.h"

#include "base/os/terminal.h"
#include "base/text/strings.h"

enum { FILE_WIDTH = 160, NARROWEST = 40, WIDEST_PROSE = 100 };

struct hw_terminal hw_terminal_for(FILE *file)
{
	struct hw_terminal terminal = {
		.file = file, .width = FILE_WIDTH, .has_utf8 = hw_terminal_use_utf8()};
	if (!hw_is_terminal(file))
		return terminal;
	unsigned columns = hw_terminal_columns(file);
	terminal.width = columns ? HW_MAX(columns, NARROWEST) : 80;
	const char *no_colour = getenv("NO_COLOR"), *kind = getenv("TERM");
	terminal.has_colour = !(no_colour && *no_colour) && !(kind && hw_equal(kind, "dumb"));
	return terminal;
}

bool hw_is_control(uint32_t code)
{
	bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
	return code < 0x20 || (code >= 0x7f && code < 0xa0) || reorders;
}

void hw_add_printable(const struct hw_terminal *terminal, hw_buffer *to, const char *text)
{
	while (*text) {
		uint32_t code;
		size_t length = hw_utf8_decode(text, &code);
		if (length && (!hw_is_control(code) || (code == '\t' && terminal->keeps_tabs)) &&
		    (length == 1 || terminal->has_utf8))
			hw_buffer_add(to, text, length);
		else
			hw_buffer_printf(to, length > 1 ? "\\u%04x" : "\\x%02x", code);
		text += HW_MAX(length, 1);
	}
}

/** The end of the longest start of the text that fits `width`. */
static const char *fitting(const char *text, size_t width)
{
	for (const char *next = text; *next; text = next) {
		size_t taken = hw_step_character(&next);
		if (taken > width)
			break;
		width -= taken;
	}
	return text;
}

void hw_add_shortened(hw_buffer *to, const char *printable, size_t width)
{
	size_t whole = hw_text_width(printable), kept = width - HW_MIN(width, strlen("..."));
	if (whole <= width) {
		hw_buffer_add_text(to, printable);
		return;
	}
	// A path says most at its end.
	size_t head = kept / 3;
	hw_buffer_add(to, printable, (size_t)(fitting(printable, head) - printable));
	hw_buffer_add_text(to, "...");
	while (whole > kept - head)
		whole -= hw_step_character(&printable);
	hw_buffer_add_text(to, printable);
}

void hw_add_cut_off(hw_buffer *to, const char *printable, size_t width)
{
	bool fits = hw_text_width(printable) <= width;
	const char *end = fitting(printable, fits ? width : width - HW_MIN(width, strlen("...")));
	hw_buffer_add(to, printable, (size_t)(end - printable));
	hw_buffer_add_text(to, fits ? "" : "...");
}

void hw_print_inked(const struct hw_terminal *terminal, enum hw_ink ink, const char *printable)
{
	static const int codes[] = {
		[HW_BOLD] = 1, [HW_DIM] = 2, [HW_GREEN] = 32, [HW_YELLOW] = 33, [HW_CYAN] = 36};
	if (terminal->has_colour && ink != HW_PLAIN_INK && *printable)
		fprintf(terminal->file, "\033[%dm%s\033[0m", codes[ink], printable);
	else
		fputs(printable, terminal->file);
}

/** Past the unit of time that the text starts with, or the text itself. */
static const char *past_unit(const char *at)
{
	if (*at != ' ')
		return at;
	const char *unit = at + 1 + (at[1] == 'm' || at[1] == 'u');
	return *unit == 's' && strchr(" .,)", unit[1]) ? unit + 1 : at;
}

/** A number stays with its unit, and with the word before if it ends the text or a list's item. */
static bool may_break_at(const char *at)
{
	if (*at != ' ' || past_unit(at) != at)
		return false;
	size_t digits = strspn(at + 1, "0123456789.%");
	const char *after = past_unit(at + 1 + digits);
	return !digits || (*after && !hw_starts_with(after, ", "));
}

void hw_print_wrapped(const struct hw_terminal *terminal, enum hw_ink ink, const char *lead,
		      const char *format, ...)
{
	HW_AUTO_FREE hw_buffer text = {0};
	va_list args;
	va_start(args, format);
	HW_AUTO_FREE char *raw = hw_vformat(format, args);
	va_end(args);
	hw_add_printable(terminal, &text, raw);
	size_t indent = hw_text_width(lead), width = HW_MIN(terminal->width, WIDEST_PROSE);
	const char *rest = hw_buffer_text(&text);
	do {
		const char *end =
			fitting(rest, HW_MAX(width - HW_MIN(width, indent), NARROWEST / 2));
		const char *space = end;
		while (*end && space > rest && !may_break_at(space))
			space--;
		end = space > rest ? space : end + strcspn(end, " ");
		HW_AUTO_FREE char *line = hw_format("%.*s", (int)(end - rest), rest);
		fprintf(terminal->file, "%*s", (int)indent, rest == text.at ? lead : "");
		hw_print_inked(terminal, ink, line);
		fputc('\n', terminal->file);
		rest = end + strspn(end, " ");
	} while (*rest);
}

void hw_print_line(const struct hw_terminal *terminal, enum hw_ink ink, const char *format, ...)
{
	HW_AUTO_FREE hw_buffer text = {0};
	va_list args;
	va_start(args, format);
	HW_AUTO_FREE char *raw = hw_vformat(format, args);
	va_end(args);
	hw_add_printable(terminal, &text, raw);
	hw_print_inked(terminal, ink, hw_buffer_text(&text));
	fputc('\n', terminal->file);
}
