#include "result/result.h"

#include "result/schema.h"

void hw_result_deinit(struct hw_result *result)
{
	hw_interner_deinit(&result->strings);
	for (enum hw_table_id table = HW_TABLE_FACTS; table < HW_TABLE_COUNT; table++)
		free(hw_rows_of(result, table).at);
	*result = (struct hw_result){0};
}

const char *hw_result_text(const struct hw_result *result, uint32_t string)
{
	return string == HW_NONE ? "" : hw_interned(&result->strings, string);
}

uint32_t hw_result_add_text(struct hw_result *result, const char *text)
{
	return text && *text ? hw_intern(&result->strings, text) : HW_NONE;
}

const struct hw_fact_row *hw_result_fact(const struct hw_result *result, enum hw_fact_key key)
{
	for (size_t i = result->facts.count; i-- > 0;)
		if (result->facts.at[i].key == key)
			return &result->facts.at[i];
	return NULL;
}

uint64_t hw_result_number(const struct hw_result *result, enum hw_fact_key key)
{
	const struct hw_fact_row *fact = hw_result_fact(result, key);
	return fact ? fact->number : 0;
}

const char *hw_result_fact_text(const struct hw_result *result, enum hw_fact_key key)
{
	const struct hw_fact_row *fact = hw_result_fact(result, key);
	return hw_result_text(result, fact ? fact->text : HW_NONE);
}

void hw_result_set_number(struct hw_result *result, enum hw_fact_key key, uint64_t number)
{
	hw_vec_push(&result->facts,
		    (struct hw_fact_row){.key = key, .number = number, .text = HW_NONE});
}

void hw_result_set_text(struct hw_result *result, enum hw_fact_key key, const char *text)
{
	hw_vec_push(&result->facts,
		    (struct hw_fact_row){.key = key, .text = hw_result_add_text(result, text)});
}

void hw_result_copy_fact(struct hw_result *result, const struct hw_result *from,
			 const struct hw_fact_row *fact)
{
	hw_result_set_text(result, fact->key, hw_result_text(from, fact->text));
	hw_vec_last(&result->facts)->number = fact->number;
}

void hw_result_warn(struct hw_result *result, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	HW_AUTO_FREE char *sentence = hw_vformat(format, args);
	va_end(args);
	uint32_t text = hw_result_add_text(result, sentence);
	hw_vec_each(fact, &result->facts)
		if (fact->key == HW_FACT_WARNING && fact->text == text)
			return;
	hw_result_set_text(result, HW_FACT_WARNING, sentence);
}

void hw_spell_out_repeats(struct hw_result *result, const struct hw_sync_row *patterns,
			  uint64_t syncs_before)
{
	size_t own = result->syncs.count, end = own + result->repeats.count;
	hw_vec_reserve(&result->syncs, end);
	result->syncs.count = end;
	while (result->repeats.count) {
		const struct hw_repeat_row *repeat = hw_vec_last(&result->repeats);
		struct hw_sync_row *row = &result->syncs.at[--end];
		if (own && syncs_before + own > repeat->position) {
			*row = result->syncs.at[--own];
			continue;
		}
		*row = patterns[repeat->pattern];
		row->time = repeat->time;
		result->repeats.count--;
	}
	hw_vec_deinit(&result->repeats);
}
