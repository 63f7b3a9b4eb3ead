#include "result/excerpts.h"

void hw_index_excerpts(const struct hw_result *result, hw_keyed_ids *ret)
{
	for (uint32_t id = 0; id < result->excerpts.count; id++) {
		const struct hw_excerpt_row *row = &result->excerpts.at[id];
		hw_vec_push(ret, (struct hw_keyed_id){hw_pair(row->source, row->line), id});
	}
	hw_sort_by_key(ret);
}

void hw_find_excerpts(const struct hw_result *result, const hw_keyed_ids *index, uint32_t source,
		      uint32_t first, uint32_t last, hw_excerpts *ret)
{
	size_t end = hw_vec_rank(index, key, hw_pair(source, last));
	for (size_t i = hw_vec_rank(index, key, hw_pair(source, first - 1)); i < end; i++) {
		const struct hw_excerpt_row *row = &result->excerpts.at[index->at[i].id];
		struct hw_excerpt excerpt = {row->line, result->strings.items.at[row->text]};
		// Two ranks may each have kept a different part of one line.
		if (!ret->count || hw_vec_last(ret)->line != row->line)
			hw_vec_push(ret, excerpt);
		else if (excerpt.text.size > hw_vec_last(ret)->text.size)
			*hw_vec_last(ret) = excerpt;
	}
}
