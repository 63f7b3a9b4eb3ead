#include "profile/model/warnings.h"

#include "base/text/strings.h"

void hw_warning_list_init(struct hw_warning_list *warnings, const struct hw_result *result)
{
	*warnings = (struct hw_warning_list){0};
	hw_vec_each(fact, &result->facts)
		if (fact->key == HW_FACT_WARNING)
			hw_vec_push(&warnings->sentences,
				    hw_strdup(hw_result_text(result, fact->text)));
}

void hw_warning_list_deinit(struct hw_warning_list *warnings)
{
	hw_vec_each(sentence, &warnings->sentences)
		free((void *)*sentence);
	hw_vec_deinit(&warnings->sentences);
}

void hw_warn(struct hw_warning_list *warnings, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	HW_AUTO_FREE char *sentence = hw_vformat(format, args);
	va_end(args);
	hw_vec_each(known, &warnings->sentences)
		if (hw_equal(*known, sentence))
			return;
	hw_vec_push(&warnings->sentences, hw_move(sentence));
}
