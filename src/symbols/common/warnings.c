#include "symbols/common/warnings.h"

void hw_warnings_add(struct hw_warnings *warnings, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	HW_AUTO_FREE char *text = hw_vformat(format, args);
	va_end(args);
	uint32_t id = hw_intern(&warnings->seen, text);
	if (id == warnings->texts.count)
		hw_vec_push(&warnings->texts, hw_interned(&warnings->seen, id));
}

void hw_warn_of_damage(struct hw_warnings *warnings, const char *debug_path)
{
	hw_warnings_add(warnings,
			"The debug data in %s is damaged or of an unknown kind, so some lines and "
			"inlined functions are missing.",
			debug_path);
}

void hw_warn_of_no_room(struct hw_warnings *warnings, const char *debug_path)
{
	hw_warnings_add(warnings,
			"There was too little memory for the debug data in %s, so some lines and "
			"inlined functions are missing.",
			debug_path);
}

void hw_warnings_deinit(struct hw_warnings *warnings)
{
	hw_vec_deinit(&warnings->texts);
	hw_interner_deinit(&warnings->seen);
}
