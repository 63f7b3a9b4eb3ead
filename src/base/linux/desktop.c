#include "base/os/desktop.h"

#include "base/os/process.h"
#include "base/text/phrases.h"

const char hw_list_separator[] = ":";
const char hw_desktop_opener[] = "xdg-open";

char *hw_quote_for_shell(const char *word)
{
	HW_AUTO_FREE hw_buffer quoted = {0};
	hw_buffer_add_shell_word(&quoted, word);
	return hw_strdup(hw_buffer_text(&quoted));
}

static bool is_set(const char *variable)
{
	const char *value = getenv(variable);
	return value && *value;
}

bool hw_has_desktop(void)
{
	return is_set("DISPLAY") || is_set("WAYLAND_DISPLAY");
}

int hw_open_on_desktop(char *path)
{
	return hw_start_detached((char *[]){(char *)hw_desktop_opener, path, NULL});
}
